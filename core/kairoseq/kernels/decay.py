"""REML for a correlation with one parameter: floor + (1 − floor) exp(−rate × distance)."""

import math

from kairoseq.arrays import Floats
from kairoseq.kernels.elementary import exp, log
from kairoseq.kernels.lanes import Lanes, Rows, any_lane, at_least, at_most, filled, rows, where
from kairoseq.kernels.options import lane_kernel, subroutine
from kairoseq.kernels.pair_sums import carve, evaluate
from kairoseq.kernels.plan import Blocks, Pairs

_MOST_STEPS = 40


@subroutine
def _correlate(log_rate: Lanes, distances: Floats, floor: float, out: Rows) -> None:
    rate = exp(log_rate)
    for pair in range(len(distances)):
        distance = distances[pair]
        out[pair] = floor + (1 - floor) * exp(rate * -distance) if distance else filled(1.0)


@lane_kernel
def fit_decay(
    pairs: Pairs,
    sums: Blocks,
    grid: Floats,
    log_determinants: Blocks,
    squares: Blocks,
    distances: Floats,
    floor: float,
    residual_df: Blocks,
    tolerance: float,
    scratch: Blocks,
    log_rates: Blocks,
    correlations: Blocks,
) -> None:
    """Refine the best of the `grid` of log rates by parabolas through a shrinking bracket."""
    work = carve(scratch)
    last = len(grid) - 1
    for block in range(len(sums)):
        deviances, correlation = rows(log_determinants, block), rows(correlations, block)
        df = rows(residual_df, block)[0]
        for k in range(last + 1):
            deviances[k] += df * log(rows(squares, block)[k])

        # The lowest dip inside the grid is refined even if an end is lower, as it may yet win.
        low = best = high = filled(grid[0])
        at_low = at_best = at_high = filled(math.inf)
        for k in range(1, last):
            below, here, above = deviances[k - 1], deviances[k], deviances[k + 1]
            better = (here < at_best) & (here < below) & (here < above)
            low, at_low = where(better, grid[k - 1], low), where(better, below, at_low)
            best, at_best = where(better, grid[k], best), where(better, here, at_best)
            high, at_high = where(better, grid[k + 1], high), where(better, above, at_high)

        for _ in range(_MOST_STEPS):
            left, right = best - low, high - best
            pull_right, pull_left = (at_low - at_best) * right, (at_high - at_best) * left
            step = 0.5 * (pull_right * right - pull_left * left) / (pull_right + pull_left)
            step = where(step * step < math.inf, at_most(at_least(step, -left), right), 0.0)
            moving = step * step > tolerance * tolerance
            trial = best + step
            if not any_lane(moving):
                best = trial
                break
            _correlate(trial, distances, floor, correlation)
            own, rss = evaluate(pairs, rows(sums, block), correlation, filled(0.0), work)
            at_trial = own + df * log(rss)
            better = at_trial < at_best
            loser, at_loser = where(better, best, trial), where(better, at_best, at_trial)
            best, at_best = where(better, trial, best), where(better, at_trial, at_best)
            low, at_low = where(loser < best, loser, low), where(loser < best, at_loser, at_low)
            high, at_high = where(loser > best, loser, high), where(loser > best, at_loser, at_high)

        best = where(deviances[0] < at_best, grid[0], best)
        best = where(deviances[last] < at_most(deviances[0], at_best), grid[last], best)
        _correlate(best, distances, floor, correlation)
        rows(log_rates, block)[0] = best
