"""How common each candidate is, and at what variances, among genes of similar expression."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, zeta

from kairoseq.arrays import Floats
from kairoseq.engines.gls.solver import Likelihoods
from kairoseq.kernels.blocks import empty
from kairoseq.kernels.posterior import posterior

_BLOCKS_PER_STRATUM = 24
_MOST_STRATA = 5
_FIRST_DF = 6.0
_LEAST_DF = 1.0
_PSEUDO_GENES = 3.0  # spread over the candidates, so that few genes cannot rule any out
_SCALE_PULL = 2.0  # precision with which a candidate's log variance is drawn to the stratum's
# With fewer, both count for more. A candidate would fit its one or two genes' chance variance and
# shape, which the bootstrap does not repeat.
_GENES_FOR_OWN_SCALES = 600


@dataclass(frozen=True)
class Posterior:
    """Blocks × candidates × lanes."""

    probabilities: Floats
    variances: Floats  # moderated, given the candidate

    def __getitem__(self, blocks: np.ndarray) -> "Posterior":
        return Posterior(self.probabilities[blocks], self.variances[blocks])


@dataclass(frozen=True)
class MixturePrior:
    stratum: np.ndarray  # of each block
    shares: Floats  # strata × candidates
    variances: Floats  # strata × candidates: s² of the scaled inverse χ²
    df: Floats  # d₀ of each stratum
    residual_df: Floats  # of each gene, in blocks

    @classmethod
    def first_guess(
        cls, sampled: np.ndarray, likelihoods: Likelihoods, residual_df: Floats
    ) -> "MixturePrior":
        blocks, own = len(residual_df), likelihoods.squares / residual_df[sampled]
        strata = int(np.clip(blocks // _BLOCKS_PER_STRATUM, 1, _MOST_STRATA))
        stratum = np.arange(blocks) * strata // blocks
        variances = [np.nanmedian(own[stratum[sampled] == s], axis=(0, 2)) for s in range(strata)]
        shares = np.full((strata, own.shape[1]), 1 / own.shape[1])
        df = np.full(strata, _FIRST_DF)
        return cls(stratum, shares, np.array(variances), df, residual_df)

    def __getitem__(self, kept: np.ndarray) -> "MixturePrior":
        shares = self.shares[:, kept] / self.shares[:, kept].sum(axis=1, keepdims=True)
        return MixturePrior(
            self.stratum, shares, self.variances[:, kept], self.df, self.residual_df
        )

    def total_df(self, blocks: np.ndarray) -> Floats:
        return self.df[self.stratum[blocks], None, None] + self.residual_df[blocks]

    def posterior(self, likelihoods: Likelihoods, blocks: np.ndarray) -> Posterior:
        df, strata = self.df[:, None], self.stratum[blocks]
        log_odds = np.log(self.shares) + df / 2 * np.log(self.variances)
        probabilities, variances = (empty(*likelihoods.squares.shape[:2]) for _ in range(2))
        posterior(
            likelihoods.log_determinants,
            likelihoods.squares,
            log_odds[strata],
            (df * self.variances)[strata],
            self.total_df(blocks),
            probabilities,
            variances,
        )
        return Posterior(probabilities, variances)

    def improved(self, likelihoods: Likelihoods, blocks: np.ndarray) -> "MixturePrior":
        """One step of EM for the shares, and of Fisher scoring for the variances and d₀."""
        fit = self.posterior(likelihoods, blocks)
        absent = np.isnan(fit.probabilities[:, :1])
        np.copyto(fit.probabilities, 0.0, where=absent)
        np.copyto(fit.variances, 1.0, where=absent)
        members = (self.stratum[blocks] == np.arange(len(self.df))[:, None]).astype(float)

        def expected(values: Floats) -> Floats:
            return members @ np.einsum("bkl,bkl->bk", fit.probabilities, values)

        counts = members @ fit.probabilities.sum(axis=2)
        genes = counts.sum(axis=1, keepdims=True)

        def summed(values: Floats) -> Floats:
            return members @ np.sum(values * ~absent, axis=2)

        # The steps' lengths need only the average of the genes' degrees of freedom.
        own, prior = summed(self.residual_df[blocks]) / genes, self.df[:, None]
        total, each_total = own + prior, self.total_df(blocks)
        # Of s² / s̃², which is the posterior mean of s² / σ².
        ratios = self.variances * expected(1 / fit.variances)
        log_ratios = counts * np.log(self.variances) - expected(np.log(fit.variances))

        log_variances = np.log(self.variances)
        scarcity = np.maximum(_GENES_FOR_OWN_SCALES / genes, 1)
        pull = _SCALE_PULL * scarcity
        centre = np.sum(counts * log_variances, axis=1, keepdims=True) / genes
        gradient = prior / 2 * (counts - ratios) - pull * (log_variances - centre)
        information = counts * own * prior / (2 * total + 4) + pull
        variances = self.variances * np.exp(np.clip(gradient / information, -0.5, 0.5))

        constant = summed(digamma(each_total / 2) - np.log(each_total))
        constant += genes * (np.log(prior) - digamma(prior / 2) + 1)
        gradient = (constant + (log_ratios - ratios).sum(axis=1, keepdims=True)) / 2
        information = (zeta(2, prior / 2) - zeta(2, total / 2)) / 4
        information = information - own * (total + 4) / (2 * prior * total * (total + 2))
        df = prior * np.exp(np.clip(gradient / (genes * information * prior), -0.5, 0.5))

        pseudo_genes = _PSEUDO_GENES * scarcity
        shares = (counts + pseudo_genes / counts.shape[1]) / (genes + pseudo_genes)
        # No more can be borrowed than the genes can vouch for.
        df = np.clip(df, _LEAST_DF, np.minimum(genes / 4, 200))[:, 0]
        return MixturePrior(self.stratum, shares, variances, df, self.residual_df)
