"""Precision weights from the trend of variance against count (Law et al. 2014)."""

from dataclasses import dataclass

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.kernels.blocks import as_sums, empty, indices
from kairoseq.kernels.voom import ordinary_fit, weigh
from kairoseq.stats.lowess import lowess

_LOOKUP_STEPS = 4096
# A trend through genes without variance must not give them infinite weight.
_LOWEST_SHARE_OF_TREND = 0.1


@dataclass(frozen=True)
class OrdinaryFit:
    """Least squares of some blocks of genes."""

    log_cpm: Floats
    coefficients: Floats
    summaries: Floats  # the mean, and the root of the residual SD


class Trend:
    def __init__(self, mean_log_count: Floats, root_sd: Floats) -> None:
        self.mean_log_count, self.root_sd = mean_log_count, root_sd
        knots, heights = lowess(mean_log_count, root_sd)
        heights = np.maximum(heights, _LOWEST_SHARE_OF_TREND * root_sd.mean())
        # One flat piece more gives even a single knot a range.
        self.knots, self.heights = np.append(knots, knots[-1] + 1), np.append(heights, heights[-1])
        self.slopes = np.diff(self.heights) / np.diff(self.knots)
        steps = np.linspace(self.knots[0], self.knots[-1], _LOOKUP_STEPS)
        self.first_knot = indices(np.searchsorted(knots, steps, side="right") - 1)


class Voom:
    def __init__(self, matrix: Floats, log_scale: Floats) -> None:
        self.design, self._projection = (
            as_sums(matrix),
            as_sums(np.linalg.pinv(matrix).astype(float)),
        )
        self._log_scale = log_scale
        self._samples, self._rank = matrix.shape

    def fit(self, log_cpm: Floats) -> OrdinaryFit:
        coefficients, summaries = empty(len(log_cpm), self._rank), empty(len(log_cpm), 2)
        scratch = empty(1, self._samples)
        ordinary_fit(self._projection, self.design, log_cpm, scratch, coefficients, summaries)
        return OrdinaryFit(log_cpm, coefficients, summaries)

    def trend(self, fits: list[OrdinaryFit], genes: int) -> Trend:
        summaries = np.concatenate([fit.summaries for fit in fits])
        means, root_sd = summaries[:, 0].ravel()[:genes], summaries[:, 1].ravel()[:genes]
        return Trend(means + self._log_scale.mean(), root_sd)

    def weigh(self, fit: OrdinaryFit, trend: Trend) -> Floats:
        """Rows of √w, then of √w × the residuals, which lose fewer digits than y would."""
        weighted = empty(len(fit.log_cpm), 2 * self._samples)
        weigh(
            self.design,
            fit.log_cpm,
            fit.coefficients,
            self._log_scale,
            trend.knots,
            trend.heights,
            trend.slopes,
            trend.first_knot,
            weighted,
        )
        return weighted
