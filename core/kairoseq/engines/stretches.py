"""Genes that are far noisier in one stretch of time than in the rest of the study.

They are too few to shape a null that is pooled over genes, and yet they would head the table of
any test that leans on that stretch. With repeated samples, each gene's covariance sees this.
"""

import numpy as np
from scipy.special import fdtri

from kairoseq.arrays import Floats
from kairoseq.assay import Assay
from kairoseq.design.model import Design
from kairoseq.engines.unevenness import stages_of
from kairoseq.parallel import chunks

_BY_CHANCE = 0.01  # the share of even genes that a stretch is allowed to single out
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
        limits = fdtri(df, rest, 1 - _BY_CHANCE) * df / rest
        for part in chunks(len(assay.values) * judged.any(), 2048):
            fitted = assay.values[part] @ basis @ basis.T
            squares = (assay.values[part] - fitted) ** 2
            if assay.counts is not None:
                squares /= _USUAL_VARIANCE + _COUNTING_NOISE / np.exp2(fitted + assay.log_scale)
            own, total = squares @ self._members[:, judged], squares.sum(axis=1, keepdims=True)
            noisy = own > limits * (total - own) + 1e-20
            self._ratios[part, judged] = np.where(noisy, own / (total + 1e-20) * (1 + rest / df), 1)

    def inflation(self, matrix: Floats) -> Floats:
        """For each gene, the factor by which the model understates the variance of Lβ."""
        tested = self._basis @ np.linalg.qr(np.linalg.solve(self._triangle.T, matrix.T))[0]
        return self._ratios @ (np.mean(tested**2, axis=1) @ self._members)
