"""Normalised values: their weights, and what a feature with missing values can still answer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.engines.gls.pair_solver import PairSolver
from kairoseq.engines.gls.solver import Solutions, multiply
from kairoseq.kernels.blocks import as_sums, empty, packed_index
from kairoseq.layout.model import Layout

_ROUNDING_ERROR = 1e-6


@dataclass(frozen=True)
class GappyFit:
    """Least squares of some blocks of features, each on the samples that it has."""

    weighted: Floats  # rows of 1 or 0 for present or missing, then of the residuals
    coefficients: Floats  # 0 for a column that the feature's samples cannot tell from the others
    df: Floats
    unseen: Floats  # see `LeastSquares`


class LeastSquares:
    """Lβ can be estimated if it is blind to every change of β that leaves the present values alone.

    One such change in general position settles it for every L. It is what fitting fails to recover
    of an arbitrary β from that β's own fitted values.
    """

    def __init__(self, solver: PairSolver, layout: Layout) -> None:
        """`solver` takes the samples of `layout` as independent."""
        self._layout = layout
        self._solver, self._design = solver, as_sums(solver.matrix)
        arbitrary = np.random.default_rng(0).uniform(1, 2, solver.rank)
        self._arbitrary = arbitrary / np.linalg.norm(solver.matrix, axis=0)

    def fit(self, values: Floats) -> GappyFit:
        solver, samples = self._solver, self._solver.samples
        weighted = empty(len(values), 2 * samples)
        present, residuals = weighted[:, :samples], weighted[:, samples:]
        present[:] = self._without_lone_subjects(~np.isnan(values))
        residuals[:] = (solver.matrix @ self._arbitrary)[:, None]
        unseen = self._arbitrary[:, None] - self._solve(weighted).coefficients
        present[:], residuals[:] = ~np.isnan(values), np.nan_to_num(values)
        solutions = self._solve(weighted)
        coefficients = solutions.coefficients.copy()
        residuals -= multiply(self._design, coefficients) * present
        diagonal = packed_index(*[np.arange(solver.rank)] * 2)
        ranks = np.count_nonzero(solutions.covariance[:, diagonal], axis=1, keepdims=True)
        return GappyFit(weighted, coefficients, present.sum(axis=1, keepdims=True) - ranks, unseen)

    def _without_lone_subjects(self, present: Mask) -> Mask:
        """A feature that one subject of a group has cannot tell the group from that individual."""
        layout = self._layout
        for members in layout.membership.T if layout.repeated else ():
            first = np.flatnonzero(np.diff(layout.subject[members], prepend=-1))
            if len(first) > 1:
                subjects = np.logical_or.reduceat(present[:, members], first, axis=1)
                present[:, members] &= subjects.sum(axis=1, keepdims=True) > 1
        return present

    def unanswered(self, unseen: Floats, matrices: Sequence[Floats]) -> np.ndarray:
        """Blocks × hypotheses × lanes: where Lβ cannot be estimated."""
        rows = np.vstack(matrices)
        noticed = (
            np.abs(rows @ unseen) > _ROUNDING_ERROR * (np.abs(rows) @ self._arbitrary)[:, None]
        )
        return np.logical_or.reduceat(noticed, np.cumsum([0, *map(len, matrices[:-1])]), axis=1)

    def _solve(self, weighted: Floats) -> Solutions:
        ones = np.ones_like(weighted[:, :1])
        return self._solver.solve(self._solver.load(weighted, np.arange(len(ones)), ones), ones)
