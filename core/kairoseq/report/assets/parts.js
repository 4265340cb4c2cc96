// One gene or gene set across the parts of a split study.

class AcrossParts {
  constructor(sources) {
    this.sources = sources;
    const nouns = [...new Set(sources.map(({ noun }) => noun))],
      questions = new Map(
        sources.flatMap((source) => source.questions.map(({ name, text }) => [name, text])),
      );
    byId("source").append(
      ...nouns.map((noun) => new Option(`${noun[0].toUpperCase()}${noun.slice(1)}s`, noun)),
    );
    byId("source").parentNode.hidden = nouns.length < 2;
    byId("question").append(...[...questions].map(([name, text]) => new Option(text, name)));
    const found = (name) =>
      sources.reduce(
        (sum, source) => sum + (source.main === name ? source.question(name).significant + 1 : 0),
        0,
      );
    byId("question").value = [...questions.keys()].sort((a, b) => found(b) - found(a))[0];
    this.figure = new Figure(byId("across-plot"));
    for (const id of ["source", "question", "text"]) byId(id).oninput = () => this.render();
    addEventListener("pageshow", () => setTimeout(() => this.render()));
    byId("across").hidden = false;
    this.render();
  }

  render() {
    const name = byId("question").value,
      typed = byId("text").value.trim();
    const parts = (this.parts = this.sources.filter(({ noun }) => noun === byId("source").value)),
      { noun } = parts[0];
    const byName = new Map();
    for (const part of parts.filter(({ questions }) =>
      questions.some((own) => own.name === name),
    )) {
      const named = new Set(typed ? part.lookUp(typed).flatMap(({ genes }) => genes) : []),
        { "P.Value": p, "adj.P.Val": adjusted } = part.question(name).values;
      part.labels.forEach((label, gene) => {
        if (
          typed &&
          !named.has(gene) &&
          !titleOf(label).toLowerCase().includes(typed.toLowerCase())
        )
          return;
        const id = namesOf(label).at(-1),
          entry =
            byName.get(id) ??
            byName.set(id, { id, label, exact: named.has(gene), p: 2, found: [] }).get(id);
        if (p[gene] < entry.p) entry.p = p[gene];
        if (adjusted[gene] <= STUDY.fdr) entry.found.push(part.part);
      });
    }
    const listed = [...byName.values()].sort((a, b) => b.exact - a.exact || a.p - b.p).slice(0, 8),
      body = byId("gene-table").tBodies[0];
    body.replaceChildren(
      ...listed.map((entry) => {
        const cells = [
          element("td", "words", namesOf(entry.label)[0]),
          element("td", "number", entry.p > 1 ? "" : FORMATS.probability(entry.p)),
          element("td", "", entry.found.join(", ")),
        ];
        const line = element("tr", entry.found.length ? "significant" : "", ...cells);
        line.onclick = () => {
          for (const other of body.rows) other.setAttribute("aria-selected", other === line);
          this.show(entry, name);
        };
        return Object.assign(line, {
          tabIndex: 0,
          onkeydown: ({ key }) => key === "Enter" && line.click(),
        });
      }),
    );
    const some = parts.some(({ tested, labels }) => tested > labels.length);
    byId("account").textContent = listed.length
      ? ""
      : `No tested ${noun} ${some ? "in this file " : ""}matches.`;
    byId("cut").textContent = some
      ? `To stay small, this file holds the ${noun}s that rank highest in any part. The command kairoseq plot draws any other.`
      : "";
    if (listed.length) body.rows[0].click();
    else this.figure.show(null);
  }

  show({ id, label }, question) {
    const cast = { samples: [], paths: [] },
      panels = [],
      groups = [],
      lacking = [];
    for (const part of this.parts) {
      const gene = part.index.exact.get(id.toLowerCase())?.find((entry) => "gene" in entry)?.gene;
      if (!(gene < part.plotted)) {
        lacking.push(part.part);
        continue;
      }
      const plot = part.genePlot(gene),
        [panel] = plot.panels,
        own = STUDY.casts[part.part],
        shifted = (samples) => samples.map((sample) => sample + cast.samples.length);
      // A part that lacks a group numbers the others' colours otherwise.
      groups.push(...plot.keys.map(({ text }) => text).filter((text) => !groups.includes(text)));
      const colours = new Map(
          plot.keys.map(({ text, colour }) => [colour, `series${groups.indexOf(text) % 10}`]),
        ),
        shared = (colour) => colours.get(colour) ?? colour;
      const marks = panel.marks.map((mark) => ({
        ...mark,
        samples: mark.samples && shifted(mark.samples),
        colour: Array.isArray(mark.colour) ? mark.colour.map(shared) : shared(mark.colour),
      }));
      const { values } = part.questions.some(({ name }) => name === question)
        ? part.question(question)
        : {};
      const note = values
        ? `logFC ${FORMATS.decimal(values.logFC[gene])}, adj.P.Val ${FORMATS.probability(values["adj.P.Val"][gene])}`
        : "";
      panels.push({ ...panel, marks, title: part.part, note });
      cast.paths.push(...own.paths.map(shifted));
      cast.samples.push(...own.samples);
    }
    const keys = groups.map((text, at) => ({
      text,
      colour: `series${at % 10}`,
      shape: "circle",
      size: 5,
    }));
    const note = lacking.length ? `Not tested, or without a plot here: ${lacking.join(", ")}` : "";
    this.figure.show(
      {
        panels,
        keys,
        cast,
        note,
        heading: titleOf(label),
        columns: Math.min(panels.length, panels.length > 6 ? 4 : 3),
        width: 7.2,
        height: 1.3,
      },
      namesOf(label)[0],
    );
  }
}
