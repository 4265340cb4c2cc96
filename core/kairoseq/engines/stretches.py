"""Genes that are far noisier in one stretch of time than in the rest of the study.

They are too few to shape a null that is pooled over genes, and yet they would head the table of
any test that leans on that stretch. With repeated samples, each gene's covariance sees this.
"""

import numpy as np
from scipy.special import betaincinv

from kairoseq.arrays import Floats, Mask
from kairoseq.assay import Assay
from kairoseq.design.estimability import tested_axes
from kairoseq.design.model import Design
from kairoseq.engines.unevenness import stages_of
from kairoseq.parallel import chunks

# The share of even genes that a stretch is allowed to single out: the larger one in a study where
# most of those that it singles out are then real.
_BY_CHANCE, _BY_CHANCE_IF_COMMON, _COMMON = 0.001, 0.01, 0.02
_COUNTING_NOISE = np.log(2) ** -2  # times 1 / reads, on the log2 scale
_USUAL_VARIANCE = 0.05  # beyond that; it only sets the reads at which counting noise fades


class NoisyStretches:
    def __init__(self, assay: Assay, design: Design) -> None:
        basis, self._triangle = np.linalg.qr(design.matrix)
        stage = stages_of(design.layout)
        self._basis, self._members = basis, np.eye(stage.max() + 1)[stage]
        df = (1 - np.sum(basis**2, axis=1)) @ self._members
        rest = df.sum() - df
        judged = (df >= 1) & (rest >= 1)
        # Each gene's variance in each stretch over its average; 1 unless it is beyond chance.
        self._ratios = np.ones((len(assay.values), len(df)))
        df, rest = df[judged], rest[judged]
        shares = np.zeros((len(assay.values), len(df)))
        for part in chunks(len(assay.values) * judged.any(), 2048):
            fitted = assay.values[part] @ basis @ basis.T
            squares = (assay.values[part] - fitted) ** 2
            if assay.counts is not None:
                squares /= _USUAL_VARIANCE + _COUNTING_NOISE / np.exp2(fitted + assay.log_scale)
            totals = squares.sum(axis=1, keepdims=True) + 1e-20
            shares[part] = squares @ self._members[:, judged] / totals

        def beyond(chance: float) -> Mask:
            return shares > betaincinv(df / 2, rest / 2, 1 - chance)

        noisy = beyond(_BY_CHANCE_IF_COMMON)
        noisy = noisy if noisy.sum() > _COMMON * noisy.size else beyond(_BY_CHANCE)
        self._ratios[:, judged] = np.where(noisy, shares * (1 + rest / df), 1)

    def inflation(self, matrix: Floats) -> Floats:
        """For each gene, the factor by which the model understates the variance of Lβ."""
        tested = self._basis @ tested_axes(self._triangle, matrix)
        return self._ratios @ (np.mean(tested**2, axis=1) @ self._members)
