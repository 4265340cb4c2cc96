"""From a normal matrix to the restricted likelihood and the coefficients."""

from kairoseq.arrays import Floats
from kairoseq.kernels.algebra import factorise, invert, triangle
from kairoseq.kernels.elementary import log
from kairoseq.kernels.lanes import Lanes, Rows, filled
from kairoseq.kernels.options import subroutine
from kairoseq.kernels.plan import Normal

_CAGES_PER_LOG = 12  # their product cannot overflow


@subroutine
def reduce(normal: Normal, matrix: Rows, cage_variance: Lanes) -> tuple[Lanes, Lanes]:
    """Factorise. Returns log |V| − log |R| + log |X′V⁻¹X|, and the residual sum of squares.

    V is R plus a level for each cage, which Sherman and Morrison's formula takes in.
    """
    size, cages = len(normal.first), len(normal.border_start) - 1
    border = matrix + triangle(size)
    log_determinant, product = filled(0.0), filled(1.0)
    for cage in range(cages):
        start, last = normal.border_start[cage] + 0, normal.border_start[cage + 1] - 1
        spread = 1.0 + cage_variance * border[last]
        shrinkage = cage_variance / spread
        for a in range(start, last):
            row, factor = matrix + triangle(normal.border_column[a] + 0), shrinkage * border[a]
            for b in range(start, a + 1):
                row[normal.border_column[b]] -= factor * border[b]
        product *= spread
        if cage + 1 == cages or (cage + 1) % _CAGES_PER_LOG == 0:
            log_determinant += log(product)
            product = filled(1.0)
    own, squares = factorise(matrix, size, normal.first, size - 1, normal.aliased)
    return log_determinant + own, squares


@subroutine
def reduce_each(
    normal: Normal,
    matrix: Rows,
    spare: Rows,
    within: Lanes,
    cage_variances: Floats,
    log_determinants: Rows,
    squares: Rows,
) -> None:
    """`reduce` at each of several cage variances. `within` is log |R|."""
    count = len(cage_variances)
    for k in range(count):
        for i in range(len(normal.first) if count > 1 else 0):
            for element in range(triangle(i) + normal.first[i], triangle(i + 1)):
                if k:
                    matrix[element] = spare[element]
                else:
                    spare[element] = matrix[element]
        own, squares[k] = reduce(normal, matrix, filled(cage_variances[k]))
        log_determinants[k] = own + within


@subroutine
def back_substitute(normal: Normal, factors: Rows, squares: Lanes, solution: Rows) -> None:
    """After `reduce`: (X′V⁻¹X)⁻¹, bordered by the row (β, residual sum of squares)."""
    rank = len(normal.first) - 1
    invert(factors, rank, normal.first, solution)
    beta = solution + triangle(rank)
    for j in range(rank - 1, -1, -1):
        value = factors[triangle(rank) + j]
        for k in range(j + 1, rank):
            if normal.first[k] <= j:
                value -= factors[triangle(k) + j] * beta[k]
        beta[j] = value
    beta[rank] = squares
