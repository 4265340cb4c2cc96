"""Compile every kernel into the installation, once for each family of CPUs that this one is in."""

import os
import subprocess
import sys
from itertools import product
from typing import Any, get_args

import numpy as np

import kairoseq
from kairoseq.kernels.cache import portable_targets
from kairoseq.kernels.summing import add_cells, add_genes
from kairoseq.kernels.warm import prepare_kernels
from kairoseq.planning import simulate_study
from kairoseq.progress import Progress
from kairoseq.settings.planning import SimulationSettings
from kairoseq.settings.run import Correlation


def run_every_analysis() -> None:
    """Kernels are compiled for the types that they are called with, so call them as users will."""
    prepare_kernels(Progress())
    study = simulate_study(SimulationSettings(genes=200, subjects=8, covariates=0))
    repeated, independent = study.samples, study.samples.drop(columns="subject")
    logs = np.log2(study.counts + 0.5)
    roles: dict[str, Any] = {"time": "time", "group": "group"}
    quick = roles | {"bootstraps": 10}
    for analyse in (kairoseq.run, kairoseq.profiles):
        analyse(study.counts, repeated, subject="subject", **quick)
        analyse(study.counts, independent, **quick)
        analyse(logs, repeated, subject="subject", family="gaussian", **quick)
    published = quick | {"subject": "subject", "method": "rmrnaseq"}
    for correlation in get_args(Correlation):
        kairoseq.run(study.counts, repeated, correlation=correlation, **published)
    kairoseq.profiles(study.counts, independent, method="masigpro", **roles)
    add_up_every_kind_of_matrix()


def add_up_every_kind_of_matrix() -> None:
    """Single cells are stored by row or by column, in any of these types."""
    starts, first, sums = np.arange(2), np.zeros(1, np.int64), np.zeros((1, 1))
    for values, places in product(
        (np.float32, np.float64, np.int32, np.int64), (np.int32, np.int64)
    ):
        data, indices = np.ones(1, values), np.zeros(1, places)
        add_cells(data, indices, starts, first, first, sums, np.zeros(1))
        add_genes(data, indices, starts, 0, first, sums)


if __name__ == "__main__":
    # Numba reads its target when it is imported, so each needs a process of its own.
    if "NUMBA_CPU_NAME" in os.environ:
        run_every_analysis()
    else:
        for target in portable_targets():
            variables = {"NUMBA_CPU_NAME": target, "NUMBA_CPU_FEATURES": ""}
            subprocess.run([sys.executable, __file__], env=os.environ | variables, check=True)
