"""CAR1 in time that is linear in the samples: each is whitened by its nearest forerunner alone."""

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.gls.pair_solver import PairSolver
from kairoseq.engines.gls.schedule import UNRELATED, Schedule
from kairoseq.kernels.blocks import indices, starts, unpack
from kairoseq.kernels.plan import Chain, Patterns, Sums


class ChainSolver(PairSolver):
    """For likelihoods and solutions. A covariance is the correlation at each of `distances`.

    Links of one length pool their pair sums, whichever visits and subjects they join.
    """

    @classmethod
    def at(cls, matrix: Floats, schedule: Schedule, distances: Floats) -> "ChainSolver | None":
        """None if these distances are not those along a tree of each subject's own samples."""
        links, lengths, start = [], [], 0
        for members in schedule.members:
            size = members.shape[1]
            own = slice(start, start := start + size * (size + 1) // 2)
            if (tree := _tree(unpack(distances[schedule.pair[own]], size))) is None:
                return None
            links.append(members[:, tree[0]].reshape(-1, 2))
            lengths.append(np.tile(tree[1], len(members)))
        length = np.concatenate(lengths)
        return cls(matrix, schedule, np.concatenate(links), length) if len(length) else None

    def __init__(self, matrix: Floats, schedule: Schedule, links: Ints, lengths: Floats) -> None:
        super().__init__(matrix, schedule)
        self._links = links
        _, example, self._kind, self._counts = np.unique(
            np.log(lengths).round(9), return_index=True, return_inverse=True, return_counts=True
        )
        self.distances = lengths[example]
        # A sample's own precision is 1, plus a term for each of its links.
        terms: list[list[int]] = [[0] for _ in range(self.samples)]
        for sample, kind in zip(links.ravel(), np.repeat(self._kind, 2), strict=True):
            terms[sample].append(2 * int(kind) + 1)
        kinds = len(self.distances)
        numbers: dict[tuple[int, ...], int] = {(2 * kind + 2,): kind for kind in range(kinds)}
        self._own = [numbers.setdefault(tuple(sorted(each)), len(numbers)) for each in terms]
        owner = np.repeat(np.arange(len(numbers)), list(map(len, numbers)))
        source = indices(np.concatenate(list(numbers)))
        self._precisions = Sums(starts(owner, len(numbers)), source, np.ones(len(source)))

    def _related_samples(self) -> tuple[Ints, Ints, Ints]:
        each, (one, other) = np.arange(self.samples), self._links.T
        return np.append(one, each), np.append(other, each), np.append(self._kind, self._own)

    def _inverses(self) -> tuple[Patterns, Chain]:
        none = indices([])
        patterns = Patterns(none, none, none, np.zeros(0), none, 0)
        return patterns, Chain(indices(self._counts), self._precisions)

    @property
    def _rows_in_use(self) -> int:
        return len(self._pairs.sums.precision) + len(self.distances)

    @property
    def _work_rows(self) -> int:
        return max(self._normal.elements, len(self._precisions.start) + len(self.distances))

    def _prepare(self, within: Floats) -> tuple[np.ndarray, ...]:
        unexplained = 1 - within**2
        terms = np.ones((len(within), 1 + 2 * within.shape[1]))
        terms[:, 1::2], terms[:, 2::2] = within**2 / unexplained, -within / unexplained
        sums = self._precisions
        precisions = np.add.reduceat(terms[:, sums.source], sums.start[:-1], axis=1)
        return np.ascontiguousarray(precisions), np.log(unexplained) @ self._counts


def _tree(distances: Floats) -> tuple[Ints, Floats] | None:
    """The links of the shortest spanning tree and their lengths, if it has all the distances."""
    joined, nearest, links = [0], np.zeros(len(distances), dtype=int), []
    waiting = np.arange(1, len(distances))
    while len(waiting):
        new = waiting[np.argmin(distances[waiting, nearest[waiting]])]
        through = np.minimum(
            distances[new, nearest[new]] + distances[nearest[new], joined], UNRELATED
        )
        if np.abs(through - distances[new, joined]).max() > 1e-9:
            return None
        if distances[new, nearest[new]] < UNRELATED:
            links.append((new, nearest[new]))
        joined.append(new)
        waiting = waiting[waiting != new]
        closer = distances[waiting, new] < distances[waiting, nearest[waiting]]
        nearest[waiting[closer]] = new
    ends = np.array(links, dtype=np.int64).reshape(-1, 2)
    return ends, distances[ends[:, 0], ends[:, 1]]
