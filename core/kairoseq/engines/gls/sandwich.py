"""Genes whose subjects disagree about an effect far more than their covariance allows.

They are too few to shape a null that is pooled over genes, and yet they would head the table. With
a common schedule, each gene's covariance moves toward its own, and so sees this by itself.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import chdtri

from kairoseq.arrays import Floats
from kairoseq.design.directions import whitened
from kairoseq.design.estimability import tested_axes
from kairoseq.engines.gls.method import Method
from kairoseq.engines.gls.solver import Batch, Solver, multiply
from kairoseq.kernels.blocks import pack, sparse_sums, unpack
from kairoseq.progress import Stage
from kairoseq.stats.moderation import garrote

_MOST_COEFFICIENTS = 64  # the work grows with their square
_BY_CHANCE = 0.05  # the share of well-fitted genes whose variance may be raised at all
_STEP = 1e-5


class Sandwich:
    """The variance of an estimate, from how much each subject or cage pulls at it."""

    def __init__(self, method: Method, matrices: Sequence[Floats], stage: Stage) -> None:
        """These hypotheses are judged in one pass. Another costs another."""
        self._method, solver = method, method.genes.solver
        layout = solver.schedule.layout
        unit = layout.subject if layout.cage is None else layout.cage
        self._starts, rank = np.flatnonzero(np.diff(unit, prepend=-1)), solver.rank
        place, sample = unit[:, None] * rank + np.arange(rank), np.arange(len(unit))[:, None]
        self._scores = sparse_sums(place, sample, solver.matrix, len(self._starts) * rank)
        self._basis, self._triangle = np.linalg.qr(whitened(solver.matrix, layout))
        self._inflations = self._judge(matrices, stage)

    @staticmethod
    def applies_to(solver: Solver) -> bool:
        irregular = solver.schedule.layout.repeated and not solver.schedule.common
        return irregular and solver.rank <= _MOST_COEFFICIENTS

    def inflation(self, matrix: Floats) -> Floats:
        """For each gene, the factor by which the model understates the variance of Lβ."""
        if matrix.tobytes() not in self._inflations:
            self._inflations |= self._judge([matrix], Stage("", 1, lambda _: None))
        return self._inflations[matrix.tobytes()]

    def _judge(self, matrices: Sequence[Floats], stage: Stage) -> dict[bytes, Floats]:
        method, genes = self._method, self._method.genes
        wald, solver = genes.wald(matrices), genes.solver

        def ratios(batch: Batch) -> tuple[Floats]:
            """The subjects' variance over the model's, along each gene's estimated effects."""
            covariances = method.covariances(batch)
            solutions = solver.solve(batch, covariances)
            scores = genes.unexplained(batch, covariances, solutions)
            pulls = multiply(self._scores, scores * batch.weighted[:, : solver.samples]).mT
            pulls = pulls.reshape(*pulls.shape[:2], -1, solver.rank)
            pulls = pulls @ unpack(solutions.covariance.mT, solver.rank)
            solutions.coefficients[:] += genes.ordinary_coefficients[batch.blocks]
            statistics = wald.statistics(solutions)
            solutions.covariance[:] += _STEP * pack(pulls.mT @ pulls).mT
            gained = statistics / wald.statistics(solutions) - 1
            return (gained / (_STEP * method.variances[batch.blocks]),)

        found = genes.unblock(genes.map(ratios, stage)[0]).T
        return {
            matrix.tobytes(): self._beyond_chance(matrix, own)
            for matrix, own in zip(matrices, found, strict=True)
        }

    def _beyond_chance(self, matrix: Floats, ratios: Floats) -> Floats:
        tested = self._basis @ tested_axes(self._triangle, matrix)
        whole = np.add.reduceat(np.sum(tested**2, axis=1), self._starts)
        # Fitting takes this much of each subject's pull out of its residuals.
        overlaps = np.add.reduceat(tested[:, :, None] * self._basis[:, None], self._starts)
        fitted = np.sum(overlaps**2, axis=(1, 2))
        left = np.maximum(whole - fitted, 1e-12)
        df = left.sum() ** 2 / (left @ whole)
        if df < 1:
            return np.ones(len(ratios))
        excess = np.maximum(np.nan_to_num(ratios) * whole.sum() / left.sum() - 1, 0)
        return 1 + garrote(excess, chdtri(df, _BY_CHANCE) / df - 1)
