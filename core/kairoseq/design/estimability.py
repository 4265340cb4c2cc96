"""Which comparisons a design matrix can answer."""

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask

TOLERANCE = 1e-8


def independent_columns(matrix: Floats) -> Ints:
    """The columns that are not combinations of earlier ones."""
    basis = np.zeros((min(matrix.shape), len(matrix)))
    kept: list[int] = []
    for place, column in enumerate(matrix.T):
        known, rest = basis[: len(kept)], column
        for _ in range(2):  # once more, for what rounding left
            rest = rest - (known @ rest) @ known
        if (size := np.linalg.norm(rest)) > TOLERANCE * max(float(np.linalg.norm(column)), 1e-4):
            basis[len(kept)] = rest / size
            kept.append(place)
    return np.array(kept, dtype=np.int64)


def rank(matrix: Floats) -> int:
    return len(independent_columns(matrix))


def row_basis(rows: Floats) -> Floats:
    """Orthonormal rows that span the same space."""
    if not rows.size:
        return rows
    _, sizes, directions = np.linalg.svd(rows, full_matrices=False)
    return directions[sizes > TOLERANCE * max(sizes[0], 1e-3)]


class Estimability:
    """A matrix that may have redundant columns, reduced to full rank.

    An estimable row of weights keeps its meaning when cut down to the columns in `kept`.
    """

    def __init__(self, matrix: Floats, independent: int = 0) -> None:
        """The first `independent` columns are kept, however nearly collinear."""
        self.kept = np.union1d(np.arange(independent), independent_columns(matrix))
        self.matrix = np.ascontiguousarray(matrix[:, self.kept])
        self.dropped = np.setdiff1d(np.arange(matrix.shape[1]), self.kept)
        # Each column of `_null` is a change of coefficients that changes no fitted value.
        self._null = np.zeros((matrix.shape[1], len(self.dropped)))
        self._null[self.dropped, np.arange(len(self.dropped))] = -1
        if len(self.dropped):
            self._null[self.kept] = np.linalg.lstsq(self.matrix, matrix[:, self.dropped])[0]

    def estimable(self, rows: Floats) -> Mask:
        size = np.abs(rows).max(axis=-1, keepdims=True)
        return np.all(np.abs(rows @ self._null) <= 100 * TOLERANCE * size, axis=-1)

    def estimable_part(self, rows: Floats) -> Floats:
        """A basis of the estimable combinations of `rows`."""
        basis = row_basis(rows)
        if self.estimable(basis).all():
            return basis
        mixtures, sizes, _ = np.linalg.svd(basis @ self._null)
        return mixtures.T[np.sum(sizes > 100 * TOLERANCE) :] @ basis


def spans_intercept(matrix: Floats) -> bool:
    return matrix.shape[1] not in independent_columns(
        np.column_stack([matrix, np.ones(len(matrix))])
    )


def conditioning(matrix: Floats) -> Floats:
    """A change of basis that centres and scales the measured columns of a user's matrix.

    Multiply the matrix, and every row of weights, by it from the right.
    """
    change = np.eye(matrix.shape[1])
    coded = np.isin(matrix, (-1, 0, 1)).all(axis=0) | (np.ptp(matrix, axis=0) == 0)
    if spans_intercept(matrix[:, coded]):
        constant = np.linalg.lstsq(matrix[:, coded], np.ones(len(matrix)))[0].round(14)
        dense = ~coded & matrix.all(axis=0)
        change[np.ix_(coded, dense)] = -np.outer(constant, matrix[:, dense].mean(axis=0))
    size = np.abs(matrix @ change).max(axis=0)
    return change / np.where(size > 0, size, 1)


def tested_axes(triangle: Floats, matrix: Floats) -> Floats:
    """Orthonormal columns that span what Lβ = 0 tests, in the coordinates of Q, where X = QR."""
    return np.linalg.qr(np.linalg.solve(triangle.T, matrix.T))[0]
