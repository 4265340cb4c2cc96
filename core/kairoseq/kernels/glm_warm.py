"""Compiling the kernels of `profiles`, once on a machine, or loading them from the cache."""

from contextlib import ExitStack

import numpy as np
from numba.core import event

from kairoseq.kernels.glm import fit_regressions
from kairoseq.kernels.sweep import sweep_to
from kairoseq.kernels.warm import COMPILING
from kairoseq.progress import Progress


class _Announcer(event.Listener):
    """Opens a stage at the first compilation. A kernel from the cache sends no such event."""

    def __init__(self, progress: Progress, stages: ExitStack) -> None:
        self._waiting, self._stages = [progress.stage(COMPILING)], stages

    def on_start(self, _: event.Event) -> None:
        if self._waiting:
            self._stages.enter_context(self._waiting.pop())

    def on_end(self, _: event.Event) -> None:
        pass


def prepare_regressions(progress: Progress) -> None:
    no_genes, table, vector = np.empty((0, 0, 0)), np.empty((0, 0)), np.empty(0)
    with (
        ExitStack() as stages,
        event.install_listener("numba:compile", _Announcer(progress, stages)),
    ):
        extents = np.empty((0, 3), dtype=np.int64)
        fit_regressions(
            no_genes, table, extents, vector, no_genes, False, no_genes, table, *[no_genes] * 4
        )
        no_columns = np.empty((0, 0), dtype=bool)
        sweep_to(no_genes, no_columns, np.empty(0, dtype=np.int64), no_columns, table)
