"""Which genes have enough reads to test."""

import numpy as np

from kairoseq.arrays import Floats, Mask

_LARGE_GROUP = 10
_SHARE_OF_LARGE_GROUP = 0.7
_ROUNDING = 1e-9


def samples_needed(design_matrix: Floats, smallest_group: float = 0) -> int:
    """As many as the smallest group has: 1 / largest leverage, or `smallest_group` if more."""
    leverage = np.einsum("ij,ji->i", design_matrix, np.linalg.pinv(design_matrix))
    needed = max(1 / leverage.max(), smallest_group)
    if needed > _LARGE_GROUP:
        needed = _LARGE_GROUP + (needed - _LARGE_GROUP) * _SHARE_OF_LARGE_GROUP
    return int(np.ceil(needed - _ROUNDING))


def expressed(counts: Floats, samples: int, min_count: float, min_total: float) -> Mask:
    """The rule of Chen, Lun and Smyth (2016), which edgeR calls `filterByExpr`.

    A gene needs the equivalent of `min_count` reads at the median depth in so many samples, and
    `min_total` reads in all.
    """
    totals = counts.sum(axis=0)
    if not totals.any():
        return np.zeros(len(counts), dtype=bool)
    sequenced = totals > 0
    floor = np.where(sequenced, min_count * (totals / np.median(totals[sequenced])), np.inf)
    enough_samples = np.count_nonzero(counts >= floor, axis=1) >= samples
    return enough_samples & (counts.sum(axis=1) >= min_total - _ROUNDING)
