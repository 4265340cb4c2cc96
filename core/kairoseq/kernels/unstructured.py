"""Covariances that are free among a schedule's occasions, and are one packed matrix."""

import math

from kairoseq.kernels.algebra import factorise, invert, packed, sandwich, triangle
from kairoseq.kernels.elementary import log
from kairoseq.kernels.lanes import Lanes, Rows, any_lane, at_least, at_most, filled, rows, where
from kairoseq.kernels.options import lane_kernel, subroutine
from kairoseq.kernels.pair_sums import Work, carve, evaluate, score
from kairoseq.kernels.plan import Blocks, Indices, Pairs

_MOST_STEPS = 500
_CONVERGED = 1e-8  # deviance that one more scoring step would gain
_SHORTEST, _LONGEST = 1e-10, 1e3  # multiples of the scoring step


@subroutine
def _inner_product(left: Rows, right: Rows, size: int) -> Lanes:
    total = filled(0.0)
    for i in range(size):
        for j in range(size):
            total += left[packed(i, j)] * right[packed(i, j)]
    return total


@subroutine
def _scoring_direction(
    correlation: Rows, gradient: Rows, size: int, dense: Indices, work: Work, out: Rows
) -> None:
    """R (G − Λ) R, with the diagonal Λ that leaves the diagonal of R alone."""
    elements = triangle(size)
    for k in range(elements):
        out[k] = gradient[k]
    sandwich(correlation, out, size, work.square)
    for k in range(elements):
        work.square[k] = correlation[k] * correlation[k]
    factorise(work.square, size, dense, size * 0, 0.0)
    invert(work.square, size, dense, work.moments)

    # σ² takes up any change common to the whole diagonal, so Λ sums to zero.
    multipliers, row_sums = work.square, work.square + size
    total = weight = filled(0.0)
    for i in range(size):
        multipliers[i] = row_sums[i] = 0.0
        for j in range(size):
            multipliers[i] += work.moments[packed(i, j)] * out[triangle(j) + j]
            row_sums[i] += work.moments[packed(i, j)]
        total += multipliers[i]
        weight += row_sums[i]
    common = total / weight
    for k in range(size):
        multiplier = multipliers[k] - common * row_sums[k]
        for i in range(size):
            for j in range(i):
                product = correlation[packed(i, k)] * correlation[packed(j, k)]
                out[triangle(i) + j] -= multiplier * product
    for i in range(size):
        for j in range(i):
            out[triangle(i) + j] -= common * correlation[triangle(i) + j]
        out[triangle(i) + i] = 0.0


@lane_kernel
def fit_unstructured(
    pairs: Pairs,
    sums: Blocks,
    size: int,
    df: float,
    scoring_step: float,
    scratch: Blocks,
    correlations: Blocks,
    outcomes: Blocks,
) -> None:
    """Climb from `correlations` by Fisher scoring with secant step lengths.

    `scratch` has three more blocks than `carve` takes. `outcomes` gets the deviance and what
    another step would gain.
    """
    work, dense, no_cage = carve(scratch), pairs.patterns.dense, filled(0.0)
    trial, gradient = rows(scratch, len(scratch) - 1), rows(scratch, len(scratch) - 2)
    direction, elements = rows(scratch, len(scratch) - 3), triangle(size)
    for block in range(len(sums)):
        current = rows(correlations, block)
        for k in range(elements):
            direction[k] = 0.0
        deviance, slope, length = filled(math.inf), filled(math.inf), filled(1.0)
        for _ in range(_MOST_STEPS):
            for k in range(elements):
                trial[k] = current[k] + length * scoring_step * direction[k]
                work.spare[k] = trial[k]
            # Without a subject seen at every occasion, `evaluate` would not notice an impossible R.
            possible = factorise(work.spare, size, dense, size, 0.0)[0] < math.inf
            log_determinant, rss = evaluate(pairs, rows(sums, block), trial, no_cage, work)
            reached = log_determinant + df * log(rss)
            better = possible & (reached < deviance)
            score(pairs, rows(sums, block), rss / df, no_cage, work, elements, gradient)

            flattening = 1.0 - scoring_step * _inner_product(gradient, direction, size) / slope
            secant = at_most(length / at_least(flattening, 0.1), _LONGEST)
            length = where(better, secant, at_most(length * 0.25, 1.0))
            _scoring_direction(trial, gradient, size, dense, work, work.spare)
            slope = where(better, scoring_step * _inner_product(gradient, work.spare, size), slope)
            deviance = where(better, reached, deviance)
            for k in range(elements):
                current[k] = where(better, trial[k], current[k])
                direction[k] = where(better, work.spare[k], direction[k])
            if not any_lane((slope > _CONVERGED) & (length > _SHORTEST)):
                break
        rows(outcomes, block)[0] = deviance
        rows(outcomes, block)[1] = slope


@lane_kernel
def sandwiches(bread: Blocks, fillings: Blocks, size: int, scratch: Blocks) -> None:
    for block in range(len(bread)):
        sandwich(rows(bread, block), rows(fillings, block), size, rows(scratch, 0))
