"""CAR1 in time that is linear in the samples: each is whitened by its nearest forerunner alone."""

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.gls.pair_solver import PairSolver
from kairoseq.engines.gls.schedule import UNRELATED, Schedule
from kairoseq.engines.gls.solver import Batch, multiply
from kairoseq.kernels.blocks import indices, starts, unpack
from kairoseq.kernels.plan import Chain, Patterns, Sums


class ChainSolver(PairSolver):
    """For likelihoods, solutions and scores. A covariance is the correlations of the links."""

    @classmethod
    def at(cls, solver: PairSolver, distances: Floats, *, pooled: bool) -> PairSolver:
        """`solver` itself, if the distances are not those along a tree of a subject's own samples.

        If `pooled`, links of one length count as one, whichever visits they join.
        """
        schedule, links, pairs, start = solver.schedule, [], [], 0
        if schedule.gaps:
            return solver
        for members in schedule.members:
            size = members.shape[1]
            pair = unpack(schedule.pair[start : (start := start + size * (size + 1) // 2)], size)
            if (tree := _tree(distances[pair])) is None:
                return solver
            links.append(members[:, tree].reshape(-1, 2))
            pairs.append(np.tile(pair[tree[:, 0], tree[:, 1]], len(members)))
        if not len(pair := np.concatenate(pairs)):
            return solver
        if pooled:
            lengths = np.log(distances[pair]).round(9)
            _, example, kind = np.unique(lengths, return_index=True, return_inverse=True)
            pair = pair[example][kind]
        return cls(solver.matrix, schedule, np.concatenate(links), pair)

    def __init__(self, matrix: Floats, schedule: Schedule, links: Ints, pair: Ints) -> None:
        super().__init__(matrix, schedule)
        self._links = links
        self._linked, self._kind, self._counts = np.unique(
            pair, return_inverse=True, return_counts=True
        )
        # A sample's own precision is 1, plus a term for each of its links.
        terms: list[list[int]] = [[0] for _ in range(self.samples)]
        for sample, kind in zip(links.ravel(), np.repeat(self._kind, 2), strict=True):
            terms[sample].append(2 * int(kind) + 1)
        kinds = len(self.pairs)
        numbers: dict[tuple[int, ...], int] = {(2 * kind + 2,): kind for kind in range(kinds)}
        self._own = [numbers.setdefault(tuple(sorted(each)), len(numbers)) for each in terms]
        owner = np.repeat(np.arange(len(numbers)), list(map(len, numbers)))
        source = np.concatenate(list(numbers))
        self._precisions = Sums(starts(owner, len(numbers)), indices(source), np.ones(len(source)))
        order, ones = np.argsort(source), self._precisions.factor
        self._by_term = Sums(starts(source[order], 2 * kinds + 1), indices(owner[order]), ones)

    @property
    def pairs(self) -> Ints:
        return self._linked

    def scores(self, batch: Batch, covariances: Floats) -> Floats:
        """The gradient of the log-likelihood in each link's correlation."""
        moments = self._scores(batch, covariances, len(self._precisions.start) - 1)
        terms, unexplained = multiply(self._by_term, moments), 1 - covariances**2
        squares = covariances * terms[:, 1::2] - (1 + covariances**2) * terms[:, 2::2] / 2
        return (self._counts[:, None] * covariances - squares / unexplained) / unexplained

    def _related_samples(self) -> tuple[Ints, Ints, Ints]:
        each, (one, other) = np.arange(self.samples), self._links.T
        return np.append(one, each), np.append(other, each), np.append(self._kind, self._own)

    def _inverses(self) -> tuple[Patterns, Chain]:
        none = indices([])
        patterns = Patterns(none, none, none, np.zeros(0), none, 0)
        return patterns, Chain(indices(self._counts), self._precisions)

    @property
    def _rows_in_use(self) -> int:
        return len(self._pairs.sums.precision) + len(self.pairs)

    @property
    def _work_rows(self) -> int:
        return max(self.normal.elements, len(self._precisions.start) + len(self.pairs))

    def _prepare(self, within: Floats) -> tuple[np.ndarray, ...]:
        unexplained = 1 - within**2
        terms = np.ones((len(within), 1 + 2 * within.shape[1]))
        terms[:, 1::2], terms[:, 2::2] = within**2 / unexplained, -within / unexplained
        sums = self._precisions
        precisions = np.add.reduceat(terms[:, sums.source], sums.start[:-1], axis=1)
        return np.ascontiguousarray(precisions), np.log(unexplained) @ self._counts


def _tree(distances: Floats) -> Ints | None:
    """The links of the shortest spanning tree, if it has all the distances."""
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
    return np.array(links, dtype=np.int64).reshape(-1, 2)
