"""The kernel for a few visits: the likelihood and its gradient from sums over pairs of samples."""

from typing import NamedTuple

from kairoseq.arrays import Floats
from kairoseq.kernels.algebra import add_up, factorise, invert, packed, sandwich, triangle
from kairoseq.kernels.elementary import log
from kairoseq.kernels.lanes import Lanes, Rows, filled, rows
from kairoseq.kernels.normal import back_substitute, reduce, reduce_each
from kairoseq.kernels.options import lane_kernel, subroutine
from kairoseq.kernels.plan import Blocks, Chain, Indices, Normal, Pairs, Patterns, Sums, Table

WORK_AREAS = 6
_LINKS_PER_LOG = 12  # their product cannot underflow


class Work(NamedTuple):
    precision: Rows
    matrix: Rows  # the normal matrix
    solution: Rows
    moments: Rows
    square: Rows
    spare: Rows


@subroutine
def carve(scratch: Blocks) -> Work:
    """Name the WORK_AREAS blocks of `scratch`."""
    start, step = rows(scratch, 0), scratch.shape[1]
    return Work(
        start, start + step, start + 2 * step, start + 3 * step, start + 4 * step, start + 5 * step
    )


@lane_kernel
def cross_products(products: Sums, partner: Indices, data: Blocks, out: Blocks) -> None:
    for block in range(len(data)):
        values = rows(data, block)
        for k in range(out.shape[1]):
            total = filled(0.0)
            for i in range(products.start[k], products.start[k + 1]):
                total += products.factor[i] * values[products.source[i]] * values[partner[i]]
            rows(out, block)[k] = total


@subroutine
def _stretch(normal: Normal, row: int) -> tuple[int, int]:
    """The elements of a row that are not zero. The cages' borders count as the last row's."""
    borders = len(normal.border_column) if row + 1 == len(normal.first) else 0
    return triangle(row) + normal.first[row], triangle(row + 1) + borders


@lane_kernel
def shared_likelihoods(
    pairs: Pairs,
    sums: Blocks,
    precisions: Table,
    within: Floats,
    cage_variances: Floats,
    scratch: Blocks,
    log_determinants: Blocks,
    squares: Blocks,
) -> None:
    """Under covariances that all genes share, which were inverted beforehand.

    Four are taken in each pass over the sums, as loading those costs more than the arithmetic.
    """
    last, each = len(precisions) - 1, len(cage_variances)
    for block in range(len(sums)):
        values = rows(sums, block)
        for k in range(0, last + 1, 4):
            one, two = precisions[k], precisions[k + 1 if k + 1 < last else last]
            three = precisions[k + 2 if k + 2 < last else last]
            four = precisions[k + 3 if k + 3 < last else last]
            for row in range(len(pairs.normal.first)):
                start, stop = _stretch(pairs.normal, row)
                for element in range(start, stop):
                    first = second = third = fourth = filled(0.0)
                    for i in range(pairs.sums.start[element], pairs.sums.start[element + 1]):
                        at, value = pairs.sums.precision[i], values[i]
                        first += one[at] * value
                        second += two[at] * value
                        third += three[at] * value
                        fourth += four[at] * value
                    rows(scratch, 0)[element], rows(scratch, 1)[element] = first, second
                    rows(scratch, 2)[element], rows(scratch, 3)[element] = third, fourth
            for own in range(k, k + 4 if k + 3 < last else last + 1):
                reduce_each(
                    pairs.normal,
                    rows(scratch, own - k),
                    rows(scratch, 4),
                    filled(within[own]),
                    cage_variances,
                    rows(log_determinants, block) + own * each,
                    rows(squares, block) + own * each,
                )


@subroutine
def factorise_pattern(
    patterns: Patterns, start: int, size: int, covariance: Rows, sums: Rows, factors: Rows
) -> Lanes:
    """Factorise the block whose elements begin at `start`. Returns log |R|."""
    for k in range(triangle(size)):
        factors[k] = covariance[patterns.pair[start + k]] * patterns.inflation[start + k]
    if patterns.present:  # a missing sample becomes one of variance 1, unrelated to the others
        present = sums + (patterns.present + start)
        for k in range(triangle(size)):
            factors[k] *= present[k]
        for i in range(size):
            factors[triangle(i) + i] += 1.0 - present[triangle(i) + i]
    return factorise(factors, size, patterns.dense, size, 0.0)[0]


