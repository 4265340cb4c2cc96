// Starts the page: its figures, its table, its theme and its buttons.

const darkSystem = matchMedia("(prefers-color-scheme: dark)");

function setTheme(dark) {
  page.theme = document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light" : "Dark";
  figures.forEach((figure) => figure.draw());
}

function recoloured(plot, { colours, keys }, byGroup) {
  const recolour = (mark) => {
    if (mark.samples) return { ...mark, colour: mark.samples.map((sample) => colours[sample]) };
    return mark.kind === "Line" && !byGroup ? { ...mark, colour: "neutral" } : mark;
  };
  return {
    ...plot,
    keys,
    panels: plot.panels.map((panel) => ({ ...panel, marks: panel.marks.map(recolour) })),
  };
}

function startFigure(holder) {
  const name = holder.dataset.plot,
    figure = new Figure(holder),
    { plot, colourings } = STUDY.pictures[name];
  const menu = holder.closest("figure").querySelector("select");
  figure.show(plot, name);
  if (!menu) return;
  menu.append(...colourings.map(({ column }, at) => new Option(column, at)));
  menu.oninput = () => figure.show(recoloured(plot, colourings[menu.value], menu.value === "0"));
  addEventListener("pageshow", () => setTimeout(menu.oninput));
}

setTheme(darkSystem.matches);
darkSystem.onchange = () => setTheme(darkSystem.matches);
byId("theme").onclick = () => setTheme(page.theme === "light");
for (const [event, printing] of [
  ["beforeprint", true],
  ["afterprint", false],
]) {
  addEventListener(event, () => {
    page.printing = printing;
    for (const details of document.querySelectorAll("details.long")) details.open = printing;
    figures.forEach((figure) => figure.draw());
  });
}
addEventListener("scroll", () => (byId("tip").hidden = true), { passive: true });

const sources = STUDY.sources.map((packed) => new Source(packed));
const explorer = byId("browser")
  ? new Explorer(sources)
  : byId("across") && new AcrossParts(sources);
page.genes = sources[0];
page.follow = (link) =>
  explorer.follow?.({ ...link, rows: link.rows ?? (link.genes && [...unpack(link.genes)]) });
document.querySelectorAll("[data-plot]").forEach(startFigure);
document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-question]");
  if (link) {
    event.preventDefault();
    page.follow({ ...link.dataset, source: Number(link.dataset.source ?? 0) });
  }
  if (event.target.matches("[data-copy]"))
    copy(event.target, { "text/plain": event.target.nextElementSibling.textContent });
});
