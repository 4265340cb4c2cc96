"""False discovery rates."""

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.settings.common import Adjustment

_BINS = 20
# Genes move together, so with nothing true the histogram of p-values still leans by chance.
_CLEAR_SHARE_UNDER_5_PERCENT = 0.15
_CLEAR_NUMBER_UNDER_5_PERCENT = 20


def adjust(p: Floats, method: Adjustment) -> Floats:
    """Benjamini–Hochberg adjusted p-values, or Storey's q-values. NaN stays NaN."""
    tested = np.flatnonzero(~np.isnan(p))
    order = tested[np.argsort(p[tested])]
    ordered = p[order]
    nulls = true_nulls(ordered) if method == "storey" else len(ordered)
    rates = ordered * nulls / np.arange(1, len(ordered) + 1)
    adjusted = np.full(len(p), np.nan)
    # With few true nulls a q-value could fall below its p-value, and call a gene at p = 0.9.
    adjusted[order] = np.clip(np.minimum.accumulate(rates[::-1])[::-1], ordered, 1)
    return adjusted


def true_nulls(p: Floats) -> float:
    """The number of true nulls, from where the histogram levels off (Nettleton et al. 2006)."""
    bins = np.clip(np.ceil(p * _BINS).astype(np.int64) - 1, 0, _BINS - 1)
    heights = np.bincount(bins, minlength=_BINS)
    tail_means = np.cumsum(heights[::-1])[::-1] / np.arange(_BINS, 0, -1)
    return float(_BINS * tail_means[np.argmax(heights <= tail_means)])


def probable_changes(p: Floats) -> int:
    """About how many genes differ, to two digits; 0 without a clear excess of small p-values."""
    p = p[~np.isnan(p)]
    small = np.count_nonzero(p < 0.05)
    if small < max(_CLEAR_SHARE_UNDER_5_PERCENT * len(p), _CLEAR_NUMBER_UNDER_5_PERCENT):
        return 0
    return int(float(f"{max(len(p) - true_nulls(p), 0):.2g}"))
