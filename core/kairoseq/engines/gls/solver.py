"""Generalised least squares for blocks of genes, whichever kernel does the arithmetic."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.gls.components import Component
from kairoseq.engines.gls.plan import NormalLayout
from kairoseq.engines.gls.schedule import Schedule, lower_triangle
from kairoseq.kernels.algebra import apply_sums
from kairoseq.kernels.blocks import as_sums, empty, packed_index
from kairoseq.kernels.lanes import LANES
from kairoseq.kernels.plan import Sums
from kairoseq.kernels.variates import box_muller
from kairoseq.parallel import chunks

# Long enough for kernel calls to outweigh Python's, short enough to stay in the processor's cache.
_ROWS_PER_CHUNK = 24_000
_MOST_BLOCKS_PER_CHUNK = 64
NO_CAGE = np.zeros(1)


@dataclass(frozen=True)
class Batch:
    """Some blocks of genes, loaded by a solver."""

    blocks: np.ndarray
    weighted: Floats  # as in `Genes`
    df: Floats  # residual, of each gene
    loaded: Floats  # in the form that the solver's kernel reads


@dataclass(frozen=True)
class Candidates:
    """Covariances that every gene is tried with: each of `within`, at each cage variance."""

    within: Floats  # of a subject's samples, one in each row, as the solver expresses them
    cage_variances: Floats
    covariances: Floats  # every combination, laid out as a gene's own covariance is
    prepared: tuple[np.ndarray, ...]  # whatever the kernel can work out once for all genes


@dataclass(frozen=True)
class Likelihoods:
    """The two parts of the restricted likelihood, under each of some covariances V."""

    log_determinants: Floats  # log |V| + log |X′V⁻¹X|
    squares: Floats  # the residual sum of squares

    def deviances(self, df: Floats | float) -> Floats:
        """−2 log-likelihood at the best σ², but for a constant of the gene."""
        return self.log_determinants + df * np.log(self.squares)


@dataclass(frozen=True)
class Solutions:
    """Each gene's fit. The parts are views, which may be changed in place."""

    packed: Floats  # (X′V⁻¹X)⁻¹, bordered by the row (β, residual sum of squares)
    log_determinants: Floats
    rank: int
    blocks: np.ndarray

    @property
    def covariance(self) -> Floats:
        """Of the coefficients, packed, and without σ²."""
        return self.packed[:, : -1 - self.rank]

    @property
    def coefficients(self) -> Floats:
        return self.packed[:, -1 - self.rank : -1]

    @property
    def squares(self) -> Floats:
        return self.packed[:, -1:]

    def deviances(self, df: Floats | float) -> Floats:
        return Likelihoods(self.log_determinants, self.squares).deviances(df)


