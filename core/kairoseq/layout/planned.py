"""Times that are scattered around planned visits are those visits."""

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.layout.resemblance import codes

# A visit's scatter (root mean square), as a share of the way to the nearest visit. Times that
# fill their whole range evenly have 0.29. Without subjects there is less to go on.
_SCATTER, _SCATTER_WITHOUT_SUBJECTS = 0.23, 0.1
_MOST_VISITS = 50


def planned_times(times: Floats, subject: Ints, group: Ints, dated: bool) -> Floats | None:
    """Each sample's planned time; None if the times are exact, or follow no common plan."""
    distinct, place = np.unique(times, return_inverse=True)
    if codes(subject, place).max() > subject.max():
        visit = _one_for_each_subject(distinct, place, subject)[place]
        is_plan = _is_common_plan(times, visit, subject, group)
        return _centres(times, visit, _SCATTER) if is_plan else None
    if np.mean(np.bincount(cell := codes(group, place))[cell] > 1) >= 0.5:
        return None
    # Independent samples: the finest clusters in which every group is replicated.
    widest_first = np.argsort(-np.diff(distinct), kind="stable")
    for cuts in range(min(_MOST_VISITS, len(times) // 2) - 1, 0 if dated else 1, -1):
        visit = np.searchsorted(np.sort(widest_first[:cuts]), place)
        replicated = np.median(np.bincount(codes(visit, group))) >= 2
        filled = replicated and np.bincount(visit).min() >= (2 if dated else 3)
        if filled and (centres := _centres(times, visit, _SCATTER_WITHOUT_SUBJECTS)) is not None:
            return centres
    return None


def _one_for_each_subject(distinct: Floats, place: Ints, subject: Ints) -> Ints:
    """Join neighbouring times, the closest first, unless a subject was sampled at both."""
    present: list[set[int]] = [set() for _ in distinct]
    for at, who in zip(place.tolist(), subject.tolist(), strict=True):
        present[at].add(who)
    other_end, starts = list(range(len(distinct))), np.ones(len(distinct), dtype=bool)
    for gap in np.argsort(np.diff(distinct), kind="stable").tolist():
        if present[gap].isdisjoint(present[gap + 1]):
            first, last = other_end[gap], other_end[gap + 1]
            present[first] = present[last] = present[gap] | present[gap + 1]
            other_end[first], other_end[last], starts[gap + 1] = last, first, False
    return np.cumsum(starts) - 1


def _is_common_plan(times: Floats, visit: Ints, subject: Ints, group: Ints) -> bool:
    exact = codes(times)
    if visit.max() == exact.max() or codes(visit, group, exact).max() == codes(visit, group).max():
        return False  # groups that have their own times were planned so
    schedules = pd.Series(exact).groupby(subject).agg(frozenset).value_counts()
    if len(schedules) == 2 and schedules.min() > 2:
        return False  # and so were two cohorts
    attendance = pd.Series(subject).groupby(visit).nunique().to_numpy()
    return bool(np.mean(attendance[visit] >= max(2, 0.3 * attendance.max())) >= 0.85)


def _centres(times: Floats, visit: Ints, most_scatter: float) -> Floats | None:
    by_visit = pd.Series(times).groupby(visit)
    centres, last = by_visit.median().to_numpy(copy=True), by_visit.max().to_numpy()
    if len(centres) < 2:
        return None
    scatter = by_visit.std(ddof=0).to_numpy(copy=True)
    if last[0] <= 0 < centres[1] and by_visit.min().iloc[0] < 0:
        # Before the treatment nothing has happened yet, however long before.
        centres[0], scatter[0] = (0 if last[0] == 0 else centres[0]), 0
    gaps = np.diff(centres)
    nearest = np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    empty = by_visit.min().to_numpy()[1:] - last[:-1]
    if np.any(scatter > most_scatter * nearest) or np.any(
        empty[last[:-1] > 0] < 0.1 * gaps[last[:-1] > 0]
    ):
        return None
    leeway = np.minimum(3 * scatter, 0.15 * nearest)
    return np.array([_round(*each) for each in zip(centres, leeway, strict=True)])[visit]


def _round(value: float, leeway: float) -> float:
    rounded = (round(float(value), digits) + 0.0 for digits in range(10))
    return next((each for each in rounded if abs(each - value) <= leeway + 1e-9), value)
