"""Making a model's noise uneven."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtri

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.unevenness.samples import Samples
from kairoseq.kernels.lanes import LANES
from kairoseq.stats.moderation import inverse_trigamma

_QUANTILES = (np.arange(4096) + 0.5) / 4096


@dataclass(frozen=True)
class Scales:
    """Of some blocks of genes: each sample's passing noise, and each unit's lasting level."""

    passing: Floats
    lasting: Floats

    def __getitem__(self, blocks: Ints) -> "Scales":
        return Scales(self.passing[blocks], self.lasting[blocks])


@dataclass(frozen=True)
class Unevenness:
    samples: Samples
    lasting: Floats  # for each sample, the factor of the variance of its subject's mean
    passing: Floats  # and of the rest
    # The variance, among genes, of a log variance. Bands of expression × `Samples.levels`, of the
    # passing noise, and then a column for the lasting levels.
    spreads: Floats
    unchecked_spread: float  # a further one, for `Samples.unchecked`
    # The share of genes with one sample far out, and some parts of such genes' squares that it has.
    outlier_rate: float = 0.0
    outlier_shares: tuple[float, ...] = ()

    @cached_property
    def found(self) -> bool:
        noisy = (self.lasting > 1).any() or (self.passing > 1).any()
        return bool(self.spreads.any() or noisy or self.outlier_rate or self.unchecked_spread)

    @property
    def estimates(self) -> dict[str, float]:
        """As run.json holds them."""
        spreads = zip((*self.samples.levels, "levels"), self.spreads.mean(axis=0), strict=True)
        others = {
            "outliers": self.outlier_rate,
            "noisiest_group": self.lasting.max(),
            "noisiest_visit": self.passing.max(),
        }
        return {k: float(v) for k, v in (dict(spreads) | others).items()}

    def scales(self, blocks: int, random: np.random.Generator) -> Scales:
        """At random, for blocks spread over the range of expression."""
        samples, band = self.samples, bands_of(blocks, len(self.spreads))[:, None, None]

        def drawn(spreads: Floats, rows: int) -> Floats:
            picks = random.integers(len(_QUANTILES), size=(blocks, rows, LANES), dtype=np.uint16)
            return np.array([_variances(each) for each in spreads])[band, picks]

        passing = np.tile(self.passing[:, None], (blocks, 1, LANES))
        for level, spreads in zip(samples.levels.values(), self.spreads.T, strict=False):
            if spreads.any():
                passing *= drawn(spreads, level.max() + 1)[:, level]
        if self.unchecked_spread:
            spreads = np.full(len(self.spreads), self.unchecked_spread)
            passing[:, samples.unchecked] *= drawn(spreads, samples.unchecked.sum())
        if self.outlier_rate:
            block, lane = np.nonzero(random.random((blocks, LANES)) < self.outlier_rate)
            share = random.choice(self.outlier_shares, len(block))
            sample = random.integers(len(self.passing), size=len(block))
            passing[block, sample, lane] = passing[block, :, lane].sum(axis=1) * share / (1 - share)
        # The spread of whole genes' variances is in the model already.
        passing /= (samples.free / samples.free.sum() @ passing)[:, None]

        lasting = np.ones((blocks, 1, 1))
        if self.spreads[:, -1].any():
            lasting = drawn(self.spreads[:, -1], samples.units[-1] + 1)
            free = np.bincount(samples.units, samples.free) / np.bincount(samples.units)
            lasting /= (free / free.sum() @ lasting)[:, None]
        return Scales(np.sqrt(passing, out=passing), np.sqrt(lasting))

    def apply(self, noise: Floats, scales: Scales) -> Floats:
        """Overwrites `noise`."""
        if self.samples.independent:
            noise *= scales.passing
            return noise
        means, units = self.samples.unit_means(noise), self.samples.units
        noise -= means[:, units]
        noise *= scales.passing
        lasting = (means * scales.lasting)[:, units]
        if (self.lasting > 1).any():
            lasting *= np.sqrt(self.lasting)[:, None]
        noise += lasting
        return noise


def bands_of(blocks: int, bands: int) -> Ints:
    return np.arange(blocks) * bands // blocks


def _variances(spread: float) -> Floats:
    """Quantiles of the inverse χ² whose logarithm has this variance: they make normal noise t."""
    if spread < 5e-3:
        return np.ones(len(_QUANTILES))
    df = 2 * inverse_trigamma(spread)
    coarse = _QUANTILES[np.r_[0:16, 16:4080:32, 4080:4096]]
    return np.exp(np.interp(_QUANTILES, coarse, np.log(df / chdtri(df, coarse))))
