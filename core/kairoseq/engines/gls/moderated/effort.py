"""How many genes to learn from and to simulate: enough of them, and fewer where each costs more."""

from kairoseq.engines.gls.choice import MOST_CANDIDATES
from kairoseq.engines.gls.moderated.candidates import CAGE_VARIANCES
from kairoseq.engines.gls.solver import Solver

_OPERATIONS_PER_DRAW = 100


def candidates_to_keep(solver: Solver) -> int:
    """Of a subject's covariance. With cages, each is tried at every cage variance."""
    return MOST_CANDIDATES if solver.cage is None else MOST_CANDIDATES // 2


def covariances_tried(solver: Solver) -> int:
    return candidates_to_keep(solver) * (1 if solver.cage is None else len(CAGE_VARIANCES))


def blocks_to_learn_from(solver: Solver) -> int:
    return min(max(64_000_000 // operations_per_block(solver), 32), 128)


def blocks_per_replicate(solver: Solver) -> int:
    return min(max(2_500_000 // operations_per_block(solver), 16), 128)


def operations_per_block(solver: Solver) -> int:
    within = candidates_to_keep(solver)
    fitting = solver.operations(within, covariances_tried(solver) // within)
    return fitting + _OPERATIONS_PER_DRAW * solver.samples
