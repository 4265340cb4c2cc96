"""Functions of time. Each basis gives times × columns with `at`, and names its columns."""

from dataclasses import dataclass
from typing import Literal, Protocol

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask

Kind = Literal["polynomial", "spline"]


class Basis(Protocol):
    def at(self, times: Floats) -> Floats: ...

    def names(self, time: str) -> list[str]: ...


@dataclass(frozen=True)
class VisitBasis:
    """A mean for each visit."""

    times: Floats
    labels: tuple[str, ...]

    def at(self, times: Floats) -> Floats:
        return (times[:, None] == self.times).astype(float)

    def names(self, time: str) -> list[str]:
        return list(self.labels)


@dataclass(frozen=True)
class SplineBasis:
    """A natural spline, whose coefficients are its values at the knots, in order of time.

    Those of the study's `times` that have their `own` means stand apart from it.
    """

    knots: Floats
    times: Floats
    own: Mask

    @property
    def columns(self) -> Floats:
        """The time of each column."""
        return np.concatenate([self.times[self.own], self.knots])[self._in_order]

    def at(self, times: Floats) -> Floats:
        means = interpolation(times, self.times, np.flatnonzero(self.own))
        curve = spline_basis(times.clip(self.knots[0], self.knots[-1]), self.knots)
        return np.hstack([means, curve * (1 - means.sum(axis=1))[:, None]])[:, self._in_order]

    def names(self, time: str) -> list[str]:
        return [f"{each:g}" for each in self.columns]

    @property
    def _in_order(self) -> Ints:
        return np.argsort(np.concatenate([self.times[self.own], self.knots]), kind="stable")


@dataclass(frozen=True)
class NestedBasis:
    """The curve of `profiles`: a level, a slope, then ever more wiggly bends."""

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
        return ["Intercept", time, *(f"{time}{mark}{order}" for order in range(2, self.degree + 1))]

    @property
    def description(self) -> str:
        return curve_in_words(self.kind, self.degree)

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


def curve_in_words(kind: Kind, degree: int) -> str:
    if degree == 1:
        return "a straight line"
    if kind == "spline":
        return f"a natural spline with {degree} degrees of freedom"
    return f"a polynomial of degree {degree}"


def interpolation(times: Floats, nodes: Floats, wanted: Ints) -> Floats:
    """Times × `wanted` nodes: their weights when values at the nodes are joined by lines."""
    place = np.interp(times, nodes, np.arange(len(nodes)))
    return np.maximum(1 - np.abs(place[:, None] - wanted), 0)


def spline_knots(times: Floats, df: int) -> Floats:
    """df + 1 knots from the first time to the last, at quantiles of the distinct times."""
    return np.quantile(np.unique(times), np.linspace(0, 1, df + 1))


def spline_basis(times: Floats, knots: Floats) -> Floats:
    """Times × knots. A curve's coefficients are its values at the knots, so each row sums to 1.

    Times must lie within the knots. (SciPy has this, but takes longer to import than a small
    study takes to analyse.)
    """
    gaps = np.diff(knots)
    values = np.eye(len(knots))
    # Second derivatives at the knots: zero at both ends, and slopes continuous in between.
    bends = np.zeros_like(values)
    if len(knots) > 2:
        system = np.diag(gaps[:-1] + gaps[1:]) / 3
        system += (np.diag(gaps[1:-1], 1) + np.diag(gaps[1:-1], -1)) / 6
        slopes = np.diff(values, axis=0) / gaps[:, None]
        bends[1:-1] = np.linalg.solve(system, np.diff(slopes, axis=0))
    left = np.clip(np.searchsorted(knots, times, side="right") - 1, 0, len(gaps) - 1)
    after = ((times - knots[left]) / gaps[left])[:, None]
    before = 1 - after
    curvature = (before**3 - before) * bends[left] + (after**3 - after) * bends[left + 1]
    return before * values[left] + after * values[left + 1] + curvature * gaps[left, None] ** 2 / 6
