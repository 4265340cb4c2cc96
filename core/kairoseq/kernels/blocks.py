"""Moving per-gene arrays into and out of the kernels' layout, blocks × rows × LANES."""

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.kernels.lanes import LANES
from kairoseq.kernels.plan import Indices, Sums

_CACHE_LINE = 64


def empty(blocks: int, rows: int) -> Floats:
    """Aligned, so that no vector straddles two cache lines."""
    length = blocks * rows * LANES
    memory = np.empty(length + _CACHE_LINE // 8)
    skip = -memory.ctypes.data % _CACHE_LINE // 8
    return memory[skip : skip + length].reshape(blocks, rows, LANES)


def to_blocks(values: Floats, order: Ints | None = None) -> Floats:
    """From genes × rows. NaN fills the last block, so that no summary can count it as genes."""
    order = np.arange(len(values)) if order is None else order
    out = empty(-(-len(order) // LANES), values.shape[1])
    out[-1:] = np.nan
    for block in range(len(out)):
        genes = order[block * LANES : (block + 1) * LANES]
        out[block, :, : len(genes)] = values[genes].T
    return out


def from_blocks(blocks: Floats, genes: int | None = None) -> Floats:
    """Back to genes × rows, without the filling."""
    return blocks.transpose(0, 2, 1).reshape(len(blocks) * LANES, blocks.shape[1])[:genes]


def indices(values: object) -> Indices:
    return np.ascontiguousarray(values, dtype=np.uint32)


def starts(sorted_keys: Ints, count: int) -> Indices:
    """Where each of the keys 0 to `count` begins."""
    return indices(np.searchsorted(sorted_keys, np.arange(count + 1)))


def without_rounding_error(matrix: Floats) -> Floats:
    scale = np.abs(matrix).max(axis=1, keepdims=True, initial=0)
    return np.where(np.abs(matrix) > 1e-12 * scale, matrix, 0.0)


def as_sums(matrix: Floats) -> Sums:
    """The multiplication by `matrix`, skipping its zeros."""
    row, column = np.nonzero(without_rounding_error(matrix))
    return Sums(starts(row, len(matrix)), indices(column), matrix[row, column].astype(float))


def sparse_sums(row: Ints, column: Ints, factor: Floats | float, rows: int) -> Sums:
    """As `as_sums`, of the matrix that has these elements. The three are broadcast together."""
    row, column, factor = (each.ravel() for each in np.broadcast_arrays(row, column, factor))
    order = np.flatnonzero(factor)
    order = order[np.argsort(row[order], kind="stable")]
    return Sums(starts(row[order], rows), indices(column[order]), factor[order].astype(float))


def packed_index(row: Ints, column: Ints) -> Ints:
    high, low = np.maximum(row, column), np.minimum(row, column)
    return high * (high + 1) // 2 + low


def unpack(packed: np.ndarray, size: int) -> np.ndarray:
    """Full symmetric matrices from packed ones on the last axis."""
    position = np.arange(size)
    return packed[..., packed_index(position[:, None], position)]


def pack(matrices: Floats) -> Floats:
    row, column = np.tril_indices(matrices.shape[-1])
    return matrices[..., row, column]