@subroutine
def _invert_chain(chain: Chain, correlation: Rows, work: Work) -> Lanes:
    log_determinant, product, waiting = filled(0.0), filled(1.0), 0
    work.square[0] = 1.0
    for link in range(len(chain.links)):
        unexplained = 1.0 - correlation[link] * correlation[link]
        ratio = correlation[link] / unexplained
        work.square[2 * link + 1], work.square[2 * link + 2] = correlation[link] * ratio, -ratio
        if chain.links[link] > 1:
            log_determinant += log(unexplained) * chain.links[link]
        else:
            product *= unexplained
            waiting += 1
        if waiting == _LINKS_PER_LOG or (waiting and link + 1 == len(chain.links)):
            log_determinant += log(product)
            product, waiting = filled(1.0), 0
    add_up(chain.precisions, work.square, work.precision)
    return log_determinant


@subroutine
def _assemble(pairs: Pairs, sums: Rows, covariance: Rows, work: Work) -> Lanes:
    """The normal matrix under each gene's own covariance. Returns log |R|."""
    patterns = pairs.patterns
    log_determinant = filled(0.0)
    if len(pairs.chain.links):
        log_determinant = _invert_chain(pairs.chain, covariance, work)
    start = 0
    for p in range(len(patterns.size)):
        size = patterns.size[p] + 0
        own = factorise_pattern(patterns, start, size, covariance, sums, work.square)
        log_determinant += own * patterns.subjects[p]
        invert(work.square, size, patterns.dense, work.precision + start)
        start += triangle(size)
    for row in range(len(pairs.normal.first)):
        start, stop = _stretch(pairs.normal, row)
        for element in range(start, stop):
            total = filled(0.0)
            for i in range(pairs.sums.start[element], pairs.sums.start[element + 1]):
                total += work.precision[pairs.sums.precision[i]] * sums[i]
            work.matrix[element] = total
    return log_determinant


@subroutine
def evaluate(
    pairs: Pairs, sums: Rows, covariance: Rows, cage_variance: Lanes, work: Work
) -> tuple[Lanes, Lanes]:
    """log |V| + log |X′V⁻¹X|, and the residual sum of squares, under each gene's covariance."""
    within = _assemble(pairs, sums, covariance, work)
    own, squares = reduce(pairs.normal, work.matrix, cage_variance)
    return own + within, squares


@lane_kernel
def likelihoods_with_gaps(
    pairs: Pairs,
    sums: Blocks,
    covariances: Table,
    cage_variances: Floats,
    scratch: Blocks,
    log_determinants: Blocks,
    squares: Blocks,
) -> None:
    """`shared_likelihoods` for genes that each miss other samples, and so share no inverse."""
    work, each = carve(scratch), len(cage_variances)
    for block in range(len(sums)):
        for k in range(len(covariances)):
            for pair in range(covariances.shape[1]):
                work.moments[pair] = covariances[k, pair]
            reduce_each(
                pairs.normal,
                work.matrix,
                work.spare,
                _assemble(pairs, rows(sums, block), work.moments, work),
                cage_variances,
                rows(log_determinants, block) + k * each,
                rows(squares, block) + k * each,
            )


@lane_kernel
def solve(
    pairs: Pairs,
    sums: Blocks,
    covariances: Blocks,
    scratch: Blocks,
    solutions: Blocks,
    log_determinants: Blocks,
) -> None:
    """With cages, their variance is the last row of `covariances`."""
    work, last = carve(scratch), covariances.shape[1] - 1
    for block in range(len(sums)):
        covariance = rows(covariances, block)
        own, squares = evaluate(pairs, rows(sums, block), covariance, covariance[last], work)
        back_substitute(pairs.normal, work.matrix, squares, rows(solutions, block))
        rows(log_determinants, block)[0] = own


