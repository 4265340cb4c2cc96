"""The negative binomial dispersion as a smooth function of abundance."""

from dataclasses import replace

import numpy as np
from scipy.special import gammaln, xlogy

from kairoseq.arrays import Floats
from kairoseq.engines.glm.regression import Regression

_LOG_GRID = np.linspace(np.log(1e-4), np.log(10), 14)
_MOST_GENES = 1500  # each gene's own quasi-likelihood scale makes up for the trend's error
_NODES = 25


def dispersion_trend(regression: Regression, abundance: Floats) -> Floats:
    """Maximise the Cox–Reid likelihood, averaged over genes of about the same abundance."""
    order = np.lexsort((regression.values.var(axis=1), abundance))
    ranks = np.linspace(0, 1, min(len(order), _MOST_GENES))
    genes = order[np.round(ranks * (len(order) - 1)).astype(int)]
    likelihoods = _adjusted_likelihoods(regression, regression.values[genes])

    nodes = np.linspace(0, 1, _NODES)
    bandwidth = 0.04 + 1 / np.sqrt(len(genes))
    local = np.exp(-0.5 * ((nodes[:, None] - ranks) / bandwidth) ** 2) @ likelihoods
    return np.exp(np.interp(abundance, np.quantile(abundance, nodes), _peaks(local)))


def _adjusted_likelihoods(regression: Regression, counts: Floats) -> Floats:
    """Genes × grid, up to a constant for each gene."""
    distinct, where = np.unique(counts, return_inverse=True)
    likelihoods = np.empty((len(counts), len(_LOG_GRID)))
    for point, dispersion in enumerate(np.exp(_LOG_GRID)):
        fits = replace(
            regression, values=counts, dispersions=np.full(len(counts), dispersion)
        ).fit()
        size, total = 1 / dispersion, distinct + 1 / dispersion
        saturated = gammaln(total) - gammaln(size) + xlogy(size, size) - xlogy(total, total)
        likelihoods[:, point] = (
            saturated[where].sum(axis=1) - (fits.deviance + fits.log_determinant) / 2
        )
    return np.where(np.isfinite(likelihoods).all(axis=1, keepdims=True), likelihoods, 0.0)


def _peaks(curves: Floats) -> Floats:
    """Where each row peaks on the grid, by a parabola through its best three points."""
    best = np.clip(curves.argmax(axis=1), 1, len(_LOG_GRID) - 2)
    left, middle, right = (curves[np.arange(len(curves)), best + shift] for shift in (-1, 0, 1))
    bend = np.maximum(2 * middle - left - right, 1e-12)
    shift = np.clip((right - left) / (2 * bend), -1, 1)
    return _LOG_GRID[best] + shift * (_LOG_GRID[1] - _LOG_GRID[0])
