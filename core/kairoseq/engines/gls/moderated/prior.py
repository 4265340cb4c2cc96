"""How common each candidate is, and at what variances, as a function of expression."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import digamma, ndtri, zeta

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.gls.solver import Likelihoods
from kairoseq.kernels.blocks import empty
from kairoseq.kernels.posterior import posterior

_BLOCKS_PER_KNOT = 10
_MOST_KNOTS = 6
_TAILS_LEFT_OUT = 0.1  # of the normal distribution whose scores stand for expression
_FIRST_DF = 6.0
_LEAST_DF, _MOST_DF = 1.0, 200.0
_PSEUDO_GENES = 3.0  # spread over the candidates, so that few genes cannot rule any out
_SCALE_PULL = 0.25  # precision with which a candidate's log variance is drawn to the others'
# With fewer, both count for more. A candidate would fit its one or two genes' chance variance and
# shape, which the bootstrap does not repeat.
_GENES_FOR_OWN_SCALES = 600
_MOMENTUM = 0.8
_TINY = 1e-6  # beside weighted variances of about 1


@dataclass(frozen=True)
class Posterior:
    """Blocks × candidates × lanes."""

    probabilities: Floats
    variances: Floats  # moderated, given the candidate

    def __getitem__(self, blocks: Ints) -> "Posterior":
        return Posterior(self.probabilities[blocks], self.variances[blocks])


@dataclass(frozen=True)
class MixturePrior:
    """Held at a few knots along the range of expression, and interpolated between them."""

    nearness: Floats  # blocks × knots; each row adds up to 1
    shares: Floats  # knots × candidates
    variances: Floats  # knots × candidates: s² of the scaled inverse χ²
    df: Floats  # d₀ at each knot
    residual_df: Floats  # of each gene, in blocks

    @classmethod
    def first_guess(
        cls, sampled: Ints, likelihoods: Likelihoods, residual_df: Floats
    ) -> "MixturePrior":
        knots = int(np.clip(len(sampled) // _BLOCKS_PER_KNOT, 1, _MOST_KNOTS))
        nearness = _nearness(len(residual_df), knots)
        logs = np.nanmean(np.log(likelihoods.squares / residual_df[sampled] + _TINY), axis=2)
        variances = np.exp(_as_shares(nearness[sampled].T) @ logs)
        shares = np.full(variances.shape, 1 / logs.shape[1])
        return cls(nearness, shares, variances, np.full(len(shares), _FIRST_DF), residual_df)

    def __getitem__(self, kept: Ints) -> "MixturePrior":
        return replace(
            self, shares=_as_shares(self.shares[:, kept]), variances=self.variances[:, kept]
        )

    def total_df(self, blocks: Ints) -> Floats:
        return self._of_blocks[2][blocks, None] + self.residual_df[blocks]

    def posterior(self, likelihoods: Likelihoods, blocks: Ints) -> Posterior:
        shares, variances, df = (each[blocks] for each in self._of_blocks)
        fit = Posterior(*(empty(*likelihoods.squares.shape[:2]) for _ in range(2)))
        posterior(
            likelihoods.log_determinants,
            likelihoods.squares,
            np.log(shares) + df / 2 * np.log(variances),
            df * variances,
            self.total_df(blocks),
            fit.probabilities,
            fit.variances,
        )
        return fit

    def fitted(self, likelihoods: Likelihoods, blocks: Ints, steps: int) -> "MixturePrior":
        """The candidates overlap, so that plain steps crawl. These have Nesterov's momentum."""
        ahead = reached = self
        for _ in range(steps):
            before, reached = reached, ahead._improved(likelihoods, blocks)
            ahead = replace(
                self,
                shares=_as_shares(_carried_on(before.shares, reached.shares)),
                variances=_carried_on(before.variances, reached.variances),
                df=_carried_on(before.df, reached.df),
            )
        return reached

    @cached_property
    def _of_blocks(self) -> tuple[Floats, Floats, Floats]:
        variances, df = (
            np.exp(self.nearness @ np.log(x)) for x in (self.variances, self.df[:, None])
        )
        return self.nearness @ self.shares, variances, df

    def _improved(self, likelihoods: Likelihoods, blocks: Ints) -> "MixturePrior":
        """One step of EM for the shares, and of Fisher scoring for the variances and d₀."""
        fit = self.posterior(likelihoods, blocks)
        absent = np.isnan(fit.probabilities[:, :1])
        np.copyto(fit.probabilities, 0.0, where=absent)
        np.copyto(fit.variances, 1.0, where=absent)
        near = self.nearness[blocks].T
        shares, variances, prior = (each[blocks] for each in self._of_blocks)

        def expected(values: Floats) -> Floats:
            return np.einsum("bkl,bkl->bk", fit.probabilities, values)

        def summed(values: Floats) -> Floats:
            return np.sum(values * ~absent, axis=2)

        counts = fit.probabilities.sum(axis=2)
        genes = counts.sum(axis=1, keepdims=True)
        # The steps' lengths need only the average of the genes' degrees of freedom.
        own = summed(self.residual_df[blocks]) / genes
        total, each_total = own + prior, self.total_df(blocks)
        # Of s² / s̃², which is the posterior mean of s² / σ².
        ratios = variances * expected(1 / fit.variances)
        log_ratios = counts * np.log(variances) - expected(np.log(fit.variances))

        scarcity = max(_GENES_FOR_OWN_SCALES / genes.sum(), 1)
        pull, logs = _SCALE_PULL * scarcity**2, np.log(self.variances)
        centre = np.sum(self.shares * logs, axis=1, keepdims=True)
        gradient = near @ (prior / 2 * (counts - ratios)) - pull * (logs - centre)
        information = near @ (counts * own * prior / (2 * total + 4)) + pull
        new_variances = self.variances * _factor(gradient / information)

        constant = summed(digamma(each_total / 2) - np.log(each_total))
        constant += genes * (np.log(prior) - digamma(prior / 2) + 1)
        gradient = prior * (constant + (log_ratios - ratios).sum(axis=1, keepdims=True)) / 2
        information = (zeta(2, prior / 2) - zeta(2, total / 2)) / 4
        information = information - own * (total + 4) / (2 * prior * total * (total + 2))
        df = self.df * _factor(near @ gradient / (near @ (genes * information * prior**2)))[:, 0]
        # No more can be borrowed than the genes can vouch for.
        df = np.clip(df, _LEAST_DF, np.minimum(near @ genes[:, 0] / 4, _MOST_DF))

        pseudo_genes = _PSEUDO_GENES * scarcity / counts.shape[1]
        new_shares = _as_shares(self.shares * (near @ (counts / shares)) + pseudo_genes)
        return replace(self, shares=new_shares, variances=new_variances, df=df)


def _nearness(blocks: int, knots: int) -> Floats:
    """The knots lie closer together at the ends, where expression changes fastest with rank."""
    ranks = _TAILS_LEFT_OUT + (1 - 2 * _TAILS_LEFT_OUT) * (np.arange(blocks) + 0.5) / blocks
    places = (1 - ndtri(ranks) / ndtri(_TAILS_LEFT_OUT)) / 2
    return np.maximum(1 - np.abs(places[:, None] * (knots - 1) - np.arange(knots)), 0)


def _as_shares(amounts: Floats) -> Floats:
    return amounts / amounts.sum(axis=1, keepdims=True)


def _carried_on(before: Floats, now: Floats) -> Floats:
    return now * (now / before) ** _MOMENTUM


def _factor(log_step: Floats) -> Floats:
    return np.exp(np.clip(log_step, -0.5, 0.5))
