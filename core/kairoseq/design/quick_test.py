"""A rough least-squares test, for choices that are made before the real fit."""

import numpy as np
from scipy.special import fdtrc

from kairoseq.arrays import Floats, Mask
from kairoseq.design.estimability import independent_columns
from kairoseq.stats.fdr import adjust
from kairoseq.stats.moderation import fit_prior

_FDR = 0.05


class QuickTest:
    """Moderated F tests of smaller models against `matrix`, for complete, roughly Gaussian rows."""

    def __init__(self, values: Floats, matrix: Floats) -> None:
        self._values = values
        self._squares, self._rank = self._fit(matrix)
        df = len(matrix) - self._rank
        prior = fit_prior(self._squares / df, df, covariate=values.mean(axis=1))
        self._scale = prior.moderate(self._squares / df, df)
        self._df = min(df + prior.df, df * len(values))

    def rejects(self, smaller: Floats) -> Mask:
        """The genes that reject the smaller model, at an FDR of 0.05."""
        squares, rank = self._fit(smaller)
        df = max(self._rank - rank, 1)
        gained = np.maximum(squares - self._squares, 0)
        statistic = gained / (df * np.maximum(self._scale, 1e-30))
        return adjust(fdtrc(df, self._df, statistic), "bh") <= _FDR

    def _fit(self, matrix: Floats) -> tuple[Floats, int]:
        """Each row's residual sum of squares, and the model's rank."""
        span = np.linalg.qr(matrix[:, independent_columns(matrix)])[0]
        residuals = self._values - self._values @ span @ span.T
        return np.einsum("ij,ij->i", residuals, residuals), span.shape[1]
