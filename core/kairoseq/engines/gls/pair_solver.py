"""The solver for a few visits. A covariance is its value at each of the schedule's pairs."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.gls.components import Component
from kairoseq.engines.gls.plan import plan_pair_sums
from kairoseq.engines.gls.schedule import lower_triangle
from kairoseq.engines.gls.solver import Batch, Candidates, Likelihoods, Solver
from kairoseq.kernels import pair_sums
from kairoseq.kernels.blocks import as_sums, empty, indices, pack, unpack
from kairoseq.kernels.decay import fit_decay
from kairoseq.kernels.plan import Chain, Indices, Pairs, Patterns, Sums
from kairoseq.kernels.sampling import correlate, decorrelate
from kairoseq.kernels.unstructured import fit_unstructured, sandwiches

_TOLERANCE = 1e-3  # of the last step in log rate, which is still taken


class PairSolver(Solver):
    """It alone has the gradient in a whole covariance matrix, and the searches that use it."""

    @property
    def pairs(self) -> Ints:
        """The pair of occasions behind each row of a covariance."""
        return np.arange(len(self.schedule.first))

    def express(self, components: Sequence[Component], shares: Floats) -> tuple[Solver, Floats]:
        first, second = self.schedule.first, self.schedule.second
        return self, shares @ np.array([each.between(first, second) for each in components])

    def operations(self, within: int, cage_variances: int) -> int:
        products, _, pairs = self._plan
        each = len(pairs.sums.precision) + self.schedule.gaps * self.inversions
        each += cage_variances * (self.rank**2 + self.normal.cage_operations)
        return len(products.source) + within * each

    @property
    def inversions(self) -> int:
        """The operations that inverting one gene's covariance takes."""
        return sum(each.shape[1] ** 3 // 2 + 10 * each.shape[1] for each in self.schedule.members)

    def likelihoods(self, batch: Batch, candidates: Candidates) -> Likelihoods:
        out, gaps = self._no_likelihoods(batch, candidates), self.schedule.gaps
        kernel: Callable[..., None] = (
            pair_sums.likelihoods_with_gaps if gaps else pair_sums.shared_likelihoods
        )
        kernel(
            self._pairs,
            batch.loaded,
            *candidates.prepared,
            candidates.cage_variances,
            self._scratch(),
            out.log_determinants,
            out.squares,
        )
        return out

    def _solve(
        self, batch: Batch, covariances: Floats, packed: Floats, log_determinants: Floats
    ) -> None:
        pair_sums.solve(
            self._pairs, batch.loaded, covariances, self._scratch(), packed, log_determinants
        )

    def scores(self, batch: Batch, covariances: Floats) -> Floats:
        """Twice the gradient of the log-likelihood in a subject's covariance, at its best scale."""
        return self._scores(batch, covariances, len(self.schedule.first))

    def _scores(self, batch: Batch, covariances: Floats, rows: int) -> Floats:
        out = empty(len(covariances), rows)
        pair_sums.scores(self._pairs, batch.loaded, covariances, batch.df, self._scratch(), out)
        return out

    def sandwich(self, bread: Floats, fillings: Floats) -> Floats:
        """bread × filling × bread, for matrices over the occasions of a common schedule."""
        out, size = empty(*fillings.shape[:2]), self.schedule.occasions
        out[:] = fillings
        sandwiches(bread, out, size, empty(1, size**2))
        return out

    def best_decay(
        self, batch: Batch, grid: Floats, candidates: Candidates, distances: Floats, floor: float
    ) -> tuple[Floats, Floats]:
        """Each gene's log rate, and its correlations. The candidates are those of the grid."""
        on_grid, blocks = self.likelihoods(batch, candidates), len(batch.blocks)
        log_rates, correlations = empty(blocks, 1), empty(blocks, len(distances))
        fit_decay(
            self._pairs,
            batch.loaded,
            grid,
            on_grid.log_determinants,
            on_grid.squares,
            distances,
            floor,
            batch.df,
            _TOLERANCE,
            self._scratch(),
            log_rates,
            correlations,
        )
        return log_rates, correlations

    def climb(self, batch: Batch, correlations: Floats) -> tuple[Floats, Floats]:
        """Move free correlations to a peak. Returns its deviance, and what another step gains."""
        outcomes = empty(len(correlations), 2)
        fit_unstructured(
            self._pairs,
            batch.loaded,
            self.schedule.occasions,
            self.df,
            1 / self.schedule.pair_counts.max(),
            self._scratch(3),
            correlations,
            outcomes,
        )
        return outcomes[:, :1], outcomes[:, 1:]

    def _related_samples(self) -> tuple[Ints, Ints, Ints]:
        """Every pair of samples at which R⁻¹ is not zero, and the number of that precision."""
        triples, start = [], 0
        for members in self.schedule.members:
            later, earlier = lower_triangle(members)
            numbers = np.broadcast_to(start + np.arange(later.shape[1]), later.shape)
            triples.append([later.ravel(), earlier.ravel(), numbers.ravel()])
            start += later.shape[1]
        one, other, precision = np.concatenate(triples, axis=1)
        return one, other, precision

    def _inverses(self) -> tuple[Patterns, Chain]:
        schedule = self.schedule
        (subjects, sizes), (one, other) = (
            np.array([each.shape for each in schedule.members]).T,
            schedule.elements,
        )
        patterns = Patterns(
            size=indices(sizes),
            subjects=indices(subjects),
            pair=indices(schedule.pair),
            inflation=np.where(one == other, schedule.inflation[one], 1.0),
            dense=indices(np.zeros(max(sizes.max(), schedule.occasions))),
            present=0,
        )
        return patterns, Chain(indices([]), as_sums(np.zeros((0, 0))))

    @cached_property
    def _plan(self) -> tuple[Sums, Indices, Pairs]:
        products, partners, sums, normal = plan_pair_sums(self.normal, *self._related_samples())
        patterns, chain = self._inverses()
        if self.schedule.gaps:  # further sums, each of one product, say which pairs are present
            one, other = 2 * self.samples + self.schedule.elements
            ends = products.start[-1] + 1 + np.arange(len(one))
            products = Sums(
                indices(np.append(products.start, ends)),
                indices(np.append(products.source, one)),
                np.append(products.factor, np.ones(len(one))),
            )
            partners = indices(np.append(partners, other))
            patterns = patterns._replace(present=len(sums.precision))
        return products, partners, Pairs(normal, sums, patterns, chain)

    @property
    def _pairs(self) -> Pairs:
        return self._plan[2]

    @property
    def _rows_in_use(self) -> int:
        return len(self._plan[0].start) - 1 + len(self.schedule.first)

    @cached_property
    def _work_rows(self) -> int:
        patterns = self._pairs.patterns
        side = (
            self.schedule.occasions if self.schedule.common else int(patterns.size.max(initial=0))
        )
        return max(self.normal.elements, len(patterns.pair), side * (side + 1))

    def _scratch(self, further_areas: int = 0) -> Floats:
        return empty(pair_sums.WORK_AREAS + further_areas, self._work_rows)

    def _load(self, data: Floats) -> Floats:
        products, partners, _ = self._plan
        sums = empty(len(data), len(products.start) - 1)
        pair_sums.cross_products(products, partners, data, sums)
        return sums

    def _prepare(self, within: Floats) -> tuple[np.ndarray, ...]:
        if self.schedule.gaps:
            return (within,)
        patterns, start = self._pairs.patterns, 0
        precisions, log_determinants = np.empty((len(within), len(patterns.pair))), 0.0
        for subjects, size in (members.shape for members in self.schedule.members):
            own = slice(start, start := start + size * (size + 1) // 2)
            block = unpack(within[:, patterns.pair[own]] * patterns.inflation[own], size)
            precisions[:, own] = pack(np.linalg.inv(block).astype(float, copy=False))
            log_determinants += subjects * np.linalg.slogdet(block)[1]
        return precisions, np.asarray(log_determinants)

    @cached_property
    def _by_pattern(self) -> Indices:
        return indices(np.concatenate([members.ravel() for members in self.schedule.members]))

    def _correlate(self, covariances: Floats, noise: Floats) -> None:
        complete = self._pairs.patterns._replace(present=0)
        correlate(complete, self._by_pattern, covariances, empty(1, self._work_rows), noise)

    def _decorrelate(self, batch: Batch, covariances: Floats, residuals: Floats) -> Floats:
        out, patterns = empty(len(residuals), self.samples), self._pairs.patterns
        decorrelate(
            patterns, self._by_pattern, batch.loaded, covariances, residuals, self._scratch(), out
        )
        return out
