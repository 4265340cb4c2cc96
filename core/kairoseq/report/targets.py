"""What lies under the pointer in a drawn figure. Plain data, in pixels from the top left."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.report.marks import Cast, Link

REACH_POINTS = 6


@dataclass(frozen=True)
class Hit:
    text: str
    gene: int | None = None  # its row in the input
    sample: int | None = None  # its position
    link: Link | None = None
    trace: Sequence[Floats] = ()  # the lines of the sample's subject in this panel


@dataclass(frozen=True)
class Dots:
    panel: int
    pixels: Floats  # points × 2
    genes: Ints | None
    samples: Ints | None
    tips: Sequence[str]
    links: Sequence[Link | None]


@dataclass(frozen=True)
class Areas:
    edges: Floats  # areas × left, top, right, bottom
    tips: Sequence[str]
    links: Sequence[Link | None]


@dataclass(frozen=True)
class Targets:
    reach: float  # how near a point must be
    cast: Cast
    dots: list[Dots] = field(default_factory=list)
    areas: list[Areas] = field(default_factory=list)  # from the back to the front

    def at(self, x: float, y: float) -> Hit | None:
        nearest, best = None, self.reach
        for dots in self.dots:
            distances = np.nan_to_num(np.hypot(*(dots.pixels - (x, y)).T), nan=np.inf)
            if len(distances) and distances.min() <= best:
                nearest, best = (dots, int(distances.argmin())), distances.min()
        if nearest:
            return self._dot(*nearest)
        for areas in reversed(self.areas):
            inside = ((areas.edges[:, :2] <= (x, y)) & (areas.edges[:, 2:] >= (x, y))).all(axis=1)
            if inside.any():
                at = int(inside.argmax())
                link = areas.links[at] if areas.links else None
                text = areas.tips[at] if areas.tips else link.title if link else ""
                return Hit(text, link=link)
        return None

    def within(self, x0: float, y0: float, x1: float, y1: float) -> list[int]:
        """The genes inside a dragged box."""
        low, high = np.sort([[x0, y0], [x1, y1]], axis=0)
        return [
            row
            for dots in self.dots
            if dots.genes is not None
            for row in dots.genes[((dots.pixels >= low) & (dots.pixels <= high)).all(1)].tolist()
        ]

    def places(self, rows: Iterable[int]) -> Floats:
        wanted = list(rows)
        found = [d.pixels[np.isin(d.genes, wanted)] for d in self.dots if d.genes is not None]
        return np.concatenate([np.empty((0, 2)), *found])

    def _dot(self, dots: Dots, at: int) -> Hit:
        link = dots.links[at] if dots.links else None
        gene = None if dots.genes is None else int(dots.genes[at])
        sample = None if dots.samples is None else int(dots.samples[at])
        if dots.tips:
            text = dots.tips[at]
        elif gene is not None:
            text = self.cast.genes.get(gene, "")
        elif sample is not None and self.cast.samples:
            text = self.cast.samples[sample]
        else:
            text = link.title if link else ""
        places: Mapping[int, Floats] = {
            position: pixel
            for other in self.dots
            if other.panel == dots.panel and other.samples is not None
            for position, pixel in zip(other.samples.tolist(), other.pixels, strict=True)
        }
        trace = [
            np.array([places[position] for position in path if position in places])
            for path in self.cast.paths
            if sample in path
        ]
        return Hit(text, gene, sample, link, trace)
