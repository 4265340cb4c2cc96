// A plot on the page: it follows the width and the theme, answers the pointer, and can be saved.
// Users' text enters the page only as text nodes.

const PIXELS_A_POINT = 1.62,
  REACH = 6,
  POINTS = { mm: 72 / 25.4, in: 72 };
const byId = (id) => document.getElementById(id);
const STUDY = JSON.parse(byId("study").textContent);

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

const figures = [];
const page = { printing: false, theme: "light", follow: () => {} };

function showTip(event, text) {
  const tip = byId("tip");
  tip.hidden = !text;
  if (!text) return;
  tip.textContent = text;
  tip.style.left = `${clamp(event.clientX + 14, 4, document.documentElement.clientWidth - tip.offsetWidth - 4)}px`;
  tip.style.top = `${event.clientY + 18 + tip.offsetHeight > innerHeight ? event.clientY - tip.offsetHeight - 10 : event.clientY + 18}px`;
}

class Figure {
  // `source` names the genes that points stand for. `fills`: take the holder's whole width.
  constructor(holder, { source = null, fills = false, pick = null } = {}) {
    Object.assign(this, { holder, source, fills, plot: null, ringed: [] });
    this.pick = pick ?? ((rows) => page.follow({ title: "Selected in a figure", rows }));
    this.button = holder.closest("figure")?.querySelector("[data-save]");
    if (this.button) this.button.onclick = () => askToSave(this);
    holder.onpointerdown = (event) => this.press(event);
    holder.onpointermove = (event) => this.move(event);
    holder.onpointerup = (event) => this.release(event);
    holder.onpointerleave = holder.onpointercancel = (event) => {
      if (event.type === "pointercancel") this.anchor = null;
      else if (event.pointerType === "touch") return; // a tap's name stays until the page moves
      showTip(event, "");
      this.overlay([]);
    };
    new ResizeObserver(
      () => holder.clientWidth !== this.drawnAt && requestAnimationFrame(() => this.draw()),
    ).observe(holder);
    figures.push(this);
  }

  show(plot, name = this.name) {
    Object.assign(this, { plot, name });
    this.draw();
  }

  draw() {
    const { plot, holder } = this;
    if (this.button) this.button.disabled = !plot?.panels.length;
    this.drawnAt = holder.clientWidth;
    this.scene = null;
    if (!plot || !(this.drawnAt || page.printing)) return holder.replaceChildren();
    const natural = 72 * plot.width,
      scale = clamp(this.drawnAt / 240, 1.4, PIXELS_A_POINT),
      room = this.drawnAt / scale;
    const width = page.printing
      ? this.fills
        ? Math.min(natural, 280)
        : natural
      : this.fills
        ? room
        : Math.min(room, 1.2 * natural);
    this.scene = new Scene(plot, STUDY.colours[page.printing ? "light" : page.theme], width);
    this.svg = asSvg(this.scene);
    this.svg.style.maxWidth = page.printing ? `${width}pt` : `${width * scale}px`;
    this.svg.setAttribute("role", "img");
    this.svg.setAttribute("aria-label", holder.dataset.title ?? this.name);
    this.layer = this.svg.appendChild(svgNode("g", { class: "pointed" }));
    holder.replaceChildren(this.svg);
    this.overlay([]);
  }

  // Rings a gene, without drawing the others again.
  ring(row) {
    this.ringed = row === undefined ? [] : [row];
    if (this.scene) this.overlay([]);
  }

  overlay(items) {
    if (!this.scene) return;
    const rings = this.scene.dots.flatMap(({ mark, places }) =>
      this.ringed
        .map((row) => mark.genes?.indexOf(row) ?? -1)
        .filter((at) => at >= 0 && Number.isFinite(places[2 * at]))
        .flatMap((at) => [places[2 * at], places[2 * at + 1]]),
    );
    const ring = { dots: rings, shape: "ring", size: 7, colour: this.scene.colours.ink };
    this.layer.replaceChildren(...(rings.length ? [ring, ...items] : items).map(svgItem));
  }

