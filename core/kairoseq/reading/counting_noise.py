"""Find count columns that differ by no more than the chance of which reads were sequenced."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from kairoseq.arrays import Floats, Ints

_PROBED_GENES = 1000
_FEWEST_GENES = 100
_FEWEST_READS = 5  # expected of a gene in the shallower column, for its log to be near normal
_LANE_VARIANCE = 0.01**2  # flow cells bias a gene by a per cent or so; cultures differ by more
_MEDIAN_CHI_SQUARE, _MEDIAN_ERROR = 0.4549, 2.33  # the second is relative, and times √genes
_NEIGHBOURS = 3
_GAP = 2.0  # other samples must be this much further away, or closeness tells nothing
_WIDE_GAP = 5.0
_SLIGHT_GAP, _MANY_RUNS = 1.15, 5  # enough, where so many sets of runs agree
LOOSE = 2.0  # the excess that runs may have, where the sheet or the other runs speak for them


class CountingNoise:
    """Compares columns on the best-expressed genes, where other noise shows most."""

    def __init__(self, counts: Floats) -> None:
        best = np.argsort(-counts.sum(axis=1), kind="stable")[:_PROBED_GENES]
        self._reads = np.ascontiguousarray(counts[best].T)
        self._depths = np.maximum(self._reads.sum(axis=1), 1)
        self._known = cache(self.excess)

    def excess(self, first: int, second: int) -> float:
        """At most 1 for two runs of one library; NaN where there are too few reads to tell."""
        x, y = self._reads[first], self._reads[second]
        share = self._depths[first] / (self._depths[first] + self._depths[second])
        enough = (x + y) * min(share, 1 - share) >= _FEWEST_READS
        if enough.sum() < _FEWEST_GENES:
            return np.nan
        x, y = x[enough], y[enough]
        ratios = np.log((x + 0.5) / (y + 0.5))
        variances = 1 / ((x + y) * share * (1 - share)) + 2 * _LANE_VARIANCE
        spread = np.median((ratios - np.median(ratios)) ** 2 / variances) / _MEDIAN_CHI_SQUARE
        return float(spread / (1 + 3 * _MEDIAN_ERROR / np.sqrt(len(x))))

    def are_copies(self, first: int, second: int) -> bool:
        """Whether two columns are closer than sequencing again could bring them."""
        x, y = (self._reads[column] / self._depths[column] for column in (first, second))
        variances = x / self._depths[first] + y / self._depths[second]
        seen = variances > 0
        return bool(np.median((x - y)[seen] ** 2 / variances[seen]) < _MEDIAN_CHI_SQUARE / 4)

    def largest_excess(self, columns: Sequence[int]) -> float:
        """Of any of these columns against the deepest; NaN if none can be compared."""
        deepest, *others = self._by_depth(columns)
        return float(np.fmax.reduce([self.excess(deepest, other) for other in others]))

    def libraries(self, conditions: Sequence[Ints]) -> list[list[int]]:
        """The sets of columns, each within a condition, that are runs of one library."""
        tried = (self._sets(conditions, most) for most in (1, LOOSE))
        return max(tried, key=lambda sets: sum(map(len, sets)) - len(sets))

    def bear_out(self, sets: Sequence[Sequence[int]]) -> bool:
        """Whether, taken together, these sets are as alike as runs, and other columns less so."""
        some = sets[:: len(sets) // 30 + 1]
        pairs = [self._by_depth(members)[:2] for members in some]
        within = np.array([self.excess(*pair) for pair in pairs])
        if not 2 * (within <= 1).sum() > len(within):
            return False
        outside = np.median(
            [self._outside(pair[1], members) for pair, members in zip(pairs, some, strict=True)]
        )
        gap = _SLIGHT_GAP if len(sets) >= _MANY_RUNS else _GAP
        return bool(outside > gap * max(np.nanmedian(within), 0.8))

    def stand_apart(self, columns: Sequence[int]) -> bool:
        """Whether these columns are far more like each other than like any of the rest."""
        return self._outside(self._by_depth(columns)[-1], columns) > _WIDE_GAP * max(
            self.largest_excess(columns), 1
        )

    def _sets(self, conditions: Sequence[Ints], most: float) -> list[list[int]]:
        sets: dict[int, list[int]] = {}
        excesses: dict[int, float] = {}
        for members in conditions:
            leaders: list[int] = []
            for column in self._by_depth(members):
                excess, leader = self._nearest(column, np.array(leaders, np.int64))
                if excess <= most:
                    sets.setdefault(leader, []).append(column)
                    excesses[column] = excess
                else:
                    leaders.append(column)
        gaps = {
            run: self._outside(run, [leader, *runs]) / max(excesses[run], 0.8)
            for leader, runs in sets.items()
            for run in runs
        }
        certain = [run for run in gaps if gaps[run] > (_GAP if excesses[run] <= 1 else _WIDE_GAP)]
        least = _SLIGHT_GAP if len(certain) >= _MANY_RUNS and most <= 1 else _GAP
        clear = {run for run in gaps if gaps[run] > least}
        if 2 * len(certain) <= len(gaps):  # quiet or shallow replicates pass now and then
            return []
        found = ([leader, *filter(clear.__contains__, runs)] for leader, runs in sets.items())
        return [sorted(members) for members in found if len(members) > 1]

    def _outside(self, column: int, members: Sequence[int]) -> float:
        """The excess against the nearest other column; 0 if none can be compared."""
        excess, nearest = self._nearest(column, np.delete(np.arange(len(self._reads)), members))
        return excess if nearest >= 0 else 0

    def _nearest(self, column: int, others: Ints) -> tuple[float, int]:
        near = others[np.argsort(self._distances[column, others], kind="stable")[:_NEIGHBOURS]]
        pairs = ((self._known(column, other), other) for other in near.tolist())
        return min((pair for pair in pairs if not np.isnan(pair[0])), default=(np.inf, -1))

    @cached_property
    def _distances(self) -> NDArray[np.float32]:
        """A quick ranking in each row: distances between square roots, less counting's share."""
        roots = np.sqrt(self._reads / self._depths[:, None]).astype(np.float32)
        distances = roots @ roots.T
        distances *= -2
        distances -= (roots.shape[1] / 4 / self._depths).astype(np.float32)
        return distances

    def _by_depth(self, columns: Iterable[int]) -> list[int]:
        return sorted(map(int, columns), key=lambda column: -self._depths[column])
