"""Add up a matrix of cells without ever holding it whole, or dense."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from typing import Any

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.errors import InputError
from kairoseq.parallel import chunks
from kairoseq.progress import Progress
from kairoseq.reading.annotated import Annotated, Matrix

_CHUNK_VALUES = 1 << 24  # enough for several cells of each sample and type


def sum_cells(cells: Annotated, slots: Ints, size: int, progress: Progress) -> Floats:
    """`size` × genes. Each cell is added to the row in `slots`, or to none for -1."""
    from kairoseq.kernels.summing import add_cells, add_genes  # loads Numba

    matrix = cells.matrix
    sums = np.zeros((size, matrix.shape[1]))
    damaged = InputError(f"{cells.source} is damaged. Write it again.", source="counts")
    starts = _starts(matrix)
    stored = starts[-1] if matrix.form == "dense" else min(len(matrix.data), len(matrix.indices))
    if starts[0] or (np.diff(starts) < 0).any() or starts[-1] > stored:
        raise damaged

    def add(chunk: tuple[slice, Any, Any]) -> bool:
        part, data, indices = chunk
        own = starts[part.start : part.stop + 1] - starts[part.start]
        if matrix.form == "csc":
            return add_genes(data, indices, own, part.start, slots, sums)
        order = np.argsort(slots[part], kind="stable")
        used = order[slots[part][order] >= 0]
        return add_cells(data, indices, own, used, slots[part], sums, np.zeros(matrix.shape[1]))

    parts = [part for part in _parts(starts) if matrix.form == "csc" or (slots[part] >= 0).any()]
    with progress.stage("Adding up cells", len(parts)) as stage, ThreadPoolExecutor(1) as adder:
        read = _read(matrix, starts, parts)
        chunk = next(read, None)
        while chunk:
            added = adder.submit(add, chunk)
            chunk = next(read, None)  # meanwhile
            if not added.result():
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
    most = max((starts[part.stop] - starts[part.start] for part in parts), default=0)
    read: Iterator[tuple[Any, Any]]
    if matrix.form == "dense":
        genes = np.resize(np.arange(matrix.shape[1], dtype=np.int32), most)
        read = ((data := np.ravel(matrix.data[part]), genes[: len(data)]) for part in parts)
    else:
        spans = [slice(int(starts[part.start]), int(starts[part.stop])) for part in parts]
        read = zip(
            _slices(matrix.data, spans, most), _slices(matrix.indices, spans, most), strict=True
        )
    for part, (data, indices) in zip(parts, read, strict=True):
        # Few types, so that few kernels are compiled.
        usual = data.dtype in (np.float32, np.int32, np.int64)
        yield part, data if usual else data.astype(np.float64, copy=False), indices


def _slices(stored: Any, spans: list[slice], most: int) -> Iterator[Any]:
    """From a file, into two buffers by turns: fresh memory costs more than the reading does."""
    if not hasattr(stored, "read_direct"):
        yield from (stored[span] for span in spans)
        return
    buffers = np.empty((2, most), stored.dtype.newbyteorder("="))
    for span, buffer in zip(spans, cycle(buffers)):
        stored.read_direct(buffer, span, slice(span.stop - span.start))
        yield buffer[: span.stop - span.start]
