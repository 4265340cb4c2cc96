"""The genes under test, weighted and in blocks, and the loop over them."""

from collections.abc import Callable
from copy import copy

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.assay.preparation import Prepared
from kairoseq.engines.gls.correlations import Independent
from kairoseq.engines.gls.solver import Solver
from kairoseq.engines.gls.voom import OrdinaryFit, Voom
from kairoseq.kernels.blocks import empty, from_blocks, to_blocks
from kairoseq.kernels.lanes import LANES
from kairoseq.parallel import chunks, in_order
from kairoseq.progress import Stage

_BLOCKS_FOR_CORRELATIONS = 128
_BLOCKS_WEIGHED_AT_ONCE = 32


class Genes:
    """Sorted by expression: a block's genes are alike, and the file's order has no effect.

    The lanes after the last gene are NaN, and so is everything computed from them.
    """

    def __init__(self, prepared: Prepared, solver: Solver, threads: int) -> None:
        self.solver, self.threads = solver, threads
        self.count = len(prepared.log_cpm)
        self.log_scale = prepared.log_scale
        tie_break = prepared.log_cpm @ np.sqrt(np.arange(solver.samples))
        self._order = np.lexsort((tie_break.round(8), prepared.log_cpm.mean(axis=1).round(8)))
        self.voom = Voom(solver.matrix, prepared.log_scale)
        self.blocks = -(-self.count // LANES)
        parts = chunks(self.blocks, _BLOCKS_WEIGHED_AT_ONCE)

        def fit(part: slice) -> OrdinaryFit:
            genes = self._order[part.start * LANES : part.stop * LANES]
            return self.voom.fit(to_blocks(prepared.log_cpm, genes))

        def weigh(part: slice, fit: OrdinaryFit) -> None:
            self.weighted[part] = self.voom.weigh(fit, self.trend)

        fits = list(in_order(fit, parts, threads))
        self.trend = self.voom.trend(fits, self.count)
        self.weighted = empty(self.blocks, 2 * solver.samples)
        list(in_order(lambda pair: weigh(*pair), zip(parts, fits, strict=True), threads))
        self.ordinary_coefficients = np.concatenate([fit.coefficients for fit in fits])

    def under(self, solver: Solver) -> "Genes":
        """The same genes and weights, with another solver of the same design."""
        other = copy(self)
        other.solver = solver
        return other

    @property
    def chunks(self) -> list[np.ndarray]:
        return [np.arange(part.start, part.stop) for part in self.solver.chunks(self.blocks)]

    def map(
        self,
        work: Callable[[Floats, np.ndarray], tuple[Floats, ...]],
        stage: Stage,
        blocks: np.ndarray | None = None,
    ) -> tuple[Floats, ...]:
        """Join `work(terms, block numbers)` over the chunks of all blocks, or of those given.

        A pass over all blocks advances the stage by their number.
        """
        chosen = np.arange(self.blocks) if blocks is None else blocks
        parts = [chosen[part] for part in self.solver.chunks(len(chosen))]

        def run(part: np.ndarray) -> tuple[Floats, ...]:
            with np.errstate(all="ignore"):  # a failed fit is a NaN, and is reported as one
                return work(self.solver.cross_products(self.take(part)), part)

        joined: tuple[Floats, ...] = ()
        done = 0
        for part, outputs in zip(parts, in_order(run, parts, self.threads), strict=True):
            joined = joined or tuple(empty(len(chosen), output.shape[1]) for output in outputs)
            for whole, output in zip(joined, outputs, strict=True):
                whole[done : done + len(part)] = output
            done += len(part)
            stage.advance(len(part) if blocks is None else 0)
        return joined

    def residual_correlations(self, stage: Stage) -> Floats:
        """Some genes × entries: quick estimates, which exist where REML's do not."""
        solver, schedule = self.solver, self.solver.schedule
        independent = Independent(solver)
        counts = np.maximum(schedule.pair_counts, 1)[:, None]
        kept = solver.df / solver.samples  # the share of a residual that fitting leaves
        variance_of = np.flatnonzero(schedule.diagonal)

        def work(values: Floats, _: np.ndarray) -> tuple[Floats]:
            identity = independent.fit(values).entries
            moments = identity + solver.scores(values, identity, up_to_scale=True) / (counts * kept)
            scale = np.sqrt(np.maximum(moments[:, variance_of], 1e-6))
            return (np.clip(moments / scale[:, schedule.first] / scale[:, schedule.second], -1, 1),)

        blocks = self.spread(_BLOCKS_FOR_CORRELATIONS)
        return from_blocks(self.map(work, stage, blocks)[0], self.count_in(blocks))

    def count_in(self, blocks: np.ndarray) -> int:
        return int(np.minimum(self.count - blocks * LANES, LANES).sum())

    def take(self, blocks: np.ndarray) -> Floats:
        """A copy of these blocks' weighted data."""
        out = empty(len(blocks), self.weighted.shape[1])
        return np.take(self.weighted, blocks, axis=0, out=out, mode="clip")

    def spread(self, most: int, offset: float = 0.5) -> np.ndarray:
        """At most so many blocks, evenly over the range of expression."""
        count = min(most, self.blocks)
        return ((np.arange(count) + offset) * self.blocks / count).astype(int)

    def unblock(self, blocks: Floats) -> Floats:
        """Genes × rows, in the order of `Prepared`."""
        return self.unsort(from_blocks(blocks, self.count))

    def unsort(self, values: Floats) -> Floats:
        out = np.empty(values.shape)
        out[self._order] = values
        return out
