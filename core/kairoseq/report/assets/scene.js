// Lays out a plot of marks.py as a scene: outlines, dots and text, in points from the top left.
// The screen and the saved files draw the same scene.

const SMALL = 7,
  NORMAL = 8,
  LINE = 11.5,
  SMALL_LINE = 9,
  SMALLEST_TEXT = 3.5,
  SCALE_WIDTH = 50;
const TYPEFACE = "Helvetica, Arial, sans-serif";
const ruler = document.createElement("canvas").getContext("2d");

const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const largest = (values, least = 0) => values.reduce((a, b) => (b > a ? b : a), least);
const each = (value, at) => (Array.isArray(value) || ArrayBuffer.isView(value) ? value[at] : value);
const whole = (number) => number.toLocaleString("en-US");

function textWidth(text, size = SMALL, bold = false) {
  ruler.font = `${bold ? "bold " : ""}100px ${TYPEFACE}`;
  return (ruler.measureText(text).width * size) / 100;
}

// Cuts out the middle, since names that are alike differ at their start or their end.
function shorten(text, room, size = SMALL, bold = false) {
  const letters = [...text];
  for (
    let keep = Math.min(letters.length, 200);
    keep > 2 && textWidth(text, size, bold) > room + 0.01;
  ) {
    keep -= 1;
    text = `${letters.slice(0, Math.ceil(keep / 2)).join("")}…${letters.slice(-Math.floor(keep / 2)).join("")}`;
  }
  return text;
}

function wrap(text, room, size, most, bold = false) {
  const lines = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const fits = lines.length >= most || textWidth(`${lines.at(-1)} ${word}`, size, bold) <= room;
    if (lines.length && fits) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines.map((line) => shorten(line, room, size, bold));
}

function padded(values, share = 0.05, above = 0) {
  let low = Infinity,
    high = -Infinity;
  for (const value of values)
    if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
  if (low > high) [low, high] = [0, 1];
  const span = high - low > 1e-9 ? high - low : 10;
  return [low - share * span, high + (share + above) * span];
}

const NUMBERS = {
  plain: (value) => String(Number(value.toPrecision(10))).replace("-", "−"),
  count: (value) => whole(Math.abs(value)),
  percent: (value) => `${Number((100 * value).toPrecision(8))}%`,
};

const namedPlaces = (axis) =>
  axis.names.length ? axis.names.map((name, at) => [at, name]) : axis.ticks;

function ticksOf(axis, length) {
  if (namedPlaces(axis).length || axis.numbers === "none") return namedPlaces(axis);
  const low = Math.min(...axis.limits),
    high = Math.max(...axis.limits);
  const least = Math.max(
    (high - low) / clamp(Math.floor(length / 36 + 2), 5, 7),
    axis.numbers === "count" ? 1 : 1e-12,
  );
  const power = 10 ** Math.floor(Math.log10(least)),
    step = power * [1, 2, 5, 10].find((m) => m * power >= least);
  const ticks = [];
  for (let n = Math.ceil(low / step - 1e-9); n * step <= high + 1e-9 * step; n++)
    ticks.push([n * step, NUMBERS[axis.numbers](n * step)]);
  return ticks;
}

function mix(from, to, share) {
  const channel = (at) =>
    Math.round(
      parseInt(from.substr(at, 2), 16) * (1 - share) + parseInt(to.substr(at, 2), 16) * share,
    );
  return `#${[1, 3, 5].map((at) => channel(at).toString(16).padStart(2, "0")).join("")}`;
}

const rectangle = (left, top, right, bottom) => [
  left,
  top,
  right,
  top,
  right,
  bottom,
  left,
  bottom,
];
const overlap = (a, b) => a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];

// Runs of points, which a missing value ends.
function unbroken(x, y, frame) {
  const runs = [[]];
  for (let at = 0; at < x.length; at++) {
    if (Number.isFinite(x[at]) && Number.isFinite(y[at]))
      runs.at(-1).push(frame.x(x[at]), frame.y(y[at]));
    else if (runs.at(-1).length) runs.push([]);
  }
  return runs.filter((run) => run.length > 2);
}

