"""A plot's marks, drawn with matplotlib."""

from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from kairoseq.report import marks
from kairoseq.report.figures.canvas import Canvas, Placement, Style, marker_style
from kairoseq.report.figures.lettering import shorten, width
from kairoseq.report.marks import CALLOUT_DIRECTIONS, CALLOUT_DISTANCES, Panel, Plot, edges_of
from kairoseq.report.targets import REACH_POINTS, Areas, Dots, Targets

# More shapes than this in one mark make a vector file slow to open, so they become an image in it.
MOST_VECTOR_SHAPES = 5000
_SIDES: dict[str, tuple[float, float, Style]] = {
    "above": (0, 0.04, {"ha": "center"}),
    "below": (0, -0.04, {"ha": "center", "va": "top"}),
    "right": (0.04, 0, {"va": "center_baseline"}),
    "centre": (0, 0, {"ha": "center", "va": "center_baseline"}),
}
_DRAWN = "_kairoseq_plot"


def draw(plot: Plot, figure: Figure | None = None, dark: bool = False) -> Figure:
    """A given `figure` is cleared first, and keeps its size."""
    canvas = Canvas(plot, figure, dark)
    panels = canvas.lay_out()
    for axes, panel in zip(panels, plot.panels, strict=True):
        for mark in panel.marks:
            _paint(canvas, axes, mark)
    setattr(canvas.figure, _DRAWN, (plot, panels))
    return canvas.figure


def _paint(canvas: Canvas, axes: Axes, mark: marks.Mark) -> None:
    colours = canvas.theme.colours
    level: Style = {"zorder": 2}  # marks lie in the order in which they are added
    look: Style
    match mark:
        case marks.Points():
            x, y = np.asarray(mark.x), np.asarray(mark.y)
            named = np.broadcast_to(mark.colour, x.shape)
            look = marker_style(mark.shape, mark.size) | level | {"alpha": mark.opacity}
            for name in dict.fromkeys(named):
                own = named == name
                heavy = own.sum() > MOST_VECTOR_SHAPES
                axes.plot(x[own], y[own], color=colours[name], rasterized=heavy, **look)
        case marks.Line():
            dashes = (0, tuple(d / mark.width for d in mark.dashes)) if mark.dashes else "-"
            look = level | {"linewidth": mark.width, "alpha": mark.opacity, "linestyle": dashes}
            axes.plot(mark.x, mark.y, color=colours[mark.colour], **look)
        case marks.Band():
            look = level | {"color": colours[mark.colour], "alpha": mark.opacity, "linewidth": 0}
            axes.fill_between(mark.x, mark.low, mark.high, **look)
        case marks.Boxes():
            corners = edges_of(mark)[:, [[0, 2], [0, 3], [1, 3], [1, 2]]]
            faces = [colours[name] for name in np.atleast_1d(mark.colour)]
            boxes = PolyCollection(list(corners), fc=faces, lw=0, alpha=mark.opacity, **level)
            axes.add_collection(boxes, autolim=False)
        case marks.Tiles():
            _tiles(canvas, axes, mark)
        case marks.Labels():
            pitch = canvas.size_of(axes)[0] / abs(np.diff(axes.get_xlim())[0])
            if max(map(width, mark.texts), default=0) < 0.95 * mark.room * pitch:
                right, up, alignment = _SIDES[mark.side]
                look = alignment | {"transform": canvas.shifted(axes.transData, right, up)}
                for x, y, text in zip(np.ravel(mark.x), np.ravel(mark.y), mark.texts, strict=True):
                    canvas.write(axes, x, y, text, mark.colour, **look)
        case marks.Callouts():
            _callouts(canvas, axes, mark)
        case marks.Guide():
            across = axes.get_xlim() if mark.x is None else (mark.x, mark.x)
            along = axes.get_ylim() if mark.y is None else (mark.y, mark.y)
            look = {"color": colours["muted"], "linewidth": 0.6, "dashes": (4, 3)}
            axes.add_artist(Line2D(across, along, **look))


def _tiles(canvas: Canvas, axes: Axes, mark: marks.Tiles) -> None:
    theme, values = canvas.theme, np.asarray(mark.values)
    stops = [theme.down, theme.middle, theme.up][not mark.signed :]
    low = -mark.reach * mark.signed
    shades = LinearSegmentedColormap.from_list("tiles", stops)
    look: Style = {"cmap": shades, "vmin": low, "vmax": mark.reach}
    rows, columns = values.shape
    if values.size > MOST_VECTOR_SHAPES:
        look["rasterized"] = True
    else:  # an outline closes the hairlines that viewers leave between neighbours
        look |= {"edgecolors": "face", "linewidth": 0.15}
    axes.pcolormesh(np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5, values, **look)
    axes.spines[:].set_visible(False)
    placement, height = canvas.placements[axes], min(0.8, canvas.size_of(axes)[1] - 0.1)
    inches = placement.inches[1] + [[0.16, -0.16 - height], [0.26, -0.16]]
    key = canvas.add_axes(Placement(placement.shares[[1, 1]], inches))
    steps = np.linspace(low, mark.reach, 33)
    key.pcolormesh([0, 1], steps, (steps[1:] + steps[:-1])[:, None] / 2, **look)
    ticks = dict.fromkeys([low, 0, mark.reach])
    key.set(xlim=(0, 1), ylim=(low, mark.reach), xticks=[])
    key.set_yticks(list(ticks), [f"{tick + 0.0:.2g}".replace("-", "−") for tick in ticks])
    key.yaxis.tick_right()
    key.spines[:].set_visible(False)
    above = canvas.shifted(key.transAxes, -0.1, 0.08)
    canvas.write(key, 0, 1, shorten(mark.unit, 0.6), "muted", transform=above)


