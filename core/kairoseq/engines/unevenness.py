"""How much less even real noise is than a model's, so that simulated noise can be made as uneven.

A test that leans on a few samples is only as good as the assumption that those are no noisier
than the rest. Two things break it: a group or a visit that varies more in most genes, and single
genes that vary more in one group, at one visit or in one sample. Both are measured in the
residuals, against simulated noise that went through the same fit.

Arrays are blocks × samples × lanes, with the blocks in order of expression.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import chdtri

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.kernels.algebra import apply_sums
from kairoseq.kernels.blocks import as_sums, empty
from kairoseq.kernels.lanes import LANES
from kairoseq.kernels.plan import Sums
from kairoseq.layout.model import Layout
from kairoseq.stats.moderation import garrote, inverse_trigamma, robust_sd

BLOCKS_TO_JUDGE_BY = 96
_BLOCKS_PER_BAND = 16
_MOST_BANDS = 4
_FEWEST_GENES = 50
_MOST_VISITS, _STAGES = 12, 4
_STEPS = 3
_MOST_WITNESSES = 4  # a subject's samples stray together, so more of them add little
_HARMLESS_EXCESS = 0.12  # of a log variance
_BEYOND_CHANCE = 2.5  # standard errors
_MOST_SPREAD = 2.0  # that of a t distribution with under 2 degrees of freedom
_USUAL_SPREAD = 0.5  # of single samples, in the more uneven of the real studies
_LEAST_FREE, _FEWEST_DF = 0.01, 7.5
_FIRST_SLOPE, _LEAST_SLOPE = 0.25, 0.05  # of the inequality in the spread; ½ with endless samples
_QUANTILES = (np.arange(4096) + 0.5) / 4096


def stages_of(layout: Layout) -> Ints:
    """Each sample's visit or, where visits have too few samples to judge, its stretch of time."""
    sizes = layout.samples.groupby(["group", "visit"], observed=True).size()
    if sizes.median() >= 2 and len(layout.visits) <= _MOST_VISITS:
        return layout.visit
    bounds = np.quantile(layout.visit, np.arange(1, _STAGES) / _STAGES)
    return np.searchsorted(bounds, layout.visit)


@dataclass(frozen=True)
class Samples:
    """What the design says of them."""

    layout: Layout
    basis: Floats  # orthonormal, samples × rank

    @cached_property
    def free(self) -> Floats:
        """Each sample's share of the residual degrees of freedom."""
        return np.maximum(1 - np.sum(self.basis**2, axis=1), 1e-9)

    @cached_property
    def unchecked(self) -> Mask:
        """Samples that the model fits exactly, where too few residuals can speak for them."""
        return (self.free < _LEAST_FREE) & (self.free.sum() < _FEWEST_DF)

    @cached_property
    def levels(self) -> tuple[Ints, Ints, Ints]:
        """Each sample's group, its cell of group and time, and itself."""
        layout = self.layout
        group = np.unique(layout.membership, axis=0, return_inverse=True)[1]
        stage, count = stages_of(layout), len(group)
        return group, np.unique(group * count + stage, return_inverse=True)[1], np.arange(count)

    def lasting(self, values: Floats) -> Floats:
        """The mean of each sample's subject, or else of its cage; 0 for a sample on its own."""
        if self._units[-1] + 1 == len(self._units):
            return np.zeros((1, values.shape[1], 1))
        means = empty(len(values), int(self._units[-1]) + 1)
        apply_sums(self._means, np.ascontiguousarray(values), means)
        return means[:, self._units]

    @cached_property
    def _units(self) -> Ints:
        layout = self.layout
        return layout.subject if layout.repeated or layout.cage is None else layout.cage

    @cached_property
    def _means(self) -> Sums:
        sizes = np.bincount(self._units)[:, None]
        return as_sums((self._units == np.arange(len(sizes))[:, None]) * (sizes > 1) / sizes)


@dataclass(frozen=True)
class Unevenness:
    samples: Samples
    lasting: Floats  # for each sample, the factor of the variance of its subject's mean
    passing: Floats  # and of the rest
    # Bands of expression × `Samples.levels`: the variance, among genes, of a log variance.
    spreads: Floats

    @cached_property
    def found(self) -> bool:
        noisy = (self.lasting > 1).any() or (self.passing > 1).any()
        return bool(self.spreads.any() or noisy or self.samples.unchecked.any())

    @property
    def estimates(self) -> dict[str, float]:
        """As run.json holds them."""
        spreads = zip(("groups", "visits", "samples"), self.spreads.mean(axis=0), strict=True)
        noisiest = {"noisiest_group": self.lasting.max(), "noisiest_visit": self.passing.max()}
        return {k: float(v) for k, v in (dict(spreads) | noisiest).items()}

    def scales(self, blocks: int, random: np.random.Generator) -> Floats:
        """Random scales of the passing noise, for blocks spread over the range of expression."""
        band = _bands(blocks, len(self.spreads))[:, None, None]
        variances = np.tile(self.passing[:, None], (blocks, 1, LANES))
        for level, spreads in zip(self.samples.levels, self.spreads.T, strict=True):
            if spreads.any():
                shape = blocks, level.max() + 1, LANES
                drawn = random.integers(len(_QUANTILES), size=shape, dtype=np.uint16)
                variances *= np.array([_variances(each) for each in spreads])[band, drawn][:, level]
        if (unchecked := self.samples.unchecked).any():
            picks = random.integers(len(_QUANTILES), size=(blocks, unchecked.sum(), LANES))
            variances[:, unchecked] *= _variances(_USUAL_SPREAD)[picks]
        # The spread of whole genes' variances is in the model already.
        free = self.samples.free
        variances /= (free / free.sum() @ variances)[:, None]
        return np.sqrt(variances, out=variances)

    def apply(self, noise: Floats, scales: Floats) -> Floats:
        """Overwrites `noise`."""
        lasting = self.samples.lasting(noise)
        noise -= lasting
        noise *= scales
        if (self.lasting > 1).any():
            lasting *= np.sqrt(self.lasting)[:, None]
        noise += lasting
        return noise


