"""Estimates and Wald statistics of linear hypotheses, from the kernels' solutions."""

from collections.abc import Sequence

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.engines.gls.solver import Solutions, multiply
from kairoseq.kernels.algebra import quadratic_forms
from kairoseq.kernels.blocks import empty, indices, packed_index, starts, without_rounding_error
from kairoseq.kernels.plan import Sums


class Wald:
    """For each L, the matrix L (X′V⁻¹X)⁻¹ L′ bordered by Lβ. σ² is left to the caller."""

    def __init__(
        self, matrices: Sequence[Floats], rank: int, unanswered: Mask | None = None
    ) -> None:
        """Where `unanswered`, which is all blocks × hypotheses × lanes, the results are NaN."""
        self._unanswered = unanswered
        self.sizes = indices([len(matrix) for matrix in matrices])
        self._dense = indices(np.zeros(self.sizes.max(initial=0) + 1))
        elements = (rank + 1) * (rank + 2) // 2
        keys, factors, outputs = [np.zeros(0, dtype=np.int64)], [np.zeros(0)], 0
        for matrix in matrices:
            size = len(matrix)
            bordered = np.zeros((size + 1, rank + 1))
            bordered[:size, :rank] = without_rounding_error(_sparse_basis(matrix))
            bordered[size, rank] = 1
            row, column = np.nonzero(bordered)
            one, other = np.nonzero((row[:, None] >= row) & (row < size))
            output = outputs + packed_index(row[one], row[other])
            keys.append(output * elements + packed_index(column[one], column[other]))
            factors.append(bordered[row[one], column[one]] * bordered[row[other], column[other]])
            outputs += (size + 1) * (size + 2) // 2
        key, merged = np.unique(np.concatenate(keys), return_inverse=True)
        factor = np.bincount(merged, np.concatenate(factors)).astype(float)
        self._sums = Sums(starts(key // elements, outputs), indices(key % elements), factor)

    def statistics(self, solutions: Solutions) -> Floats:
        """F × σ²."""
        out = empty(len(solutions.packed), len(self.sizes))
        quadratic_forms(multiply(self._sums, solutions.packed), self.sizes, self._dense, out)
        out /= self.sizes[:, None]
        return self._answered(out, solutions)

    def variances(self, solutions: Solutions) -> Floats:
        """Of each Lβ, over σ². Every L must be a single row."""
        return self._answered(multiply(self._sums, solutions.packed)[:, ::3], solutions)

    def _answered(self, values: Floats, solutions: Solutions) -> Floats:
        if self._unanswered is not None:
            values[self._unanswered[solutions.blocks]] = np.nan
        return values


def _sparse_basis(matrix: Floats) -> Floats:
    """The same hypothesis in reduced row echelon form, which is mostly zeros."""
    if len(matrix) == 1:
        return matrix
    reduced = matrix.astype(float)
    for row in range(len(reduced)):
        pivot = np.argmax(np.abs(reduced[row]))
        unit = reduced[row] / reduced[row, pivot]
        reduced -= np.outer(reduced[:, pivot], unit)
        reduced[row] = unit
    return reduced