class Scene {
  // Without a height, the plot takes what it needs.
  constructor(plot, colours, width, height = null) {
    Object.assign(this, {
      plot,
      colours,
      width,
      items: [],
      dots: [],
      areas: [],
      frames: [],
      header: 3,
    });
    if (!plot.panels.length) {
      this.paragraph(plot.note, NORMAL, false);
      this.height = height ?? this.header + 10;
      return;
    }
    this.paragraph(plot.heading, NORMAL, true);
    this.paragraph(plot.note, SMALL, false);
    this.legend(plot.keys);
    this.panels(height);
  }

  text(
    text,
    x,
    y,
    {
      colour = "ink",
      size = SMALL,
      bold = false,
      anchor = "start",
      upright = false,
      backed = false,
    } = {},
  ) {
    if (text)
      this.items.push({
        text,
        x,
        y,
        colour: this.colours[colour],
        size,
        bold,
        anchor,
        upright,
        backing: backed && this.colours.paper,
      });
  }

  stroke(outlines, colour, width, more = {}) {
    this.items.push({ outlines, stroke: this.colours[colour], width, ...more });
  }

  fill(outlines, colour, more = {}) {
    this.items.push({ outlines, fill: this.colours[colour] ?? colour, ...more });
  }

  paragraph(text, size, bold) {
    for (const line of wrap(text, this.width - 12, size, 4, bold)) {
      this.header += 1.35 * size;
      this.text(line, 6, this.header - 2, { size, bold, colour: bold ? "ink" : "muted" });
    }
  }

  legend(keys) {
    let left = 6;
    for (const { text, colour, shape, size } of keys) {
      const label = shorten(text, Math.min(200, this.width - 30), NORMAL),
        long = textWidth(label, NORMAL) + 11;
      if (left > 6 && left + long > this.width) [left, this.header] = [6, this.header + LINE];
      this.items.push({
        dots: [left + 4, this.header + 7],
        shape,
        size,
        colour: this.colours[colour],
      });
      this.text(label, left + 11, this.header + 9.8, { size: NORMAL });
      left += long + 9;
    }
    if (keys.length) this.header += LINE + 2;
  }

  panels(height) {
    const { panels } = this.plot;
    const leftOf = ({ y }, room) =>
      Math.min(
        largest(
          ticksOf(y, 72 * this.plot.height).map(([, name]) => textWidth(name)),
          12,
        ),
        0.42 * room,
        200,
      ) +
      11 +
      (y.label ? LINE : 0);
    const needed =
      largest(panels.map((panel) => leftOf(panel, Infinity))) +
      (panels.some((panel) => panel.weight > 1) ? 110 : 72);
    const columns = Math.min(this.plot.columns, Math.max(1, Math.floor(this.width / needed))),
      rows = Math.ceil(panels.length / columns);
    const weights = rows === 1 ? panels.map((panel) => panel.weight) : Array(columns).fill(1);
    const edge = (column) =>
      (this.width * weights.slice(0, column).reduce((a, b) => a + b, 0)) /
      weights.reduce((a, b) => a + b);
    const cells = panels.map((panel, index) => {
      const column = index % columns,
        start = edge(column),
        end = edge(column + 1),
        left = start + leftOf(panel, end - start);
      const right = end - (panel.marks.some((mark) => mark.kind === "Tiles") ? SCALE_WIDTH : 10);
      const turned =
        panel.x.upright && this.uprightSize(panel.x, right - left)
          ? Math.min(
              largest(
                panel.x.names.map((name) =>
                  textWidth(name, this.uprightSize(panel.x, right - left)),
                ),
              ),
              80,
            )
          : 8;
      return {
        panel,
        column,
        row: Math.floor(index / columns),
        start,
        end,
        left,
        right,
        turned,
        note: wrap(panel.note, end - left, SMALL, 5),
      };
    });
    const above =
      7 +
      largest(
        cells.map(
          ({ panel, note }) =>
            (panel.title ? LINE : 0) + SMALL_LINE * note.length + (panel.x.spans.length ? 16 : 0),
        ),
      );
    const below =
      10 + largest(cells.map(({ panel, turned }) => turned + (panel.x.label ? LINE : 0)));
    const pitch = height ? (height - this.header) / rows : 72 * this.plot.height + above + below;
    this.height = this.header + rows * pitch;
    cells.forEach((cell, index) => {
      const { panel, left, right } = cell,
        start = this.header + cell.row * pitch;
      const top = start + above,
        bottom = Math.max(start + pitch - below, top + 5);
      const [x0, x1] = panel.x.limits,
        [y0, y1] = panel.y.limits;
      const frame = {
        ...cell,
        top,
        bottom,
        box: [left, top, right, bottom],
        x: (value) => left + ((value - x0) / (x1 - x0)) * (right - left),
        y: (value) => bottom + ((value - y0) / (y1 - y0)) * (top - bottom),
      };
      this.frames.push(frame);
      this.xAxis(frame, below);
      this.yAxis(frame, !cell.column || panels[index - 1].y.label !== panel.y.label);
      this.text(shorten(panel.title, cell.end - left, NORMAL, true), left, start + 12, {
        size: NORMAL,
        bold: true,
      });
      cell.note.forEach((line, n) =>
        this.text(line, left, start + (panel.title ? LINE : 0) + 10 + SMALL_LINE * n, {
          colour: "muted",
        }),
      );
      if (panel.link)
        this.areas.push({ box: [left, start, right, bottom], find: () => ({ link: panel.link }) });
      for (const mark of panel.marks) this[mark.kind](mark, frame);
    });
  }

