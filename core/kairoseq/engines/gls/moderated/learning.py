"""Learning the mixture from the genes: its candidates, its prior, and the noisy samples."""

from dataclasses import replace

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.moderated.candidates import candidate_covariances
from kairoseq.engines.gls.moderated.checks import MixtureCheck
from kairoseq.engines.gls.moderated.effort import MOST_CANDIDATES, blocks_to_learn_from
from kairoseq.engines.gls.moderated.mixture import Mixture
from kairoseq.engines.gls.moderated.prior import MixturePrior
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.solver import Solver
from kairoseq.progress import Progress, Stage

_FIRST_STEPS, _STEPS_AFTER_A_CHANGE, _LAST_STEPS = 8, 4, 15
_MOST_NOISE_ROUNDS = 3
_SETTLED = 0.05  # change in any sample's log variance
# Genes rise and fall together, so some samples look noisy by chance, and weighting those down
# understates the error. Only a log variance this far above the usual one counts.
_CHANCE_EXCESS = 1.0


def learn_mixture(genes: Genes, positions: list[Floats], seed: int, progress: Progress) -> Mixture:
    # Three fits, one more for each round on the noise, and the search for the distortion.
    with progress.stage("Learning covariances", _MOST_NOISE_ROUNDS + 4) as stage:
        return _learn(genes, positions, seed, stage)


def _learn(genes: Genes, positions: list[Floats], seed: int, stage: Stage) -> Mixture:
    affordable = blocks_to_learn_from(genes.solver)
    blocks, schedule = genes.spread(affordable), genes.solver.schedule
    check = MixtureCheck(blocks, 2 * affordable, seed, stage)

    def fit(genes: Genes, entries: Floats, prior: MixturePrior | None, steps: int) -> Mixture:
        candidates = genes.solver.candidates(entries)
        rated = genes.map(lambda values, _: genes.solver.rate(values, candidates), stage, blocks)
        penalties, squares = rated
        prior = prior or MixturePrior.first_guess(genes.blocks, blocks, squares, genes.solver.df)
        for _ in range(steps):
            prior = prior.improved(penalties, squares, blocks)
        stage.advance()
        return Mixture(genes, candidates, prior)

    pool = candidate_covariances(schedule, positions, np.ones(schedule.slots))
    prior = fit(genes, pool, None, _FIRST_STEPS).prior
    kept = np.argsort(-prior.shares.mean(axis=0), kind="stable")[:MOST_CANDIDATES]
    mixture = fit(genes, pool[kept], prior[kept], _STEPS_AFTER_A_CHANGE)

    assumed = np.zeros(genes.solver.samples)
    for _ in range(_MOST_NOISE_ROUNDS):
        usual, excess = _split_noise(schedule, assumed + np.log(check.sample_variances(mixture)))
        before, assumed = assumed, usual[schedule.slot] + excess
        if np.abs(assumed - before).max() < _SETTLED:
            break
        inflation = 1 + mixture.unpredictable_share * np.expm1(excess)
        if not np.array_equal(inflation, genes.solver.schedule.inflation):
            genes = genes.under(Solver(genes.solver.matrix, Schedule(schedule.layout, inflation)))
        pool = candidate_covariances(schedule, positions, np.exp(usual))
        mixture = fit(genes, pool[kept], mixture.prior, _STEPS_AFTER_A_CHANGE)

    mixture = fit(genes, pool[kept], mixture.prior, _LAST_STEPS)
    return replace(mixture, distortion=check.distortion(mixture)) if schedule.common else mixture


def _split_noise(schedule: Schedule, log_variances: Floats) -> tuple[Floats, Floats]:
    """What is usual in each slot, and each sample's excess over that."""
    usual = np.full(schedule.slots, np.median(log_variances))
    if schedule.common:
        for slot in np.flatnonzero(np.bincount(schedule.slot) > 2):
            usual[slot] = np.median(log_variances[schedule.slot == slot])
    # Breiman's garrote: nothing up to the threshold, and nearly all of it far beyond.
    excess = np.maximum(log_variances - usual[schedule.slot], _CHANCE_EXCESS)
    return usual - usual.mean(), excess - _CHANCE_EXCESS * (_CHANCE_EXCESS / excess)
