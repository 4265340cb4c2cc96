"""Time positions τ: where the visits lie for the purpose of serial correlation."""

from collections.abc import Callable

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.chain_solver import ChainSolver
from kairoseq.engines.gls.correlations import Decay, residual_correlations
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.schedule import MOST_COMMON_OCCASIONS, Schedule
from kairoseq.engines.gls.solver import Batch
from kairoseq.errors import InputError, listing
from kairoseq.kernels.blocks import from_blocks
from kairoseq.progress import Progress, Stage

_MOST_STEPS = 30
_PRECISION = 2e-4
_LEAST_GAP = 1e-3  # two visits at one position would be perfectly correlated

# The log-likelihood at some positions, and each gene's gradient in them.
Likelihood = Callable[[Floats], tuple[float, Floats]]


def given_positions(option: tuple[str, ...], schedule: Schedule) -> Floats | None:
    """The positions that need no estimating, or None."""
    visits = schedule.layout.visits
    word = ",".join(option).casefold()
    if word == "estimate" and schedule.layout.shared_schedule and schedule.layout.longitudinal:
        return None if 2 < len(visits) <= MOST_COMMON_OCCASIONS else schedule.observed_positions
    if word in ("estimate", "observed"):
        return schedule.observed_positions
    try:
        positions = np.array(option, dtype=float)
    except ValueError:
        positions = np.array([np.nan])
    if not np.isfinite(positions).all() or not len(positions) == len(set(positions)) == len(visits):
        raise InputError(
            f"--time-positions must be estimate, observed, or {len(visits)} different numbers, "
            f"one for each of the visits {listing(visits)}; it is '{','.join(option)}'."
        )
    return positions


def estimate_positions(
    genes: Genes, correlations: Floats | None, most_blocks: int, progress: Progress
) -> Floats:
    """Maximise the CAR1 likelihood, the least correlated visits being held at 0 and 1.

    `correlations` are genes × the schedule's pairs. Without them, the residuals' are used.
    """
    genes = genes.within_subjects()
    usual_trials = 2 * len(genes.solver.schedule.layout.visits)
    with progress.stage("Estimating time positions", usual_trials) as stage:
        if correlations is None:
            correlations = residual_correlations(genes, stage)
        positions, free = _first_guess(genes.solver.schedule, np.median(correlations, axis=0))
        return _search(_likelihood(genes, genes.spread(most_blocks), free, stage), positions, free)


def _search(likelihood: Likelihood, positions: Floats, free: np.ndarray) -> Floats:
    positions, height = _climb(likelihood, positions, free)
    # No climb can change the visits' order, since the likelihood is nil where two meet.
    for rank in range(len(free) - 1):
        pair = free[np.argsort(positions[free])][rank : rank + 2]
        swapped = positions.copy()
        swapped[pair] = positions[pair[::-1]]
        if likelihood(swapped)[0] > height:
            positions, height = _climb(likelihood, swapped, free)
    return positions


def _first_guess(schedule: Schedule, typical: Floats) -> tuple[Floats, np.ndarray]:
    visits = len(schedule.layout.visits)
    first, second = schedule.visit[schedule.first], schedule.visit[schedule.second]
    seen = (schedule.pair_counts > 0) & (first != second)
    correlation = np.full((visits, visits), np.median(typical[seen]) if seen.any() else 0.0)
    correlation[first[seen], second[seen]] = correlation[second[seen], first[seen]] = typical[seen]
    np.fill_diagonal(correlation, np.inf)
    one, zero = np.unravel_index(np.argmin(correlation), correlation.shape)
    if one == 0:  # τ and 1 − τ are the same answer; start at the first visit where that is an end
        one, zero = zero, one
    distance = -np.log(np.clip(correlation, 0.01, 0.99))
    share = distance[zero] / (distance[zero] + distance[one])
    free = np.setdiff1d(np.arange(visits), [zero, one])
    positions = np.zeros(visits)
    positions[one] = 1
    positions[free[np.argsort(share[free], kind="stable")]] = np.arange(1, visits - 1) / (
        visits - 1
    )
    return positions, free


def _likelihood(genes: Genes, blocks: np.ndarray, free: np.ndarray, stage: Stage) -> Likelihood:
    schedule = genes.solver.schedule
    nudges = 1e-6 * np.eye(len(schedule.layout.visits))[free]

    def likelihood(positions: Floats) -> tuple[float, Floats]:
        distances = schedule.distances(positions)
        stretch = np.array([schedule.distances(positions + nudge) - distances for nudge in nudges])
        solver = ChainSolver.at(genes.pair_solver, distances, pooled=False)
        model, stretch = Decay(solver, distances), stretch[:, solver.pairs]

        def work(batch: Batch) -> tuple[Floats, Floats]:
            fit = model.fit(batch)
            # At each gene's best ρ and σ², only the direct effect of τ is left in the gradient.
            scores = solver.scores(batch, fit.correlations)
            by_distance = -scores * fit.correlations * np.exp(fit.parameters)
            deviances = solver.solve(batch, fit.correlations).deviances(batch.df)
            return deviances, 1e6 * stretch @ by_distance

        deviances, gradients = genes.under(solver).map(work, stage, blocks)
        stage.advance()
        return -0.5 * float(np.nansum(deviances)), np.nan_to_num(from_blocks(gradients))

    return likelihood


def _climb(likelihood: Likelihood, positions: Floats, free: np.ndarray) -> tuple[Floats, float]:
    """Newton's method, with the genes' own gradients standing in for the curvature."""
    height, gradients = likelihood(positions)
    order = np.argsort(positions)
    for _ in range(_MOST_STEPS):
        step = np.zeros(len(positions))
        step[free] = np.linalg.lstsq(gradients, np.ones(len(gradients)))[0]
        while np.abs(step).max() > _PRECISION:
            if np.diff((positions + step)[order]).min() > _LEAST_GAP:
                reached, gradients_there = likelihood(positions + step)
                if reached > height:
                    break
            step /= 2
        else:
            break
        positions, height, gradients = positions + step, reached, gradients_there
    return positions, height