  uprightSize(axis, length) {
    const size = Math.min(SMALL, (0.92 * length) / axis.names.length);
    return size >= SMALLEST_TEXT ? size : 0;
  }

  xAxis(frame, below) {
    const { panel, left, right, top, bottom } = frame,
      axis = panel.x,
      lines = [];
    if (axis.numbers !== "none" && frame.end - right < SCALE_WIDTH)
      lines.push([left, bottom, right, bottom]);
    const ticks = ticksOf(axis, right - left),
      size = axis.upright && this.uprightSize(axis, right - left);
    let edge = -Infinity;
    for (const [value, name] of ticks) {
      const x = frame.x(value);
      if (axis.upright) {
        if (size)
          this.text(shorten(name, 80, size), x + 0.35 * size, bottom + 3, {
            size,
            upright: true,
            anchor: "end",
          });
        continue;
      }
      const room = Math.min(
        Math.max(32, (right - left) / ticks.length - 3),
        2 * (frame.end - x),
        2 * (x - frame.start),
      );
      const text = shorten(name, room),
        half = textWidth(text) / 2;
      if (x - half < edge + 2.5) continue;
      edge = x + half;
      lines.push([x, bottom, x, bottom + 2.5]);
      this.text(text, x, bottom + 10.5, { colour: "muted", anchor: "middle" });
    }
    this.stroke(lines, "muted", 0.6);
    this.text(
      shorten(axis.label, right - left + 20, NORMAL),
      (left + right) / 2,
      bottom + below - 6,
      { size: NORMAL, anchor: "middle" },
    );
    for (const span of axis.spans) {
      const from = frame.x(span.first - 0.5) + 1,
        to = frame.x(span.last + 0.5) - 1;
      this.fill([rectangle(from, top - 6, to, top - 3)], span.colour);
      this.text(shorten(span.text, to - from, SMALL, true), (from + to) / 2, top - 9, {
        bold: true,
        anchor: "middle",
      });
    }
  }

  yAxis(frame, labelled) {
    const { panel, left, top, bottom } = frame,
      axis = panel.y,
      named = namedPlaces(axis).length > 0,
      lines = [];
    if (axis.numbers !== "none" && frame.end - frame.right < SCALE_WIDTH)
      lines.push([left, top, left, bottom]);
    const pitch = axis.names.length ? 0.92 * Math.abs(frame.y(1) - frame.y(0)) : SMALL,
      step = Math.ceil(SMALLEST_TEXT / pitch);
    const size = Math.min(SMALL, pitch * step),
      room = left - frame.start - 6 - (axis.label ? LINE : 0);
    ticksOf(axis, bottom - top).forEach(([value, name], at) => {
      const y = frame.y(value);
      if (!named) lines.push([left - 2.5, y, left, y]);
      if (at % step === 0)
        this.text(shorten(name, room, size), left - 4.5, y + 0.35 * size, {
          size,
          anchor: "end",
          colour: named ? "ink" : "muted",
        });
    });
    this.stroke(lines, "muted", 0.6);
    if (labelled)
      this.text(
        shorten(axis.label, bottom - top + 30, NORMAL),
        frame.start + 11,
        (top + bottom) / 2,
        { size: NORMAL, anchor: "middle", upright: true },
      );
  }

