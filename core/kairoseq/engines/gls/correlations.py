"""Each gene's own correlation by REML: CAR1, exchangeable, independent or unstructured."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.chain_solver import ChainSolver
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.pair_solver import PairSolver
from kairoseq.engines.gls.solver import Batch, Solver
from kairoseq.kernels.blocks import empty, from_blocks
from kairoseq.progress import Stage

_GRID_STEP = 0.6  # in log rate; the likelihood's peaks are several steps wide
_COARSE_POINTS = 5
_HIGHEST_CORRELATION = 0.9999
_NEGLIGIBLE_CORRELATION = 1e-3
_UNCONVERGED_GAIN = 1e-3
_BLOCKS_FOR_CORRELATIONS = 128
_PAIRS_TO_AVERAGE = 5000


@dataclass(frozen=True)
class CorrelationFit:
    correlations: Floats  # as the model's solver takes them
    parameters: Floats  # enough to rebuild those
    failures: Floats  # NaN where the fit did not converge, else 0: add it to what should fail too


class CorrelationModel(Protocol):
    solver: PairSolver

    def fit(self, batch: Batch) -> CorrelationFit: ...

    def correlations(self, parameters: Floats) -> Floats: ...

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        """Columns for the table of fits, from genes × parameters."""

    def average(self, parameters: Floats) -> Floats:
        """The mean correlation of two samples from one subject, from genes × parameters."""


class Decay:
    """floor + (1 − floor) exp(−rate × distance), with the log rate as its parameter."""

    def __init__(self, solver: PairSolver, distances: Floats, floor: float = 0.0) -> None:
        self.solver, self._of_pairs, self._floor = solver, distances, floor
        self._distances = distances[solver.pairs]
        closest, farthest = solver.schedule.distance_range(distances)
        slowest = np.log(-np.log(_HIGHEST_CORRELATION) / farthest)
        fastest = np.log(-np.log(_NEGLIGIBLE_CORRELATION) / closest)
        # Where even the farthest pair is almost identical, the likelihood is plain.
        coarse_until = np.log(0.1 / farthest)
        self._grid = np.concatenate(
            [
                np.linspace(slowest, coarse_until, _COARSE_POINTS, endpoint=False),
                np.linspace(coarse_until, fastest, int((fastest - coarse_until) / _GRID_STEP) + 2),
                [fastest + 2],  # no correlation at all
            ]
        )
        self._candidates = solver.candidates(self.correlations(self._grid[:, None, None])[:, :, 0])

    @classmethod
    def serial(cls, solver: PairSolver, positions: Floats) -> "Decay":
        distances = solver.schedule.distances(positions)
        return cls(ChainSolver.at(solver, distances, pooled=True), distances)

    @classmethod
    def exchangeable(cls, solver: PairSolver) -> "Decay":
        lowest = -1 / (max(members.shape[1] for members in solver.schedule.members) - 1)
        return cls(solver, 1.0 - solver.schedule.diagonal, floor=_HIGHEST_CORRELATION * lowest)

    def fit(self, batch: Batch) -> CorrelationFit:
        log_rates, correlations = self.solver.best_decay(
            batch, self._grid, self._candidates, self._distances, self._floor
        )
        return CorrelationFit(correlations, log_rates, np.zeros_like(log_rates))

    def correlations(self, parameters: Floats) -> Floats:
        return self._correlation(np.exp(parameters) * self._distances[:, None])

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        at_boundary = parameters[:, 0] == self._grid[-1]
        rho = self._correlation(np.exp(parameters[:, 0]))
        return {"rho": np.where(at_boundary, self._floor, rho)}

    def average(self, parameters: Floats) -> Floats:
        some = slice(None, None, len(self._of_pairs) // _PAIRS_TO_AVERAGE + 1)
        weights = self.solver.schedule.pair_weights[some]
        grid = np.linspace(self._grid[0], self._grid[-1], 200)
        averages = self._correlation(np.exp(grid)[:, None] * self._of_pairs[some]) @ weights
        return np.interp(parameters[:, 0], grid, averages / weights.sum())

    def _correlation(self, decay: Floats) -> Floats:
        return self._floor + (1 - self._floor) * np.exp(-decay)


class Independent:
    def __init__(self, solver: PairSolver) -> None:
        self.solver = solver
        self._identity = solver.schedule.diagonal.astype(float)[:, None]

    def fit(self, batch: Batch) -> CorrelationFit:
        parameters = empty(len(batch.blocks), 0)
        return CorrelationFit(self.correlations(parameters), parameters, np.zeros_like(batch.df))

    def correlations(self, parameters: Floats) -> Floats:
        out = empty(len(parameters), len(self._identity))
        out[:] = self._identity
        return out

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        return {}

    def average(self, parameters: Floats) -> Floats:
        return np.zeros(len(parameters))


class Unstructured:
    """A free correlation for each pair of occasions. These are the parameters."""

    def __init__(self, solver: PairSolver) -> None:
        self.solver = solver
        self._starts = Independent(solver), Decay.exchangeable(solver)

    @staticmethod
    def estimable(solver: Solver) -> bool:
        return solver.schedule.common and solver.subject_df > solver.schedule.occasions - 0.5

    def fit(self, batch: Batch) -> CorrelationFit:
        # The likelihood may have several peaks.
        best, other = (start.fit(batch).correlations for start in self._starts)
        (deviance, gain), (other_deviance, other_gain) = (
            self.solver.climb(batch, each) for each in (best, other)
        )
        np.copyto(best, other, where=other_deviance < deviance)
        np.copyto(gain, other_gain, where=other_deviance < deviance)
        # A negative gain is rounding error, at a matrix that has become singular.
        return CorrelationFit(best, best, np.where(np.abs(gain) < _UNCONVERGED_GAIN, 0.0, np.nan))

    def correlations(self, parameters: Floats) -> Floats:
        return parameters

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        schedule = self.solver.schedule
        labels = schedule.labels
        pairs = sorted(
            zip(schedule.first, schedule.second, range(len(schedule.first)), strict=True)
        )
        return {f"r_{labels[a]}_{labels[b]}": parameters[:, k] for a, b, k in pairs if a != b}

    def average(self, parameters: Floats) -> Floats:
        return parameters @ self.solver.schedule.pair_weights


def residual_correlations(genes: Genes, stage: Stage) -> Floats:
    """Some genes × the schedule's pairs: quick estimates, which exist where REML's do not."""
    genes = genes.within_subjects()
    solver, schedule = genes.pair_solver, genes.solver.schedule
    independent = Independent(solver)
    kept = solver.df / solver.samples  # the share of a residual that fitting leaves
    counts = kept * np.maximum(schedule.pair_counts, 1)[:, None]
    variance_of = np.flatnonzero(schedule.diagonal)

    def work(batch: Batch) -> tuple[Floats]:
        identity = independent.fit(batch).correlations
        excess = solver.scores(batch, identity) / counts
        if schedule.gaps:
            present = np.sign(batch.weighted[:, : solver.samples]).mean(axis=1, keepdims=True)
            excess /= present ** (2 - schedule.diagonal[:, None])
        moments = identity + excess
        scale = np.sqrt(np.maximum(moments[:, variance_of], 1e-6))
        return (np.clip(moments / scale[:, schedule.first] / scale[:, schedule.second], -1, 1),)

    blocks = genes.spread(_BLOCKS_FOR_CORRELATIONS)
    return from_blocks(genes.map(work, stage, blocks)[0], genes.count_in(blocks))
