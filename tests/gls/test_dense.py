"""Both kernels against `dense`, step by step."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp

from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.moderated.candidates import candidate_pool
from kairoseq.engines.gls.moderated.mixture import Mixture
from kairoseq.engines.gls.moderated.prior import MixturePrior
from kairoseq.engines.gls.pair_solver import PairSolver
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.state_solver import StateSolver
from kairoseq.kernels.blocks import unpack
from tests.design.sheets import design_of, irregular, parallel
from tests.gls import dense
from tests.gls.studies import null_counts

SHEETS = {"visits": parallel(times=(0, 1, 3, 7), subjects=4), "irregular": irregular(8, 5)}
SOME = range(0, 70, 17)
with_cages = pytest.mark.parametrize("cages", [False, True], ids=["", "cages"])
with_gaps = pytest.mark.parametrize("gaps", [False, True], ids=["counts", "gaps"])


class Study:
    """With the whole pool of candidates, and a prior after some steps."""

    def __init__(self, name, kind, cages=False, gaps=False, genes=70, steps=3):
        design = design_of(SHEETS[name], time_model="factor" if name == "visits" else "spline")
        layout, matrix = design.layout, design.matrix
        self.layout = layout = replace(layout, cage=layout.subject // 2 if cages else None)
        self.hypothesis = design.tests[-1].matrix
        values = np.log2(null_counts(layout.samples, genes) + 0.5)
        values[np.random.default_rng(0).random(values.shape) < 0.08 * gaps] = np.nan
        schedule = Schedule(layout, gaps=gaps)
        pool = candidate_pool(schedule, [schedule.observed_positions], np.ones(schedule.occasions))
        solver, within = kind(matrix, schedule).express(pool.components, pool.shares)
        self.genes = genes = Genes(values, None if gaps else np.zeros(len(matrix)), solver, 1)
        candidates, blocks = solver.candidates(within, pool.cage_variances), np.arange(genes.blocks)
        self.batch = genes.batch(blocks)
        self.likelihoods = solver.likelihoods(self.batch, candidates)
        prior = MixturePrior.first_guess(blocks, self.likelihoods, genes.df)
        prior = prior.fitted(self.likelihoods, blocks, steps)
        self.mixture = Mixture(genes, pool, candidates, prior)
        self.prior = prior.shares[0], prior.variances[0], prior.df[0]
        self.pool = dense.candidates(layout, schedule.common)
        root_weights = genes.unblock(genes.weighted)[:, : len(matrix)]
        self.dense = [dense.Gene(matrix, *each) for each in zip(root_weights, values, strict=True)]

    def statistics(self, mixture):
        genes, batch = self.genes, self.batch
        solutions = genes.solver.solve(batch, mixture.covariances(batch, mixture.posterior(batch)))
        solutions.coefficients[:] += genes.ordinary_coefficients
        return genes.unblock(genes.wald([self.hypothesis]).statistics(solutions))[:, 0]


@pytest.mark.parametrize("kind", [PairSolver, StateSolver])
@pytest.mark.parametrize("name", SHEETS)
@with_cages
@with_gaps
def test_likelihoods_and_the_test_under_the_posterior_mean(name, kind, cages, gaps):
    study = Study(name, kind, cages, gaps)
    determinants, squares = map(study.genes.unblock, vars(study.likelihoods).values())
    statistics = study.statistics(study.mixture)
    for row in SOME:
        gene = study.dense[row]
        expected = gene.likelihood_parts(study.pool)
        np.testing.assert_allclose((determinants[row], squares[row]), expected, rtol=1e-7)
        covariance = dense.posterior_mean(gene, study.pool, study.layout, *study.prior)
        assert statistics[row] == pytest.approx(
            dense.f_statistic(gene, covariance, study.hypothesis)
        )


@with_cages
@with_gaps
def test_the_scoring_step(cages, gaps):
    study = Study("visits", PairSolver, cages, gaps)
    statistics = study.statistics(replace(study.mixture, distortion=0.2))
    assert not np.allclose(statistics, study.statistics(study.mixture), rtol=0.02)
    for row in SOME:
        gene = study.dense[row]
        covariance = dense.posterior_mean(gene, study.pool, study.layout, *study.prior)
        covariance = dense.scoring_step(gene, covariance, study.layout, gene.x.shape[1], 0.2)
        assert statistics[row] == pytest.approx(
            dense.f_statistic(gene, covariance, study.hypothesis)
        )


@with_gaps
def test_the_prior_is_at_a_peak_of_the_marginal_likelihood(gaps):
    study = Study("visits", PairSolver, gaps=gaps, genes=300, steps=60)
    parts = (
        *map(study.genes.unblock, vars(study.likelihoods).values()),
        study.genes.unblock(study.genes.df),
    )

    def height(shares, scales, prior_df):
        return logsumexp(dense.log_joint(*parts, shares, scales, prior_df), axis=1).sum()

    shares, scales, prior_df = study.prior
    best = height(*study.prior)
    assert height(np.full_like(shares, shares.mean()), scales, prior_df) < best - 10
    for factor in 0.9, 1.1:
        assert height(shares, scales * factor, prior_df) < best
        assert height(shares, scales, prior_df * factor) < best


def test_distorted_covariances_vary_as_stated_about_their_candidate():
    study = Study("visits", PairSolver, genes=3200, steps=0)
    mixture, blocks = replace(study.mixture, distortion=0.05), study.batch.blocks
    posterior = mixture.posterior(study.batch)
    posterior.probabilities[:] = np.arange(len(study.pool))[:, None] == 0  # independent noise
    drawn = mixture.draw_covariances(posterior, blocks, np.random.default_rng(0))
    drawn = unpack(study.genes.unblock(drawn), 4)
    drawn /= np.einsum("gii->g", drawn)[:, None, None] / 4
    one, other = np.array([[1, -1, 0, 0], [0, 0, 1, -1]]) / np.sqrt(2)
    level = np.full(4, 0.5)
    assert np.var(one @ drawn @ other) == pytest.approx(0.05, rel=0.15)
    assert np.var(level @ drawn @ level) < 0.1 * np.var(one @ drawn @ one)
