"""Many genes' regressions on chosen columns of one design matrix."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.engines.glm.sparsity import Sparsity
from kairoseq.kernels import blocks, glm
from kairoseq.parallel import chunks, in_order

_CHUNK = 2048


@dataclass(frozen=True)
class Fits:
    """One row for each requested fit."""

    coefficients: Floats  # 0 where left out, NaN where not estimable
    variances: Floats  # of the requested combinations of coefficients, at a scale of 1
    deviance: Floats
    pearson: Floats
    log_determinant: Floats  # of X′WX
    rank: Floats
    residual_df: Floats
    converged: Mask

    @property
    def scale(self) -> Floats:
        """Pearson's estimate of the scale; NaN without residual degrees of freedom."""
        return self.pearson / np.where(self.residual_df > 0, self.residual_df, np.nan)


@dataclass(frozen=True)
class Regression:
    values: Floats  # genes × samples; NaN is missing, for Gaussian values only
    matrix: Floats  # samples × coefficients
    offset: Floats
    dispersions: Floats  # negative binomial, one a gene; all NaN for Gaussian values
    threads: int
    heartbeat: Callable[[], object]  # called between chunks, so that a run can be cancelled

    @classmethod
    def least_squares(
        cls, values: Floats, matrix: Floats, threads: int, heartbeat: Callable[[], object]
    ) -> "Regression":
        no_offset, no_dispersions = np.zeros(len(matrix)), np.full(len(values), np.nan)
        return cls(values, matrix, no_offset, no_dispersions, threads, heartbeat)

    @property
    def gaussian(self) -> bool:
        return bool(np.isnan(self.dispersions).all())

    def fit(
        self,
        genes: Ints | None = None,
        included: Mask | None = None,
        combinations: Floats | None = None,
    ) -> Fits:
        """Fit `genes` (all unless given; they may repeat), each on its row of `included`."""
        rows = np.arange(len(self.values)) if genes is None else genes
        (samples, width), count, gaussian = self.matrix.shape, len(rows), self.gaussian
        masks = np.broadcast_to(True if included is None else included, (count, width))
        wanted = np.empty((0, width)) if combinations is None else combinations
        sparsity = self._sparsity
        masks, by_sample = masks[:, sparsity.columns], sparsity.samples
        columns = self.matrix[np.ix_(by_sample, sparsity.columns)].T
        wanted, columns, offset = (
            np.array(each, dtype=float, order="C")
            for each in (wanted[:, sparsity.columns], columns, self.offset[by_sample])
        )
        coefficients, variances = np.empty((count, width)), np.empty((count, len(wanted)))
        summaries = np.empty((count, glm.SUMMARIES))
        # A block of genes takes as long as its slowest, and pays for every column that any uses.
        order = np.lexsort((*np.packbits(masks, axis=1).T, self._sparse[rows]))

        def work(part: slice) -> None:
            places = order[part]
            used = blocks.to_blocks(masks, places)
            outputs = [
                blocks.empty(len(used), size) for size in (width, len(wanted), glm.SUMMARIES)
            ]
            glm.fit_regressions(
                blocks.to_blocks(
                    self.values[np.ix_(rows[places], by_sample)], np.arange(len(places))
                ),
                columns,
                sparsity.extents,
                offset,
                blocks.to_blocks(self.dispersions[:, None], rows[places]),
                gaussian,
                used,
                wanted,
                blocks.empty(1, glm.scratch_rows(width, samples)),
                *outputs,
            )
            beta, variances[places], summaries[places], estimable = (
                blocks.from_blocks(each, len(places)) for each in (*outputs, used)
            )
            beta = np.where(masks[places] > estimable, np.nan, beta)
            coefficients[np.ix_(places, sparsity.columns)] = beta

        for _ in in_order(work, chunks(count, _CHUNK), self.threads):
            self.heartbeat()
        return Fits(
            coefficients,
            variances,
            deviance=summaries[:, glm.DEVIANCE],
            pearson=summaries[:, glm.PEARSON],
            log_determinant=summaries[:, glm.LOG_DETERMINANT],
            rank=summaries[:, glm.RANK],
            residual_df=self._observed[rows] - summaries[:, glm.RANK],
            converged=summaries[:, glm.UNSETTLED] == 0,
        )

    @cached_property
    def _sparsity(self) -> Sparsity:
        # Gaps can make columns inestimable, and which ones are must follow the design's order.
        complete = self._observed.min(initial=len(self.matrix)) == len(self.matrix)
        return Sparsity.of(self.matrix) if complete else Sparsity.none(self.matrix)

    @cached_property
    def _observed(self) -> Ints:
        return np.count_nonzero(~np.isnan(self.values), axis=1)

    @cached_property
    def _sparse(self) -> Ints:
        """In quarters, how many of a gene's values are zeros, which make a fit take more steps."""
        return 4 * np.count_nonzero(self.values == 0, axis=1) // self.values.shape[1]

    def means(self, coefficients: Floats) -> Floats:
        predictor = np.nan_to_num(coefficients) @ self.matrix.T + self.offset
        return predictor if self.gaussian else np.exp(np.clip(predictor, -100, 100))
