"""A rough least-squares test, for choices that are made before the real fit."""

import numpy as np
from scipy.special import fdtrc

from kairoseq.arrays import Floats, Mask
from kairoseq.dataset import Dataset
from kairoseq.design.estimability import independent_columns
from kairoseq.layout.model import Layout
from kairoseq.settings import AnalysisSettings
from kairoseq.stats.fdr import adjust
from kairoseq.stats.moderation import fit_prior

_FDR = 0.05
_MOST_JUDGES = 6000
_JUDGE_READS = 10  # a sample, on average; below that, logarithms are far from Gaussian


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


def well_measured(dataset: Dataset, layout: Layout, settings: AnalysisSettings) -> Floats:
    """Complete genes, evenly spaced in abundance, on a log scale and roughly normalised."""
    means = dataset.counts.mean(axis=1)
    usable = np.flatnonzero(means >= (_JUDGE_READS if settings.values_are_counts else -np.inf))
    usable = usable[np.lexsort((dataset.counts[usable, layout.columns[0]], means[usable]))]
    values = dataset.counts[usable[:: len(usable) // _MOST_JUDGES + 1]][:, layout.columns]
    if settings.values_are_counts and len(values):
        values = np.log(values + 0.5)
        if settings.normalise != "none":
            values -= np.median(values - values.mean(axis=1, keepdims=True), axis=0)
    return values