@subroutine
def _coefficient_moments(normal: Normal, variance: Lanes, cage_variance: Lanes, work: Work) -> None:
    """Turn the solution into E[γγ′] at each element, where γ = (β, −1, the cages' levels) / σ."""
    size, moments = len(normal.first), work.solution
    beta = moments + triangle(size - 1)
    for a in range(size - 1):
        scaled = beta[a] / variance
        for b in range(normal.first[a], a + 1):
            moments[triangle(a) + b] += scaled * beta[b]
    beta[size - 1] = -1.0
    for a in range(size):
        beta[a] *= -1.0 / variance

    border, out = work.matrix + triangle(size), moments + triangle(size)
    for cage in range(len(normal.border_start) - 1):
        start, last = normal.border_start[cage] + 0, normal.border_start[cage + 1] - 1
        shrinkage = cage_variance / (1.0 + cage_variance * border[last])
        own = filled(1.0)
        for a in range(start, last):
            total = filled(0.0)
            for b in range(start, last):
                element = packed(normal.border_column[a] + 0, normal.border_column[b] + 0)
                total += moments[element] * border[b]
            out[a] = -shrinkage * total
            own -= out[a] * border[a]
        out[last] = shrinkage * own


@subroutine
def _residual_moments(pairs: Pairs, sums: Rows, expected: Rows, out: Rows) -> None:
    """At each precision, Σ (e_i e_j / σ² + var(fitted)_ij), counted twice off the diagonal."""
    normal, size = pairs.normal, len(pairs.normal.first)
    for row in range(size):
        start, stop = _stretch(normal, row)
        for element in range(start, stop):
            in_border = element - triangle(size)
            square = element + 1 == triangle(row + 1) or (
                in_border >= 0 and normal.border_column[in_border] == size
            )
            weight = expected[element] * (1.0 if square else 2.0)
            for i in range(pairs.sums.start[element], pairs.sums.start[element + 1]):
                out[pairs.sums.precision[i]] += weight * sums[i]


@subroutine
def score(
    pairs: Pairs,
    sums: Rows,
    variance: Lanes,
    cage_variance: Lanes,
    work: Work,
    count: int,
    out: Rows,
) -> None:
    """After `evaluate`: twice the gradient of the log-likelihood in a subject's covariance.

    For a chain, `out` gets the residuals' moments at each precision instead.
    """
    patterns = pairs.patterns
    back_substitute(pairs.normal, work.matrix, variance, work.solution)
    for k in range(len(patterns.pair)):
        work.moments[k] = 0.0
    for pair in range(count):
        out[pair] = 0.0
    _coefficient_moments(pairs.normal, variance, cage_variance, work)
    _residual_moments(pairs, sums, work.solution, out if len(pairs.chain.links) else work.moments)
    start = 0
    for p in range(len(patterns.size)):
        size = patterns.size[p] + 0
        moments, precision = work.moments + start, work.precision + start
        for i in range(size):
            for j in range(i):
                moments[triangle(i) + j] *= 0.5
            if patterns.present:
                precision[triangle(i) + i] *= sums[patterns.present + start + triangle(i) + i]
        sandwich(precision, moments, size, work.square)
        for k in range(triangle(size)):
            out[patterns.pair[start + k]] += patterns.inflation[start + k] * (
                moments[k] - precision[k] * patterns.subjects[p]
            )
        start += triangle(size)


@lane_kernel
def scores(
    pairs: Pairs,
    sums: Blocks,
    covariances: Blocks,
    residual_df: Blocks,
    scratch: Blocks,
    out: Blocks,
) -> None:
    """`score` with σ² estimated on each gene's `residual_df`."""
    work, last = carve(scratch), covariances.shape[1] - 1
    for block in range(len(sums)):
        values, covariance = rows(sums, block), rows(covariances, block)
        squares = evaluate(pairs, values, covariance, covariance[last], work)[1]
        variance = squares / rows(residual_df, block)[0]
        score(pairs, values, variance, covariance[last], work, out.shape[1], rows(out, block))
