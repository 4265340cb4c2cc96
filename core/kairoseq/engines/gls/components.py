"""Variance components of a subject's samples, in a form that both solvers can read."""

from dataclasses import dataclass, replace

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.gls.schedule import Schedule

_AT_ONCE = 1e30  # a rate of decay that leaves nothing from one visit to the next


@dataclass(frozen=True)
class Process:
    """Adds later[a] × earlier[b] × exp(−rate × their distance) to the covariance of a and b."""

    later: Floats  # of each occasion
    earlier: Floats
    rate: float = 0.0


@dataclass(frozen=True)
class Component:
    """Independent noise, or Markov processes whose sum is symmetric in two occasions."""

    name: str
    positions: Floats  # of each occasion
    noise: Floats  # its variance at each occasion
    processes: tuple[Process, ...] = ()

    def between(self, one: Ints, other: Ints) -> Floats:
        """The covariance of these occasions of a subject."""
        distances = np.abs(self.positions[one] - self.positions[other])
        total = self.noise[one] * (one == other)
        for each in self.processes:
            total += each.later[one] * each.earlier[other] * np.exp(-each.rate * distances)
        return total

    def scaled(self, sd: Floats) -> "Component":
        """Multiplied by `sd` at each occasion."""
        processes = (Process(sd * p.later, sd * p.earlier, p.rate) for p in self.processes)
        return replace(self, noise=self.noise * sd**2, processes=tuple(processes))

    @property
    def standardised(self) -> "Component":
        """With an average variance of 1."""
        each = np.arange(len(self.noise))
        return self.scaled(np.full(len(each), self.between(each, each).mean() ** -0.5))

    def plus(self, other: "Component", name: str) -> "Component":
        return Component(
            name, self.positions, self.noise + other.noise, self.processes + other.processes
        )


class Components:
    """Makes each kind, at the given positions of the visits."""

    def __init__(self, schedule: Schedule, positions: Floats) -> None:
        self._schedule, self._positions = schedule, positions
        self._ones = np.ones(schedule.occasions)
        self._arms = [1.0 * (schedule.series == series) for series in np.unique(schedule.series)]

    def noise(self) -> Component:
        return replace(self._of("noise"), noise=self._ones)

    def level(self) -> Component:
        return self._of("level", Process(self._ones, self._ones))

    def slope(self, times: Floats) -> Component:
        """Each subject has its own coefficient of `times`, which has a value for each visit."""
        own = times[self._schedule.visit]
        return self._of("slope", Process(own, own))

    def arm(self) -> Component:
        return self._of("arm", *(Process(arm, arm) for arm in self._arms))

    def visit(self) -> Component:
        return self._of("visit", Process(self._ones, self._ones, _AT_ONCE))

    def serial(self, rate: float) -> Component:
        """exp(−rate × `Schedule.distances`)."""
        processes = [Process(arm, arm, rate) for arm in self._arms]
        if (fork := self._schedule.from_fork(self._positions)) is not None:
            left = np.exp(-rate * fork)
            processes += [Process(left * (1 - arm), left * arm) for arm in self._arms]
        return self._of("serial", *processes)

    def _of(self, name: str, *processes: Process) -> Component:
        return Component(name, self._positions[self._schedule.visit], 0 * self._ones, processes)
