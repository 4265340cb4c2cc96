"""What a figure is made of: plain data, which both the browser and matplotlib draw.

Positions are in the data's units, sizes in points and figures in inches. A colour is a name in
`palette.Theme` ("ink", "muted", "neutral", "faint", "paper", "up", "down") or `palette.series(n)`,
so that one description serves the light and the dark theme. All text is shown as typed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

PAGE_WIDTH = 7.2  # a journal's two columns
# Where a callout may stand, in order of preference: points away, and right and up.
CALLOUT_DISTANCES = (5, 13, 23, 35, 50, 70)
CALLOUT_DIRECTIONS = ((0, 1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1), (0, -1))
Shape = Literal["circle", "triangle", "square", "diamond", "wedge", "plus", "cross", "ring"]


@dataclass(frozen=True)
class Link:
    """The genes that a click lists: these rows of the input, or else a question's findings."""

    title: str
    genes: ArrayLike | None = None
    question: str | None = None  # whose table shows them
    direction: Literal["up", "down"] | None = None


@dataclass(frozen=True)
class Points:
    """Given `genes` or `samples`, a point names itself on hover, and needs no `tips`."""

    x: ArrayLike
    y: ArrayLike
    colour: str | Sequence[str] = "ink"
    _: KW_ONLY
    size: float = 3.5  # the diameter
    shape: Shape = "circle"
    opacity: float = 0.75
    genes: ArrayLike | None = None  # rows of the input; a click or a drag selects them
    samples: ArrayLike | None = None  # positions in `Results.samples`
    tips: Sequence[str] = ()
    links: Sequence[Link | None] = ()


@dataclass(frozen=True)
class Line:
    """A NaN leaves a gap: see `broken_line`."""

    x: ArrayLike
    y: ArrayLike
    colour: str = "ink"
    _: KW_ONLY
    width: float = 1.5
    opacity: float = 1
    dashes: tuple[float, ...] = ()


@dataclass(frozen=True)
class Band:
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: str = "ink"
    opacity: float = 0.17


@dataclass(frozen=True)
class Boxes:
    """Rectangles, for bars and histograms. A single number serves them all."""

    left: ArrayLike
    right: ArrayLike
    bottom: ArrayLike
    top: ArrayLike
    colour: str | Sequence[str] = "muted"
    _: KW_ONLY
    opacity: float = 1
    tips: Sequence[str] = ()
    links: Sequence[Link | None] = ()


@dataclass(frozen=True)
class Tiles:
    """A heat map, with its key. Give both axes `names`. A missing value is left blank."""

    values: ArrayLike  # rows × columns
    reach: float  # the value of the fullest colour
    unit: str
    _: KW_ONLY
    signed: bool = True  # from -reach, or else from 0
    links: Sequence[Link | None] = ()  # one for each row


@dataclass(frozen=True)
class Labels:
    """Text at exact places."""

    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]
    side: Literal["above", "below", "right", "centre"] = "above"
    colour: str = "ink"
    room: float = np.inf  # along x: if one text is wider, all are left out


@dataclass(frozen=True)
class Callouts:
    """Names near their points, each on a thin line: the first `most` for which there is room."""

    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]
    most: int = 6


@dataclass(frozen=True)
class Guide:
    """A dashed line across the panel: at `x`, at `y` or, with neither, from corner to corner."""

    x: float | None = None
    y: float | None = None


Mark = Points | Line | Band | Boxes | Tiles | Labels | Callouts | Guide


@dataclass(frozen=True)
class Span:
    """A named bar over some columns, such as a group's."""

    first: int
    last: int
    text: str
    colour: str


@dataclass(frozen=True)
class Axis:
    label: str = ""
    _: KW_ONLY
    limits: tuple[float, float] | None = None  # by default, around the marks
    names: Sequence[str] = ()  # categories at 0, 1, 2…, from the left or from the top
    ticks: Mapping[float, str] = field(default_factory=dict)  # in place of round numbers
    numbers: Literal["plain", "count", "percent", "none"] = "plain"  # a count has no sign
    upright: bool = False  # turn the names along x, so that all of them show
    spans: Sequence[Span] = ()  # above the panel


@dataclass(frozen=True)
class Panel:
    marks: Sequence[Mark]  # from the back to the front
    x: Axis = field(default_factory=Axis)
    y: Axis = field(default_factory=Axis)
    _: KW_ONLY
    title: str = ""
    note: str = ""  # quieter, under the title
    link: Link | None = None
    weight: float = 1  # its share of the row's width


@dataclass(frozen=True)
class Key:
    """An entry of the legend."""

    text: str
    colour: str
    shape: Shape = "circle"
    size: float = 5


@dataclass(frozen=True)
class Cast:
    """What the `genes` and `samples` of points stand for. `Chart.describe` fills it in."""

    genes: Mapping[int, str] = field(default_factory=dict)  # names, by row
    samples: Sequence[str] = ()  # names, each with its subject, group and visit
    paths: Sequence[Sequence[int]] = ()  # the samples along each subject's line


@dataclass(frozen=True)
class Plot:
    """Panels in rows. Without any, `note` says why there is nothing to draw."""

    panels: Sequence[Panel]
    keys: Sequence[Key] = ()
    _: KW_ONLY
    heading: str = ""
    note: str = ""
    columns: int = 3  # at most; a narrow screen has fewer
    width: float = PAGE_WIDTH
    height: float = 1.7  # of each panel's data area
    cast: Cast = Cast()


def nothing(reason: str) -> Plot:
    return Plot((), note=reason)


def keys_of(colours: Mapping[str, str]) -> list[Key]:
    return [Key(text, colour) for text, colour in colours.items() if text]


def padded(values: ArrayLike, share: float = 0.05, above: float = 0) -> tuple[float, float]:
    """Axis limits with some air around the finite values, and a further share `above`."""
    finite = np.asarray(values, dtype=float)[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
    span = high - low if high - low > 1e-9 else 10.0
    return low - share * span, high + (share + above) * span


def broken_line(
    x: ArrayLike, y: ArrayLike, pieces: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """Several lines as one, with gaps. Each piece holds positions in `x` and `y`."""
    order = np.concatenate([np.append(piece, -1) for piece in pieces])
    return np.append(x, np.nan)[order], np.append(y, np.nan)[order]


_POSITIONS = {"x": ("x", "left", "right"), "y": ("y", "low", "high", "bottom", "top")}


def limits_of(panel: Panel, side: Literal["x", "y"]) -> tuple[float, float]:
    """From the left to the right, or from the bottom to the top."""
    axis: Axis = getattr(panel, side)
    if axis.limits:
        return axis.limits
    if axis.names:
        ends = (-0.5, len(axis.names) - 0.5)
        return ends if side == "x" else ends[::-1]
    places = [getattr(mark, name, None) for mark in panel.marks for name in _POSITIONS[side]]
    return padded(np.concatenate([[], *(np.ravel(each) for each in places if each is not None)]))


def columns_of(plot: Plot) -> int:
    """Four panels make a square."""
    count = len(plot.panels)
    return 2 if (count, plot.columns) == (4, 3) else max(1, min(count, plot.columns))


def edges_of(boxes: Boxes) -> np.ndarray:
    """Boxes × left, right, bottom, top."""
    sides = (boxes.left, boxes.right, boxes.bottom, boxes.top)
    return np.column_stack(np.broadcast_arrays(*map(np.atleast_1d, sides))).astype(float)
