"""Which of a subject's samples can be correlated, and how far apart they are."""

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.errors import InputError
from kairoseq.kernels.blocks import indices, packed_index
from kairoseq.kernels.plan import Patterns
from kairoseq.layout.model import SHARED_SERIES, Layout

MOST_SAMPLES_OF_A_SUBJECT = 200
MOST_FREE_SLOTS = 24
_UNRELATED = 1e12  # a distance at which nothing is left of any correlation


class Schedule:
    """A *slot* is a place in a subject's course: a visit, in an arm, perhaps taken twice.

    A covariance has one *entry* for each pair of slots, `first` and `second`. Where all subjects
    draw on a few slots the schedule is `common`, and the entries are one packed matrix.
    """

    def __init__(self, layout: Layout, inflation: Floats | None = None) -> None:
        """`inflation` multiplies each sample's variance, and leaves its covariances alone."""
        self.layout = layout
        self.inflation = np.ones(len(layout.subject)) if inflation is None else inflation
        subject = layout.subject
        if (most := np.bincount(subject).max()) > MOST_SAMPLES_OF_A_SUBJECT:
            raise InputError(
                f"One subject has {most:,} samples, and the limit is {MOST_SAMPLES_OF_A_SUBJECT}. "
                "Check that the subject column names individuals.",
                source="design",
            )
        visit = layout.visit if layout.repeated else np.zeros_like(subject)
        repeat = _occurrence(np.column_stack([subject, visit, layout.series]))
        keys = np.column_stack([visit, layout.series, repeat])
        slots, self.slot = np.unique(keys, axis=0, return_inverse=True)
        self.visit, self.series = slots[:, 0], slots[:, 1]
        self.slots = len(slots)
        self.tied = bool(repeat.any())
        self.common = (
            layout.repeated
            and layout.shared_schedule
            and not self.tied
            and self.slots <= MOST_FREE_SLOTS
        )

        by_pattern: dict[bytes, list[Ints]] = {}
        ordered = np.lexsort((self.slot, subject))
        for samples in np.split(ordered, np.flatnonzero(np.diff(subject)) + 1):
            pattern = self.slot[samples].tobytes() + self.inflation[samples].tobytes()
            by_pattern.setdefault(pattern, []).append(samples)
        self.members = [np.array(members) for members in by_pattern.values()]  # subjects × size
        self.samples = indices(np.concatenate([members.ravel() for members in self.members]))

        # The samples behind each cell, in the first subject of each pattern.
        one, other = np.concatenate(
            [members[0][np.array(np.tril_indices(members.shape[1]))] for members in self.members],
            axis=1,
        )
        pairs = self.slot[[one, other]]
        if self.common:
            (self.second, self.first), entry = np.tril_indices(self.slots), packed_index(*pairs)
        else:
            (self.second, self.first), entry = np.unique(pairs, axis=1, return_inverse=True)
        self.diagonal = self.first == self.second
        self.patterns = Patterns(
            size=indices([members.shape[1] for members in self.members]),
            subjects=indices([len(members) for members in self.members]),
            entry=indices(entry),
            inflation=np.where(one == other, self.inflation[one], 1.0),
            dense=indices(np.zeros(max(most, self.slots))),
        )
        sizes = self.patterns.size.astype(int)
        cells = sizes * (sizes + 1) // 2
        self.cell_starts = np.concatenate([[0], np.cumsum(cells)])
        self.pair_counts = np.bincount(
            entry, np.repeat(self.patterns.subjects, cells), minlength=len(self.first)
        )

    @property
    def observed_positions(self) -> Floats:
        """The visits' times, scaled to run from 0 to 1."""
        times = self.layout.visit_times
        return (times - times.min()) / (np.ptp(times) or 1.0)

    @property
    def slot_labels(self) -> list[str]:
        """The visit, preceded by the arm where subjects have several."""
        layout, in_arms = self.layout, self.series.any()
        return [
            (f"{layout.groups[series]}:" if in_arms and series != SHARED_SERIES else "")
            + layout.visits[visit]
            for visit, series in zip(self.visit, self.series, strict=True)
        ]

    @property
    def same_series(self) -> np.ndarray:
        return self.series[self.first] == self.series[self.second]

    def distances(self, positions: Floats) -> Floats:
        """Of each entry. The way from one arm to another leads through their shared baseline."""
        first, second = positions[self.visit[self.first]], positions[self.visit[self.second]]
        shared = self.visit[self.series == SHARED_SERIES]
        across = _UNRELATED
        if len(shared):
            fork = positions[shared.max()]
            across = np.abs(first - fork) + np.abs(second - fork)
        return np.where(self.same_series, np.abs(first - second), across)

    def distance_range(self, distances: Floats) -> tuple[float, float]:
        related = distances[(distances > 0) & (distances < _UNRELATED)]
        return (related.min(), related.max()) if len(related) else (1.0, 1.0)


def _occurrence(keys: Ints) -> Ints:
    """For each row, how many equal rows precede it."""
    seen: dict[bytes, int] = {}
    counts = np.empty(len(keys), dtype=np.int64)
    for row, key in enumerate(map(np.ndarray.tobytes, keys)):
        counts[row] = seen[key] = seen.get(key, -1) + 1
    return counts
