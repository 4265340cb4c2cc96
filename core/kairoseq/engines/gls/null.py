"""The pooled bootstrap distribution of a statistic, kept as counts in fine bins."""

import numpy as np
from scipy.special import fdtrc, fdtri

from kairoseq.arrays import Floats, Ints

# A float's leading bits are a bin number: 64 bins in each doubling from 2⁻²⁴ to 2²⁴.
_DROPPED_BITS = 52 - 6
_FIRST_BIN, _LAST_BIN = np.array([2.0**-24, 2.0**24]).view(np.int64) >> _DROPPED_BITS
BINS = int(_LAST_BIN - _FIRST_BIN + 1)
EDGES = (np.arange(_FIRST_BIN, _LAST_BIN + 1) << _DROPPED_BITS).view(np.float64)  # lower ones
_DRAWS_BEYOND_JOINT = 100  # with fewer, a count is noisier than the fitted tail is wrong
_TAIL_DFS = np.geomspace(1, 1000, 60)
# Dealt real studies follow the null down to this p-value. Beyond it lie the rare genes that no
# simulation has, such as those of a genotype, and a tenfold smaller p is only four times as rare.
_TRUSTED_P, _POWER_BEYOND = 1e-4, 0.6


def tally(statistics: Floats) -> Ints:
    """Hypotheses × BINS counts of statistics in blocks, leaving out NaN."""
    hypotheses = statistics.shape[1]
    bins = np.clip(statistics, EDGES[0], EDGES[-1]).view(np.int64) >> _DROPPED_BITS
    bins += (np.arange(hypotheses) * BINS - _FIRST_BIN)[:, None]
    bins[np.isnan(statistics)] = hypotheses * BINS
    return np.bincount(bins.ravel(), minlength=hypotheses * BINS + 1)[:-1].reshape(-1, BINS)


class Null:
    """p = (1 + #{F* ≥ F}) / (1 + #F*), continued by a heavy tail if `tail_df` is given."""

    def __init__(self, counts: Ints, numerator_df: int, tail_df: float | None) -> None:
        self.numerator_df, self.draws = numerator_df, int(counts.sum())
        at_least = np.cumsum(counts[::-1])[::-1]
        self._edges = np.concatenate([[0], EDGES[1:]])
        self._survival = (1 + at_least) / (1 + self.draws)
        self._joint = np.inf
        if tail_df is not None:
            self._fit_tail(tail_df)

    def _fit_tail(self, most_df: float) -> None:
        """The scaled F that has the draws' upper quantiles."""
        outer = min(_DRAWS_BEYOND_JOINT / (self.draws + 1), 0.05)
        shares = np.array([min(100 * outer, 0.3), outer])
        inner, joint = self.quantile(shares)
        dfs = np.minimum(_TAIL_DFS, most_df)
        theirs = fdtri(self.numerator_df, dfs[:, None], 1 - shares)
        best = np.argmin(np.abs(theirs[:, 1] / theirs[:, 0] - joint / inner))
        self._joint, self._df, self._scale = joint, dfs[best], joint / theirs[best, 1]

    def p_value(self, statistic: Floats) -> Floats:
        p = np.interp(statistic, self._edges, self._survival)
        far = statistic > self._joint
        if far.any():
            tail = fdtrc(self.numerator_df, self._df, statistic[far] / self._scale)
            p[far] = np.maximum(tail, 1e-300)
        if np.isfinite(self._joint):
            far = p < _TRUSTED_P
            p[far] = _TRUSTED_P * (p[far] / _TRUSTED_P) ** _POWER_BEYOND
        return p

    def quantile(self, p_value: Floats | float) -> Floats:
        """The statistic that has this p-value, among the draws."""
        return np.interp(-np.asarray(p_value), -self._survival, self._edges)
