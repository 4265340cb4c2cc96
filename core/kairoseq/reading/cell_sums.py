"""Add up a matrix of cells without ever holding it whole, or dense."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.errors import InputError
from kairoseq.parallel import chunks, in_order
from kairoseq.progress import Progress
from kairoseq.reading.annotated import Annotated, Matrix

_CHUNK_VALUES = 1 << 22


def sum_cells(cells: Annotated, slots: Ints, size: int, progress: Progress) -> Floats:
    """`size` × genes. Each cell is added to the row in `slots`, or to none for -1."""
    from kairoseq.kernels.summing import add_cells, add_genes  # loads Numba

    matrix = cells.matrix
    sums = np.zeros((size, matrix.shape[1]))
    damaged = InputError(f"{cells.source} is damaged. Write it again.", source="counts")
    starts = _starts(matrix)
    if starts[0] or (np.diff(starts) < 0).any():
        raise damaged

    def add(chunk: tuple[slice, Any, Any]) -> bool:
        part, data, indices = chunk
        own = starts[part.start : part.stop + 1] - starts[part.start]
        if own[-1] != len(data) or len(indices) != len(data):
            return False
        if matrix.form == "csc":
            return add_genes(data, indices, own, part.start, slots, sums)
        order = np.argsort(slots[part], kind="stable")  # a sample's sums then stay in the cache
        return add_cells(data, indices, own, order[slots[part][order] >= 0], slots[part], sums)

    parts = [part for part in _parts(starts) if matrix.form == "csc" or (slots[part] >= 0).any()]
    with progress.stage("Adding up cells", len(parts)) as stage:
        # One thread adds a chunk while this one reads the next.
        for sound in in_order(add, _read(matrix, starts, parts), 1):
            if not sound:
                raise damaged
            stage.advance()
    return sums


def _starts(matrix: Matrix) -> Ints:
    """Where each cell's values begin; for CSC, each gene's."""
    cells, genes = matrix.shape
    if matrix.form == "dense":
        return np.arange(cells + 1, dtype=np.int64) * genes
    starts = np.asarray(matrix.indptr[:], np.int64)
    fits = len(starts) == 1 + (genes if matrix.form == "csc" else cells)
    return starts if fits else np.ones(1, np.int64)


def _parts(starts: Ints) -> list[slice]:
    wanted = [part.start for part in chunks(int(starts[-1]), _CHUNK_VALUES)]
    edges = np.unique([0, *np.searchsorted(starts, wanted), len(starts) - 1]).tolist()
    return list(map(slice, edges[:-1], edges[1:]))


def _read(matrix: Matrix, starts: Ints, parts: list[slice]) -> Iterator[tuple[slice, Any, Any]]:
    genes = np.empty(0, np.int32)
    for part in parts:
        if matrix.form == "dense":
            data = np.ravel(matrix.data[part])
            if len(genes) < len(data):
                genes = np.resize(np.arange(matrix.shape[1], dtype=np.int32), len(data))
            indices = genes[: len(data)]
        else:
            stored = slice(starts[part.start], starts[part.stop])
            data, indices = matrix.data[stored], matrix.indices[stored]
        # Few types, so that few kernels are compiled.
        usual = data.dtype in (np.float32, np.int32, np.int64)
        yield part, data if usual else data.astype(np.float64, copy=False), indices
