"""Listing the elements of a design's normal matrix, and their pair sums (see `kernels.plan`)."""

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.sparsity import cell_basis, elimination_order, local_basis
from kairoseq.errors import InputError
from kairoseq.kernels.blocks import indices, packed_index, starts, without_rounding_error
from kairoseq.kernels.plan import Indices, Normal, PairSums, Sums

MOST_PRODUCTS = 10_000_000
MOST_PAIR_SUMS = 2_000_000
_ALIASED = 1e-9


class TooManySums(InputError):
    pass


class NormalLayout:
    """The columns are the design's, then y, then the indicator of a sample's own cage.

    The design's are first multiplied by `change`, if there is one, and put in `order`.
    """

    def __init__(self, matrix: Floats, schedule: Schedule) -> None:
        (samples, rank), matrix = matrix.shape, without_rounding_error(matrix)
        layout, self.change = schedule.layout, None
        # Gaps leave out columns, by whose count a gene's degrees of freedom are known.
        if layout.repeated and not schedule.gaps:
            sparser = cell_basis(matrix, layout.membership, layout.visit)
            matrix, self.change = sparser or local_basis(matrix, layout.visit) or (matrix, None)
        self.order, self.factorising = elimination_order(matrix, layout.subject)
        self._cage, self._size = layout.cage, rank + 1
        self._aliased = _ALIASED * schedule.gaps
        ones = np.ones((samples, 1 + (self._cage is not None)))
        # Column c of Z is factors[:, c] times the rows of the data from source[c] on.
        self.factors = np.column_stack([matrix[:, self.order], ones])
        self.source = samples * np.maximum(np.arange(self.factors.shape[1]) - rank + 1, 0)
        self._in_cage = np.zeros((0, self._size + 1), dtype=bool)
        if self._cage is not None:
            self._in_cage = np.zeros((self._cage.max() + 1, self._size + 1), dtype=bool)
            np.logical_or.at(self._in_cage, self._cage, self.factors != 0)
        self._triangle = self._size * (self._size + 1) // 2
        self.elements = self._triangle + int(self._in_cage.sum())
        self.cage_operations = int(np.sum(self._in_cage.sum(axis=1) ** 2))

    def element(self, sample: Ints, one: Ints, other: Ints) -> Ints:
        """To which the product of these columns adds, at these samples."""
        element = packed_index(one, other)
        if self._cage is None:
            return element
        place = self._in_cage.cumsum().reshape(self._in_cage.shape) - 1
        border = self._triangle + place[self._cage[sample], np.minimum(one, other)]
        return np.where(element < self._triangle, element, border)

    def table(self, used: Ints) -> Normal:
        """`used` are the elements that are not zero."""
        row, column = (each[used[used < self._triangle]] for each in np.tril_indices(self._size))
        first = np.arange(self._size + 1)
        np.minimum.at(first, row, column)
        cage, border = np.nonzero(self._in_cage)
        np.minimum.at(first, border, self._in_cage.argmax(axis=1)[cage])
        return Normal(
            indices(first[:-1]), starts(cage, len(self._in_cage)), indices(border), self._aliased
        )


def plan_pair_sums(
    layout: NormalLayout, one: Ints, other: Ints, precision: Ints
) -> tuple[Sums, Indices, PairSums, Normal]:
    """For the pairs of samples at which R⁻¹ is not zero, each with the number of its precision.

    Returns the products in each pair sum, their second factors, and what the sums add up to.
    """
    sample, column = np.nonzero(layout.factors)
    factor, source = layout.factors[sample, column], indices(sample + layout.source[column])
    counts = np.bincount(sample)
    first, products = counts.cumsum() - counts, counts[one] * counts[other]
    _check_size(products.sum(), MOST_PRODUCTS)

    pair = np.repeat(np.arange(len(one)), products)
    a, b = np.divmod(
        np.arange(len(pair)) - (products.cumsum() - products)[pair], counts[other][pair]
    )
    a += first[one][pair]
    b += first[other][pair]
    needed = (one != other)[pair] | (a >= b)
    a, b, pair = a[needed], b[needed], pair[needed]
    precisions = precision.max() + 1
    key = layout.element(sample[a], column[a], column[b]) * precisions + precision[pair]
    order = np.argsort(key, kind="stable")
    a, b, key = a[order], b[order], key[order]
    boundaries = np.flatnonzero(np.diff(key, prepend=-1, append=-1))
    _check_size(len(boundaries), MOST_PAIR_SUMS)
    element, own_precision = np.divmod(key[boundaries[:-1]], precisions)
    # On the normal matrix's diagonal a pair of samples comes in both orders.
    twice = (column[a] == column[b]) & (a != b)
    return (
        Sums(indices(boundaries), source[a], factor[a] * factor[b] * (1 + twice)),
        source[b],
        PairSums(starts(element, layout.elements), indices(own_precision)),
        layout.table(element),
    )


def _check_size(count: float, limit: int) -> None:
    if count > limit:
        raise TooManySums(
            f"This design is {count / limit:.1f} times as large as can be fitted. Its size grows "
            "with the square of a subject's samples and of the covariates: use fewer covariates, "
            "or round the times so that subjects share them.",
            source="design",
        )
