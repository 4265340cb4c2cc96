"""Which of a subject's samples follow one another in time."""

import numpy as np

from kairoseq.arrays import Ints
from kairoseq.dataset import combined_label
from kairoseq.layout.groups import Groups
from kairoseq.layout.model import SHARED_SERIES, Factor


def find_series(groups: Groups, factors: tuple[Factor, ...]) -> tuple[Ints, tuple[str, ...]]:
    """One series for each combination of the factors that vary within subjects."""
    within = [c for c, factor in zip(groups.columns, factors, strict=True) if factor.within]
    if not within:
        return np.zeros(len(groups.labels), dtype=np.int64), ("",)
    shared = np.any([column.membership.sum(axis=1) > 1 for column in within], axis=0)
    levels = np.column_stack([column.membership.argmax(axis=1) for column in within])
    series = np.full(len(shared), SHARED_SERIES)
    found, series[~shared] = np.unique(levels[~shared], axis=0, return_inverse=True)
    labels = (
        combined_label(column.levels[k] for column, k in zip(within, row, strict=True))
        for row in found
    )
    return series, tuple(labels)
