"""Each gene's own correlation by REML: CAR1, exchangeable, independent or unstructured."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.solver import Solver
from kairoseq.kernels.blocks import empty
from kairoseq.kernels.decay import fit_decay
from kairoseq.kernels.unstructured import fit_unstructured

_GRID_STEP = 0.6  # in log rate; the likelihood's peaks are several steps wide
_COARSE_POINTS = 5
_TOLERANCE = 1e-3  # of the last step in log rate, which is still taken
_HIGHEST_CORRELATION = 0.9999
_NEGLIGIBLE_CORRELATION = 1e-3
_UNCONVERGED_GAIN = 1e-3


@dataclass(frozen=True)
class CorrelationFit:
    entries: Floats
    parameters: Floats  # enough to rebuild `entries`
    failures: Floats  # NaN where the fit did not converge, else 0: add it to what should fail too


class CorrelationModel(Protocol):
    solver: Solver

    def fit(self, values: Floats) -> CorrelationFit: ...

    def entries(self, parameters: Floats) -> Floats: ...

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        """Columns for the table of fits, from genes × parameters."""


class Decay:
    """floor + (1 − floor) exp(−rate × distance), with the log rate as its parameter."""

    def __init__(self, solver: Solver, distances: Floats, floor: float = 0.0) -> None:
        self.solver, self._distances, self._floor = solver, distances, floor
        nearest, farthest = solver.schedule.distance_range(distances)
        slowest = np.log(-np.log(_HIGHEST_CORRELATION) / farthest)
        fastest = np.log(-np.log(_NEGLIGIBLE_CORRELATION) / nearest)
        # Where even the farthest pair is almost identical, the likelihood is plain.
        coarse_until = np.log(0.1 / farthest)
        self._grid = np.concatenate(
            [
                np.linspace(slowest, coarse_until, _COARSE_POINTS, endpoint=False),
                np.linspace(coarse_until, fastest, int((fastest - coarse_until) / _GRID_STEP) + 2),
                [fastest + 2],  # no correlation at all
            ]
        )
        self._candidates = solver.candidates(self.entries(self._grid[:, None, None])[:, :, 0])

    @classmethod
    def exchangeable(cls, solver: Solver) -> "Decay":
        lowest = -1 / (int(solver.patterns.size.max()) - 1)
        return cls(solver, 1.0 - solver.schedule.diagonal, floor=_HIGHEST_CORRELATION * lowest)

    def banded(self) -> "Decay":
        """The same model without the terms of its precision's zeros, which under CAR1 are all but
        those of neighbouring visits."""
        solver = self.solver
        # Here every related pair is highly correlated, so only true zeros are small.
        used = np.abs(self._candidates.precisions[_COARSE_POINTS]) > 1e-6
        return Decay(Solver(solver.matrix, solver.schedule, used), self._distances, self._floor)

    def fit(self, values: Floats) -> CorrelationFit:
        solver = self.solver
        log_rates, entries = empty(len(values), 1), empty(len(values), solver.entries)
        fit_decay(
            solver.terms,
            solver.patterns,
            values,
            self._grid,
            *solver.rate(values, self._candidates),
            self._distances,
            self._floor,
            solver.df,
            _TOLERANCE,
            solver.scratch(),
            log_rates,
            entries,
        )
        return CorrelationFit(entries, log_rates, np.zeros_like(log_rates))

    def entries(self, parameters: Floats) -> Floats:
        return self._correlation(np.exp(parameters) * self._distances[:, None])

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        at_boundary = parameters[:, 0] == self._grid[-1]
        rho = self._correlation(np.exp(parameters[:, 0]))
        return {"rho": np.where(at_boundary, self._floor, rho)}

    def _correlation(self, decay: Floats) -> Floats:
        return self._floor + (1 - self._floor) * np.exp(-decay)


class Independent:
    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self._identity = solver.schedule.diagonal.astype(float)[:, None]

    def fit(self, values: Floats) -> CorrelationFit:
        parameters = empty(len(values), 0)
        return CorrelationFit(self.entries(parameters), parameters, np.zeros_like(values[:, :1]))

    def entries(self, parameters: Floats) -> Floats:
        out = empty(len(parameters), len(self._identity))
        out[:] = self._identity
        return out

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        return {}


class Unstructured:
    """A free correlation for each pair of slots. The parameters are the entries themselves."""

    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        self._scoring_step = 1 / solver.schedule.pair_counts.max()
        self._starts = Independent(solver), Decay.exchangeable(solver)

    @staticmethod
    def estimable(solver: Solver) -> bool:
        return solver.schedule.common and solver.subject_df > solver.schedule.slots - 0.5

    def fit(self, values: Floats) -> CorrelationFit:
        solver = self.solver
        climbs = []
        for start in self._starts:  # the likelihood may have several peaks
            entries, outcomes = start.fit(values).entries, empty(len(values), 2)
            fit_unstructured(
                solver.terms,
                solver.patterns,
                values,
                solver.schedule.slots,
                solver.df,
                self._scoring_step,
                solver.scratch(3),
                entries,
                outcomes,
            )
            climbs.append((entries, outcomes))
        (entries, outcomes), (other_entries, other_outcomes) = climbs
        other_is_better = other_outcomes[:, :1] < outcomes[:, :1]
        np.copyto(entries, other_entries, where=other_is_better)
        np.copyto(outcomes, other_outcomes, where=other_is_better)
        # A negative gain is rounding error, at a matrix that has become singular.
        converged = np.abs(outcomes[:, 1:]) < _UNCONVERGED_GAIN
        return CorrelationFit(entries, entries, np.where(converged, 0.0, np.nan))

    def entries(self, parameters: Floats) -> Floats:
        return parameters

    def describe(self, parameters: Floats) -> dict[str, Floats]:
        schedule = self.solver.schedule
        labels = schedule.slot_labels
        pairs = sorted(
            zip(schedule.first, schedule.second, range(len(schedule.first)), strict=True)
        )
        return {f"r_{labels[a]}_{labels[b]}": parameters[:, k] for a, b, k in pairs if a != b}
