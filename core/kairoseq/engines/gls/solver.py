"""The likelihood kernels, bound to one design."""

from dataclasses import dataclass

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.engines.gls.plan import plan_terms
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.kernels import likelihood
from kairoseq.kernels.algebra import apply_sums
from kairoseq.kernels.blocks import empty, pack, unpack
from kairoseq.kernels.plan import Sums
from kairoseq.kernels.sampling import correlate, decorrelate
from kairoseq.kernels.unstructured import sandwiches
from kairoseq.parallel import chunks

# Long enough for kernel calls to outweigh Python's, short enough to stay in the processor's cache.
_ROWS_PER_CHUNK = 24_000
_MOST_BLOCKS_PER_CHUNK = 64


@dataclass(frozen=True)
class Candidates:
    """Covariances that every gene is tried with."""

    entries: Floats  # candidates × entries
    precisions: Floats  # candidates × cells
    log_determinants: Floats

    def __getitem__(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(
            self.entries[chosen], self.precisions[chosen], self.log_determinants[chosen]
        )


class Solver:
    """Per-gene arrays go in and come out in blocks. `values` are the genes' terms."""

    def __init__(self, matrix: Floats, schedule: Schedule, cells_used: Mask | None = None) -> None:
        """With `cells_used`, a precision's other cells must be 0, and there are no scores."""
        self.matrix, self.schedule = matrix, schedule
        self.samples, self.rank = matrix.shape
        self.df = float(self.samples - self.rank)
        self.products, self._partners, self.terms = plan_terms(matrix, schedule, cells_used)
        self.patterns = schedule.patterns
        self.entries = len(schedule.first)
        self._solution_rows = (self.rank + 1) * (self.rank + 2) // 2
        side = schedule.slots if schedule.common else int(self.patterns.size.max())
        self._work_rows = max(self._solution_rows, len(self.patterns.entry), side * (side + 1))

    def chunks(self, blocks: int) -> list[slice]:
        """These depend on the design alone, so results do not depend on the threads."""
        rows = len(self.terms.cell) + 2 * self.samples + self._solution_rows + self.entries
        return chunks(blocks, min(max(_ROWS_PER_CHUNK // rows, 1), _MOST_BLOCKS_PER_CHUNK))

    def scratch(self, further_areas: int = 0) -> Floats:
        return empty(likelihood.WORK_AREAS + further_areas, self._work_rows)

    def cross_products(self, weighted: Floats) -> Floats:
        values = empty(len(weighted), len(self.terms.cell))
        likelihood.cross_products(self.products, self._partners, weighted, values)
        return values

    def candidates(self, entries: Floats) -> Candidates:
        precisions = np.empty((len(entries), len(self.patterns.entry)))
        log_determinants = np.zeros(len(entries))
        bounds = self.schedule.cell_starts
        for members, start, stop in zip(self.schedule.members, bounds, bounds[1:], strict=False):
            subjects, size = members.shape
            cells = (
                entries[:, self.patterns.entry[start:stop]] * self.patterns.inflation[start:stop]
            )
            block = unpack(cells, size)
            precisions[:, start:stop] = pack(np.linalg.inv(block).astype(float, copy=False))
            log_determinants += subjects * np.linalg.slogdet(block)[1]
        return Candidates(entries, precisions, log_determinants)

    def rate(self, values: Floats, candidates: Candidates) -> tuple[Floats, Floats]:
        """Under each candidate: log |R| + log |X′V⁻¹X|, and the residual sum of squares."""
        penalties, squares = (empty(len(values), len(candidates.entries)) for _ in range(2))
        likelihood.rate_candidates(
            self.terms,
            values,
            candidates.precisions,
            candidates.log_determinants,
            empty(1, self._solution_rows),
            penalties,
            squares,
        )
        return penalties, squares

    def solve(self, values: Floats, covariances: Floats) -> tuple[Floats, Floats]:
        """Packed (X′V⁻¹X)⁻¹, then β, then the residual sum of squares; and the penalty."""
        solutions, penalties = empty(len(values), self._solution_rows), empty(len(values), 1)
        likelihood.solve(
            self.terms, self.patterns, values, covariances, self.scratch(), solutions, penalties
        )
        return solutions, penalties

    def coefficients(self, solutions: Floats) -> Floats:
        return solutions[:, -1 - self.rank : -1]

    def deviances(self, solutions: Floats, penalties: Floats) -> Floats:
        """−2 log-likelihood at the best σ², but for a constant of the gene."""
        return penalties + self.df * np.log(solutions[:, -1:])

    def scores(self, values: Floats, covariances: Floats, *, up_to_scale: bool) -> Floats:
        """Twice the gradient of the log-likelihood in the covariance matrix."""
        out, df = empty(len(values), self.entries), self.df if up_to_scale else 0.0
        likelihood.scores(self.terms, self.patterns, values, covariances, df, self.scratch(), out)
        return out

    def draw(self, covariances: Floats, random: np.random.Generator) -> Floats:
        """Normal noise for every sample."""
        noise = random.standard_normal(out=empty(len(covariances), self.samples))
        correlate(
            self.patterns, self.schedule.samples, covariances, empty(1, self._work_rows), noise
        )
        return noise

    def decorrelate(self, residuals: Floats, covariances: Floats) -> Floats:
        out = empty(len(residuals), self.samples)
        decorrelate(
            self.patterns, self.schedule.samples, covariances, residuals, self.scratch(), out
        )
        return out

    def sandwich(self, bread: Floats, fillings: Floats) -> Floats:
        """bread × filling × bread, for matrices over the slots of a common schedule."""
        out, slots = empty(*fillings.shape[:2]), self.schedule.slots
        out[:] = fillings
        sandwiches(bread, out, slots, empty(1, slots**2))
        return out

    @property
    def leverage(self) -> Floats:
        """Of each sample, under ordinary least squares."""
        return np.sum(np.linalg.qr(self.matrix)[0] ** 2, axis=1)

    @property
    def subject_df(self) -> float:
        """How many subjects' worth of residuals the rarest pair of slots has."""
        spent = np.bincount(self.schedule.slot, self.leverage).max()
        return float(self.schedule.pair_counts.min() - spent)


def multiply(sums: Sums, values: Floats) -> Floats:
    out = empty(len(values), len(sums.start) - 1)
    apply_sums(sums, values, out)
    return out
