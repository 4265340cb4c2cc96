"""The frame of a matplotlib figure: its heading, key, panels and axes.

Margins are fixed in inches. matplotlib's layout engines measure every label on an extra draw, which
doubles a figure's cost. Nothing here touches rcParams, so threads may draw in different themes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import Bbox, Transform, offset_copy

from kairoseq.arrays import Floats
from kairoseq.report.figures.lettering import (
    FONT,
    NORMAL,
    SMALL,
    families,
    literal,
    shorten,
    width,
    wrap,
)
from kairoseq.report.marks import Axis, Key, Panel, Plot, Tiles, columns_of, limits_of
from kairoseq.report.palette import DARK, LIGHT

LINE, SMALL_LINE = 0.16, 0.12  # the heights of lines of text, in inches
SCALE_WIDTH = 0.7  # for a heat map's key
SMALLEST_TEXT = 3.5
_HINTED = 0.92  # at a screen's resolution, letters are widened to whole pixels
Style = dict[str, Any]  # an artist's properties
_MARKERS: dict[str, Style] = {
    "circle": {"marker": "o"},
    "triangle": {"marker": "^"},
    "square": {"marker": "s"},
    "diamond": {"marker": "D"},
    "wedge": {"marker": "v"},
    "plus": {"marker": "P"},
    "cross": {"marker": "x", "mew": 0.8},
    "ring": {"marker": "o", "fillstyle": "none", "mew": 1.1},
}
_NUMBERS = {
    "plain": lambda value: f"{round(value, 10) + 0.0:g}".replace("-", "−"),
    "count": lambda value: f"{abs(value):,.0f}",
    "percent": lambda value: f"{round(100 * value, 6):g}%",
}


def marker_style(shape: str, size: float) -> Style:
    size *= 0.8 if shape == "diamond" else 1
    return {"linestyle": "", "markersize": size, "mew": 0, **_MARKERS[shape]}


class Margins(NamedTuple):
    """Inches around a panel, for its tick labels and title."""

    left: float
    bottom: float
    right: float
    top: float


@dataclass(frozen=True)
class Placement:
    """An axes locator. Each edge is a share of the figure plus some inches, to follow resizes."""

    shares: Floats
    inches: Floats

    def __call__(self, axes: Any, renderer: object) -> Bbox:
        low, high = self.shares + self.inches / axes.figure.get_size_inches()
        return Bbox([low, np.maximum(high, low + 0.01)])


def named_places(axis: Axis) -> Mapping[float, str]:
    return dict(enumerate(axis.names)) if axis.names else axis.ticks


class Canvas:
    """A figure being drawn, from the top down: headings and the key first, then panels."""

    def __init__(self, plot: Plot, figure: Figure | None, dark: bool) -> None:
        self.theme = DARK if dark else LIGHT
        self._plot, self._owned = plot, figure is None
        self.figure = Figure((plot.width, 1.2)) if figure is None else figure
        self.figure.clear()
        self.figure.set_layout_engine(None)
        self.figure.set_facecolor(self.theme.paper)
        self.width = self.figure.get_figwidth()
        self._header = 0.04
        self.placements: dict[Axes, Placement] = {}

    def lay_out(self) -> list[Axes]:
        """Everything but the marks."""
        plot = self._plot
        if not plot.panels:
            text = wrap(plot.note, self.width - 0.4, NORMAL, 4)
            style = self.font(text, NORMAL, "muted")
            self.figure.text(0.5, 0.5, literal(text), ha="center", va="center", **style)
            return []
        self._heading(plot.heading, NORMAL, bold=True)
        self._heading(plot.note, SMALL, bold=False)
        self._legend(plot.keys)
        columns = min(columns_of(plot), max(1, int(self.width / 1.45)))
        rows = ceil(len(plot.panels) / columns)
        weights = [panel.weight for panel in plot.panels] if rows == 1 else [1] * columns
        edges = np.cumsum([0, *weights]) / sum(weights)
        cells = [divmod(index, columns) for index in range(len(plot.panels))]
        rooms = [self.width * (edges[column + 1] - edges[column]) for _, column in cells]
        margins = self._margins(rooms)
        if self._owned:
            cell_height = plot.height + margins[0].top + margins[0].bottom
            self.figure.set_figheight(self._header + rows * cell_height)
        made = []
        for index, (panel, (row, column)) in enumerate(zip(plot.panels, cells, strict=True)):
            shares = np.array([edges[column : column + 2], 1 - np.array([row + 1, row]) / rows]).T
            left, bottom, right, top = margins[index]
            inches = np.array([[left, bottom], [-right, -top]]) - shares * (0, self._header)
            axes = self.add_axes(Placement(shares, inches))
            axes.set(xlim=limits_of(panel, "x"), ylim=limits_of(panel, "y"))
            beside = plot.panels[index - 1].y.label if column else ""
            self._x_axis(axes, panel.x, bottom)
            self._y_axis(axes, panel.y, left, labelled=panel.y.label != beside)
            self._title(axes, panel, top, rooms[index] - left)
            made.append(axes)
        return made

    def _margins(self, rooms: Sequence[float]) -> list[Margins]:
        panels = self._plot.panels
        lefts = [self._left(panel.y, room) for panel, room in zip(panels, rooms, strict=True)]
        tops, bottoms = [], []
        for panel, room, left in zip(panels, rooms, lefts, strict=True):
            lines = self._note(panel, room - left).count("\n") + bool(panel.note)
            above = LINE * bool(panel.title) + SMALL_LINE * lines + 0.22 * bool(panel.x.spans)
            tops.append(0.1 + above)
            turned = min(max(map(width, panel.x.names)), 1.1) if panel.x.upright else 0.12
            bottoms.append(0.14 + turned + LINE * bool(panel.x.label))
        scaled = [any(isinstance(mark, Tiles) for mark in panel.marks) for panel in panels]
        return [
            Margins(left, max(bottoms), SCALE_WIDTH if has_scale else 0.14, max(tops))
            for left, has_scale in zip(lefts, scaled, strict=True)
        ]

    @staticmethod
    def _left(axis: Axis, room: float) -> float:
        label = LINE * bool(axis.label)
        if names := named_places(axis).values():
            return min(max(map(width, names)) / _HINTED, 0.42 * room, 2.8) + 0.15 + label
        reach = max(map(abs, axis.limits or (0,)))
        wide = 0.07 * (len(f"{reach:,.0f}") - 3) if axis.numbers == "count" else 0
        return label + {"none": 0.14, "percent": 0.44}.get(axis.numbers, 0.38 + max(wide, 0))

    @staticmethod
    def _note(panel: Panel, room: float) -> str:
        return wrap(panel.note, _HINTED * room, SMALL, 5)

    def _heading(self, text: str, size: float, bold: bool) -> None:
        if not text:
            return
        text = wrap(text, _HINTED * (self.width - 0.2), size, 3, bold)
        place = self.shifted(self.figure.transFigure, 0.1, -self._header - 0.02)
        style = self.font(text, size, "ink" if bold else "muted", bold)
        self.figure.text(0, 1, literal(text), transform=place, va="top", **style)
        self._header += (size / 58) * (text.count("\n") + 1) + 0.04

    def _legend(self, keys: Sequence[Key]) -> None:
        """A key above the panels, in as many rows as its labels need."""
        left = 0.1
        for key in keys:
            label = shorten(key.text, min(2.8, self.width - 0.5), NORMAL)
            long = width(label, NORMAL) / _HINTED + 0.16
            if left > 0.1 and left + long > self.width:
                left, self._header = 0.1, self._header + LINE
            marker, text = (
                self.shifted(self.figure.transFigure, left + gap, -self._header - LINE / 2)
                for gap in (0.05, 0.15)
            )
            look = marker_style(key.shape, key.size)
            look["color"] = self.theme.colours[key.colour]
            self.figure.add_artist(Line2D([0], [1], transform=marker, **look))
            style = self.font(label, NORMAL)
            self.figure.text(0, 1, literal(label), transform=text, va="center_baseline", **style)
            left += long + 0.1
        self._header += (LINE + 0.02) * bool(keys)

    def add_axes(self, placement: Placement) -> Axes:
        axes = self.figure.add_axes((0, 0, 1, 1), facecolor="none", autoscale_on=False)
        self.placements[axes] = placement
        axes.set_axes_locator(placement)
        axes.apply_aspect(placement(axes, None))  # so that pixels are known before a draw
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set(color=self.theme.muted, linewidth=0.6)
        ticks: Style = {"labelsize": SMALL, "labelfontfamily": FONT, "length": 2.5, "width": 0.6}
        axes.tick_params(colors=self.theme.muted, pad=2, **ticks)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_label_coords(0, 0)  # or matplotlib measures the ticks to place it
        axes.set_title("", y=1)
        return axes

    def size_of(self, axes: Axes) -> tuple[float, float]:
        """In inches."""
        placement = self.placements[axes]
        low, high = placement.shares * self.figure.get_size_inches() + placement.inches
        across, down = np.maximum(high - low, 0.1)
        return across, down

    @staticmethod
    def _numbers(target: Any, axis: Axis, inches: float) -> None:
        if axis.numbers == "none":
            target.set_ticks([])
            return
        bins = int(np.clip(inches * 2 + 1.5, 3, 7))
        whole = axis.numbers == "count"
        target.set_major_locator(MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole))
        target.set_major_formatter(FuncFormatter(lambda value, _: _NUMBERS[axis.numbers](value)))

    def _x_axis(self, axes: Axes, axis: Axis, bottom: float) -> None:
        across, down = self.size_of(axes)
        if axis.upright:
            axes.set_xticks([])
            size = min(SMALL, 66 * across / len(axis.names))
            below = self.shifted(axes.get_xaxis_transform(), 0, -0.05)
            style: Style = {"transform": below, "rotation": 90, "ha": "center", "va": "top"}
            for place, name in enumerate(axis.names if size >= SMALLEST_TEXT else ()):
                self.write(axes, place, 0, shorten(name, 1.1, size), size=size, **style)
        elif places := named_places(axis):
            self._name_columns(axes, places)
        else:
            self._numbers(axes.xaxis, axis, across)
        axes.spines["bottom"].set_visible(axis.numbers != "none")
        if label := shorten(axis.label, across + 0.28, NORMAL):
            axes.set_xlabel(literal(label), **self.font(label, NORMAL))
            axes.xaxis.set_label_coords(0.5, 0, self.shifted(axes.transAxes, 0, 0.2 - bottom))
        low, high = axes.get_xlim()
        pitch, above = across / (high - low), axes.get_xaxis_transform()
        for span in axis.spans:
            ends = [span.first - 0.5 + 0.02 / pitch, span.last + 0.5 - 0.02 / pitch]
            look: Style = {"linewidth": 3, "solid_capstyle": "butt", "clip_on": False}
            colour = self.theme.colours[span.colour]
            axes.plot(ends, [1 + 0.06 / down] * 2, color=colour, transform=above, **look)
            name = shorten(span.text, _HINTED * pitch * (ends[1] - ends[0]), bold=True)
            self.write(
                axes, sum(ends) / 2, 1 + 0.13 / down, name, bold=True, transform=above, ha="center"
            )

    def _name_columns(self, axes: Axes, places: Mapping[float, str]) -> None:
        """Tick these places, leaving out those whose names would collide."""
        low, high = axes.get_xlim()
        across = self.size_of(axes)[0]
        room = max(0.45, across / len(places) - 0.05)
        kept: dict[float, str] = {}
        edge = -np.inf
        for position, name in places.items():
            centre = (position - low) / (high - low) * across
            name = shorten(name, min(room, 2 * (across - centre + 0.13), 2 * (centre + 0.3)))
            half = width(name) / 2
            if centre - half > edge + 0.035:
                kept[position], edge = literal(name), centre + half
        axes.set_xticks(list(kept), list(kept.values()))
        axes.tick_params("x", labelfontfamily=families("".join(kept.values())))

    def _y_axis(self, axes: Axes, axis: Axis, left: float, labelled: bool) -> None:
        down = self.size_of(axes)[1]
        if places := named_places(axis):
            axes.set_yticks([])  # plain text costs a third as much as ticks
            pitch = 66 * down / abs(np.diff(axes.get_ylim())[0]) if axis.names else SMALL
            step = ceil(SMALLEST_TEXT / pitch)
            size, room = min(SMALL, pitch * step), left - 0.15 - LINE * bool(axis.label)
            beside = self.shifted(axes.get_yaxis_transform(), -0.05, 0)
            style: Style = {"transform": beside, "ha": "right", "va": "center_baseline"}
            for place, name in list(places.items())[::step]:
                self.write(axes, 0, place, shorten(name, room, size), size=size, **style)
        else:
            self._numbers(axes.yaxis, axis, down)
        axes.spines["left"].set_visible(axis.numbers != "none")
        if labelled and (label := shorten(axis.label, down + 0.5, NORMAL)):
            axes.set_ylabel(literal(label), **self.font(label, NORMAL))
            axes.yaxis.set_label_coords(0, 0.5, self.shifted(axes.transAxes, 0.17 - left, 0))

    def _title(self, axes: Axes, panel: Panel, top: float, room: float) -> None:
        """A bold line above a panel, with a quieter note under it."""
        rise = top - 0.06
        if panel.title:
            text = shorten(panel.title, _HINTED * room, NORMAL, bold=True)
            place = self.shifted(axes.transAxes, 0, rise - 0.11)
            self.write(axes, 0, 1, text, size=NORMAL, bold=True, transform=place)
            rise -= LINE
        if panel.note:
            place = self.shifted(axes.transAxes, 0, rise)
            self.write(axes, 0, 1, self._note(panel, room), "muted", transform=place, va="top")

    def write(
        self,
        axes: Axes,
        x: float,
        y: float,
        text: str,
        colour: str = "ink",
        size: float = SMALL,
        bold: bool = False,
        **style: Any,
    ) -> Text:
        return axes.text(x, y, literal(text), **self.font(text, size, colour, bold) | style)

    def shifted(self, transform: Transform, right: float, up: float) -> Transform:
        return offset_copy(transform, self.figure, right, up)

    def font(self, text: str, size: float, colour: str = "ink", bold: bool = False) -> Style:
        family = families(text)
        return {
            "fontfamily": family,
            "fontsize": size,
            "color": self.theme.colours[colour],
            "fontweight": "bold" if bold and len(family) == 1 else "normal",
        }
