// The gene table with its plots. One `state` decides the controls, the rows and what is copied.

const PAGE_ROWS = 16,
  HEAT_MAP_ROWS = 40,
  MOST_HEAT_MAP_ROWS = 200,
  NAMED_GENES = 6,
  MOST_LABELS = 30,
  MOST_NAMED = 40;
const collator = new Intl.Collator("en", { numeric: true });
const FORMATS = {
  decimal: (value) =>
    Number.isNaN(value)
      ? ""
      : (value && Math.abs(value) < 0.01
          ? String(Number(value.toPrecision(2)))
          : value.toFixed(2)
        ).replace("-", "−"),
  probability: (p) => (Number.isNaN(p) ? "" : p >= 0.001 ? p.toPrecision(2) : p.toExponential(1)),
  whole: (value) => (Number.isNaN(value) ? "" : whole(value)),
  text: String,
};

class Explorer {
  constructor(sources) {
    this.sources = sources;
    const start = {
      question: sources[0].main,
      fdr: STUDY.fdr,
      change: 0,
      text: "",
      list: null,
      gene: null,
    };
    this.start = { ...start, ...this.opening(0, start.question), bySample: sources[0].bySample };
    const pick = (rows, dragged) =>
      dragged
        ? this.change({ list: { title: "Dragged in a plot", rows }, text: "", show: "all" }, true)
        : this.reveal(rows[0]);
    this.scatters = Object.fromEntries(
      ["volcano", "ma"].map((kind) => [kind, new Figure(byId(kind), { fills: true, pick })]),
    );
    this.genePlot = new Figure(byId("gene-plot"), { fills: true });
    this.heatMap = new Figure(byId("heat-map"));
    this.heatMap.follow = (link) => {
      this.reveal(link.rows[0]);
      byId("gene-plot").scrollIntoView({ block: "center" });
    };
    this.listen();
    byId("browser").hidden = false;
    byId("extracts").classList.add("for-print");
    this.restore();
  }

  // How a question's table opens.
  opening(source, name) {
    const { significant, byEnrichment, values } = this.sources[source].question(name);
    return {
      source,
      show: !significant ? "all" : values.similar_to ? "distinct" : "passing",
      sort: byEnrichment ? "enrichment" : "P.Value",
      falling: Boolean(byEnrichment),
    };
  }

  restore() {
    this.state = { ...this.start, ...(history.state?.report === STUDY.id ? history.state : {}) };
    this.render();
  }

  // `step`: Back undoes it.
  change(changes, step = false) {
    Object.assign(this.state, { gene: null }, changes);
    this.remember(step);
    this.render();
  }

  remember(step) {
    clearTimeout(this.remembering); // browsers limit how often the history may be written
    const write = (how) => history[how]({ ...this.state, report: STUDY.id }, "");
    if (step) write("pushState");
    else this.remembering = setTimeout(() => write("replaceState"), 60);
  }

  // From a figure or an answer elsewhere on the page.
  follow({ title, rows, question, direction, name, source = 0 }) {
    question ??= this.state.question;
    const opening = this.opening(source, question),
      gene = name ? this.sources[source].lookUp(name)[0].genes[0] : null;
    const show = rows ? "all" : (direction ?? opening.show);
    this.change(
      {
        ...this.start,
        ...opening,
        bySample: this.state.bySample,
        question,
        show,
        gene,
        list: rows ? { title, rows } : null,
      },
      true,
    );
    byId("genes").scrollIntoView();
  }

  // Shows one gene, and lifts the filters if they hide it.
  reveal(row) {
    const gene = this.source.numberOf.get(row);
    if (this.listed.includes(gene)) this.moveTo(this.listed.indexOf(gene));
    else this.change({ gene, show: "all", list: null, text: "" });
  }

  moveTo(at) {
    this.state.gene = this.listed[clamp(at, 0, this.listed.length - 1)] ?? null;
    this.remember(false);
    this.showRows();
  }

