"""What the fits of independent samples share."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import fdtrc, fdtri, stdtr

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay import Assay
from kairoseq.design.model import Design
from kairoseq.engines.fit import Fit, Submodels
from kairoseq.engines.glm.influence import influential
from kairoseq.engines.glm.regression import Fits, Regression


@dataclass(frozen=True)
class FDistribution:
    """Each gene has its own degrees of freedom."""

    numerator_df: Floats | float
    df: Floats

    def p_value(self, statistic: Floats) -> Floats:
        return fdtrc(self.numerator_df, self.df, statistic)

    def quantile(self, p_value: float) -> Floats:
        # numerator + df·i, so that each distinct pair's quantile is computed once
        pairs, where = np.unique(self.numerator_df + 1j * self.df, return_inverse=True)
        return fdtri(pairs.real, pairs.imag, 1 - p_value)[where]


class GlmFit(Fit):
    def __init__(self, assay: Assay, design: Design, regression: Regression, shift: float) -> None:
        """For counts, `shift` is what a fitted log2 mean lacks of being log2 CPM."""
        self.assay, self.design, self._shift = assay, design, shift
        self._gain = 1.0 if regression.gaussian else 1 / np.log(2)
        self.heartbeat = regression.heartbeat
        self.regression = replace(regression, heartbeat=lambda: self.heartbeat())
        self.full = self.regression.fit()
        self.converged, self.coefficients = self.full.converged, self._rescaled(self.full)

    @abstractmethod
    def scale(self, genes: Ints, fits: Fits) -> tuple[Floats, Floats]:
        """The scale of these genes' fits, and its degrees of freedom."""

    def gained(self, matrix: Floats) -> tuple[Floats, Floats]:
        """The deviance that Lβ = 0 costs each gene, and its degrees of freedom."""
        held = self.regression.matrix @ _null_space(matrix)
        reduced = replace(self.regression, matrix=held).fit()
        return reduced.deviance - self.full.deviance, self.full.rank - reduced.rank

    def estimates(self, rows: Floats) -> Floats:
        return np.nan_to_num(self.coefficients) @ rows.T

    def fold_changes(self, components: Floats) -> Floats:
        # From or to no reads at all, a fitted ratio is infinite; the observed range bounds it.
        bound = np.inf if self.regression.gaussian else np.ptp(self.assay.values, axis=1)
        return np.clip(super().fold_changes(components), -bound, bound)

    def means(self, coefficients: Floats, margin: Floats) -> tuple[Floats, Floats]:
        mean, margin = super().means(coefficients, margin)
        if self.regression.gaussian:
            return mean, margin
        # Where there are no reads, the fit runs off to minus infinity; draw it where zeros lie.
        floor = -1 - self.assay.log_scale.max()
        ceiling = self.assay.values.max(axis=1, keepdims=True) + 2
        margin = np.fmin(margin, np.where(mean < floor, 1.0, ceiling - floor))
        return np.clip(mean, floor, ceiling), margin

    def standard_errors(self, rows: Floats) -> Floats:
        return self._errors(self.regression.fit(combinations=rows))[0]

    def covariance(self, rows: Floats) -> Floats:
        # var(a + b) = var(a) + var(b) + 2 cov(a, b)
        sums = (rows[:, None] + rows).reshape(-1, rows.shape[1])
        variances = self.standard_errors(sums).reshape(-1, len(rows), len(rows)) ** 2
        own = np.einsum("gjj->gj", variances) / 4
        return (variances - own[:, None] - own[:, :, None]) / 2

    def margins(self, rows: Floats) -> Floats:
        return self._margins(self.regression.fit(combinations=rows))

    def term_p(self, genes: Ints, included: Mask, asked: Mask) -> Floats:
        """Wald t tests, which take one fit for all the terms."""
        fits = self.regression.fit(genes, included, np.eye(included.shape[1]))
        scale, df = self.scale(genes, fits)
        row, column = np.nonzero(asked)
        p = np.full(asked.shape, np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            t = fits.coefficients[row, column] / np.sqrt(scale[row] * fits.variances[row, column])
        p[row, column] = 2 * stdtr(df[row], -np.abs(t))
        return p

    def submodels(self, included: Mask) -> Submodels:
        fits = self.regression.fit(None, included, self.design.grid_matrix)
        with np.errstate(divide="ignore", invalid="ignore"):
            r2 = np.fmax(1 - fits.deviance / self.flat.deviance, 0)
        return Submodels(self._rescaled(fits), self._reported(fits), self._margins(fits), r2)

    def influential(self, genes: Ints, included: Mask) -> Mask:
        return influential(self.regression, genes, included)

    @cached_property
    def flat(self) -> Fits:
        """The intercept and covariates alone."""
        return self.regression.fit(None, ~self.design.free)

    def _reported(self, fits: Fits) -> Floats:
        return self._rescaled(fits)

    def _rescaled(self, fits: Fits) -> Floats:
        coefficients = self._gain * fits.coefficients
        coefficients[:, 0] += self._shift
        return coefficients

    def _errors(self, fits: Fits) -> tuple[Floats, Floats]:
        scale, df = self.scale(np.arange(len(fits.variances)), fits)
        return self._gain * np.sqrt(scale[:, None] * fits.variances), df

    def _margins(self, fits: Fits) -> Floats:
        errors, df = self._errors(fits)
        return errors * np.sqrt(FDistribution(1, df).quantile(0.05))[:, None]


def _null_space(matrix: Floats) -> Floats:
    """A basis of the β with Lβ = 0, which keeps as they are the columns that L leaves alone."""
    basis = np.eye(matrix.shape[1])
    for row in matrix:
        weights = row @ basis
        pivot = np.argmax(np.abs(weights))
        basis = np.delete(basis - np.outer(basis[:, pivot], weights / weights[pivot]), pivot, 1)
    return basis
