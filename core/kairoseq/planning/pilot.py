"""What a pilot study says about its genes' abundance and variation."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.errors import InputError
from kairoseq.planning.population import Population
from kairoseq.results import Results
from kairoseq.stats.moderation import Prior, fit_prior

_LEAST_READS = 5  # below this, a gene says little but the noise of counting
_LEAST_GENES = 50
_LEAST_DF = 2
_LEAST_BIOLOGICAL_SHARE = 0.05
_CURVE_DEGREE = 3
_LN2 = np.log(2)


@dataclass(frozen=True)
class _Variances:
    """The genes' mean squares, and what all genes together say about them."""

    estimates: Floats
    df: int
    prior: Prior

    @classmethod
    def fit(cls, estimates: Floats, df: int, reads: Floats) -> "_Variances":
        return cls(estimates, df, fit_prior(estimates, df, covariate=reads))

    def draw(self, genes: np.ndarray, rng: np.random.Generator) -> Floats:
        # Posterior draws vary between genes as the true variances do. Raw estimates vary more, and
        # would promise quiet genes that are not there; moderated ones vary less.
        centre = self.prior.moderate(self.estimates, self.df)[genes]
        df = self.df + self.prior.df
        return centre if np.isinf(df) else centre * df / rng.chisquare(df, len(genes))


class Pilot:
    """Splits each gene's residual variance into within and between subjects, by moments."""

    def __init__(self, results: Results) -> None:
        if getattr(results.settings, "family", None) == "gaussian":
            raise InputError("This pilot analysed normalised values. Power needs read counts.")
        samples = results.samples
        if samples["library_size"].isna().all():
            raise InputError("This pilot analysed proportions. Give one of its study's parts.")
        means = _mean_model(results)
        subjects = pd.get_dummies(samples["subject"]).to_numpy(dtype=np.float64)
        fixed, both = _basis(means), _basis(np.hstack([means, subjects]))
        within_df, between_df = len(samples) - both.shape[1], both.shape[1] - fixed.shape[1]
        if min(within_df, between_df) < _LEAST_DF:
            raise InputError(
                "This pilot has too few repeatedly sampled subjects to tell variation within a "
                "subject from variation between subjects. Leave the pilot out, and set "
                "--variability and --subject-share instead.",
                source="design",
            )

        logs, depth = _log_reads(results)
        self.reads = np.exp2(logs.mean(axis=1))
        self._counting = np.mean(1 / (np.exp2(logs) * depth + 0.5), axis=1) / _LN2**2
        residuals = logs - logs @ both @ both.T
        within = np.sum(residuals**2, axis=1) / within_df
        between = np.sum((logs - logs @ fixed @ fixed.T - residuals) ** 2, axis=1) / between_df
        self._within = _Variances.fit(within, within_df, self.reads)
        ratio = between / self._within.prior.moderate(within, within_df)
        self._ratio = _Variances.fit(ratio, between_df, self.reads)
        self._samples_per_subject = (len(samples) - np.sum((fixed.T @ subjects) ** 2)) / between_df

        # Each sample's noise against the others', from those whose residual is not forced to 0.
        freedom = 1 - np.sum(both**2, axis=1)
        squares = np.mean(residuals**2 / self._within.prior.moderate(within, within_df)[:, None], 0)
        noise = squares[freedom > 0.1] / freedom[freedom > 0.1] if freedom.max() > 0.1 else [1.0]
        self.noise_levels = np.sqrt(noise / np.mean(noise))

    def population(self, size: int, depth: float | None, rng: np.random.Generator) -> Population:
        """Genes like the pilot's, with the median one at `depth` reads or as in the pilot."""
        genes = rng.integers(len(self.reads), size=size)
        within = self._within.draw(genes, rng)
        excess = np.maximum(self._ratio.draw(genes, rng) - 1, 0)
        biological = np.maximum(within - self._counting[genes], _LEAST_BIOLOGICAL_SHARE * within)
        # Gamma noise of dispersion φ has a logarithm of variance near φ + φ²/2.
        dispersion = np.sqrt(1 + 2 * biological * _LN2**2) - 1
        return Population(
            reads=self.reads[genes] * (depth / np.median(self.reads) if depth else 1),
            lasting=within * excess / self._samples_per_subject,
            fading=np.zeros(size),
            slope=np.zeros(size),
            passing=dispersion / _LN2**2,
        )


def _log_reads(results: Results) -> tuple[Floats, Floats]:
    """The expressed genes' log2 reads at average depth, and each sample's relative depth."""
    log_sizes = np.log2(results.samples[["library_size", "effective_size"]].to_numpy(float))
    logs = results.normalised.iloc[:, 1:].to_numpy(float) + log_sizes[:, 0].mean() - np.log2(1e6)
    logs = logs[logs.mean(axis=1) >= np.log2(_LEAST_READS)]
    if len(logs) < _LEAST_GENES:
        raise InputError(
            f"This pilot has {len(logs)} genes with {_LEAST_READS} or more reads a sample, and "
            f"power needs {_LEAST_GENES}. Leave the pilot out to use typical values.",
            source="counts",
        )
    return logs, np.exp2(log_sizes[:, 1] - log_sizes[:, 1].mean())


def _mean_model(results: Results) -> Floats:
    """A mean for each group and visit, or a curve for each group where time was not a factor."""
    samples = results.samples
    if results.design.time_model == "factor" or len(results.design.visits) <= _CURVE_DEGREE + 1:
        courses = pd.get_dummies(samples["visit"]).to_numpy(dtype=np.float64)
    else:
        time = samples["time"].to_numpy(float)
        courses = np.vander((time - time.mean()) / time.std(), _CURVE_DEGREE + 1)
    groups = pd.get_dummies(samples["group"]).to_numpy(dtype=np.float64)
    return (groups[:, :, None] * courses[:, None, :]).reshape(len(samples), -1)


def _basis(matrix: Floats) -> Floats:
    return np.linalg.svd(matrix, full_matrices=False)[0][:, : np.linalg.matrix_rank(matrix)]
