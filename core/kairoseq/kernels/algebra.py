"""Small packed symmetric matrices, one in each lane."""

import math

from kairoseq.kernels.elementary import log
from kairoseq.kernels.lanes import Lanes, Rows, filled, rows, where
from kairoseq.kernels.options import lane_kernel, subroutine
from kairoseq.kernels.plan import Blocks, Indices, Sums

_PIVOTS_PER_LOG = 12  # their product cannot overflow


@subroutine
def triangle(size: int) -> int:
    """The length of a packed matrix, which is also where its row `size` starts."""
    return size * (size + 1) >> 1


@subroutine
def packed(row: int, column: int) -> int:
    return triangle(row) + column if row > column else triangle(column) + row


@subroutine
def factorise(
    matrix: Rows, size: int, first: Indices, counted: int, aliased: float
) -> tuple[Lanes, Lanes]:
    """Overwrite with L of LDL′, and 1/D on the diagonal.

    Returns the log determinant of the leading `counted` rows, NaN unless they are positive
    definite, and the last pivot. With `aliased`, such a row is left out if its pivot is under
    that share of its diagonal, which makes the inverse a generalised one.
    """
    log_determinant = filled(0.0)
    product = pivot = filled(1.0)
    for i in range(size):
        row = matrix + triangle(i)
        for j in range(first[i], i):
            above = matrix + triangle(j)
            value = row[j]
            for k in range(first[i] if first[i] > first[j] else first[j], j):
                value -= row[k] * above[k]
            row[j] = value
        pivot = row[i]
        for j in range(first[i], i):
            multiplier = row[j] * matrix[triangle(j) + j]
            pivot -= multiplier * row[j]
            row[j] = multiplier
        if aliased and i < counted:
            kept = pivot > aliased * row[i]
            pivot = where(kept, pivot, 1.0)
            row[i] = where(kept, 1.0 / pivot, 0.0)
        else:
            row[i] = 1.0 / pivot
        if i < counted:
            product = where(pivot > 0.0, product * pivot, math.nan)
            if i + 1 == counted or (i + 1) % _PIVOTS_PER_LOG == 0:
                log_determinant += log(product)
                product = filled(1.0)
    return log_determinant, pivot


@subroutine
def invert(factors: Rows, size: int, first: Indices, inverse: Rows) -> None:
    """The inverse of a factorised matrix, by Takahashi's recurrence."""
    end = size  # of the diagonal block that the column is in
    for j in range(size - 1, -1, -1):
        reach = size
        while reach > j + 1 and first[reach - 1] > j:
            reach -= 1
        if reach == j + 1:
            end = reach
        for i in range(size - 1, j - 1, -1):
            value = factors[triangle(j) + j] if i == j else filled(0.0)
            for k in range(j + 1, reach if i < end else 0):
                if first[k] <= j:
                    value -= factors[triangle(k) + j] * inverse[packed(k, i)]
            inverse[triangle(i) + j] = value


@subroutine
def sandwich(bread: Rows, filling: Rows, size: int, work: Rows) -> None:
    """Overwrite `filling` with bread × filling × bread. `work` has size² rows."""
    for i in range(size):
        for j in range(size):
            value = filled(0.0)
            for k in range(size):
                value += bread[packed(i, k)] * filling[packed(k, j)]
            work[i * size + j] = value
    for i in range(size):
        for j in range(i + 1):
            value = filled(0.0)
            for k in range(size):
                value += work[i * size + k] * bread[packed(k, j)]
            filling[triangle(i) + j] = value


@subroutine
def add_up(sums: Sums, values: Rows, out: Rows) -> None:
    for k in range(len(sums.start) - 1):
        total = filled(0.0)
        for i in range(sums.start[k], sums.start[k + 1]):
            total += sums.factor[i] * values[sums.source[i]]
        out[k] = total


@lane_kernel
def apply_sums(sums: Sums, values: Blocks, out: Blocks) -> None:
    for block in range(len(values)):
        add_up(sums, rows(values, block), rows(out, block))


@lane_kernel
def quadratic_forms(bordered: Blocks, sizes: Indices, dense: Indices, out: Blocks) -> None:
    """e′K⁻¹e for each matrix K in turn, bordered by the row (e, 0). Destroys them."""
    for block in range(len(bordered)):
        matrix = rows(bordered, block)
        for k in range(len(sizes)):
            rows(out, block)[k] = -factorise(matrix, sizes[k] + 1, dense, len(dense) * 0, 0.0)[1]
            matrix = matrix + triangle(sizes[k] + 1)
