"""How close the kernels come to one core's arithmetic peak.

python -m benchmarks.kernels
"""

from time import process_time

import numpy as np
from numba import njit

import kairoseq
from kairoseq.design import build_design
from kairoseq.engines.gls.moderated.candidates import candidate_pool
from kairoseq.engines.gls.pair_solver import PairSolver
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.kernels.blocks import empty
from kairoseq.kernels.lanes import LANES, rows
from kairoseq.kernels.warm import prepare_kernels
from kairoseq.progress import Progress
from kairoseq.settings import RunSettings

STEPS = 100_000


@njit(fastmath=True)
def multiply_and_add(values, factor):
    """Independent chains of fused multiply-adds, held in registers."""
    chains = rows(values, 0)
    first, second, third = chains[0], chains[1], chains[2]
    for _ in range(STEPS):
        first, second, third = first * factor + 1.0, second * factor + 1.0, third * factor + 1.0
    chains[0] = first + second + third


def gigaflops(operations: float, work) -> float:
    """The best of several rounds."""
    best = np.inf
    for _ in range(5):
        started = process_time()
        for _ in range(50):
            work()
        best = min(best, (process_time() - started) / 50)
    return operations * LANES / best / 1e9


def measure(peak: float, **shape) -> None:
    study = kairoseq.simulate(genes=100, covariates=0, **shape)
    design = build_design(study.dataset(), RunSettings(**study.options))
    schedule = Schedule(design.layout)
    solver = PairSolver(design.matrix, schedule)
    weighted = empty(solver.chunks(1000)[0].stop, 2 * solver.samples)
    weighted[:] = np.random.default_rng(1).uniform(1, 2, weighted.shape)
    blocks, df = np.arange(len(weighted)), np.full_like(weighted[:, :1], solver.df)
    batch = solver.load(weighted, blocks, df)
    pool = candidate_pool(schedule, [schedule.observed_positions], np.ones(schedule.occasions))
    candidates = solver.candidates(solver.express(pool.components, pool.shares[:24])[1])

    products, _, pairs = solver._plan
    first = pairs.normal.first.astype(int)
    factorising = sum(
        2 * (j - max(first[i], first[j])) + 3 for i in range(len(first)) for j in range(first[i], i)
    )
    rates = {
        "cross-products": gigaflops(
            3 * len(products.source) * len(weighted), lambda: solver.load(weighted, blocks, df)
        ),
        "likelihoods": gigaflops(
            24 * (2 * len(pairs.sums.precision) + factorising) * len(weighted),
            lambda: solver.likelihoods(batch, candidates),
        ),
    }
    for name, rate in rates.items():
        print(
            f"{solver.samples} samples, {name}: {rate:.0f} GFLOP/s, {rate / peak:.0%} of the peak"
        )


def main() -> None:
    prepare_kernels(Progress())
    values = empty(1, 3)
    values[:] = 1
    peak = gigaflops(6 * STEPS, lambda: multiply_and_add(values, 0.5))
    print(f"Peak: {peak:.0f} GFLOP/s")
    measure(peak, subjects=4, missed=0)
    measure(peak, subjects=100, times="0,1,2,4,8,12", missed=0.1)


if __name__ == "__main__":
    main()
