"""Least squares of many rows on one design, each on the samples that it has."""

from collections.abc import Iterator

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.parallel import chunks

_CELLS_AT_ONCE = 2**21
_RIDGE = 1e-13  # keeps what a row's samples cannot estimate at 0


class GappyLeastSquares:
    def __init__(self, basis: Floats, present: Mask) -> None:
        """`basis` is orthonormal, samples × rank, and `present` is rows × samples."""
        self._basis, self._present = basis, present

    def residuals(self, values: Floats) -> Floats:
        """0 where a value is missing."""
        values = np.where(self._present, values, 0.0)
        scores = values @ self._basis
        for rows, normal in self._normal_matrices():
            normal += _RIDGE * np.eye(len(scores.T))
            scores[rows] = np.linalg.solve(normal, scores[rows, :, None])[..., 0]
        return values - scores @ self._basis.T * self._present

    def ranks(self) -> Ints:
        ranks = np.full(len(self._present), self._basis.shape[1])
        for rows, normal in self._normal_matrices():
            ranks[rows] = np.count_nonzero(np.linalg.eigvalsh(normal) > 1e-9, axis=1)
        return ranks

    def _normal_matrices(self) -> Iterator[tuple[Ints, Floats]]:
        """Of the rows with gaps."""
        gappy = np.flatnonzero(~self._present.all(axis=1))
        for part in chunks(len(gappy), max(_CELLS_AT_ONCE // self._basis.size, 1)):
            yield gappy[part], (self._basis.T * self._present[gappy[part], None]) @ self._basis
