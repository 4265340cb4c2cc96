"""The sets of samples that may share a variance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.model import Design
from kairoseq.design.quick_test import QuickTest
from kairoseq.kernels.algebra import apply_sums
from kairoseq.kernels.blocks import empty, sparse_sums
from kairoseq.layout.model import Layout

_MOST_VISITS, _STAGES = 12, 4
_LEAST_FREE, _FEWEST_DF = 0.25, 7.5
# With fewer, a noisy subject cannot be told from a noisy sample of it.
_SAMPLES_THAT_SHOW_A_NOISY_SUBJECT = 5


def stages_of(layout: Layout) -> Ints:
    """Each sample's visit or, where visits have too few samples to judge, its stretch of time."""
    sizes = layout.samples.groupby(["group", "visit"], observed=True).size()
    if sizes.median() >= 2 and len(layout.visits) <= _MOST_VISITS:
        return layout.visit
    bounds = np.quantile(layout.visit, np.arange(1, _STAGES) / _STAGES)
    return np.searchsorted(bounds, layout.visit)


def shows_its_noise(values: Floats, design: Design) -> Mask:
    """The genes whose residuals are noise. Through a few samples, a curve also misses responses."""
    samples, rank = design.matrix.shape
    if design.summary.time_model == "factor" or samples - rank >= _FEWEST_DF:
        return np.ones(len(values), dtype=bool)
    filled = np.where(np.isnan(values), np.nanmean(values, axis=1, keepdims=True), values)
    return ~QuickTest(filled, design.matrix).rejects(np.ones((samples, 1)))


@dataclass(frozen=True)
class Samples:
    """What the design says of them."""

    layout: Layout
    basis: Floats  # orthonormal, samples × rank

    @cached_property
    def free(self) -> Floats:
        """Each sample's share of the residual degrees of freedom."""
        return np.maximum(1 - np.sum(self.basis**2, axis=1), 1e-9)

    @property
    def scarce(self) -> bool:
        """Whether there are too few residuals to say much of any one sample."""
        return bool(self.free.sum() < _FEWEST_DF)

    @cached_property
    def unchecked(self) -> Mask:
        """Samples that the model all but fits, where too few residuals can speak for them."""
        return (self.free < _LEAST_FREE) & self.scarce

    @cached_property
    def levels(self) -> dict[str, Ints]:
        """Each sample's group, its cell of group and time, perhaps its subject, and itself."""
        layout = self.layout
        group = np.unique(layout.membership, axis=0, return_inverse=True)[1]
        stage, count = stages_of(layout), len(group)
        levels = {
            "groups": group,
            "visits": np.unique(group * count + stage, return_inverse=True)[1],
        }
        if np.median(np.bincount(layout.subject)) >= _SAMPLES_THAT_SHOW_A_NOISY_SUBJECT:
            levels["subjects"] = np.unique(group * count + layout.subject, return_inverse=True)[1]
        return levels | {"samples": np.arange(count)}

    @cached_property
    def units(self) -> Ints:
        """What a sample shares its lasting level with: its subject, or else its cage."""
        layout = self.layout
        return layout.subject if layout.repeated or layout.cage is None else layout.cage

    @property
    def independent(self) -> bool:
        return bool(self.units[-1] + 1 == len(self.units))

    @cached_property
    def lopsided(self) -> bool:
        """Whether a small group's units weigh far more than others, so that one odd level tells.

        Between equal groups, odd levels would only make the null lighter, and real genes include
        the opposite too: levels that fall into a few classes, as by genotype.
        """
        sizes = [len(np.unique(self.units[own])) for own in self.layout.membership.T]
        return not (self.independent or self.layout.groups_within) and 2 * min(sizes) < max(sizes)

    def unit_means(self, values: Floats) -> Floats:
        """0 for a sample on its own, whose level cannot be told from its passing noise."""
        sizes = np.bincount(self.units)[self.units]
        return added_up(values, self.units, (sizes > 1) / sizes)


def added_up(values: Floats, level: Ints, factors: Floats | float = 1.0) -> Floats:
    """Over the samples of each value of `level`."""
    sums = empty(len(values), int(level.max()) + 1)
    plan = sparse_sums(level, np.arange(len(level)), factors, sums.shape[1])
    apply_sums(plan, np.ascontiguousarray(values), sums)
    return sums