  Points(mark, frame) {
    const byColour = new Map(),
      places = new Float32Array(2 * mark.x.length).fill(NaN);
    for (let at = 0; at < mark.x.length; at++) {
      if (!Number.isFinite(mark.x[at]) || !Number.isFinite(mark.y[at])) continue;
      const x = (places[2 * at] = frame.x(mark.x[at])),
        y = (places[2 * at + 1] = frame.y(mark.y[at])),
        colour = each(mark.colour, at);
      if (!byColour.has(colour)) byColour.set(colour, []);
      byColour.get(colour).push(x, y);
    }
    for (const [colour, dots] of byColour)
      this.items.push({
        dots,
        shape: mark.shape,
        size: mark.size,
        colour: this.colours[colour],
        opacity: mark.opacity,
      });
    if (mark.genes || mark.samples || mark.tips.length || mark.links.length)
      this.dots.push({ mark, frame, places });
  }

  Line(mark, frame) {
    this.stroke(unbroken(mark.x, mark.y, frame), mark.colour, mark.width, {
      opacity: mark.opacity,
      dashes: mark.dashes,
      clip: frame.box,
    });
  }

  Band(mark, frame) {
    const known = [...mark.x.keys()].filter(
      (at) => Number.isFinite(mark.low[at]) && Number.isFinite(mark.high[at]),
    );
    const side = (order, values) =>
      order.flatMap((at) => [frame.x(mark.x[at]), frame.y(values[at])]);
    if (known.length)
      this.fill(
        [[...side(known, mark.low), ...side([...known].reverse(), mark.high)]],
        mark.colour,
        { opacity: mark.opacity, clip: frame.box },
      );
  }

  Boxes(mark, frame) {
    mark.left.forEach((left, at) => {
      const values = [left, mark.right[at], mark.bottom[at], mark.top[at]];
      if (!values.every(Number.isFinite)) return;
      const [x0, x1] = values
          .slice(0, 2)
          .map(frame.x)
          .sort((a, b) => a - b),
        [y0, y1] = values
          .slice(2)
          .map(frame.y)
          .sort((a, b) => a - b);
      this.fill([rectangle(x0, y0, x1, y1)], each(mark.colour, at), {
        opacity: mark.opacity,
        clip: frame.box,
      });
      const reach = y1 - y0 < 3 ? 1.5 : 0; // a flat bar can still be pointed at
      if (mark.tips[at] || mark.links[at])
        this.areas.push({
          box: [x0, y0 - reach, x1, y1 + reach],
          find: () => ({ text: mark.tips[at], link: mark.links[at] }),
        });
    });
  }