  place(event) {
    const box = this.svg.getBoundingClientRect(),
      scale = this.scene.width / box.width;
    return [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
  }

  at(x, y) {
    let best = { distance: REACH ** 2 };
    for (const dots of this.scene.dots) {
      for (let at = 0; at < dots.places.length; at += 2) {
        const distance = (dots.places[at] - x) ** 2 + (dots.places[at + 1] - y) ** 2;
        if (distance <= best.distance) best = { distance, dots, at: at / 2 };
      }
    }
    if (!best.dots) {
      const hit = this.scene.areas
        .findLast(({ box }) => box[0] <= x && x < box[2] && box[1] <= y && y < box[3])
        ?.find(x, y);
      return hit && { ...hit, text: hit.text ?? hit.link?.title, marks: [] };
    }
    const {
        dots: { mark, places },
        at,
      } = best,
      row = mark.genes?.[at],
      sample = mark.samples?.[at],
      link = mark.links[at];
    const cast = this.plot.cast ?? STUDY.cast;
    const text =
      mark.tips[at] ??
      (mark.genes
        ? (this.source ?? page.genes)?.titleOfRow(row)
        : mark.samples
          ? cast.samples[sample]
          : link?.title);
    const ring = {
      dots: [places[2 * at], places[2 * at + 1]],
      shape: "ring",
      size: mark.size + 3,
      colour: this.scene.colours.ink,
    };
    return {
      text,
      row,
      link,
      marks: mark.samples ? [...this.subjectLines(cast, sample), ring] : [ring],
    };
  }

  subjectLines(cast, sample) {
    const paths = cast.paths.filter((path) => path.includes(sample));
    return this.scene.frames
      .map((frame) => {
        const placeOf = new Map();
        for (const { mark, places } of this.scene.dots.filter(
          (dots) => dots.frame === frame && dots.mark.samples,
        )) {
          mark.samples.forEach(
            (own, at) =>
              Number.isFinite(places[2 * at]) &&
              placeOf.set(own, [places[2 * at], places[2 * at + 1]]),
          );
        }
        const outlines = paths
          .map((path) => path.flatMap((own) => placeOf.get(own) ?? []))
          .filter((outline) => outline.length > 2);
        return { outlines, stroke: this.scene.colours.ink, width: 1.4, round: true };
      })
      .filter(({ outlines }) => outlines.length);
  }

  press(event) {
    if (!this.scene || event.button) return;
    this.anchor = this.place(event);
    this.selects = event.pointerType !== "touch" && this.scene.dots.some(({ mark }) => mark.genes);
    if (this.selects) this.holder.setPointerCapture(event.pointerId);
    this.move(event);
  }

  dragged(x, y) {
    const [x0, y0] = this.anchor ?? [x, y];
    return (
      Math.hypot(x - x0, y - y0) > 3 && [
        Math.min(x, x0),
        Math.min(y, y0),
        Math.max(x, x0),
        Math.max(y, y0),
      ]
    );
  }

  move(event) {
    if (!this.scene) return;
    const [x, y] = this.place(event),
      box = this.selects && this.dragged(x, y),
      hit = box ? null : this.at(x, y);
    showTip(event, hit?.text);
    this.overlay(
      box
        ? [{ outlines: [rectangle(...box)], fill: this.scene.colours.series0, opacity: 0.18 }]
        : (hit?.marks ?? []),
    );
    this.holder.style.cursor =
      hit?.link || hit?.row !== undefined
        ? "pointer"
        : this.scene.dots.some(({ mark }) => mark.genes)
          ? "crosshair"
          : "";
  }

  release(event) {
    if (!this.anchor || !this.scene) return;
    const [x, y] = this.place(event),
      box = this.dragged(x, y),
      hit = box ? null : this.at(x, y);
    this.anchor = null;
    if (box && this.selects) {
      const inside = (places) => (_, at) =>
        box[0] <= places[2 * at] &&
        places[2 * at] <= box[2] &&
        box[1] <= places[2 * at + 1] &&
        places[2 * at + 1] <= box[3];
      const rows = this.scene.dots.flatMap(
        ({ mark, places }) => mark.genes?.filter(inside(places)) ?? [],
      );
      this.overlay([]);
      if (rows.length) this.pick(rows, true);
    } else if (hit?.link) {
      showTip(event, "");
      (this.follow ?? page.follow)(hit.link);
    } else if (hit?.row !== undefined) this.pick([hit.row], false);
  }
}

// A figure with `labelled` can be saved with labels of the user's choice.
function askToSave(figure) {
  const form = byId("save").querySelector("form"),
    { kind, width, height, unit, dpi, labels } = form.elements;
  const natural = new Scene(
    figure.labelled?.("") ?? figure.plot,
    STUDY.colours.light,
    72 * figure.plot.width,
  );
  const state = (...sides) =>
    ([width.value, height.value] = sides.map((side) =>
      Number((side / POINTS[unit.value]).toFixed(unit.value === "mm" ? 0 : 2)),
    ));
  let scale = POINTS[unit.value];
  state(natural.width, natural.height);
  unit.onchange = () => {
    state(width.value * scale, height.value * scale);
    scale = POINTS[unit.value];
  };
  (kind.onchange = () => (dpi.parentNode.hidden = kind.value !== "png"))();
  labels.parentNode.hidden = !figure.labelled;
  labels.value = figure.labels?.().join(", ") ?? "";
  const problem = form.querySelector("[role=alert]");
  problem.textContent = "";
  form.onsubmit = async (event) => {
    if (event.submitter?.value === "cancel") return;
    event.preventDefault();
    try {
      const sides = [width, height].map((side) => side.value * scale);
      if (!sides.every((side) => side >= 72 && side <= 7200))
        throw new Error("Each side must measure 1 to 100 inches (26 to 2,540 mm).");
      const scene = new Scene(
        figure.labelled?.(labels.value) ?? figure.plot,
        STUDY.colours.light,
        ...sides,
      );
      download(
        await FIGURE_FILES[kind.value](scene, Number(dpi.value)),
        `${figure.name.replace(/[^\p{L}\p{N}._-]+/gu, "_")}.${kind.value}`,
      );
      byId("save").close();
    } catch (error) {
      problem.textContent = error.message;
    }
  };
  byId("save").showModal();
}
