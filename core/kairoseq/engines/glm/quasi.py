"""Our tests for independent samples: deviances over a scale that is moderated across genes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import fdtrc

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay.preparation import Prepared
from kairoseq.assay.values import log_sizes
from kairoseq.design.model import Design, Hypothesis
from kairoseq.engines.glm.dispersion import dispersion_trend
from kairoseq.engines.glm.model import RegressionModel
from kairoseq.engines.glm.regression import Fits, Regression
from kairoseq.settings import ProfileSettings
from kairoseq.stats.moderation import fit_prior

_FITTED_ZERO = 1e-4
_FEWEST_READS_FOR_WALD = 3


@dataclass(kw_only=True)
class ModeratedModel(RegressionModel):
    """Quasi-likelihood F tests (Lund et al. 2012); for Gaussian values, limma's moderated F.

    The full model's scale serves every test.
    """

    moderated: Floats
    df: Floats

    def joint_test(self, hypothesis: Hypothesis) -> tuple[Floats, Floats]:
        kept = np.count_nonzero(hypothesis.matrix, axis=0) == 0
        flat = not (kept & self.design.free).any()
        reduced = self.flat if flat else self.regression.fit(None, kept)
        gained, df = reduced.deviance - self.full.deviance, self.full.rank - reduced.rank
        statistic, p = self._test(np.arange(len(df)), gained, df)
        return statistic, np.nan_to_num(p, nan=1.0)

    def term_p(self, genes: Ints, included: Mask, asked: Mask) -> Floats:
        """A Wald test loses its power as a mean nears zero; such genes get likelihood ratios."""
        scarce, p = self._scarce[genes], np.empty(asked.shape)
        p[scarce] = self._ratio_p(genes[scarce], included[scarce], asked[scarce])
        p[~scarce] = super().term_p(genes[~scarce], included[~scarce], asked[~scarce])
        return p

    @cached_property
    def _scarce(self) -> Mask:
        lowest = self.regression.means(self.coefficients).min(axis=1)
        return (lowest < _FEWEST_READS_FOR_WALD) & (not self.regression.gaussian)

    def _ratio_p(self, genes: Ints, included: Mask, asked: Mask) -> Floats:
        row, column = np.nonzero(asked)
        without = included[row]
        without[np.arange(len(row)), column] = False
        whole, reduced = (
            self.regression.fit(genes, included),
            self.regression.fit(genes[row], without),
        )
        gained, df = reduced.deviance - whole.deviance[row], whole.rank[row] - reduced.rank
        p = np.full(asked.shape, np.nan)
        p[row, column] = self._test(genes[row], gained, df)[1]
        return p

    def scale(self, genes: Ints, fits: Fits) -> tuple[Floats, Floats]:
        return self.moderated[genes], self.df[genes]

    def _test(self, genes: Ints, gained: Floats, df: Floats) -> tuple[Floats, Floats]:
        df = np.where(df > 0, df, np.nan)
        statistic = np.maximum(gained, 0) / (df * self.moderated[genes])
        return statistic, fdtrc(df, self.df[genes], statistic)


def fit_moderated(
    prepared: Prepared,
    design: Design,
    settings: ProfileSettings,
    heartbeat: Callable[[], object],
) -> ModeratedModel:
    values, counts = prepared.counts, settings.values_are_counts
    regression = Regression(
        values,
        design.matrix,
        np.zeros(len(design.matrix)),
        np.full(len(values), np.nan),
        settings.thread_count,
        heartbeat,
    )
    if counts:
        # These offsets make each fitted value a natural logarithm of counts per million.
        offset = log_sizes(prepared) + prepared.log_scale.mean() * np.log(2)
        abundance = np.mean(values / np.exp(offset), axis=1)
        regression = replace(regression, offset=offset)
        regression = replace(regression, dispersions=dispersion_trend(regression, abundance))
    else:
        abundance = np.nanmean(values, axis=1)

    full = regression.fit()
    df = _df_without_zeros(regression, full) if counts else full.residual_df
    s2 = np.divide(full.deviance, df, out=np.zeros_like(df), where=df > 0)
    prior = fit_prior(s2, df, covariate=abundance)
    with np.errstate(invalid="ignore"):  # no degrees of freedom at all: nothing is known
        moderated = np.nan_to_num(prior.moderate(s2, df), nan=np.inf)
    gene_estimates = {"s2": s2, "s2_moderated": moderated}
    if counts:
        # However alike a gene's few reads happen to be, counts vary at least as Poisson's do.
        np.maximum(moderated, 1 / (1 + regression.dispersions * values.mean(axis=1)), out=moderated)
        gene_estimates = {"dispersion": regression.dispersions} | gene_estimates
    return ModeratedModel(
        design=design,
        regression=regression,
        full=full,
        coefficients=full.coefficients,
        observed=prepared.log_cpm,
        converged=full.converged,
        moderated=moderated,
        df=np.minimum(df + prior.df, df.sum()),
        gain=1 / np.log(2) if counts else 1.0,
        gene_estimates=gene_estimates,
        estimates={
            "engine": "quasi-likelihood" if counts else "moderated-gaussian",
            "prior_df": min(prior.df, float(df.sum())),
        },
    )


def _df_without_zeros(regression: Regression, full: Fits) -> Floats:
    """Zeros that are fitted exactly say nothing about the noise (Lun and Smyth 2017)."""
    exact = (regression.means(full.coefficients) < _FITTED_ZERO) & (regression.values == 0)
    genes = np.flatnonzero(exact.any(axis=1))
    informative = replace(
        regression,
        values=np.where(exact[genes], np.nan, 0.0),
        dispersions=np.full(len(genes), np.nan),
    )
    df = full.residual_df.copy()
    df[genes] = informative.fit().residual_df
    return df
