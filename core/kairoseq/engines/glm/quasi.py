"""Our tests for independent samples: deviances over a scale that is moderated across genes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import xlogy

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay import Assay
from kairoseq.design.model import Design
from kairoseq.engines.fit import MethodRecord, Test
from kairoseq.engines.glm.dispersion import dispersion_trend
from kairoseq.engines.glm.fit import FDistribution, GlmFit
from kairoseq.engines.glm.log_scale import LogScale
from kairoseq.engines.glm.regression import Fits, Regression
from kairoseq.engines.glm.uneven_null import GENES_TO_JUDGE_BY, UnevenNull
from kairoseq.engines.stretches import NoisyStretches
from kairoseq.engines.unevenness import shows_its_noise
from kairoseq.kernels.glm_warm import prepare_regressions
from kairoseq.progress import Progress
from kairoseq.stats.moderation import fit_prior

_FITTED_ZERO = 1e-4
_FEWEST_READS_FOR_WALD = 3
_UNEVEN = (
    " P-values were raised where a simulation with noise as uneven as the residuals exceeded the "
    "F distribution."
)
_CAPPED = " A gene's F was limited to what least squares on its log counts bore out."


@dataclass(frozen=True)
class QuasiEngine:
    threads: int
    seed: int

    def fit(self, assay: Assay, design: Design, progress: Progress) -> "QuasiFit":
        prepare_regressions(progress)
        with progress.stage("Fitting curves") as stage:
            regression = Regression.least_squares(
                assay.values, design.matrix, self.threads, stage.heartbeat
            )
            if assay.counts is None:
                means = np.nanmean(assay.values, axis=1)
                return QuasiFit(assay, design, regression, means, self.seed)
            # These offsets make each fitted value a natural logarithm of counts per million.
            offset = assay.log_sizes + assay.log_scale.mean() * np.log(2)
            abundance = np.mean(assay.counts / np.exp(offset), axis=1)
            regression = replace(regression, values=assay.counts, offset=offset)
            regression = replace(regression, dispersions=dispersion_trend(regression, abundance))
            return QuasiFit(assay, design, regression, abundance, self.seed)


class QuasiFit(GlmFit):
    """Quasi-likelihood F tests (Lund et al. 2012); for Gaussian values, limma's moderated F.

    The full model's scale serves every test.
    """

    def __init__(
        self, assay: Assay, design: Design, regression: Regression, abundance: Floats, seed: int
    ) -> None:
        super().__init__(assay, design, regression, shift=0.0)
        full, gaussian = self.full, regression.gaussian
        df = full.residual_df if gaussian else _df_without_zeros(regression, full)
        s2 = np.divide(full.deviance, df, out=np.zeros_like(df), where=df > 0)
        prior = fit_prior(s2, df, covariate=abundance)
        with np.errstate(invalid="ignore"):  # no degrees of freedom at all: nothing is known
            self.moderated = np.nan_to_num(prior.moderate(s2, df), nan=np.inf)
        self.df = np.minimum(df + prior.df, df.sum())
        gene_estimates = {"s2": s2, "s2_moderated": self.moderated}
        if not gaussian:
            # However alike a gene's few reads happen to be, counts vary at least as Poisson's do.
            poisson = 1 / (1 + regression.dispersions * regression.values.mean(axis=1))
            np.maximum(self.moderated, poisson, out=self.moderated)
            gene_estimates = {"dispersion": regression.dispersions} | gene_estimates
        self.inflation = NoisyStretches(assay, design).inflation
        self._uneven = UnevenNull(design, self._typical_residuals(abundance), prior.df, seed)
        uneven = self._uneven.unevenness.found
        self._log_scale = LogScale(assay.values, design.matrix) if uneven and not gaussian else None
        self.record = MethodRecord(
            methods=_methods(design.summary.model, gaussian)
            + _CAPPED * bool(self._log_scale)
            + _UNEVEN * uneven,
            estimates={
                "engine": "moderated-gaussian" if gaussian else "quasi-likelihood",
                "prior_df": min(prior.df, float(df.sum())),
                "unevenness": self._uneven.unevenness.estimates,
            },
            gene_estimates=gene_estimates,
        )

    def test(self, matrix: Floats) -> Test:
        test = self._f_test(np.arange(len(self.df)), *self.gained(matrix))
        statistic = test.statistic
        if self._log_scale:
            statistic = np.minimum(statistic, self._log_scale.most_credible(matrix))
        statistic = self._beyond_centre(statistic, matrix)
        null = self._uneven.added_to(test.null, matrix)
        p_value = null.p_value(statistic)  # NaN where gaps leave nothing of the hypothesis
        return Test(statistic, p_value if self.regression.gaussian else np.fmin(p_value, 1), null)

    def _beyond_centre(self, statistic: Floats, matrix: Floats) -> Floats:
        """F with the centre's error added to each gene's, which is taken in the design's shape."""
        design = self.design.matrix
        errors = self.assay.shared_errors_of(design) @ matrix.T
        if not len(errors):
            return statistic
        root = np.linalg.cholesky(
            np.linalg.inv(matrix @ np.linalg.solve(design.T @ design, matrix.T))
        )
        _, sizes, axes = np.linalg.svd(errors @ root, full_matrices=False)
        estimates = self.estimates(matrix) @ root
        lengths = np.sum(estimates**2, axis=1, keepdims=True) + 1e-300
        swamped = sizes**2 * len(matrix) * statistic[:, None] / lengths
        lost = np.sum((estimates @ axes.T) ** 2 / lengths * swamped / (1 + swamped), axis=1)
        return statistic * (1 - lost)

    def _typical_residuals(self, abundance: Floats) -> Floats:
        """Deviance residuals of a spread of the genes, in order of abundance."""
        regression = self.regression
        order = np.lexsort((self.full.deviance, abundance))
        shown = shows_its_noise(self.assay.values, self.design)[order]
        order = order[shown] if shown.any() else order
        genes = order[:: -(-len(order) // GENES_TO_JUDGE_BY)]
        values, means = regression.values[genes], regression.means(self.full.coefficients[genes])
        if regression.gaussian:
            return values - means
        size = 1 / regression.dispersions[genes, None]
        halves = xlogy(values, values / means) - xlogy(
            values + size, (values + size) / (means + size)
        )
        return np.sign(values - means) * np.sqrt(2 * np.maximum(halves, 0))

    def term_p(self, genes: Ints, included: Mask, asked: Mask) -> Floats:
        """A Wald test loses its power as a mean nears zero; such genes get likelihood ratios."""
        scarce, p = self._scarce[genes], np.empty(asked.shape)
        p[scarce] = self._ratio_p(genes[scarce], included[scarce], asked[scarce])
        p[~scarce] = super().term_p(genes[~scarce], included[~scarce], asked[~scarce])
        return p

    @cached_property
    def _scarce(self) -> Mask:
        lowest = self.regression.means(self.full.coefficients).min(axis=1)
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
        p[row, column] = self._f_test(genes[row], gained, df).p_value
        return p

    def scale(self, genes: Ints, fits: Fits) -> tuple[Floats, Floats]:
        return self.moderated[genes], self.df[genes]

    def _f_test(self, genes: Ints, gained: Floats, df: Floats) -> Test:
        df = np.where(df > 0, df, np.nan)
        statistic = np.maximum(gained, 0) / (df * self.moderated[genes])
        null = FDistribution(df, self.df[genes])
        return Test(statistic, null.p_value(statistic), null)


def _methods(model: str, gaussian: bool) -> str:
    if gaussian:
        return (
            f"Each feature was fitted by least squares ({model}), and tested by moderated F-tests "
            "(Smyth 2004)."
        )
    return (
        f"Each gene was fitted by negative binomial regression ({model}) with library sizes as "
        "offsets, and tested by quasi-likelihood F-tests with moderated dispersions (Lund et al. "
        "2012)."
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
