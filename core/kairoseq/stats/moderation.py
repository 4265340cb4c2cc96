"""Empirical Bayes moderation of variances (Smyth 2004)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, zeta

from kairoseq.arrays import Floats

_GENES_PER_TREND_TERM = 50
_MOST_TREND_DEGREE = 4


@dataclass(frozen=True)
class Prior:
    """A scaled inverse χ² distribution of the genes' true variances."""

    df: float
    variance: float | Floats  # one for each gene when it follows a trend

    def moderate(self, variances: Floats, df: float | Floats) -> Floats:
        own_share = df / (df + self.df)
        return own_share * variances + (1 - own_share) * self.variance


def fit_prior(variances: Floats, df: float | Floats, covariate: Floats | None = None) -> Prior:
    """Match the moments of the log variances. Genes without a positive variance have no say."""
    half_df = np.asarray(df, dtype=float) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        unbiased = np.log(variances) - digamma(half_df) + np.log(half_df)
    usable = np.isfinite(unbiased)
    count = int(usable.sum())
    if count < 2:
        return Prior(0.0, 1.0)
    centre: float | Floats = float(unbiased[usable].mean())
    degree = min(count // _GENES_PER_TREND_TERM, _MOST_TREND_DEGREE)
    if covariate is None:
        degree = 0
    elif degree:
        centre = _trend(covariate, unbiased, usable, degree)
    spread = np.sum((unbiased - centre)[usable] ** 2) / (count - 1 - degree)
    excess = spread - np.broadcast_to(zeta(2, half_df), usable.shape)[usable].mean()
    if excess <= 0:
        return Prior(np.inf, np.exp(centre))
    half_prior_df = inverse_trigamma(excess)
    return Prior(2 * half_prior_df, np.exp(centre + digamma(half_prior_df)) / half_prior_df)


def _trend(covariate: Floats, values: Floats, usable: np.ndarray, degree: int) -> Floats:
    # A polynomial in the rank cannot run away at the few extreme genes.
    ordered = np.sort(covariate[usable])
    rank = 2 * np.searchsorted(ordered, covariate) / len(ordered) - 1
    basis = np.polynomial.legendre.legvander(rank, degree)
    return basis @ np.linalg.lstsq(basis[usable], values[usable])[0]


def inverse_trigamma(value: float) -> float:
    # Newton's method on 1/ψ′, which is nearly linear and convex, so it never overshoots.
    root = 0.5 + 1 / value
    for _ in range(100):
        trigamma = zeta(2, root)
        step = trigamma * (1 - trigamma / value) / (-2 * zeta(3, root))
        root += step
        if abs(step) < 1e-10 * root:
            break
    return float(root)


def robust_sd(values: Floats) -> float:
    """From the median absolute deviation."""
    return 1.4826 * float(np.median(np.abs(values - np.median(values))))


def garrote(estimates: Floats, threshold: Floats | float) -> Floats:
    """Breiman's: nothing up to the threshold, and nearly all of an estimate far beyond it."""
    return estimates * (1 - (threshold / np.maximum(np.abs(estimates), threshold)) ** 2)