def learn_unevenness(
    samples: Samples, residuals: Floats, noise: Floats, root_weights: Floats, seed: int
) -> Unevenness:
    """From weighted least-squares `residuals`, and the model's `noise` for the same genes.

    A gene with a weight of 0, which is a missing value, has no say.
    """
    count, basis = residuals.shape[1], samples.basis
    complete = np.all(root_weights > 0, axis=1, keepdims=True)
    residuals, root_weights = (np.where(complete, x, np.nan) for x in (residuals, root_weights))
    bands = int(np.clip(len(residuals) // _BLOCKS_PER_BAND, 1, _MOST_BANDS))
    if np.bincount(_bands(len(noise), bands), complete.sum(axis=(1, 2))).min() < _FEWEST_GENES:
        bands = 1
    world = Unevenness(samples, np.ones(count), np.ones(count), np.zeros((bands, 3)))
    if complete.sum() < _FEWEST_GENES:
        return world

    def simulated(world: Unevenness) -> _Squares:
        drawn = empty(*noise.shape[:2])
        drawn[:] = noise
        if world.found:
            world.apply(drawn, world.scales(len(noise), np.random.default_rng(seed)))
        drawn /= root_weights
        drawn -= basis @ (basis.T @ drawn)
        drawn *= root_weights
        return _Squares(samples, drawn)

    observed, expected = _Squares(samples, residuals), simulated(world)
    group, cell, _ = samples.levels
    noisy = [
        _noisy(*pair, level, samples.free)
        for pair, level in zip(
            zip(observed.shares, expected.shares, strict=True), (group, cell), strict=True
        )
    ]
    # Fitting spreads a cell's noise over others' residuals, so one step falls short.
    for _ in range(_STEPS if np.any(noisy) else 0):
        lasting, passing = (
            np.maximum(factor * _ratios(seen, made, level) ** own, 1)
            for factor, seen, made, level, own in zip(
                (world.lasting, world.passing),
                observed.shares,
                expected.shares,
                (group, cell),
                noisy,
                strict=True,
            )
        )
        world = replace(world, lasting=lasting, passing=passing)
        expected = simulated(world)

    usual = expected.shares[1]
    target, error = observed.inequality(usual, bands)
    start = reached = expected.inequality(usual, bands)[0]
    uneven = target - start > _BEYOND_CHANCE * np.sqrt(2) * error
    slopes = np.full(target.shape, _FIRST_SLOPE)
    for step in range(_STEPS if uneven.any() else 0):
        if step:
            reached = simulated(world).inequality(usual, bands)[0]
            slopes = np.clip((reached - start) / np.maximum(world.spreads, 1e-3), _LEAST_SLOPE, 0.5)
        spreads = np.clip(world.spreads + (target - reached) / slopes, 0, _MOST_SPREAD)
        world = replace(world, spreads=spreads * uneven)
    return world


class _Squares:
    """Squared residuals, apart for the subjects' means and the rest. NaN genes do not count."""

    def __init__(self, samples: Samples, residuals: Floats) -> None:
        self._samples = samples
        lasting = samples.lasting(residuals)
        self._passing = (residuals - lasting) ** 2 + 1e-30
        lasting, total = lasting**2, self._passing.mean(axis=1, keepdims=True)
        parts = lasting / (total + lasting.mean(axis=1, keepdims=True)), self._passing / total
        self.shares = [np.nanmean(part, axis=(0, 2)) + 1e-9 for part in parts]

    def inequality(self, usual: Floats, bands: int) -> tuple[Floats, Floats]:
        """Bands × levels: what each level adds to the genes' Theil index, and its error."""
        free = self._samples.free
        shares = self._passing * (free / usual)[:, None]
        shares /= shares.sum(axis=1, keepdims=True)
        indices = []
        for level in self._samples.levels:
            members = None if level.max() + 1 == len(level) else np.eye(level.max() + 1)[level].T
            own, fair = (shares, free) if members is None else (members @ shares, members @ free)
            indices.append(
                np.einsum("bil,bil->bl", own, np.log(own / (fair / fair.sum())[:, None]))
            )
        added = np.diff(indices, axis=0, prepend=0)
        band = _bands(len(shares), bands)
        parts = [added[:, band == each].reshape(len(added), -1) for each in range(bands)]
        errors = [np.nanstd(part, axis=1) / np.sqrt(np.isfinite(part[0]).sum()) for part in parts]
        return np.array([np.nanmean(part, axis=1) for part in parts]), np.array(errors) + 1e-6


def _bands(blocks: int, bands: int) -> Ints:
    return np.arange(blocks) * bands // blocks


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


def _variances(spread: float) -> Floats:
    """Quantiles of the inverse χ² whose logarithm has this variance: they make normal noise t."""
    if spread < 1e-3:
        return np.ones(len(_QUANTILES))
    df = 2 * inverse_trigamma(spread)
    coarse = _QUANTILES[np.r_[0:16, 16:4080:32, 4080:4096]]
    return np.exp(np.interp(_QUANTILES, coarse, np.log(df / chdtri(df, coarse))))
