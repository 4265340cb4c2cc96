"""Next maSigPro's tests (Nueda, Tarazona and Conesa 2014)."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtrc, chdtri

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay import Assay
from kairoseq.design.model import Design
from kairoseq.engines.fit import MethodRecord, NullDistribution, Test
from kairoseq.engines.glm.fit import FDistribution, GlmFit
from kairoseq.engines.glm.regression import Fits, Regression
from kairoseq.kernels.glm_warm import prepare_regressions
from kairoseq.progress import Progress


@dataclass(frozen=True)
class MasigproEngine:
    theta: float
    threads: int

    def fit(self, assay: Assay, design: Design, progress: Progress) -> "MasigproFit":
        prepare_regressions(progress)
        with progress.stage("Fitting curves") as stage:
            values, family, shift = masigpro_values(assay), "least squares", 0.0
            regression = Regression.least_squares(
                values, design.matrix, self.threads, stage.heartbeat
            )
            if assay.counts is not None:
                regression = replace(regression, dispersions=np.full(len(values), 1 / self.theta))
                family = f"negative binomial regression with θ = {self.theta:g}"
                shift = -assay.log_scale.mean()
            fit = MasigproFit(assay, design, regression, shift)
        fit.record = MethodRecord(
            methods="Following maSigPro (Conesa et al. 2006; Nueda et al. 2014), each profile was "
            f"fitted by {family} ({design.summary.model}), taking samples as independent, and "
            "tested against a constant.",
            estimates={"engine": "masigpro"},
        )
        return fit


def masigpro_values(assay: Assay) -> Floats:
    """The method has no offsets: counts are scaled to the average library instead."""
    return assay.values if assay.counts is None else assay.counts / np.exp(assay.log_sizes)


@dataclass(frozen=True)
class _MeanSquare:
    """χ² over its degrees of freedom."""

    df: Floats

    def p_value(self, statistic: Floats) -> Floats:
        return chdtrc(self.df, self.df * statistic)

    def quantile(self, p_value: float) -> Floats:
        return chdtri(self.df, p_value) / self.df


class MasigproFit(GlmFit):
    """Every fit estimates its own scale, and terms are judged by Wald t tests."""

    def test(self, matrix: Floats) -> Test:
        return self._deviance_test(self.full, *self.gained(matrix))

    def scale(self, genes: Ints, fits: Fits) -> tuple[Floats, Floats]:
        return fits.scale, fits.residual_df

    def submodel_p(self, genes: Ints, included: Mask) -> Floats:
        fits = self.regression.fit(genes, included)
        test = self._deviance_test(fits, self.flat.deviance[genes] - fits.deviance, fits.rank - 1)
        return np.where(fits.rank > 1, test.p_value, np.nan)

    def _reported(self, fits: Fits) -> Floats:
        return fits.coefficients

    def _deviance_test(self, fits: Fits, gained: Floats, df: Floats) -> Test:
        null: NullDistribution = (
            FDistribution(df, fits.residual_df) if self.regression.gaussian else _MeanSquare(df)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = np.fmax(gained / (df * fits.scale), 0)
            return Test(statistic, np.nan_to_num(null.p_value(statistic), nan=1.0), null)
