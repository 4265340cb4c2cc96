"""What screening and term selection ask of a statistical model."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.model import Design, Hypothesis
from kairoseq.engines.glm.influence import influential
from kairoseq.engines.glm.regression import Fits, Regression
from kairoseq.progress import Stage


@dataclass(frozen=True)
class Selected:
    """Each gene's fit on its own columns."""

    coefficients: Floats  # 0 where left out, NaN where not estimable
    margin: Floats  # half the 95% interval at each row of the design's grid
    r2: Floats


@dataclass(kw_only=True)
class CurveModel(ABC):
    design: Design
    coefficients: Floats  # of the full model, genes × columns
    converged: Mask
    observed: Floats  # the values to cluster, genes × samples
    # `gain` × a fitted value + `shift` is on the scale of `Results.normalised`.
    gain: float = 1.0
    shift: float = 0.0
    gene_estimates: dict[str, Floats] = field(default_factory=dict)
    estimates: dict[str, Any] = field(default_factory=dict)
    diagnostics: dict[str, pd.DataFrame] = field(default_factory=dict)
    time_positions: dict[str, float] = field(default_factory=dict)
    quality_weights: Floats | None = None

    @abstractmethod
    def joint_test(self, hypothesis: Hypothesis) -> tuple[Floats, Floats]:
        """Every gene's F statistic and p-value, in the full model."""

    @abstractmethod
    def term_p(self, genes: Ints, included: Mask, asked: Mask) -> Floats:
        """The p-value of each `asked` column in the model of the `included` ones."""

    @abstractmethod
    def refit(self, included: Mask) -> Selected: ...

    def watch(self, stage: Stage) -> None:  # noqa: B027
        """Let `stage` cancel the fits that follow."""

    def influential(self, genes: Ints, included: Mask) -> Mask | None:
        """Genes × samples, or None where the model has no such diagnostic."""
        return None

    def model_p(self, genes: Ints, included: Mask) -> Floats | None:
        """The screening test of the selected model, for a method that reports one."""
        return None


@dataclass(kw_only=True)
class RegressionModel(CurveModel):
    """Independent samples."""

    regression: Regression
    full: Fits

    @cached_property
    def flat(self) -> Fits:
        """The intercept and covariates alone."""
        return self.regression.fit(None, ~self.design.free)

    @abstractmethod
    def scale(self, genes: Ints, fits: Fits) -> tuple[Floats, Floats]:
        """The scale of these genes' fits, and its degrees of freedom."""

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

    def watch(self, stage: Stage) -> None:
        self.regression = replace(self.regression, heartbeat=lambda: stage.advance(0))

    def refit(self, included: Mask) -> Selected:
        fits = self.regression.fit(None, included, self.design.grid_matrix)
        scale, df = self.scale(np.arange(len(included)), fits)
        distinct, where = np.unique(df, return_inverse=True)
        width = stdtrit(distinct, 0.975)[where] * np.sqrt(scale)
        with np.errstate(divide="ignore", invalid="ignore"):
            r2 = np.fmax(1 - fits.deviance / self.flat.deviance, 0)
        return Selected(fits.coefficients, width[:, None] * np.sqrt(fits.variances), r2)

    def influential(self, genes: Ints, included: Mask) -> Mask:
        return influential(self.regression, genes, included)
