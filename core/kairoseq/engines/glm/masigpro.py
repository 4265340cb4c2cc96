"""Next maSigPro's tests (Nueda, Tarazona and Conesa 2014)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, fdtrc

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay.preparation import Prepared
from kairoseq.assay.values import log_sizes
from kairoseq.design.model import Design, Hypothesis
from kairoseq.engines.glm.model import RegressionModel
from kairoseq.engines.glm.regression import Fits, Regression
from kairoseq.settings import ProfileSettings


@dataclass(kw_only=True)
class PublishedModel(RegressionModel):
    """Every fit estimates its own scale, and terms are judged by Wald t tests."""

    def joint_test(self, hypothesis: Hypothesis) -> tuple[Floats, Floats]:
        return self._against_flat(self.full, self.flat.deviance)

    def scale(self, genes: Ints, fits: Fits) -> tuple[Floats, Floats]:
        return fits.scale, fits.residual_df

    def model_p(self, genes: Ints, included: Mask) -> Floats:
        fits = self.regression.fit(genes, included)
        p = self._against_flat(fits, self.flat.deviance[genes])[1]
        return np.where(fits.rank > 1, p, np.nan)

    def _against_flat(self, fits: Fits, flat_deviance: Floats) -> tuple[Floats, Floats]:
        df = fits.rank - 1
        with np.errstate(divide="ignore", invalid="ignore"):
            statistic = np.fmax((flat_deviance - fits.deviance) / (df * fits.scale), 0)
            if self.regression.gaussian:
                p = fdtrc(df, fits.residual_df, statistic)
            else:
                p = chdtrc(df, df * statistic)
        return statistic, np.nan_to_num(p, nan=1.0)


def fit_published(
    prepared: Prepared,
    design: Design,
    settings: ProfileSettings,
    heartbeat: Callable[[], object],
) -> PublishedModel:
    values, dispersion, gain, shift = prepared.counts, np.nan, 1.0, 0.0
    if settings.values_are_counts:
        # The method has no offsets: counts are scaled to the average library instead.
        values = values / np.exp(log_sizes(prepared))
        dispersion, gain, shift = 1 / settings.theta, 1 / np.log(2), -prepared.log_scale.mean()
    regression = Regression(
        values,
        design.matrix,
        np.zeros(len(design.matrix)),
        np.full(len(values), dispersion),
        settings.thread_count,
        heartbeat,
    )
    full = regression.fit()
    return PublishedModel(
        design=design,
        regression=regression,
        full=full,
        coefficients=full.coefficients,
        observed=values,
        converged=full.converged,
        gain=gain,
        shift=shift,
        estimates={"engine": "masigpro"},
    )
