"""Functions of time, from the simplest to the most wiggly."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.design.spline import spline_basis, spline_knots

Kind = Literal["polynomial", "spline"]


@dataclass(frozen=True)
class TimeBasis:
    kind: Kind
    degree: int
    times: Floats  # the study's distinct times
    # The published method takes powers of time itself. Ours are of the time since the first visit,
    # as a share of the study's length, so that neither origin nor unit can matter.
    raw: bool = False

    def at(self, times: Floats) -> Floats:
        """Times × (1 + degree), starting with a constant and a straight line."""
        clock = times if self.raw else self._share(times)
        if self.kind == "polynomial":
            return np.vander(clock, self.degree + 1, increasing=True)
        knots = spline_knots(self._share(self.times), self.degree)
        bends = spline_basis(clock, knots) @ self._bends(knots)
        return np.column_stack([np.ones(len(times)), clock, bends])

    @property
    def units(self) -> Floats:
        """What turns each coefficient into one per unit of the user's time."""
        powers = np.arange(self.degree + 1)
        if self.kind == "spline":
            powers[2:] = 0
        return (1.0 if self.raw else float(np.ptp(self.times))) ** -powers.astype(float)

    def names(self, time: str) -> list[str]:
        mark = "_s" if self.kind == "spline" else ""
        return [time, *(f"{time}{mark}{order}" for order in range(2, self.degree + 1))]

    @property
    def description(self) -> str:
        if self.degree == 1:
            return "a straight line"
        if self.kind == "spline":
            return f"a natural spline with {self.degree} degrees of freedom"
        return f"a polynomial of degree {self.degree}"

    def _share(self, times: Floats) -> Floats:
        return (times - self.times[0]) / np.ptp(self.times)

    def _bends(self, knots: Floats) -> Floats:
        """Knot values of splines that are orthogonal over the visits, smoothest first.

        This order (Demmler and Reinsch 1975) gives a spline the hierarchy that powers have.
        Each is 0 at the first visit, and 1 where it is furthest from that.
        """
        at_visits = spline_basis(self._share(self.times), knots)
        whiten = np.linalg.inv(np.linalg.qr(at_visits)[1])
        slopes = np.diff(np.eye(len(knots)), axis=0) / np.diff(knots)[:, None]
        roughest_first = np.linalg.svd(np.diff(slopes, axis=0) @ whiten, full_matrices=False)[2]
        bends = whiten @ roughest_first[::-1].T
        bends -= bends[0]
        heights = at_visits @ bends
        furthest = np.round(np.abs(heights), 9).argmax(axis=0)
        return bends / heights[furthest, np.arange(heights.shape[1])]
