"""Learning the mixture from the genes: its candidates, its prior, and the noisy samples."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from kairoseq.arrays import Floats
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.moderated.candidates import Pool, candidate_pool
from kairoseq.engines.gls.moderated.checks import MixtureCheck
from kairoseq.engines.gls.moderated.effort import blocks_to_learn_from, candidates_to_keep
from kairoseq.engines.gls.moderated.mixture import Mixture
from kairoseq.engines.gls.moderated.prior import MixturePrior
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.solver import Batch, Likelihoods
from kairoseq.progress import Progress, Stage
from kairoseq.stats.moderation import garrote

_FIRST_STEPS, _STEPS_AFTER_A_CHANGE, _LAST_STEPS = 8, 4, 15
_MOST_NOISE_ROUNDS = 3
_SETTLED = 0.05  # change in any sample's log variance
# Genes rise and fall together, so some samples look noisy by chance, and weighting those down
# understates the error. Only a log variance this far above the usual one counts.
_CHANCE_EXCESS = np.log(2)
_BEYOND_CHANCE = 3  # standard errors
# One sample's variance along a factor is a χ² with one degree of freedom. Its tail is so long that
# 3 standard errors are passed by one sample in thirty, and these by about one in three hundred.
_BEYOND_CHANCE_ALONE = 5
_SWAYING_LEVERAGE = 1 / 4  # a mistaken weight harms in proportion to the sample's leverage
_SHALLOW = 0.5  # of the upper quartile of the depths
_RIDGE = 0.25  # in squared halvings, so that a library that is barely shallow sets no slope


def learn_mixture(genes: Genes, positions: list[Floats], seed: int, progress: Progress) -> Mixture:
    # Three fits, one more for each round on the noise, and the search for the distortions.
    with progress.stage("Learning covariances", _MOST_NOISE_ROUNDS + 4) as stage:
        return _learn(genes, positions, seed, stage)


def _learn(genes: Genes, positions: list[Floats], seed: int, stage: Stage) -> Mixture:
    affordable = blocks_to_learn_from(genes.solver)
    blocks, schedule = genes.spread(affordable), genes.solver.schedule
    check = MixtureCheck(blocks, 2 * affordable, seed, stage)

    def fit(genes: Genes, pool: Pool, prior: MixturePrior | None, steps: int) -> Mixture:
        solver, within = genes.solver.express(pool.components, pool.shares)
        genes, candidates = genes.under(solver), solver.candidates(within, pool.cage_variances)

        def work(batch: Batch) -> tuple[Floats, Floats]:
            own = solver.likelihoods(batch, candidates)
            return own.log_determinants, own.squares

        likelihoods = Likelihoods(*genes.map(work, stage, blocks))
        prior = prior or MixturePrior.first_guess(blocks, likelihoods, genes.df)
        prior = prior.fitted(likelihoods, blocks, steps)
        stage.advance()
        return Mixture(genes, pool, candidates, prior)

    pool = candidate_pool(schedule, positions, np.ones(schedule.occasions))
    mixture = fit(genes, pool, None, _FIRST_STEPS)
    # A rare candidate would fit its few genes' outliers, and make them look precise.
    kept = np.argsort(-mixture.within_shares, kind="stable")[: candidates_to_keep(genes.solver)]
    mixture = fit(genes, pool[kept], mixture.prior[pool.combinations(kept)], _STEPS_AFTER_A_CHANGE)

    assumed, chance = np.zeros(genes.solver.samples), None
    leverage = genes.solver.rank / genes.solver.samples
    for _ in range(_MOST_NOISE_ROUNDS):
        seen = assumed + np.log(check.sample_variances(mixture))
        shallow = _from_shallowness(genes.log_scale, seen)
        seen = seen - shallow
        # Of the first round: once a sample weighs less, the others agree better by construction.
        chance = chance or _chance_spread(schedule, seen)
        usual, excess = _split_noise(schedule, seen, chance, leverage)
        excess += shallow
        before, assumed = assumed, usual[schedule.occasion] + excess
        if np.abs(assumed - before).max() < _SETTLED:
            break
        inflation = 1 + mixture.unpredictable_share * np.expm1(excess)
        if not np.array_equal(inflation, genes.solver.schedule.inflation):
            genes = genes.under(
                type(genes.solver)(genes.solver.matrix, schedule.inflated(inflation))
            )
        pool = candidate_pool(schedule, positions, np.exp(usual))
        mixture = fit(genes, pool[kept], mixture.prior, _STEPS_AFTER_A_CHANGE)

    mixture = fit(genes, pool[kept], mixture.prior, _LAST_STEPS)
    if schedule.common:
        mixture = replace(mixture, distortion=check.distortion(mixture))
    if schedule.layout.repeated:
        check = MixtureCheck(blocks, affordable, seed, stage)  # a rougher one will do
        mixture = replace(mixture, course_distortion=check.course_distortion(mixture))
    return mixture


def _from_shallowness(log_depths: Floats, log_variances: Floats) -> Floats:
    """The part of the log variances that rises with the halvings by which a library is shallow.

    Such a library is often a poor one, and noisier than a rare gene is in a deep library. Depth
    does not follow the noise, so this need not be beyond chance.
    """
    halvings = np.maximum(np.quantile(log_depths, 0.75) + np.log2(_SHALLOW) - log_depths, 0)
    centred = halvings - halvings.mean()
    return halvings * max(centred @ log_variances / (centred @ centred + _RIDGE), 0)


def _medians(schedule: Schedule, log_variances: Floats) -> Floats:
    medians = np.full(schedule.occasions, np.median(log_variances))
    if schedule.common:
        for occasion in np.flatnonzero(np.bincount(schedule.occasion) > 2):
            medians[occasion] = np.median(log_variances[schedule.occasion == occasion])
    return medians


def _chance_spread(schedule: Schedule, log_variances: Floats) -> float:
    """The SD of a sample's log variance. It is the larger, the more the genes move together."""
    own = log_variances - _medians(schedule, log_variances)[schedule.occasion]
    # Not from the median deviation, which is 0 where most of a visit's few samples agree.
    return float(np.quantile(np.abs(own), 0.8) / ndtri(0.9)) + 1e-9


def _split_noise(
    schedule: Schedule, log_variances: Floats, chance: float, leverage: float
) -> tuple[Floats, Floats]:
    """What is usual in each occasion, and each sample's excess over that, less what is chance."""
    medians = _medians(schedule, log_variances)
    excess = np.maximum(log_variances - medians[schedule.occasion], 0)
    errors = chance / np.sqrt(np.maximum(np.bincount(schedule.occasion) - 1, 1))
    bar = np.interp(leverage, [0, _SWAYING_LEVERAGE], [_BEYOND_CHANCE, _BEYOND_CHANCE_ALONE])
    return (
        garrote(medians - medians.mean(), _BEYOND_CHANCE * errors),
        garrote(excess, max(_CHANCE_EXCESS, float(bar) * chance)),
    )
