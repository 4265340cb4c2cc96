// The genes or gene sets of one analysis, as gene_data.py packs them, and their plots.

const DIGITS = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach(
  (digit, value) => (DIGITS[digit.charCodeAt(0)] = value),
);

// See packing.py. The largest code stands for a missing value.
function unpack(
  { text, digits, step = 1, zero = 0, figures: significant },
  first = 0,
  count = text.length / digits,
) {
  const values = new Float64Array(count),
    missing = 64 ** digits - 1,
    perDecade = 9 * 10 ** (significant - 1);
  for (let at = 0; at < count; at++) {
    let code = 0;
    for (let digit = 0; digit < digits; digit++)
      code = 64 * code + DIGITS[text.charCodeAt((first + at) * digits + digit)];
    if (code === missing) values[at] = NaN;
    else if (significant)
      values[at] = Number(
        `${(code % perDecade) + perDecade / 9}e${1 - significant - Math.floor(code / perDecade)}`,
      );
    else values[at] = step < 1 ? (code - zero) / Math.round(1 / step) : (code - zero) * step;
  }
  return values;
}

const namesOf = (label) => [label].flat(); // the symbol if there is one, then the id
const titleOf = (label) => (Array.isArray(label) ? `${label[0]} (${label[1]})` : label);
const plainName = (name) => name.toLowerCase().replace(new RegExp(STUDY.names.versioned), "$1");
const stem = (name) => name.toLowerCase().replace(/\.\d+$/, "");
const counted = (number, noun) => `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
const points = (fields) => ({
  kind: "Points",
  colour: "ink",
  size: 3.5,
  shape: "circle",
  opacity: 0.75,
  tips: [],
  links: [],
  ...fields,
});

class Source {
  constructor(packed) {
    Object.assign(this, packed);
    this.rows = unpack(packed.rows);
    this.numberOf = new Map(Array.from(this.rows, (row, gene) => [row, gene]));
    this.plotted = this.plots.low.length;
  }

  name(gene) {
    return namesOf(this.labels[gene])[0];
  }

  titleOfRow(row) {
    return this.numberOf.has(row) ? titleOf(this.labels[this.numberOf.get(row)]) : "";
  }

  // A question with its columns' values by gene, and the genes from the most significant.
  question(name) {
    const question =
      this.questions.find((own) => own.name === name) ??
      this.questions.find((own) => own.name === this.main);
    if (!question.order) {
      const unpacked = (column) =>
        column.values ??
        (column.texts ? this.labels.map((_, gene) => column.texts[gene] ?? "") : unpack(column));
      question.columns = [...question.columns, ...this.columns]
        .map((column) => Object.assign(column, { values: unpacked(column) }))
        .sort((a, b) => a.place - b.place);
      question.values = Object.fromEntries(
        question.columns.map((column) => [column.name, column.values]),
      );
      const { "P.Value": p, "adj.P.Val": adjusted, logFC } = question.values,
        lead = new Map(Array.from(unpack(question.leading), (gene, rank) => [gene, rank]));
      const last = (value) => (Number.isNaN(value) ? 2 : value),
        leads = (gene) => lead.get(gene) ?? lead.size;
      question.order = [...p.keys()].sort(
        (a, b) =>
          leads(a) - leads(b) ||
          last(p[a]) - last(p[b]) ||
          last(adjusted[a]) - last(adjusted[b]) ||
          Math.abs(logFC[b]) - Math.abs(logFC[a]) ||
          0,
      );
    }
    return question;
  }

  // Names, in lower case and again without versions, with the genes that bear them.
  get index() {
    if (!this.indexed) {
      const exact = new Map(),
        loose = new Map();
      const add = (label, entry) =>
        namesOf(label).forEach((name) => {
          for (const [names, key] of [
            [exact, name.toLowerCase()],
            ...[...new Set([plainName(name), stem(name)])].map((key) => [loose, key]),
          ])
            names.set(key, [...(names.get(key) ?? []), entry]);
        });
      this.labels.forEach((label, gene) => add(label, { gene }));
      for (const [why, labels] of Object.entries(this.absent))
        labels.forEach((label) => add(label, { why }));
      this.indexed = { exact, loose };
    }
    return this.indexed;
  }

  // As split_names and account_for in selection.py.
  lookUp(text) {
    const { exact, loose } = this.index,
      known = (name) => exact.has(name.toLowerCase());
    const pieces = (piece, [separator, ...finer]) => {
      if (known(piece.trim())) return [piece.trim()];
      const bare = piece.replace(new RegExp(STUDY.names.around, "g"), "");
      return known(bare) || !separator
        ? [bare]
        : piece.split(new RegExp(separator)).flatMap((part) => pieces(part, finer));
    };
    return [...new Set(pieces(text, STUDY.names.separators))].filter(Boolean).map((name) => {
      const entries =
        exact.get(name.toLowerCase()) ?? loose.get(plainName(name)) ?? exact.get(stem(name)) ?? [];
      return {
        name,
        genes: [...new Set(entries.flatMap(({ gene }) => gene ?? []))],
        why: entries.find(({ why }) => why)?.why,
      };
    });
  }

  // The samples' values, then the curves' means and margins.
  valuesOf(gene) {
    const { low, high, samples, grid } = this.plots,
      size = samples + 2 * grid,
      span = high[gene] - low[gene];
    return unpack(this.plots, gene * size, size).map((code, at) =>
      at < samples + grid ? low[gene] + (span * code) / 4094 : (3 * span * code) / 4094,
    );
  }

  // In the template, each y is a position among the samples, the means, the lower and the upper ends.
  genePlot(gene) {
    const { samples, grid, low, high } = this.plots,
      stored = this.valuesOf(gene),
      mean = stored.subarray(samples, samples + grid),
      margin = stored.subarray(samples + grid);
    const values = [
      ...stored.subarray(0, samples + grid),
      ...mean.map((own, at) => own - margin[at]),
      ...mean.map((own, at) => own + margin[at]),
    ];
    const [panel] = this.template.panels,
      curves = [];
    const marks = panel.marks.map((mark) => {
      const filled = { ...mark };
      for (const field of ["y", "low", "high", "bottom", "top"])
        if (mark[field]) filled[field] = mark[field].map((at) => values[at] ?? NaN);
      if (mark.kind === "Line" && mark.y[0] >= samples) {
        // groups may share a curve: dashes let those beneath show
        const beneath = curves.filter((other) => other === String(filled.y)).length;
        curves.push(String(filled.y));
        if (beneath) filled.dashes = [10 / (beneath + 1), 10 - 10 / (beneath + 1)];
      }
      return filled;
    });
    return {
      ...this.template,
      panels: [
        {
          ...panel,
          marks,
          title: titleOf(this.labels[gene]),
          y: { ...panel.y, limits: [low[gene], high[gene]] },
        },
      ],
    };
  }

  prismTable(gene) {
    const values = this.valuesOf(gene),
      { header, titles, positions } = this.prism;
    const places = Math.max(
      0,
      2 - Math.floor(Math.log10(this.plots.high[gene] - this.plots.low[gene])),
    );
    return [
      header,
      ...positions.map((row, at) => [
        titles[at],
        ...row.map((sample) => Number(values[sample]?.toFixed(places))),
      ]),
    ];
  }

  heatMap(genes, bySample, alikeTogether) {
    const { frame, columns } = this.heatMaps[Number(bySample)],
      [panel] = frame.panels;
    const mean = (values) =>
      values
        .filter(Number.isFinite)
        .reduce(
          (sum, value, _, known) => sum + value / known.length,
          values.some(Number.isFinite) ? 0 : NaN,
        );
    const rows = genes.map((gene) => {
      const values = this.valuesOf(gene),
        means = columns.map((own) => mean(own.map((sample) => values[sample]))),
        centre = mean(means);
      const spread = Math.sqrt(mean(means.map((value) => (value - centre) ** 2))) + 1e-9;
      return { gene, shape: means.map((value) => (value - centre) / spread) };
    });
    // Each next row is the one most like the last.
    const likeness = (a, b) =>
      a.shape.reduce((sum, value, at) => sum + (value * b.shape[at] || 0), 0);
    for (let at = 1; alikeTogether && at < rows.length; at++) {
      const scores = rows.slice(at).map((row) => likeness(row, rows[at - 1]));
      rows.splice(at, 0, ...rows.splice(at + scores.indexOf(Math.max(...scores)), 1));
    }
    const names = rows.map(({ gene }) => this.name(gene));
    const tiles = {
      ...panel.marks[0],
      values: rows.map(({ shape }) => shape),
      links: rows.map(({ gene }, at) => ({ title: names[at], rows: [this.rows[gene]] })),
    };
    return {
      ...frame,
      height: frame.height * Math.max(rows.length, 4),
      panels: [
        { ...panel, marks: [tiles], y: { ...panel.y, names, limits: [rows.length - 0.5, -0.5] } },
      ],
    };
  }

  // `kind` is "volcano" or "ma". `chosen` genes are drawn dark, and `named` ones labelled.
  scatter(question, kind, { passes, others, chosen, named, most }) {
    const {
        logFC,
        "P.Value": p,
        size: members,
        AveExpr = members,
        "logFC.shrunk": shrunk,
      } = question.values,
      frame = question[kind],
      [panel] = frame.panels;
    const [x, y] =
      kind === "volcano"
        ? [logFC, p.map((value) => -Math.log10(value))]
        : [AveExpr, shrunk ?? logFC];
    const layers = { neutral: [], up: [], down: [] };
    for (const gene of question.order)
      layers[passes(gene) ? (logFC[gene] > 0 ? "up" : "down") : "neutral"].push(gene);
    const at = (genes) => ({ x: genes.map((gene) => x[gene]), y: genes.map((gene) => y[gene]) });
    const size = layers.up.length + layers.down.length > 200 ? 2 : 3.2;
    const marks = Object.entries(layers).map(([colour, genes]) =>
      points({
        ...at(genes),
        colour,
        size: colour === "neutral" && x.length > 500 ? 2 : size,
        genes: genes.map((gene) => this.rows[gene]),
      }),
    );
    marks.push(points({ ...at(chosen), size: chosen.length > 200 ? 1.6 : 3, opacity: 0.9 }), {
      kind: "Callouts",
      ...at(named),
      texts: named.map((gene) => this.name(gene)),
      most,
    });
    const key = (text, colour) => ({ text, colour, shape: "circle", size: 5 });
    const keys = [
      ...["up", "down"].map((way) => key(`${whole(layers[way].length)} ${way}`, way)),
      key(others, "neutral"),
      ...(chosen.length ? [key("Selected", "ink")] : []),
    ];
    return {
      ...frame,
      keys,
      panels: [
        {
          ...panel,
          marks: [...panel.marks, ...marks],
          x: { ...panel.x, limits: padded(x) },
          y: { ...panel.y, limits: padded(y, 0.03, 0.16) },
        },
      ],
    };
  }
}
