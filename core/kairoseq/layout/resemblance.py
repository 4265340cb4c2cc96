"""Evidence from the counts: whether samples with one label resemble each other more than others."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints, Mask

_GENES = 1000
_FEWEST_GENES = 5
_ALMOST_SURELY, _PROBABLY = 0.999, 0.95
# Thousands of genes can prove a correlation that is too slight to move any p-value.
_SLIGHT = 0.03
# With less than this, pairing the samples or not makes next to no difference.
NEGLIGIBLE = 0.1
_TWINS = 0.6


@dataclass(frozen=True)
class Excess:
    """How much more pairs with one label correlate than other pairs."""

    size: float = 0.0
    low: float = -np.inf  # it is almost surely more than this,
    high: float = np.inf  # and probably less than this

    @property
    def clear(self) -> bool:
        return self.low > 0 and self.size > _SLIGHT


class Resemblance:
    """Correlations between samples, in what group and time leave of the best-measured genes.

    Nothing is computed until a question is asked, and a clean sheet raises none.
    """

    def __init__(self, values: Floats, are_counts: bool, group: Ints, times: Floats) -> None:
        self._values, self._are_counts = values, are_counts
        self.group, self._times = group, times
        self.cell = codes(group, times)
        self._explained: tuple[Floats, ...] = ()

    def among(
        self,
        label: Ints,
        units: Ints | None = None,
        *,
        strata: Ints,
        across: bool | None = None,
        within: Ints | None = None,
    ) -> Excess:
        """Compare pairs of `units` (by default, samples) that share a `label` with other pairs.

        Every argument has an entry for each sample; negative units are left out. Taking out the
        means sets the units of one stratum against each other, so such pairs are compared apart.
        `across` keeps only pairs from two strata (True) or from one (False), and `within` only
        pairs that agree in it.
        """
        correlations = self._between_samples if units is None else self.correlations(units)
        units = np.arange(len(label)) if units is None else units
        first = np.unique(units, return_index=True)[1][int((units < 0).any()) :]
        same, together = (_equal(each[first]) for each in (label, strata))
        wanted = np.triu(np.ones_like(same), 1)
        if across is not None:
            wanted &= together != across
        if within is not None:
            wanted &= _equal(within[first])
        if self.genes < _FEWEST_GENES:
            return Excess()
        return _excess(correlations[wanted], same[wanted], together[wanted], self.genes)

    def correlations(self, units: Ints) -> Floats:
        """Between the means of the units' samples, in the order of the units' numbers."""
        kept = units >= 0
        totals = pd.DataFrame(self._residuals[kept]).groupby(units[kept]).sum().to_numpy()
        directions = totals / np.maximum(np.linalg.norm(totals, axis=1, keepdims=True), 1e-9)
        return directions @ directions.T

    def twins(self) -> Mask:
        """Pairs in one group and visit that are far more alike than either is to any other."""
        close = (self._between_samples > _TWINS) & _equal(self.cell)
        others = np.where(close, -1, self._between_samples).max(axis=1)
        twins = close & (1 - self._between_samples < (1 - others[:, None]) / 3)
        np.fill_diagonal(twins, False)
        return twins & twins.T

    def without(self, columns: Floats) -> "Resemblance":
        """The same, once these columns (samples × any number) have explained what they can."""
        rest = Resemblance(self._values, self._are_counts, self.group, self._times)
        rest._explained = (*self._explained, columns)
        return rest if columns.size else self

    @property
    def genes(self) -> int:
        return self._residuals.shape[1]

    @cached_property
    def _between_samples(self) -> Floats:
        return self.correlations(np.arange(len(self.cell)))

    @cached_property
    def means(self) -> Floats:
        """Columns that span a mean for each group and visit, or a curve where visits are thin."""
        cells = int(self.cell.max()) + 1
        if cells <= min(0.6 * len(self.cell), 300):
            return np.eye(cells)[self.cell]
        groups = np.eye(self.group.max() + 1)[self.group]
        place = pd.Series(self._times).rank(pct=True).to_numpy()
        degree = int(np.clip(len(place) // (3 * groups.shape[1]) - 1, 0, 4))
        return np.hstack([groups * place[:, None] ** power for power in range(degree + 1)])

    @cached_property
    def _expression(self) -> Floats:
        """Samples × genes, on a log scale, with each sample's typical gene at the same level."""
        level = self._values.sum(axis=1)
        usable = np.flatnonzero(level > 0 if self._are_counts else np.isfinite(level))
        best = np.sort(usable[np.argsort(-level[usable], kind="stable")[:_GENES]])
        values = self._values[best].T
        values = np.log2(values + 0.5) if self._are_counts else values
        values = values - values.mean(axis=0)
        return values - np.median(values, axis=1, keepdims=True) if len(best) else values

    @cached_property
    def _residuals(self) -> Floats:
        means = np.column_stack([self.means, *self._explained])
        residuals = self._expression - means @ (np.linalg.pinv(means, 1e-9) @ self._expression)
        spread = residuals.std(axis=0)
        return residuals[:, spread > 1e-9] / spread[spread > 1e-9]


def codes(*columns: object) -> Ints:
    """A number for each combination of the columns' values, in their sorted order."""
    combined: Ints = np.zeros(1, dtype=np.int64)
    for column in columns:
        level, levels = pd.factorize(np.asarray(column), sort=True, use_na_sentinel=False)
        combined = np.unique(combined * len(levels) + level, return_inverse=True)[1]
    return combined


def _equal(labels: Ints) -> Mask:
    return labels[:, None] == labels


def _excess(correlations: Floats, same: Mask, together: Mask, genes: int) -> Excess:
    """A regression on `same`, with one intercept for pairs within a stratum and one for others."""
    from scipy.special import ndtri, stdtrit

    label, spread = same.astype(float), correlations.copy()
    for kind in (together, ~together):
        if kind.any():
            label[kind] -= label[kind].mean()
            spread[kind] -= spread[kind].mean()
    # Residuals add up to zero, so the pairs repeat each other: they count for half.
    information, df = label @ label / 2, len(label) / 2 - 1
    if information < 1e-9 or df < 2:
        return Excess()
    size = label @ spread / (label @ label)
    scatter = np.sum((spread - size * label) ** 2) / (2 * df)
    levels = np.array([_ALMOST_SURELY, _PROBABLY])
    below, above = np.maximum(
        stdtrit(df, levels) * np.sqrt(scatter / information),
        ndtri(levels) / np.sqrt(genes * information),  # independent genes alone scatter so much
    )
    return Excess(float(size), float(size - below), float(size + above))