def _callouts(canvas: Canvas, axes: Axes, mark: marks.Callouts) -> None:
    """Each name takes the nearest free place. If all are asked for, none is left out."""
    size = np.array(canvas.size_of(axes))
    places = np.column_stack([mark.x, mark.y])
    spots = axes.transLimits.transform(places) * size
    dots = [Bbox([spot, spot]).padded(0.02) for spot in spots[: mark.most]]
    backing = {"facecolor": canvas.theme.paper, "alpha": 0.6, "linewidth": 0, "pad": 0.4}
    taken: list[Bbox] = []
    for place, spot, text in zip(places, spots, mark.texts, strict=True):
        if len(taken) == mark.most or not np.isfinite(spot).all():
            continue
        text = shorten(text, min(1.5, size[0] - 0.1))
        half = np.array([width(text) / 2 + 0.03, 0.06])
        options = []
        for distance, way in product(CALLOUT_DISTANCES, np.array(CALLOUT_DIRECTIONS)):
            centre = np.clip(spot + way * (distance / 72 + half), half, size - half)
            box = Bbox([centre - half, centre + half])
            options.append((box.count_overlaps(taken + dots), centre, box))
            if not options[-1][0]:
                break
        clashes, centre, box = min(options, key=lambda option: option[0])
        if clashes and mark.most < len(spots):
            continue
        taken.append(box)
        shift = canvas.shifted(axes.transData, *(centre - spot))
        look: Style = {"ha": "center", "va": "center_baseline", "bbox": backing, "zorder": 4}
        canvas.write(axes, place[0], place[1], text, transform=shift, **look)
        end = axes.transLimits.inverted().transform(np.clip(spot, box.min, box.max) / size)
        axes.add_artist(Line2D(*np.transpose([place, end]), color=canvas.theme.ink, linewidth=0.4))


def targets(figure: Figure) -> Targets:
    """What can be pointed at, at the figure's present size."""
    plot, panels = getattr(figure, _DRAWN)
    found = Targets(REACH_POINTS * figure.dpi / 72, plot.cast)
    for number, (axes, panel) in enumerate(zip(panels, plot.panels, strict=True)):
        axes.apply_aspect(axes.get_axes_locator()(axes, None))
        _add_targets(found, number, axes, panel, figure.bbox.height)
    return found


def _add_targets(found: Targets, number: int, axes: Axes, panel: Panel, height: float) -> None:
    def pixels(x: Any, y: Any) -> np.ndarray:
        places = np.column_stack([x, y]).astype(float)
        return axes.transData.transform(places) * (1, -1) + (0, height)

    def edges(boxes: marks.Boxes) -> np.ndarray:
        left, right, bottom, top = edges_of(boxes).T
        return np.hstack([*np.sort([pixels(left, top), pixels(right, bottom)], axis=0)])

    if panel.link:
        whole = marks.Boxes(*axes.get_xlim(), *axes.get_ylim())
        found.areas.append(Areas(edges(whole), (), [panel.link]))
    for mark in panel.marks:
        if isinstance(mark, marks.Points):
            genes, samples = (
                None if x is None else np.asarray(x) for x in (mark.genes, mark.samples)
            )
            if mark.tips or mark.links or genes is not None or samples is not None:
                places = pixels(mark.x, mark.y)
                found.dots.append(Dots(number, places, genes, samples, mark.tips, mark.links))
        elif isinstance(mark, marks.Boxes) and (mark.tips or mark.links):
            found.areas.append(Areas(edges(mark), mark.tips, mark.links))
        elif isinstance(mark, marks.Tiles):
            values = np.asarray(mark.values)
            y, x = np.indices(values.shape).reshape(2, -1)
            tips = [
                f"{panel.y.names[row]}\n{panel.x.names[column]}: {value:.2f}"
                for row, column, value in zip(y, x, values.ravel(), strict=True)
            ]
            links = [mark.links[row] for row in y] if mark.links else []
            tiles = marks.Boxes(x - 0.5, x + 0.5, y - 0.5, y + 0.5)
            found.areas.append(Areas(edges(tiles), tips, links))
