"""Which of a subject's samples can be correlated, and how far apart they are."""

from dataclasses import replace

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.errors import InputError
from kairoseq.kernels.blocks import packed_index
from kairoseq.layout.model import SHARED_SERIES, Layout

MOST_SAMPLES_OF_A_SUBJECT = 200
MOST_COMMON_OCCASIONS = 24
UNRELATED = 1e12  # a distance at which nothing is left of any correlation


class Schedule:
    """An *occasion* is a place in a subject's course: a visit, in an arm, perhaps taken twice.

    `first` and `second` list the *pairs* of occasions that some subject has. Where all subjects
    draw on a few occasions the schedule is `common`, and the pairs are one packed matrix.
    """

    def __init__(
        self,
        layout: Layout,
        inflation: Floats | None = None,
        *,
        gaps: bool = False,
        may_be_common: bool = True,
    ) -> None:
        """`inflation` multiplies each sample's variance, and leaves its covariances alone.

        With `gaps`, single genes may lack any sample.
        """
        self.layout, self.gaps = layout, gaps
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
        occasions, self.occasion = np.unique(keys, axis=0, return_inverse=True)
        self.visit, self.series = occasions[:, 0], occasions[:, 1]
        self.occasions = len(occasions)
        self.tied = bool(repeat.any())
        self.common = (
            may_be_common
            and layout.repeated
            and layout.shared_schedule
            and not self.tied
            and self.occasions <= MOST_COMMON_OCCASIONS
        )

        by_pattern: dict[object, list[Ints]] = {}
        ordered = np.lexsort((self.occasion, subject))
        for samples in np.split(ordered, np.flatnonzero(np.diff(subject)) + 1):
            pattern = self.occasion[samples].tobytes() + self.inflation[samples].tobytes()
            by_pattern.setdefault(samples[0] if gaps else pattern, []).append(samples)
        # For each pattern, subjects × samples: those whose blocks of the covariance are equal.
        self.members = [np.array(members) for members in by_pattern.values()]

        # The two samples behind each element of those blocks, in the pattern's first subject.
        self.elements = np.concatenate([lower_triangle(each[0]) for each in self.members], axis=1)
        later, earlier = self.occasion[self.elements]
        if self.common:
            self.second, self.first = np.tril_indices(self.occasions)
            self.pair = packed_index(later, earlier)
        else:
            keys, self.pair = np.unique(later * self.occasions + earlier, return_inverse=True)
            self.second, self.first = np.divmod(keys, self.occasions)
        self.diagonal = self.first == self.second
        subjects, sizes = np.array([each.shape for each in self.members]).T
        self.pair_counts = np.bincount(
            self.pair, np.repeat(subjects, sizes * (sizes + 1) // 2), minlength=len(self.first)
        )

    def inflated(self, inflation: Floats) -> "Schedule":
        return Schedule(self.layout, inflation, gaps=self.gaps, may_be_common=self.common)

    def without_cages(self) -> "Schedule":
        layout = replace(self.layout, cage=None)
        return Schedule(layout, self.inflation, gaps=self.gaps, may_be_common=self.common)

    def independent(self) -> "Schedule":
        """The same samples, each from a subject of its own."""
        subject = np.arange(len(self.occasion))
        layout = replace(self.layout, subject=subject, series=0 * subject, cage=None)
        return Schedule(layout, gaps=self.gaps)

    @property
    def observed_positions(self) -> Floats:
        """The visits' times, scaled to run from 0 to 1."""
        times = self.layout.visit_times
        return (times - times.min()) / (np.ptp(times) or 1.0)

    @property
    def labels(self) -> list[str]:
        """Of the occasions: the visit, preceded by the arm where subjects have several."""
        layout, in_arms = self.layout, self.series.any()
        return [
            (f"{layout.series_labels[series]}:" if in_arms and series != SHARED_SERIES else "")
            + layout.visits[visit]
            for visit, series in zip(self.visit, self.series, strict=True)
        ]

    @property
    def pair_weights(self) -> Floats:
        """Each pair's share of all the pairs of different samples from one subject."""
        counts = self.pair_counts * ~self.diagonal
        return counts / max(counts.sum(), 1)

    def from_fork(self, positions: Floats) -> Floats | None:
        """Each occasion's distance from the baseline that the arms share, if they share one."""
        shared = self.visit[self.series == SHARED_SERIES]
        return np.abs(positions[self.visit] - positions[shared.max()]) if len(shared) else None

    def distances(self, positions: Floats) -> Floats:
        """Of each pair. The way from one arm to another leads through their shared baseline."""
        first, second, fork = self.first, self.second, self.from_fork(positions)
        along = np.abs(positions[self.visit[first]] - positions[self.visit[second]])
        across = UNRELATED if fork is None else fork[first] + fork[second]
        return np.where(self.series[first] == self.series[second], along, across)

    def distance_range(self, distances: Floats) -> tuple[float, float]:
        related = distances[(distances > 0) & (distances < UNRELATED)]
        return (related.min(), related.max()) if len(related) else (1.0, 1.0)


def lower_triangle(samples: Ints) -> Ints:
    """The later and the earlier sample of each element of a packed block, along a first axis."""
    later, earlier = np.tril_indices(samples.shape[-1])
    return np.array([samples[..., later], samples[..., earlier]])


def _occurrence(keys: Ints) -> Ints:
    """For each row, how many equal rows precede it."""
    seen: dict[bytes, int] = {}
    counts = np.empty(len(keys), dtype=np.int64)
    for row, key in enumerate(map(np.ndarray.tobytes, keys)):
        counts[row] = seen[key] = seen.get(key, -1) + 1
    return counts
