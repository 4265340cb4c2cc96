"""The covariances that a gene may have, each with an average variance of 1."""

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.schedule import Schedule

_LASTING_SHARES = np.array([0, 0.2, 0.4, 0.6, 0.75, 0.87, 0.95, 0.985])
_COARSE_SHARES = np.array([0, 0.35, 0.7, 0.9])
_END_TO_END_CORRELATIONS = (0.001, 0.03, 0.2, 0.5)
_SHAPED_SHARES = (0.5, 0.85)
# Samples very close in time still differ by their own noise.
_NOISE_WHEN_IRREGULAR = 0.15


def candidate_covariances(
    schedule: Schedule, positions: list[Floats], slot_variances: Floats
) -> Floats:
    """Candidates × entries: a subject's lasting level, plus something that comes and goes."""
    noise = schedule.diagonal.astype(float)
    if not schedule.layout.repeated:
        return noise[None]

    passing = []
    least_noise = 0.0 if schedule.common else _NOISE_WHEN_IRREGULAR
    if len(schedule.layout.visits) > 2:
        for distances in map(schedule.distances, positions):
            span = schedule.distance_range(distances)[1]
            for correlation in _END_TO_END_CORRELATIONS:
                passing.append(_mix(least_noise, noise, correlation ** (distances / span)))
    for shape in _shapes(schedule):
        passing += [
            _mix(share, shape / shape[schedule.diagonal].mean(), noise) for share in _SHAPED_SHARES
        ]

    scale = np.sqrt(slot_variances[schedule.first] * slot_variances[schedule.second])
    scale /= slot_variances.mean()
    return np.array(
        [share + (1 - share) * scale * noise for share in _LASTING_SHARES]
        + [share + (1 - share) * scale * rest for rest in passing for share in _COARSE_SHARES]
    )


def _shapes(schedule: Schedule) -> list[Floats]:
    """Further ways in which subjects differ: in slope, in one arm, or on one occasion."""
    first, second = schedule.visit[schedule.first], schedule.visit[schedule.second]
    shapes = []
    if len(schedule.layout.visits) > 1:
        times = schedule.observed_positions
        shapes += [(times[first] - pivot) * (times[second] - pivot) for pivot in (0, times.mean())]
    if not schedule.same_series.all():
        shapes.append(schedule.same_series.astype(float))
    if ((first == second) & ~schedule.diagonal).any():
        shapes.append((first == second).astype(float))
    return shapes


def _mix(share: float, one: Floats, other: Floats) -> Floats:
    return share * one + (1 - share) * other
