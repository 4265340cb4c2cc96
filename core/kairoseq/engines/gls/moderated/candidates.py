"""The covariances that a gene may have, each with an average variance of 1 within cages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.gls.components import Component, Components
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.solver import NO_CAGE
from kairoseq.layout.model import SHARED_SERIES

_LASTING_SHARES = np.array([0, 0.2, 0.4, 0.6, 0.75, 0.87, 0.95, 0.985])
_COARSE_SHARES = np.array([0, 0.35, 0.7, 0.9])
_END_TO_END_CORRELATIONS = (0.001, 0.03, 0.2, 0.5)
_SHAPED_SHARES = (0.5, 0.85)
# Over many samples, even a faint slope doubles the variance of a trend.
_SHARES_OF_COURSES = (0.2, 0.5, 0.85, 0.97)
# Two extractions of one sample may differ far less than two visits do.
_SHARES_OF_REPEATS = (0.95, 0.985, 0.997)
# Samples very close in time still differ by their own noise.
_NOISE_WHEN_IRREGULAR = 0.15
# With more of one subject, a slow decay can be told from noise beside it. Without such candidates,
# smooth trends are then tested too liberally.
_SAMPLES_THAT_SHOW_A_DECAY = 8
CAGE_VARIANCES = np.array([0, 0.06, 0.17, 0.42, 1, 2.5, 6.5, 18])

Passing = tuple[Component, Sequence[float]]  # with the shares that it is tried at, against noise


@dataclass(frozen=True)
class Pool:
    """Every row of `shares` is tried at every cage variance."""

    components: tuple[Component, ...]  # a subject's level, noise, and then the others
    shares: Floats  # candidates × components
    cage_variances: Floats

    def __getitem__(self, kept: Ints) -> "Pool":
        used = np.union1d([0, 1], np.flatnonzero(self.shares[kept].any(axis=0)))
        components = tuple(self.components[each] for each in used)
        return replace(self, components=components, shares=self.shares[np.ix_(kept, used)])

    def combinations(self, rows: Ints) -> Ints:
        """The numbers of these rows' combinations with the cage variances."""
        each = len(self.cage_variances)
        return (rows[:, None] * each + np.arange(each)).ravel()

    def between(self, one: Ints, other: Ints) -> Floats:
        """Rows × the covariances of these occasions of a subject."""
        return self.shares @ np.array([each.between(one, other) for each in self.components])

    def variance_shares(self, schedule: Schedule) -> dict[str, Floats]:
        """Of each combination."""
        each = len(self.cage_variances)
        subject = np.repeat(self._subject_shares(schedule), each)
        shares = {"cage": np.tile(self.cage_variances, len(self.shares))} if each > 1 else {}
        return shares | {"subject": subject, "residual": 1 - subject}

    def exchangeable(self, schedule: Schedule) -> Floats:
        """`shares` of a level and noise alone, with each row's average correlation."""
        subject, shares = self._subject_shares(schedule), np.zeros(self.shares.shape)
        shares[:, 0], shares[:, 1] = subject, 1 - subject
        return shares

    def _subject_shares(self, schedule: Schedule) -> Floats:
        """What two samples share on average: a level and a slow decay are hard to tell apart."""
        return self.between(schedule.first, schedule.second) @ schedule.pair_weights


def candidate_pool(schedule: Schedule, positions: list[Floats], variances: Floats) -> Pool:
    """A subject's lasting level, plus something that comes and goes with these `variances`."""
    make, layout = Components(schedule, positions[-1]), schedule.layout
    cage_variances = NO_CAGE if layout.cage is None else CAGE_VARIANCES
    if not layout.repeated:
        return Pool((make.level(), make.noise()), np.array([[0.0, 1.0]]), cage_variances)

    passing: list[Passing] = []
    repeats = schedule.tied or (len(layout.series_labels) > 1 and not layout.groups_within)
    close = list(_SHARES_OF_REPEATS) * repeats
    if len(layout.visits) > 2:
        shares = [1.0 if schedule.common else 1 - _NOISE_WHEN_IRREGULAR, *close[:2] * schedule.tied]
        if np.bincount(layout.subject).max() > _SAMPLES_THAT_SHOW_A_DECAY:
            shares.append(0.5)
        for own in positions:
            span = schedule.distance_range(schedule.distances(own))[1]
            for correlation in _END_TO_END_CORRELATIONS:
                serial = Components(schedule, own).serial(-np.log(correlation) / span)
                passing.append((serial, shares))
    passing += [(shape.standardised, own) for shape, own in _shapes(schedule, make, close)]

    level, noise, *units = np.eye(2 + len(passing))
    rests = [
        share * unit + (1 - share) * noise
        for unit, (_, shares) in zip(units, passing, strict=True)
        for share in shares
    ]
    rows = [share * level + (1 - share) * noise for share in _LASTING_SHARES]
    rows += [share * level + (1 - share) * rest for rest in rests for share in _COARSE_SHARES]
    sd = np.sqrt(variances / variances.mean())
    components = make.level(), make.noise().scaled(sd), *(part.scaled(sd) for part, _ in passing)
    return Pool(components, np.array(rows), cage_variances)


def _shows_bends(schedule: Schedule) -> bool:
    """Among a few common visits, the distortion lets a gene's covariance find them by itself."""
    return len(schedule.layout.visits) > (_SAMPLES_THAT_SHOW_A_DECAY if schedule.common else 3)


def _shapes(schedule: Schedule, make: Components, close: list[float]) -> list[Passing]:
    """Further ways in which subjects differ: in slope, in bend, in one arm, or at one visit."""
    first, second = schedule.first, schedule.second
    usual = _SHARES_OF_COURSES if _shows_bends(schedule) else _SHAPED_SHARES
    shapes: list[Passing] = []
    shared_by_arms = [make.visit()]
    if len(schedule.layout.visits) > 1:
        times = schedule.observed_positions
        centred_slope = make.slope(times - times.mean())
        shapes += [(make.slope(times), usual), (centred_slope, usual)]
        shared_by_arms.insert(0, centred_slope)
        if _shows_bends(schedule):
            centred = (times - times.mean()) / times.std()
            slope, bend = make.slope(centred), make.slope(centred**2)
            shapes += [(replace(bend, name="bend"), usual), (slope.plus(bend, "course"), usual)]
    if (schedule.series[first] != schedule.series[second]).any():
        arm = make.arm()
        # What both arms share over time must not be taken for a difference between them.
        levels = [arm, *(arm.plus(each.standardised, "arm") for each in shared_by_arms)]
        shapes += [(each, _SHARES_OF_COURSES) for each in levels]
        if schedule.common:  # one arm is noisier than the others
            arms = np.unique(schedule.series[schedule.series != SHARED_SERIES])
            shapes += [(make.noise().scaled(1.0 * (schedule.series == one)), usual) for one in arms]
    if ((schedule.visit[first] == schedule.visit[second]) & ~schedule.diagonal).any():
        shapes.append((make.visit(), [*usual, *close]))
        if schedule.common:  # the arms part around a visit's mean, which itself holds still
            (together,) = make.visit().processes
            apart = replace(together, later=-1 / np.bincount(schedule.visit)[schedule.visit])
            shapes.append((replace(make.noise(), name="parting", processes=(apart,)), usual))
    return shapes
