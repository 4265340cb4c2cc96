"""The same model in columns that cost less to fit. Solutions are turned back afterwards."""

from functools import lru_cache

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask

_MOST_COLUMNS = 48  # finding the basis, and turning solutions back, grow with their cube
_FEWEST_NON_ZEROS = 10  # in an average row, for a gain
_FEWEST_VISITS = 13  # with fewer, a curve and its departures cost little more than means
_MOST_STRETCHES = 48
_ZERO = 1e-7
_MOST_CONDITION = 1e3


def elimination_order(matrix: Floats, subject: Ints) -> tuple[Ints, int]:
    """Columns that meet in a subject go together, and those that meet most others go last.

    The factors then keep the zeros between groups. The given order stands unless this pays.
    Also returns the operations that factorising takes.
    """
    used = np.logical_or.reduceat(matrix != 0, np.flatnonzero(np.diff(subject, prepend=-1))) * 1.0
    meets, given = used.T @ used > 0, np.arange(matrix.shape[1])
    shared = meets.mean(axis=1) > 0.75
    order = np.lexsort(((meets & ~shared).argmax(axis=1), shared))

    def operations(order: Ints) -> int:
        first = meets[np.ix_(order, order)].argmax(axis=1)
        return int(np.tril(np.maximum(given - np.maximum.outer(first, first), 0)).sum())

    order = order if 2 * operations(order) < operations(given) else given
    return order, operations(order)


def cell_basis(matrix: Floats, membership: Mask, visit: Ints) -> tuple[Floats, Floats] | None:
    """XT and T, where XT has a mean for each group and visit, if X amounts to that."""
    if visit.max() + 1 < _FEWEST_VISITS:
        return None
    keys = np.column_stack([membership, visit])
    _, example, cell = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    of_cells = np.flatnonzero(np.all(matrix == matrix[example[cell]], axis=0))
    rows = matrix[np.ix_(example, of_cells)]
    if len(of_cells) != len(example) or np.count_nonzero(rows) < 2 * len(example):
        return None
    means, change = matrix.copy(), np.eye(matrix.shape[1])
    means[:, of_cells] = np.eye(len(example))[cell]
    change[np.ix_(of_cells, of_cells)] = np.linalg.inv(rows)
    return means, change


def local_basis(matrix: Floats, visit: Ints) -> tuple[Floats, Floats] | None:
    """XT and T, where XT is mostly zeros: B-splines, in place of any other basis of a spline."""
    non_zeros = np.count_nonzero(matrix) / len(matrix)
    if matrix.shape[1] > _MOST_COLUMNS or non_zeros < _FEWEST_NON_ZEROS:
        return None
    return _local_basis(matrix.tobytes(), visit.astype(np.int64).tobytes())


@lru_cache(maxsize=1)  # a fit makes several solvers of one design
def _local_basis(matrix_bytes: bytes, visit_bytes: bytes) -> tuple[Floats, Floats] | None:
    visit = np.frombuffer(visit_bytes, dtype=np.int64)
    matrix = np.frombuffer(matrix_bytes).reshape(len(visit), -1)
    basis, triangle = np.linalg.qr(matrix)
    rank, brief = matrix.shape[1], _brief_curves(basis, visit)
    # The sparsest of the given columns make up the rest.
    given = triangle.T[np.argsort(np.count_nonzero(matrix, axis=0), kind="stable")]
    chosen = np.zeros((0, rank))
    for column in given / np.linalg.norm(given, axis=1, keepdims=True):
        if _new_part(np.vstack([brief, chosen]), column[:, None]).shape[1]:
            chosen = np.vstack([chosen, column])
    middles = (brief @ basis.T) ** 2 @ visit
    combinations = np.vstack([brief[np.argsort(middles)], chosen]).T
    if combinations.shape[1] < rank or np.linalg.cond(combinations) > _MOST_CONDITION:
        return None
    local = basis @ combinations
    local[np.abs(local) < _ZERO * np.abs(local).max(axis=0)] = 0
    before, after = (np.sum(np.count_nonzero(each, axis=1) ** 2) for each in (matrix, local))
    return (local, np.linalg.solve(triangle, combinations)) if 2 * after < before else None


def _brief_curves(basis: Floats, visit: Ints) -> Floats:
    """Independent combinations of an orthonormal basis that are 0 outside a short span of time."""
    rank, stretches = basis.shape[1], min(visit.max() + 1, _MOST_STRETCHES)
    stretch = visit * stretches // (visit.max() + 1)
    before = np.array([basis[stretch < k].T @ basis[stretch < k] for k in range(stretches + 1)])
    found = np.zeros((0, rank))
    for width in range(1, stretches // 3 + 1):
        # An eigenvalue is the share of a combination's squares that lies inside the span.
        for inside, combinations in zip(
            *np.linalg.eigh(before[width:] - before[:-width]), strict=True
        ):
            if (brief := inside > 1 - _ZERO**2).any():
                found = np.vstack([found, _new_part(found, combinations[:, brief]).T])
    return found


def _new_part(rows: Floats, columns: Floats) -> Floats:
    """The combinations of orthonormal `columns` that lie well outside the span of `rows`."""
    span = np.linalg.qr(rows.T)[0]
    _, distances, axes = np.linalg.svd(columns - span @ (span.T @ columns), full_matrices=False)
    return columns @ axes[distances > 1 / _MOST_CONDITION**0.5].T