class Solver(ABC):
    """Bound to one design. Per-gene arrays go in and come out as blocks × rows × lanes.

    A gene's covariance is some rows of numbers in which it is linear (see `express`), followed by
    the cages' variance if there are cages.
    """

    def __init__(self, matrix: Floats, schedule: Schedule) -> None:
        self.matrix, self.schedule = matrix, schedule
        self.samples, self.rank = matrix.shape
        self.df = float(self.samples - self.rank)  # of a gene without gaps
        self.cage = schedule.layout.cage
        self.normal = NormalLayout(matrix, schedule)
        self._solution_rows = (self.rank + 1) * (self.rank + 2) // 2

    @abstractmethod
    def express(self, components: Sequence[Component], shares: Floats) -> tuple["Solver", Floats]:
        """A solver for covariances made of these components, and its rows for each of `shares`."""

    @abstractmethod
    def likelihoods(self, batch: Batch, candidates: Candidates) -> Likelihoods: ...

    @abstractmethod
    def operations(self, within: int, cage_variances: int) -> int:
        """About how many it takes to load a block and find its likelihoods."""

    @property
    @abstractmethod
    def _rows_in_use(self) -> int:
        """Of each block, besides its data and its solutions."""

    @abstractmethod
    def _load(self, data: Floats) -> Floats: ...

    @abstractmethod
    def _prepare(self, within: Floats) -> tuple[np.ndarray, ...]: ...

    @abstractmethod
    def _solve(
        self, batch: Batch, covariances: Floats, packed: Floats, log_determinants: Floats
    ) -> None: ...

    @abstractmethod
    def _correlate(self, covariances: Floats, noise: Floats) -> None: ...

    @abstractmethod
    def _decorrelate(self, batch: Batch, covariances: Floats, residuals: Floats) -> Floats: ...

    def chunks(self, blocks: int) -> list[slice]:
        """These depend on the design alone, so results do not depend on the threads."""
        rows = self._rows_in_use + 2 * self.samples + self._solution_rows
        return chunks(blocks, min(max(_ROWS_PER_CHUNK // rows, 1), _MOST_BLOCKS_PER_CHUNK))

    def load(self, weighted: Floats, blocks: np.ndarray, df: Floats) -> Batch:
        """A value whose weight is 0 is missing, and is set to 0."""
        data, samples = weighted, self.samples
        if self.schedule.gaps or self.cage is not None:
            data = empty(len(weighted), 3 * samples)
            np.greater(weighted[:, :samples], 0, out=data[:, 2 * samples :])
            weighted[:, samples:] *= data[:, 2 * samples :]
            data[:, : 2 * samples] = weighted
        return Batch(blocks, weighted, df, self._load(data))

    def candidates(self, within: Floats, cage_variances: Floats = NO_CAGE) -> Candidates:
        within = covariances = np.ascontiguousarray(within)
        if self.cage is not None:
            each = np.repeat(within, len(cage_variances), axis=0)
            covariances = np.column_stack([each, np.tile(cage_variances, len(within))])
        return Candidates(within, cage_variances, covariances, self._prepare(within))

    def solve(self, batch: Batch, covariances: Floats) -> Solutions:
        blocks = len(batch.blocks)
        packed, log_determinants = empty(blocks, self._solution_rows), empty(blocks, 1)
        self._solve(batch, covariances, packed, log_determinants)
        if self._to_given_order is not None:
            packed = np.take(packed, self._to_given_order, axis=1)
        if self.normal.change is not None:
            packed = _turned_back(packed, self.normal.change)
        return Solutions(packed, log_determinants, self.rank, batch.blocks)

    def draw(self, covariances: Floats, random: np.random.Generator) -> Floats:
        """Normal noise for every sample."""
        noise = standard_normal(random, len(covariances), self.samples)
        self._correlate(covariances, noise)
        if self.cage is not None:
            levels = standard_normal(random, len(noise), self.cage.max() + 1)
            noise += (levels * np.sqrt(covariances[:, -1:]))[:, self.cage]
        return noise

    def decorrelate(self, batch: Batch, covariances: Floats, residuals: Floats) -> Floats:
        """V⁻¹ × the residuals: what is left of each after the other samples have predicted it."""
        out = self._decorrelate(batch, covariances, residuals)
        if self.cage is not None:
            present = np.sign(batch.weighted[:, : self.samples], out=np.empty_like(residuals))
            ones, variance = self._decorrelate(batch, covariances, present), covariances[:, -1:]
            spread = 1 + variance * multiply(self._by_cage, ones)
            out -= ones * (variance * multiply(self._by_cage, out) / spread)[:, self.cage]
        return out

    @cached_property
    def basis(self) -> Floats:
        """Orthonormal columns that span the design."""
        return np.linalg.qr(self.matrix)[0]

    @cached_property
    def leverage(self) -> Floats:
        """Of each sample, under ordinary least squares."""
        return np.sum(self.basis**2, axis=1)

    @property
    def subject_df(self) -> float:
        """How many subjects' worth of residuals the rarest pair of occasions has."""
        spent = np.bincount(self.schedule.occasion, self.leverage).max()
        return float(self.schedule.pair_counts.min() - spent)

    @cached_property
    def _to_given_order(self) -> Ints | None:
        place = np.append(np.argsort(self.normal.order), self.rank)
        return packed_index(*lower_triangle(place)) if np.any(np.diff(place) < 0) else None

    @cached_property
    def _by_cage(self) -> Sums:
        assert self.cage is not None
        return as_sums(1.0 * (np.arange(self.cage.max() + 1)[:, None] == self.cage))

    def _no_likelihoods(self, batch: Batch, candidates: Candidates) -> Likelihoods:
        shape = len(batch.blocks), len(candidates.covariances)
        return Likelihoods(empty(*shape), empty(*shape))


def _turned_back(packed: Floats, change: Floats) -> Floats:
    size = len(change) + 1
    bordered, each = np.eye(size), np.arange(size)
    bordered[:-1, :-1] = change
    full = np.take(packed, packed_index(each[:, None], each), axis=1)
    full = (bordered @ (bordered @ full).reshape(len(full), size, -1)).reshape(
        len(full), size**2, -1
    )
    return np.take(full, np.flatnonzero(np.tri(size)), axis=1)


def standard_normal(random: np.random.Generator, blocks: int, rows: int) -> Floats:
    pairs = random.random(out=empty(-(-blocks * rows // 2), 2))
    box_muller(pairs)
    return pairs.reshape(-1, LANES)[: blocks * rows].reshape(blocks, rows, LANES)


def multiply(sums: Sums, values: Floats) -> Floats:
    out = empty(len(values), len(sums.start) - 1)
    apply_sums(sums, values, out)
    return out
