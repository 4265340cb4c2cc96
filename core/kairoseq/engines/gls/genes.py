"""The genes under test, weighted and in blocks, and the loop over them."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.engines.gls.gaps import LeastSquares
from kairoseq.engines.gls.pair_solver import PairSolver
from kairoseq.engines.gls.solver import Batch, Solutions, Solver, multiply
from kairoseq.engines.gls.voom import OrdinaryFit, Voom
from kairoseq.engines.gls.wald import Wald
from kairoseq.kernels.blocks import as_sums, empty, from_blocks, to_blocks
from kairoseq.kernels.lanes import LANES
from kairoseq.parallel import checkpoint, chunks, in_order
from kairoseq.progress import Stage
from kairoseq.stats.moderation import fit_prior

_BLOCKS_WEIGHED_AT_ONCE = 32


class Genes:
    """Sorted by expression: a block's genes are alike, and the file's order has no effect.

    The lanes after the last gene are NaN, and so is everything computed from them.
    """

    weighted: Floats  # rows of √w, then of √w × the ordinary residuals; both 0 where missing
    ordinary_coefficients: Floats
    df: Floats  # residual, of each gene
    mean_variance: Floats  # genes × (mean, root of the residual SD, the trend's value of that)

    def __init__(
        self, values: Floats, log_scale: Floats | None, solver: Solver, threads: int
    ) -> None:
        """`values` + `log_scale` are log counts. Without it they are normalised, or NaN."""
        self.solver, self.threads, self.count = solver, threads, len(values)
        self.counted, self.design = log_scale is not None, as_sums(solver.matrix)
        self.log_scale = np.zeros(solver.samples) if log_scale is None else log_scale
        gaps = solver.schedule.gaps
        means = (np.nanmean if gaps else np.mean)(values, axis=1)
        tie_break = (np.nan_to_num(values) if gaps else values) @ np.sqrt(np.arange(solver.samples))
        self._order = np.lexsort((tie_break.round(8), means.round(8)))
        self.blocks = -(-self.count // LANES)
        self.weighted = empty(self.blocks, 2 * solver.samples)
        if self.counted:
            self._weigh_counts(values)
        else:
            self._weigh_normalised(values, means[self._order])

    def _weigh_counts(self, log_cpm: Floats) -> None:
        self.voom = Voom(self.solver.matrix, self.log_scale)
        parts = chunks(self.blocks, _BLOCKS_WEIGHED_AT_ONCE)

        def weigh(part: slice, fit: OrdinaryFit) -> None:
            self.weighted[part] = self.voom.weigh(fit, trend)

        fits = list(in_order(lambda p: self.voom.fit(self._part(log_cpm, p)), parts, self.threads))
        trend = self._trend = self.voom.trend(fits, self.count)
        list(in_order(lambda pair: weigh(*pair), zip(parts, fits, strict=True), self.threads))
        self.ordinary_coefficients = np.concatenate([fit.coefficients for fit in fits])
        self.df = np.full((self.blocks, 1, LANES), self.solver.df)
        heights = np.interp(trend.mean_log_count, trend.knots, trend.heights)
        self.mean_variance = self.unsort(
            np.column_stack([trend.mean_log_count, trend.root_sd, heights])
        )

    def level_weights(self, part: slice, levels: Floats) -> Floats:
        """√w of these blocks' genes if they stayed at their `levels`, so that only depth tells."""
        coefficients, samples = empty(len(levels), self.solver.rank), self.solver.samples
        np.multiply(levels, self._constant[:, None], out=coefficients)
        unread = np.zeros((len(levels), samples, LANES))  # the values, which weights do not need
        return self.voom.weigh(OrdinaryFit(unread, coefficients, levels), self._trend)[:, :samples]

    @cached_property
    def _constant(self) -> Floats:
        """The coefficients that make every sample 1."""
        return np.linalg.lstsq(self.solver.matrix, np.ones(self.solver.samples))[0].astype(float)

    def _weigh_normalised(self, values: Floats, means: Floats) -> None:
        """A feature's weight is the same in all its samples, and follows a trend in its mean."""
        independent, samples = self.independent().pair_solver, self.solver.samples
        self._least_squares = LeastSquares(independent, self.solver.schedule.layout)

        def fit(part: slice) -> tuple[Floats, ...]:
            own = self._least_squares.fit(self._part(values, part))
            self.weighted[part] = own.weighted
            squares = np.sum(own.weighted[:, samples:] ** 2, axis=1, keepdims=True)
            return own.coefficients, own.df, own.unseen, squares

        fits = in_order(fit, independent.chunks(self.blocks), self.threads)
        self.ordinary_coefficients, self.df, self._unseen, squares = map(
            np.concatenate, zip(*fits, strict=True)
        )
        self.df.ravel()[self.count :] = self.solver.df
        variances, df = (each.ravel()[: self.count] for each in (squares / self.df, self.df))
        trend = np.broadcast_to(fit_prior(variances, df, means).variance, means.shape)
        self.weighted /= to_blocks(np.sqrt(trend)[:, None])
        self.mean_variance = self.unsort(np.column_stack([means, variances**0.25, trend**0.25]))

    def _part(self, values: Floats, part: slice) -> Floats:
        return to_blocks(values, self._order[part.start * LANES : part.stop * LANES])

    def unanswered(self, matrices: Sequence[Floats]) -> Mask | None:
        """Blocks × hypotheses × lanes: where a gene's gaps leave Lβ open. None if it has none."""
        if not self.solver.schedule.gaps or not len(matrices):
            return None
        return self._least_squares.unanswered(self._unseen, matrices)

    def wald(self, matrices: Sequence[Floats]) -> Wald:
        return Wald(matrices, self.solver.rank, self.unanswered(matrices))

    def unexplained(self, batch: Batch, covariances: Floats, solutions: Solutions) -> Floats:
        """V⁻¹ × the residuals, on the scale of √w y: what a subject's other samples leave."""
        solver = self.solver
        residuals = multiply(self.design, solutions.coefficients.copy())
        residuals *= -batch.weighted[:, : solver.samples]
        residuals += batch.weighted[:, solver.samples :]
        return solver.decorrelate(batch, covariances, residuals)

    def under(self, solver: Solver) -> "Genes":
        """The same genes and weights, with another solver of the same design."""
        other = copy(self)
        other.solver = solver
        return other

    def independent(self) -> "Genes":
        return self.under(PairSolver(self.solver.matrix, self.solver.schedule.independent()))

    def within_subjects(self) -> "Genes":
        """For correlations of any form between a subject's samples, and none beyond them."""
        solver = self.solver
        if type(solver) is PairSolver and solver.cage is None:
            return self
        return self.under(PairSolver(solver.matrix, solver.schedule.without_cages()))

    @property
    def pair_solver(self) -> PairSolver:
        """That of a common schedule always is one."""
        assert isinstance(self.solver, PairSolver)
        return self.solver

    @property
    def chunks(self) -> list[np.ndarray]:
        return [np.arange(part.start, part.stop) for part in self.solver.chunks(self.blocks)]

    def batch(self, blocks: np.ndarray, weighted: Floats | None = None) -> Batch:
        """These blocks' own data, or other data laid out like them."""
        checkpoint()
        weighted = self.take(blocks) if weighted is None else weighted
        return self.solver.load(weighted, blocks, self.df[blocks])

    def map(
        self,
        work: Callable[[Batch], tuple[Floats, ...]],
        stage: Stage,
        blocks: np.ndarray | None = None,
    ) -> tuple[Floats, ...]:
        """Join `work` over the chunks of all blocks, or of those given.

        A pass over all blocks advances the stage by their number.
        """
        chosen = np.arange(self.blocks) if blocks is None else blocks
        parts = [chosen[part] for part in self.solver.chunks(len(chosen))]

        def run(part: np.ndarray) -> tuple[Floats, ...]:
            with np.errstate(all="ignore"):  # a failed fit is a NaN, and is reported as one
                return work(self.batch(part))

        joined: tuple[Floats, ...] = ()
        done = 0
        for part, outputs in zip(parts, in_order(run, parts, self.threads), strict=True):
            joined = joined or tuple(empty(len(chosen), output.shape[1]) for output in outputs)
            for whole, output in zip(joined, outputs, strict=True):
                whole[done : done + len(part)] = output
            done += len(part)
            stage.advance(len(part) if blocks is None else 0)
        return joined

    def take(self, blocks: np.ndarray) -> Floats:
        """A copy of these blocks' weighted data."""
        out = empty(len(blocks), self.weighted.shape[1])
        return np.take(self.weighted, blocks, axis=0, out=out, mode="clip")

    def spread(self, most: int, offset: float = 0.5) -> np.ndarray:
        """At most so many blocks, evenly over the range of expression."""
        count = min(most, self.blocks)
        return ((np.arange(count) + offset) * self.blocks / count).astype(int)

    def count_in(self, blocks: np.ndarray) -> int:
        return int(np.minimum(self.count - blocks * LANES, LANES).sum())

    def block(self, values: Floats) -> Floats:
        """From genes × rows in the order of the assay."""
        return to_blocks(values, self._order)

    def unblock(self, blocks: np.ndarray) -> np.ndarray:
        """Genes × rows, in the order of the assay."""
        return self.unsort(from_blocks(blocks, self.count))

    def unsort(self, values: Floats) -> Floats:
        out = np.empty(values.shape, values.dtype)
        out[self._order] = values
        return out

    def variance_components(self, parts: dict[str, Floats]) -> dict[str, Floats]:
        """From the scale of √w y to that of the values, at each gene's average weight."""
        scale = np.empty((self.blocks, 1, LANES))
        for part in chunks(self.blocks, _BLOCKS_WEIGHED_AT_ONCE):
            weights = self.weighted[part, : self.solver.samples] ** 2
            present = np.sign(weights)
            scale[part, 0] = np.sum(present / (weights + 1 - present), axis=1) / present.sum(axis=1)
        average = self.unblock(scale)[:, 0]
        return {name: np.maximum(variances, 0) * average for name, variances in parts.items()}
