"""The limit on an analysis's arithmetic, which is known before anything is fitted."""

from collections.abc import Sequence

import numpy as np

from kairoseq.engines.gls.moderated import effort
from kairoseq.engines.gls.options import GlsOptions
from kairoseq.engines.gls.pair_solver import PairSolver
from kairoseq.engines.gls.solver import Solver
from kairoseq.errors import InputError
from kairoseq.kernels.lanes import LANES

MOST_OPERATIONS = 6e13  # about an hour of one core
_PASSES_TO_LEARN = 16
_LIKELIHOODS_OF_A_SEARCH = {"independent": 1, "car1": 15, "exchangeable": 15, "unstructured": 150}
_OPERATIONS_PER_SAMPLE = 250  # to draw and weigh it


def check_work(solver: Solver, genes: int, tests: Sequence[int], options: GlsOptions) -> None:
    """`tests` are the numbers of rows of the hypotheses."""
    once, each = operations(solver, genes, tests, options)
    total = once + options.bootstraps * each
    if total <= MOST_OPERATIONS:
        return
    remedies = ["--method=moderated"] * (options.method == "rmrnaseq")
    if (affordable := int((MOST_OPERATIONS - once) / each)) >= 20:
        remedies.append(f"--bootstraps={affordable} or fewer")
    remedies.append(f"a model with fewer than its {solver.rank} coefficients")
    raise InputError(
        f"This analysis would take {total / MOST_OPERATIONS:.2g} times the most work allowed, "
        f"which is about an hour of one processor core. Use {', or '.join(remedies)}. Fewer "
        "covariates, --time-model=spline, a lower --spline-df and --subset all make it smaller.",
        source="design",
    )


def operations(
    solver: Solver, genes: int, tests: Sequence[int], options: GlsOptions
) -> tuple[float, float]:
    """About how many multiplications the fit takes, and each replicate."""
    blocks, factorising = -(-genes // LANES), solver.normal.factorising
    testing = 3 * factorising + sum(rows**3 / 6 + 4 * rows**2 for rows in tests)
    moderated = effort.operations_per_block(solver) + testing
    moderated += effort.covariances_tried(solver) * factorising
    if isinstance(solver, PairSolver):
        moderated += solver.inversions * (1 + 10 * solver.schedule.common)
    once = moderated * (
        2 * blocks + _PASSES_TO_LEARN * min(effort.blocks_to_learn_from(solver), blocks)
    )
    if options.method == "moderated":
        each = moderated * min(effort.blocks_per_replicate(solver), blocks)
    else:
        each = blocks * (_refitting(solver, options) + testing)
    return LANES * (once + each), LANES * each


def _refitting(solver: Solver, options: GlsOptions) -> float:
    kind = options.correlation if solver.schedule.layout.repeated else "independent"
    likelihoods = _LIKELIHOODS_OF_A_SEARCH[kind]
    if kind in ("independent", "car1"):
        searching = likelihoods * 2 * np.sum(np.count_nonzero(solver.normal.factors, axis=1) ** 2)
    else:
        pairs = PairSolver(solver.matrix, solver.schedule)
        searching = pairs.operations(likelihoods, 1) + likelihoods * pairs.inversions
    searching += likelihoods * solver.normal.factorising
    return float(searching + _OPERATIONS_PER_SAMPLE * solver.samples)
