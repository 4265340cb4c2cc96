"""The solver for many visits. A covariance is the variances of its components."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.gls.components import Component
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.solver import Batch, Candidates, Likelihoods, Solver
from kairoseq.kernels import state_space
from kairoseq.kernels.blocks import empty, indices, starts
from kairoseq.kernels.plan import Columns, Indices, Normal, States

_OPERATIONS_TO_WHITEN, _OPERATIONS_TO_FILTER = 10, 40  # one value, and one sample


class StateSolver(Solver):
    """The first component is a level, and all have the same positions."""

    def __init__(
        self, matrix: Floats, schedule: Schedule, components: Sequence[Component] = ()
    ) -> None:
        super().__init__(matrix, schedule)
        self._components, subject = components, schedule.layout.subject
        positions = components[0].positions if components else schedule.visit
        self._order = np.lexsort((schedule.occasion, positions[schedule.occasion], subject))
        self._subject_start = starts(subject, subject[-1] + 1)

    def express(self, components: Sequence[Component], shares: Floats) -> tuple[Solver, Floats]:
        return StateSolver(self.matrix, self.schedule, components), shares

    def operations(self, within: int, cage_variances: int) -> int:
        begun = np.zeros(self.samples + 1)  # how many columns have, at each sample
        columns = self._plan[1]
        np.add.at(begun, columns.begin, 1)
        begun[self._subject_start[1:]] -= np.diff(columns.start)
        begun = begun.cumsum()
        each = np.sum(begun * (begun / 2 + _OPERATIONS_TO_WHITEN))
        each += _OPERATIONS_TO_FILTER * self.samples * self.schedule.gaps
        return within * int(each + cage_variances * (self.rank**2 + self.normal.cage_operations))

    def likelihoods(self, batch: Batch, candidates: Candidates) -> Likelihoods:
        out, (normal, columns) = self._no_likelihoods(batch, candidates), self._plan
        active_start, active = candidates.prepared
        state_space.likelihoods(
            normal,
            self._states,
            columns,
            batch.loaded,
            candidates.within,
            active_start,
            active,
            candidates.cage_variances,
            *self._scratch(),
            out.log_determinants,
            out.squares,
        )
        return out

    def _solve(
        self, batch: Batch, covariances: Floats, packed: Floats, log_determinants: Floats
    ) -> None:
        normal, columns = self._plan
        state_space.solve(
            normal,
            self._states,
            columns,
            self._all_states,
            batch.loaded,
            covariances,
            *self._scratch(),
            packed,
            log_determinants,
        )

    @cached_property
    def _plan(self) -> tuple[Normal, Columns]:
        layout, bounds = self.normal, self._subject_start
        used, begins, values, elements = [], [], [], []
        for start, samples in zip(bounds, np.split(self._order, bounds[1:-1]), strict=False):
            own = np.flatnonzero(layout.factors[samples].any(axis=0))
            own = own[
                np.argsort(
                    (layout.factors[np.ix_(samples, own)] != 0).argmax(axis=0), kind="stable"
                )
            ]
            factors = layout.factors[np.ix_(samples, own)]
            one, other = np.tril_indices(len(own))
            used.append(own)
            begins.append(start + (factors != 0).argmax(axis=0))
            values.append(factors.T.ravel())
            elements.append([np.full(len(one), samples[0]), own[one], own[other]])
        element = layout.element(*np.concatenate(elements, axis=1))
        return layout.table(element), Columns(
            start=indices(np.cumsum([0, *map(len, used)])),
            source=indices(layout.source[np.concatenate(used)]),
            begin=indices(np.concatenate(begins)),
            values=np.concatenate(values),
            element=indices(element),
        )

    @cached_property
    def _states(self) -> States:
        occasion: Ints = self.schedule.occasion[self._order]
        components, inflation = self._components, self.schedule.inflation[self._order]
        processes = [process for each in components for process in each.processes]
        owners = np.repeat(np.arange(len(components)), [len(each.processes) for each in components])
        steps = np.abs(np.diff(components[0].positions[occasion], append=0))
        return States(
            subject_start=self._subject_start,
            sample=indices(self._order),
            component=indices(owners),
            later=np.array([each.later[occasion] for each in processes]),
            earlier=np.array([each.earlier[occasion] for each in processes]),
            decay=np.array([np.exp(-each.rate * steps) for each in processes]),
            variance=np.array(
                [each.between(occasion, occasion) * inflation for each in components]
            ),
            present=2 * self.samples * self.schedule.gaps,
        )

    @cached_property
    def _all_states(self) -> Indices:
        return indices(np.arange(len(self._states.component)))

    @property
    def _rows_in_use(self) -> int:
        return self.samples

    @cached_property
    def _work_rows(self) -> int:
        whitened = np.diff(self._subject_start) * np.diff(self._plan[1].start)
        states = len(self._all_states) + len(self._components)
        return max(self.normal.elements, int(whitened.max()), states * (states + 1) // 2)

    def _scratch(self) -> tuple[Floats, Floats]:
        return empty(4, self._work_rows), empty(1, self.samples * (len(self._all_states) + 1))

    def _load(self, data: Floats) -> Floats:
        return data

    def _prepare(self, within: Floats) -> tuple[np.ndarray, ...]:
        used = within[:, self._states.component] != 0
        used[:, 0] |= ~used.any(axis=1)
        candidate, state = np.nonzero(used)
        return starts(candidate, len(within)), indices(state)

    def _correlate(self, covariances: Floats, noise: Floats) -> None:
        complete = self._states._replace(present=0)
        state_space.correlate(complete, self._all_states, covariances, *self._scratch(), noise)

    def _decorrelate(self, batch: Batch, covariances: Floats, residuals: Floats) -> Floats:
        out, states, active = empty(len(residuals), self.samples), self._states, self._all_states
        state_space.decorrelate(
            states, active, batch.loaded, covariances, residuals, *self._scratch(), out
        )
        return out
