"""The null of a moderated F when the noise of independent samples is uneven."""

from dataclasses import dataclass

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.design.estimability import tested_axes
from kairoseq.design.model import Design
from kairoseq.engines.fit import NullDistribution
from kairoseq.engines.gls.null import Null, tally
from kairoseq.engines.unevenness import BLOCKS_TO_JUDGE_BY, Samples, learn_unevenness
from kairoseq.kernels.blocks import to_blocks
from kairoseq.kernels.lanes import LANES

GENES_TO_JUDGE_BY = BLOCKS_TO_JUDGE_BY * LANES
_VALUES_DRAWN = 3_000_000
_FEWEST_BATCHES, _MOST_BATCHES = 4, 50
_MOST_PRIOR_DF = 1000.0


@dataclass(frozen=True)
class Stricter:
    """For each gene, whichever of two nulls finds it less remarkable."""

    one: NullDistribution
    other: NullDistribution

    def p_value(self, statistic: Floats) -> Floats:
        return np.maximum(self.one.p_value(statistic), self.other.p_value(statistic))

    def quantile(self, p_value: float) -> Floats:
        return np.maximum(self.one.quantile(p_value), self.other.quantile(p_value))


class UnevenNull:
    """Simulates least squares, which a count model is close to on the scale of its residuals."""

    def __init__(self, design: Design, residuals: Floats, prior_df: float, seed: int) -> None:
        """`residuals` are standardised, of genes in order of expression; NaN is missing."""
        basis, self._triangle = np.linalg.qr(design.matrix)
        df, prior_df = len(basis) - basis.shape[1], np.clip(prior_df, 1, _MOST_PRIOR_DF)
        blocks, random = to_blocks(residuals), np.random.default_rng([seed, 3])
        noise, present = random.standard_normal(blocks.shape), 1.0 * np.isfinite(blocks)
        blocks = np.where(present.any(axis=1, keepdims=True), np.nan_to_num(blocks), np.nan)
        self.unevenness = learn_unevenness(
            Samples(design.layout, basis), blocks, noise, present, prior_df, seed
        )
        if not self.unevenness.found:
            return
        batches = _VALUES_DRAWN // (GENES_TO_JUDGE_BY * len(basis))
        effects = []
        for _ in range(np.clip(batches, _FEWEST_BATCHES, _MOST_BATCHES)):
            noise = self.unevenness.scales(BLOCKS_TO_JUDGE_BY, random).passing
            noise *= random.standard_normal(noise.shape)
            fitted = basis.T @ noise
            squares = np.sum(noise**2, axis=1) - np.sum(fitted**2, axis=1)
            # In units of a gene's true variance, d₀s₀² is χ² with d₀ degrees of freedom.
            moderated = (squares + random.chisquare(prior_df, squares.shape)) / (df + prior_df)
            effects.append(fitted / np.sqrt(moderated)[:, None])
        self._effects, self._df = np.concatenate(effects), df + prior_df

    def added_to(self, null: NullDistribution, matrix: Floats) -> NullDistribution:
        """`null`, made stricter where uneven noise would exceed it, for Lβ = 0."""
        if not self.unevenness.found:
            return null
        tested = tested_axes(self._triangle, matrix)
        statistics = np.mean((tested.T @ self._effects) ** 2, axis=1, keepdims=True)
        return Stricter(null, Null(tally(statistics)[0], len(matrix), self._df))
