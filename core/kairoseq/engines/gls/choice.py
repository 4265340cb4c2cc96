"""Which solver fits a design."""

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.pair_solver import PairSolver
from kairoseq.engines.gls.plan import MOST_PAIR_SUMS, MOST_PRODUCTS, TooManySums
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.solver import Solver
from kairoseq.engines.gls.state_solver import StateSolver

MOST_CANDIDATES = 24


def cheapest_solver(matrix: Floats, schedule: Schedule) -> Solver:
    """A common schedule's covariances are distorted freely, which only pair sums can hold.

    Where those would be too many, it does without the distortion.
    """
    pairs = PairSolver(matrix, schedule)
    if schedule.common or not schedule.layout.repeated:
        try:
            pairs.operations(MOST_CANDIDATES, 1)
        except TooManySums:
            plain = Schedule(schedule.layout, gaps=schedule.gaps, may_be_common=False)
            return StateSolver(matrix, plain)
        return pairs
    # Listing the pair sums can take long, so they are counted from the design's zeros.
    products = sums = 0
    for members in schedule.members:
        zeros, subjects = np.unique(pairs.normal.factors[members] != 0, axis=0, return_counts=True)
        each = zeros.sum(axis=(1, 2)) ** 2 // 2
        products, sums = products + each @ subjects, sums + each.sum()
    each = sums + pairs.rank**2 + schedule.gaps * pairs.inversions
    cost = products + MOST_CANDIDATES * each + 2 * pairs.inversions
    states = StateSolver(matrix, schedule)
    fits = products < MOST_PRODUCTS / 2 and sums < MOST_PAIR_SUMS / 2
    return pairs if fits and cost < states.operations(MOST_CANDIDATES, 1) else states