  Tiles(mark, frame) {
    const { middle, up, down } = this.colours,
      { panel, left, right, top, bottom } = frame,
      byShade = new Map();
    const shade = (value) =>
      mix(
        middle,
        value < 0 ? down : up,
        Math.round(40 * Math.min(Math.abs(value) / mark.reach, 1)) / 40,
      );
    mark.values.forEach((values, row) =>
      values.forEach((value, column) => {
        if (!Number.isFinite(value)) return;
        const colour = shade(value);
        if (!byShade.has(colour)) byShade.set(colour, []);
        byShade
          .get(colour)
          .push(
            rectangle(
              frame.x(column - 0.5),
              frame.y(row - 0.5),
              frame.x(column + 0.5),
              frame.y(row + 0.5),
            ),
          );
      }),
    );
    for (const [colour, outlines] of byShade) this.fill(outlines, colour, { crisp: true });
    for (const span of panel.x.spans.slice(1))
      this.stroke(
        [[frame.x(span.first - 0.5), top, frame.x(span.first - 0.5), bottom]],
        "paper",
        1.5,
      );
    const find = (x, y) => {
      const row = Math.floor(((y - top) / (bottom - top)) * mark.values.length),
        column = Math.floor(((x - left) / (right - left)) * panel.x.names.length);
      const value = mark.values[row]?.[column],
        span = panel.x.spans.find((own) => own.first <= column && column <= own.last);
      const place = [span?.text, panel.x.names[column]].filter(Boolean).join(", ");
      return {
        text: `${panel.y.names[row]}\n${place}: ${Number.isFinite(value) ? value.toFixed(2) : "no value"}`,
        link: mark.links[row],
      };
    };
    this.areas.push({ box: frame.box, find });

    const low = mark.signed ? -mark.reach : 0,
      long = clamp(bottom - top - 10, 24, 58),
      place = (value) => top + 10 + (long * (mark.reach - value)) / (mark.reach - low);
    for (let step = 0, size = (mark.reach - low) / 24; step < 24; step++) {
      this.fill(
        [
          rectangle(
            right + 10,
            place(low + step * size),
            right + 17,
            place(low + (step + 1) * size),
          ),
        ],
        shade(low + (step + 0.5) * size),
        { crisp: true },
      );
    }
    for (const value of new Set([low, 0, mark.reach]))
      this.text(NUMBERS.plain(Number(value.toPrecision(2))), right + 20, place(value) + 2.5, {
        colour: "muted",
      });
    this.text(shorten(mark.unit, SCALE_WIDTH - 6), right + 5, top + 4, { colour: "muted" });
  }

  Labels(mark, frame) {
    if (
      mark.room &&
      largest(mark.texts.map((text) => textWidth(text))) >
        0.95 * Math.abs(frame.x(mark.room) - frame.x(0))
    )
      return;
    const [right, down] = { above: [0, -3], below: [0, 8], right: [3, 2.5], centre: [0, 2.5] }[
      mark.side
    ];
    mark.texts.forEach((text, at) =>
      this.text(text, frame.x(mark.x[at]) + right, frame.y(mark.y[at]) + down, {
        colour: mark.colour,
        anchor: right ? "start" : "middle",
      }),
    );
  }

  // Each name takes the nearest free place. If all are asked for, none is left out.
  Callouts(mark, frame) {
    const spots = mark.texts.map((_, at) => [
      frame.x(mark.x[at] ?? NaN),
      frame.y(mark.y[at] ?? NaN),
    ]);
    const dots = spots.slice(0, mark.most).map(([x, y]) => [x - 1.5, y - 1.5, x + 1.5, y + 1.5]),
      taken = [];
    spots.forEach(([x, y], at) => {
      if (taken.length === mark.most || !Number.isFinite(x + y)) return;
      const text = shorten(mark.texts[at], Math.min(108, frame.right - frame.left - 6)),
        half = textWidth(text) / 2 + 2;
      let best = { clashes: Infinity };
      for (const distance of STUDY.callouts.distances) {
        for (const [right, up] of best.clashes ? STUDY.callouts.directions : []) {
          const across = clamp(
            x + right * (distance + half),
            frame.left + half,
            frame.right - half,
          );
          const down = clamp(y - up * (distance + 4.3), frame.top + 4.3, frame.bottom - 4.3);
          const box = [across - half, down - 4.3, across + half, down + 4.3],
            clashes = [...taken, ...dots].filter((other) => overlap(box, other)).length;
          if (clashes < best.clashes) best = { clashes, box, across, down };
        }
      }
      if (best.clashes && mark.most < spots.length) return;
      taken.push(best.box);
      this.stroke(
        [[x, y, clamp(x, best.box[0], best.box[2]), clamp(y, best.box[1], best.box[3])]],
        "ink",
        0.4,
      );
      this.text(text, best.across, best.down + 2.5, { anchor: "middle", backed: true });
    });
  }

  Guide(mark, frame) {
    const [x0, x1] = mark.x === null ? [frame.left, frame.right] : Array(2).fill(frame.x(mark.x));
    const [y0, y1] = mark.y === null ? [frame.bottom, frame.top] : Array(2).fill(frame.y(mark.y));
    this.stroke([[x0, y0, x1, y1]], "muted", 0.6, { dashes: [2.4, 1.8], clip: frame.box });
  }
}