  listen() {
    byId("source").append(
      ...this.sources.map(
        ({ noun }, at) => new Option(`${noun[0].toUpperCase()}${noun.slice(1)}s`, at),
      ),
    );
    byId("source").parentNode.hidden = this.sources.length < 2;
    byId("source").oninput = ({ target }) =>
      this.change({
        ...this.opening(Number(target.value), this.state.question),
        list: null,
        text: "",
      });
    for (const name of ["question", "show", "text"])
      byId(name).oninput = ({ target }) => this.change({ [name]: target.value });
    for (const name of ["fdr", "change"]) {
      byId(name).oninput = ({ target }) => {
        const { rangeOverflow, rangeUnderflow } = target.validity;
        if (target.value !== "" && !rangeOverflow && !rangeUnderflow)
          this.change({ [name]: target.valueAsNumber });
      };
      byId(name).onblur = ({ target }) => (target.value = this.state[name]);
    }
    byId("by-sample").oninput = ({ target }) =>
      this.change({ bySample: target.checked, gene: this.state.gene });
    byId("drop-list").onclick = () =>
      this.change(
        { list: null, show: this.opening(this.state.source, this.state.question).show },
        true,
      );
    byId("unhide").onclick = () =>
      this.change({ show: "all", list: this.state.text.trim() ? null : this.state.list });
    byId("previous").onclick = () => this.moveTo(this.first - PAGE_ROWS);
    byId("next").onclick = () => this.moveTo(this.first + PAGE_ROWS);
    byId("gene-table").tBodies[0].onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE_ROWS, PageUp: -PAGE_ROWS }[
        event.key
      ];
      if (!step) return;
      event.preventDefault();
      this.moveTo(this.listed.indexOf(this.gene) + step);
    };
    byId("copy-ids").onclick = ({ target }) =>
      copyTable(
        target,
        this.listed.map((gene) => [namesOf(this.source.labels[gene]).at(-1)]),
        true,
      );
    byId("copy-table").onclick = ({ target }) => copyTable(target, this.table());
    byId("download").onclick = () =>
      download(workbookFile(this.table()), `${this.question.name}.xlsx`);
    byId("prism").onclick = ({ target }) => copyTable(target, this.source.prismTable(this.gene));
    byId("members").onclick = () =>
      this.follow({
        title: this.source.name(this.gene),
        rows: [...unpack(this.source.members[this.gene])],
      });
    addEventListener("popstate", () =>
      history.state?.report === STUDY.id || !location.hash ? this.restore() : this.remember(false),
    );
    addEventListener("pageshow", () => setTimeout(() => this.showControls())); // after the browser has refilled the form
  }

  table() {
    const { labels, idName } = this.source,
      { columns } = this.question,
      symbols = labels.some(Array.isArray);
    const names = (gene) => [
      namesOf(labels[gene]).at(-1),
      ...(symbols ? [Array.isArray(labels[gene]) ? labels[gene][0] : ""] : []),
    ];
    return [
      [idName, ...(symbols ? ["symbol"] : []), ...columns.map(({ name }) => name)],
      ...this.listed.map((gene) => [...names(gene), ...columns.map(({ values }) => values[gene])]),
    ];
  }

  render() {
    const { state } = this,
      source = (this.source = this.sources[state.source]),
      question = (this.question = source.question(state.question));
    const {
      logFC,
      "adj.P.Val": adjusted,
      "adj.P.Val.mixed": eitherWay,
      similar_to: repeats,
    } = question.values;
    const significant = (gene) =>
      state.fdr === 1 || adjusted[gene] <= state.fdr || eitherWay?.[gene] <= state.fdr;
    const passes = (this.passes = (gene) =>
      significant(gene) && Math.abs(logFC[gene] || 0) >= state.change);
    const shown = {
      all: () => true,
      passing: passes,
      distinct: (gene) => passes(gene) && !repeats?.[gene],
      up: (gene) => passes(gene) && logFC[gene] > 0,
      down: (gene) => passes(gene) && logFC[gene] < 0,
    }[state.show];
    const inList = state.list && new Set(state.list.rows.map((row) => source.numberOf.get(row)));
    const kept = (gene) => shown(gene) && (!inList || inList.has(gene));

    // One word finds every name that holds it. A list finds whole names.
    const asked = state.text.trim() ? source.lookUp(state.text) : [],
      named = new Set(asked.flatMap(({ genes }) => genes));
    const part = asked.length === 1 && asked[0].name.toLowerCase();
    const matches = (gene) =>
      !asked.length ||
      named.has(gene) ||
      (part && namesOf(source.labels[gene]).some((name) => name.toLowerCase().includes(part)));
    const matching = question.order.filter(matches);
    this.listed = this.sorted(matching.filter(kept));
    if (!this.listed.includes(state.gene))
      state.gene = this.listed.find((gene) => part && named.has(gene)) ?? null;
    this.chosen = asked.length || inList ? this.listed : [];
    this.showControls();
    this.showCount(question.order.filter(this.passes));
    this.showAccount(
      asked,
      kept,
      matching.filter((gene) => asked.length || !inList || inList.has(gene)).length -
        this.listed.length,
    );
    this.showHeader();
    this.showScatters();
    this.showRows();
    this.showHeatMap(asked.length > 1 ? [...named].filter(kept) : null);
  }

  sorted(genes) {
    const { sort, falling } = this.state,
      column = this.question.columns.find(({ name }) => name === sort),
      sign = falling ? -1 : 1;
    if (sort === "name")
      return genes.sort(
        (a, b) => sign * collator.compare(this.source.name(a), this.source.name(b)),
      );
    if (!column || (sort === "P.Value" && !falling)) return genes;
    const { values } = column;
    if (column.format === "text")
      return genes.sort(
        (a, b) => !values[a] - !values[b] || sign * collator.compare(values[a], values[b]),
      );
    return genes.sort(
      (a, b) =>
        Number.isNaN(values[a]) - Number.isNaN(values[b]) || sign * (values[a] - values[b]) || 0,
    );
  }

  showControls() {
    const { state, source } = this;
    if (this.offered !== source)
      byId("question").replaceChildren(
        ...source.questions.map(
          ({ name, text, significant }) => new Option(`${text} (${whole(significant)})`, name),
        ),
      );
    this.offered = source;
    for (const [name, value] of Object.entries({
      source: state.source,
      question: this.question.name,
      show: state.show,
      text: state.text,
      fdr: state.fdr,
      change: state.change,
    })) {
      const field = byId(name),
        typing = field.type === "number" && field.valueAsNumber === value;
      if (!typing && field.value !== String(value)) field.value = value;
    }
    const distinct = byId("show").querySelector("[value=distinct]");
    distinct.hidden = distinct.disabled = !this.question.values.similar_to;
    byId("by-sample").checked = state.bySample;
    byId("list").hidden = !state.list;
    byId("list").firstElementChild.textContent = state.list
      ? `${state.list.title}: ${counted(state.list.rows.length, source.noun)}`
      : "";
    byId("cut").textContent = source.note;
  }

  showCount(passing) {
    const { state, source, question } = this,
      up = passing.filter((gene) => question.values.logFC[gene] > 0).length;
    const fold = question.isFoldChange
      ? ` (${Number((2 ** state.change).toPrecision(3))}-fold)`
      : "";
    const cut = `${passing.length === 1 ? "has" : "have"} adj.P.Val${question.values["adj.P.Val.mixed"] ? " or adj.P.Val.mixed" : ""} ≤ ${state.fdr}${state.change ? ` and |logFC| ≥ ${state.change}${fold}` : ""}`;
    const some =
      source.tested > source.labels.length
        ? `of the ${whole(source.labels.length)} in this file `
        : "";
    byId("count").replaceChildren(
      element("strong", "", counted(passing.length, source.noun)),
      ` ${some}${cut}. `,
      element("span", "up", `▲ ${whole(up)} up`),
      " ",
      element("span", "down", `▼ ${whole(passing.length - up)} down`),
    );
    byId("asked").textContent = question.text;
    byId("direction").textContent =
      `${question.direction}${state.change ? " The FDR is that of the list before the cut on logFC." : ""}`;
  }

  showAccount(asked, kept, hidden) {
    const fates = new Map([["hidden by the filters", []]]),
      { noun, complete } = this.source;
    const unknown = complete
      ? "not in the study"
      : "not in the study, or not tested (see fits.tsv)";
    const missing = asked.filter(({ genes }) => !genes.some(kept));
    for (const { name, genes, why } of missing) {
      const fate = genes.length ? "hidden by the filters" : (why ?? unknown);
      fates.set(fate, [...(fates.get(fate) ?? []), name]);
    }
    const line = ([fate, names]) => {
      const start = `${whole(names.length)} ${fate}`;
      return names.length > MOST_NAMED
        ? element("details", "", element("summary", "", start), names.join(", "))
        : element("p", "", `${start}: ${names.join(", ")}.`);
    };
    let lines = [];
    if (asked.length > 1)
      lines = [
        element(
          "p",
          "",
          `${whole(asked.length - missing.length)} of ${whole(asked.length)} found.`,
        ),
        ...[...fates].filter(([, names]) => names.length).map(line),
      ];
    else if (missing.length && (missing[0].genes.length || missing[0].why)) {
      const [{ name, why, genes }] = missing;
      lines = [
        element(
          "p",
          "",
          genes.length
            ? `${name} is hidden by the filters.`
            : `${name} was ${why}. The command kairoseq plot draws it.`,
        ),
      ];
    } else if (!this.listed.length || (asked.length && hidden)) {
      lines = [
        element(
          "p",
          "",
          hidden
            ? `The filters hide ${counted(hidden, noun)}.`
            : asked.length
              ? `No ${noun} matches: ${asked[0].name} is ${unknown}.`
              : `No ${noun} to list.`,
        ),
      ];
    }
    byId("account").replaceChildren(...lines);
    byId("unhide").hidden = !lines.length || !hidden;
  }

  // Whom a gene rests on is said beside its name.
  shownColumns() {
    return this.question.columns.filter(({ name }) => name !== "rests_on");
  }

  showHeader() {
    const { state } = this,
      { noun } = this.source;
    const columns = [
      { name: "name", title: noun[0].toUpperCase() + noun.slice(1), format: "text" },
      ...this.shownColumns(),
    ];
    byId("panes").classList.toggle(
      "stacked",
      columns.some(({ format }, at) => at && format === "text"),
    );
    const focused = document.activeElement?.dataset.column;
    byId("gene-table").tHead.rows[0].replaceChildren(
      ...columns.map(({ name, title, format, hint }) => {
        const button = element("button", "", title ?? name),
          header = element("th", format === "text" ? "" : "number", button);
        Object.assign(button, {
          title: hint ?? "",
          onclick: () =>
            this.change({
              sort: name,
              falling: name === state.sort ? !state.falling : format === "decimal",
            }),
        });
        button.dataset.column = name;
        header.setAttribute(
          "aria-sort",
          name !== state.sort ? "none" : state.falling ? "descending" : "ascending",
        );
        return header;
      }),
    );
    if (focused)
      [...byId("gene-table").querySelectorAll("button")]
        .find((button) => button.dataset.column === focused)
        ?.focus();
  }

  showScatters() {
    const { source, question, state, passes, chosen } = this,
      few = chosen.length > 0 && chosen.length <= MOST_LABELS;
    const others = `Adjusted p > ${state.fdr}${state.change ? ` or |logFC| < ${state.change}` : ""}`;
    const named = few
      ? chosen
      : (chosen.length ? chosen : question.order).filter(passes).slice(0, NAMED_GENES);
    for (const [kind, figure] of Object.entries(this.scatters)) {
      const plot = (genes) =>
        source.scatter(question, kind, {
          passes,
          others,
          chosen,
          named: genes,
          most: genes.length,
        });
      figure.source = source;
      const labelled = kind === "volcano" || few ? named : []; // in an MA plot, the top genes lie within the cloud
      figure.labels = () => labelled.map((gene) => source.name(gene));
      figure.labelled = (text) => {
        const asked = source.lookUp(text),
          lost = asked.filter(({ genes }) => !genes.length);
        if (lost.length)
          throw new Error(`There is no point for ${lost.map(({ name }) => name).join(", ")}.`);
        return plot([...new Set(asked.flatMap(({ genes }) => genes))]);
      };
      figure.show({ ...plot(labelled), heading: "", note: "" }, `${kind}_${question.name}`);
    }
  }

  showRows() {
    const { source, question, listed } = this,
      at = Math.max(0, listed.indexOf(this.state.gene));
    const first = (this.first = at - (at % PAGE_ROWS)),
      genes = listed.slice(first, first + PAGE_ROWS);
    const body = byId("gene-table").tBodies[0],
      focused = body.contains(document.activeElement);
    const restsOn = question.values.rests_on,
      fragile = genes.filter((gene) => restsOn?.[gene]);
    byId("dagger").textContent = fragile.length
      ? `† Most of the effect comes from one ${source.unit}: ${fragile.map((gene) => `${source.name(gene)} (${restsOn[gene]})`).join(", ")}.`
      : "";
    this.gene = listed[at];
    body.replaceChildren(
      ...genes.map((gene, offset) => {
        const cells = this.shownColumns().map(({ name, format, values }) => {
          const way =
            name === "logFC" && this.passes(gene) ? (values[gene] > 0 ? " up" : " down") : "";
          return Object.assign(
            element(
              "td",
              format === "text" ? "words" : `number${way}`,
              FORMATS[format](values[gene]),
            ),
            { title: format === "text" ? values[gene] : "" },
          );
        });
        const name = element("td", restsOn?.[gene] ? "words fragile" : "words", source.name(gene));
        name.title =
          titleOf(source.labels[gene]) +
          (restsOn?.[gene] ? `, which rests on ${restsOn[gene]}` : "");
        const line = element("tr", this.passes(gene) ? "significant" : "", name, ...cells);
        line.setAttribute("aria-selected", gene === this.gene);
        return Object.assign(line, {
          tabIndex: gene === this.gene ? 0 : -1,
          onclick: () => this.moveTo(first + offset),
        });
      }),
    );
    if (focused) body.rows[at - first]?.focus({ preventScroll: true });
    byId("range").textContent = genes.length
      ? `${whole(first + 1)}–${whole(first + genes.length)} of ${whole(listed.length)}`
      : "None listed";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE_ROWS >= listed.length;
    for (const id of ["copy-ids", "copy-table", "download"]) byId(id).disabled = !listed.length;
    this.showGene();
  }

  showGene() {
    const { source, gene } = this,
      plotted = gene < source.plotted;
    for (const figure of Object.values(this.scatters)) figure.ring(source.rows[gene]);
    byId("gene-pane").hidden = gene === undefined;
    byId("prism").disabled = !plotted;
    byId("members").hidden = !source.members?.[gene];
    byId("gene-caption").textContent = plotted ? source.caption + this.question.hint : "";
    if (gene === undefined) {
      byId("gene-tests").replaceChildren();
      return this.genePlot.show(null);
    }
    this.genePlot.show(
      plotted
        ? source.genePlot(gene)
        : {
            panels: [],
            width: 4,
            note: `This file has no plot of ${source.name(gene)}. The command kairoseq plot draws it.`,
          },
      source.name(gene),
    );
    const tests = source.questions
      .filter(({ joint }) => joint)
      .map(({ name, text }) => {
        const adjusted = source.question(name).values["adj.P.Val"][gene];
        return element(
          "tr",
          "",
          element("td", "", text),
          element(
            "td",
            adjusted <= this.state.fdr ? "number significant" : "number",
            FORMATS.probability(adjusted),
          ),
        );
      });
    const header = element(
      "tr",
      "",
      element("th", "", `${source.name(gene)} in each test`),
      element("th", "number", "adj.P.Val"),
    );
    byId("gene-tests").replaceChildren(
      ...(tests.length ? [element("thead", "", header), element("tbody", "", ...tests)] : []),
    );
  }

  // A pasted list keeps its order.
  showHeatMap(pasted) {
    const { source } = this,
      entire = this.chosen.length > 0 && this.chosen.length <= MOST_HEAT_MAP_ROWS;
    const genes = (pasted ?? this.listed)
      .filter((gene) => gene < source.plotted)
      .slice(0, entire ? Infinity : HEAT_MAP_ROWS);
    const which =
      genes.length < this.listed.length
        ? `The first ${whole(genes.length)} of the ${counted(this.listed.length, source.noun)}`
        : `The ${source.noun}s`;
    byId("heat-map").closest("figure").hidden = genes.length < 2;
    byId("heat-map-caption").textContent =
      `${which} listed above, as ${this.state.bySample ? "samples" : "means at each group and time"}, scaled within each row. Click a row for its plot.`;
    this.heatMap.show(
      genes.length < 2 ? null : source.heatMap(genes, this.state.bySample, !pasted),
      `heatmap_${this.question.name}`,
    );
  }
}
