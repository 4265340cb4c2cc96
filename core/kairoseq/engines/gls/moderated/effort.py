"""How many genes to learn from and to simulate: enough of them, and fewer where each costs more."""

from kairoseq.engines.gls.solver import Solver

MOST_CANDIDATES = 24
_OPERATIONS_PER_DRAW = 100


def blocks_to_learn_from(solver: Solver) -> int:
    return _affordable(solver, 64_000_000, fewest=32, most=128)


def blocks_per_replicate(solver: Solver) -> int:
    return _affordable(solver, 8_000_000, fewest=16, most=256)


def _affordable(solver: Solver, operations: int, fewest: int, most: int) -> int:
    per_block = (
        len(solver.products.source)
        + MOST_CANDIDATES * (len(solver.terms.cell) + solver.rank**2)
        + _OPERATIONS_PER_DRAW * solver.samples
    )
    return min(max(operations // per_block, fewest), most)
