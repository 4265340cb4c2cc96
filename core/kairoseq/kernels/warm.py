"""Compiling the repeated-measures kernels, once on a machine, or loading them from the cache."""

from typing import Any, get_type_hints

import numba
from numba.core import event

from kairoseq.arrays import Floats
from kairoseq.kernels import (
    algebra,
    decay,
    pair_sums,
    posterior,
    sampling,
    state_space,
    unstructured,
    variates,
    voom,
)
from kairoseq.kernels.plan import Blocks, Indices, Table
from kairoseq.progress import Progress

COMPILING = "Compiling for this computer (first run only)"

_KERNELS: tuple[Any, ...] = (
    algebra.apply_sums,
    algebra.quadratic_forms,
    voom.ordinary_fit,
    voom.local_lines,
    voom.weigh,
    pair_sums.cross_products,
    pair_sums.shared_likelihoods,
    pair_sums.solve,
    pair_sums.scores,
    decay.fit_decay,
    unstructured.sandwiches,
    posterior.posterior,
    variates.box_muller,
    variates.categorical,
    variates.look_up,
    sampling.correlate,
    sampling.decorrelate,
)
# Compiled with the others, but loaded only by the studies that call them.
_RARER_KERNELS: tuple[Any, ...] = (
    pair_sums.likelihoods_with_gaps,
    unstructured.fit_unstructured,
    state_space.likelihoods,
    state_space.solve,
    state_space.correlate,
    state_space.decorrelate,
)
_NUMBA_TYPES = {
    int: numba.intp,
    float: numba.float64,
    Indices: numba.uint32[::1],
    Floats: numba.float64[::1],
    Table: numba.float64[:, ::1],
    Blocks: numba.float64[:, :, ::1],
}


def prepare_kernels(progress: Progress) -> None:
    waiting = list(_KERNELS)
    # Numba sends this event only for a kernel that is not in the cache.
    with event.install_recorder("numba:compile") as compiled:
        while waiting and not compiled.buffer:
            _prepare(waiting.pop(0))
    if compiled.buffer:
        waiting += _RARER_KERNELS
        with progress.stage(COMPILING, len(waiting)) as stage:
            for kernel in waiting:
                _prepare(kernel)
                stage.advance()


def _prepare(kernel: Any) -> None:
    if not kernel.signatures:
        kernel.compile(_member_types(kernel.py_func))


def _member_types(annotated: Any) -> tuple[Any, ...]:
    """Numba's types for a function's arguments, or for a named tuple's fields."""
    hints = get_type_hints(annotated, include_extras=True)
    hints.pop("return", None)
    return tuple(
        _NUMBA_TYPES[hint]
        if hint in _NUMBA_TYPES
        else numba.types.BaseTuple.from_types(_member_types(hint), hint)
        for hint in hints.values()
    )
