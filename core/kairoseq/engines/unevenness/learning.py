"""Finding the unevenness at which simulated residuals look like the real ones."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import zeta

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.unevenness.noise import Unevenness, bands_of
from kairoseq.engines.unevenness.samples import Samples
from kairoseq.engines.unevenness.squares import Squares
from kairoseq.kernels.blocks import empty, from_blocks
from kairoseq.stats.least_squares import GappyLeastSquares
from kairoseq.stats.moderation import garrote, robust_sd

BLOCKS_TO_JUDGE_BY = 96
_BLOCKS_PER_BAND = 16
_MOST_BANDS = 4
_FEWEST_GENES = 20
_STEPS = 3
_MOST_WITNESSES = 4  # a subject's samples stray together, so more of them add little
_HARMLESS_EXCESS = 0.12  # of a log variance
_BEYOND_CHANCE = 2.5  # standard errors
_MOST_SPREAD = 2.0  # that of a t distribution with under 2 degrees of freedom
_USUAL_SPREAD = 0.5  # of single samples, in the more uneven of the real studies
_FIRST_SLOPE, _LEAST_SLOPE = 0.25, 0.05  # of the inequality in the spread; ½ with endless samples
_FAR_OUT = 0.01  # the share of simulated genes whose farthest sample counts as an outlier
_OUTLIERS_THAT_SHOW = 0.4  # a sample with an outlier's variance often lies near the mean

Simulation = Callable[[Unevenness], Squares]


def learn_unevenness(
    samples: Samples,
    residuals: Floats,
    noise: Floats,
    root_weights: Floats,
    prior_df: Floats | float,
    seed: int,
) -> Unevenness:
    """From weighted least-squares `residuals`, and the model's `noise` for the same genes.

    A weight of 0 is a missing value, and a gene of NaN has no say. `prior_df` is that of the
    genes' variances.
    """
    count, basis = residuals.shape[1], samples.basis
    judges = np.isfinite(residuals + root_weights).all(axis=1, keepdims=True)
    present = (root_weights > 0) | ~judges
    gaps = not present.all()
    present = present if gaps else present[:1, :, :1]
    residuals, root_weights = (np.where(judges, x, np.nan) for x in (residuals, root_weights))
    bands = int(np.clip(len(residuals) // _BLOCKS_PER_BAND, 1, _MOST_BANDS))
    if np.bincount(bands_of(len(noise), bands), judges.sum(axis=(1, 2))).min() < 5 * _FEWEST_GENES:
        bands = 1
    spreads = np.zeros((bands, len(samples.levels) + 1))
    most = _MOST_SPREAD
    if samples.scarce:
        # So few residuals hardly show uneven samples, but those would spread the genes' variances.
        witnesses = samples.free.sum() ** 2 / np.sum(samples.free**2)
        most = min(witnesses * np.mean(zeta(2, prior_df / 2)), most)
    unchecked = min(_USUAL_SPREAD, most) * samples.unchecked.any()
    world = Unevenness(samples, np.ones(count), np.ones(count), spreads, unchecked)
    if judges.sum() < _FEWEST_GENES:
        return world

    def simulated(world: Unevenness) -> Squares:
        drawn = empty(*noise.shape[:2])
        drawn[:] = noise
        if world.found:
            world.apply(drawn, world.scales(len(noise), np.random.default_rng(seed)))
        drawn /= np.where(present, root_weights, np.inf) if gaps else root_weights
        if gaps:
            gappy = GappyLeastSquares(basis, present.mT.reshape(-1, count))
            rest = gappy.residuals(from_blocks(drawn)).reshape(len(drawn), -1, count).mT
        else:
            rest = drawn - basis @ (basis.T @ drawn)
        return Squares(samples, rest * root_weights, present)

    observed = Squares(samples, residuals, present)
    world, expected = _with_noisy_cells(world, observed, simulated)
    usual = expected.shares
    world, expected = _with_spreads(world, observed, expected, simulated, most)
    return world if samples.scarce else _with_outliers(world, observed, expected, usual)


def _with_noisy_cells(
    world: Unevenness, observed: Squares, simulated: Simulation
) -> tuple[Unevenness, Squares]:
    """Groups whose subjects differ more in all genes, and their visits that vary more."""
    expected, samples = simulated(world), world.samples
    levels = samples.levels["groups"], samples.levels["visits"]
    noisy = [
        _noisy(seen, made, level, samples.free)
        for seen, made, level in zip(observed.shares, expected.shares, levels, strict=True)
    ]
    # Fitting spreads a cell's noise over others' residuals, so one step falls short.
    for _ in range(_STEPS if np.any(noisy) else 0):
        factors = world.lasting, world.passing
        lasting, passing = (
            np.maximum(factor * _ratios(seen, made, level) ** own, 1)
            for factor, seen, made, level, own in zip(
                factors, observed.shares, expected.shares, levels, noisy, strict=True
            )
        )
        world = replace(world, lasting=lasting, passing=passing)
        expected = simulated(world)
    return world, expected


def _with_spreads(
    world: Unevenness, observed: Squares, expected: Squares, simulated: Simulation, most: float
) -> tuple[Unevenness, Squares]:
    usual, bands = expected.shares, len(world.spreads)
    target, error = observed.inequality(usual, bands)
    start = reached = expected.inequality(usual, bands)[0]
    uneven = target - start > _BEYOND_CHANCE * np.sqrt(2) * error
    slopes = np.full(target.shape, _FIRST_SLOPE)
    for step in range(_STEPS if uneven.any() else 0):
        if step:
            expected = simulated(world)
            reached = expected.inequality(usual, bands)[0]
            slopes = np.clip((reached - start) / np.maximum(world.spreads, 1e-3), _LEAST_SLOPE, 0.5)
        spreads = np.clip(world.spreads + (target - reached) / slopes, 0, most)
        world = replace(world, spreads=spreads * uneven)
    return world, expected


def _with_outliers(
    world: Unevenness, observed: Squares, expected: Squares, usual: list[Floats]
) -> Unevenness:
    """A few genes are far less even than the average, and it is they that head a table."""
    shares, odds = observed.farthest(usual)
    far = odds > np.quantile(expected.farthest(usual)[1], 1 - _FAR_OUT)
    by_chance = _FAR_OUT * len(far)
    if far.sum() - by_chance < _BEYOND_CHANCE * np.sqrt(2 * by_chance):
        return world
    rate = min((far.mean() - _FAR_OUT) / _OUTLIERS_THAT_SHOW, 1.0)
    return replace(world, outlier_rate=rate, outlier_shares=tuple(np.minimum(shares[far], 0.95)))


def _ratios(observed: Floats, expected: Floats, level: Ints) -> Floats:
    return ((np.bincount(level, observed) + 1e-3) / (np.bincount(level, expected) + 1e-3))[level]


def _noisy(observed: Floats, expected: Floats, level: Ints, free: Floats) -> Floats:
    """For each sample, the share of its level's excess log variance that is not chance.

    Genes move together, so chance is judged by how much single samples differ.
    """
    judged = expected > 1e-3
    if not judged.any():
        return np.zeros(len(level))
    spread = robust_sd(np.log(observed / expected)[judged])
    df = np.minimum(np.bincount(level, free), _MOST_WITNESSES)[level]
    chance = np.maximum(2 * spread / np.sqrt(df), _HARMLESS_EXCESS)
    excess = np.maximum(np.log(_ratios(observed, expected, level)), chance)
    return garrote(excess, chance) / excess
