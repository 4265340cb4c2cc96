"""An order of a design's columns and samples in which a group's own columns stay sparse."""

from dataclasses import dataclass

import numpy as np

from kairoseq.arrays import Floats, Ints


@dataclass(frozen=True)
class Sparsity:
    columns: Ints  # their order
    samples: Ints
    # For each column in that order: the range of samples outside which it is 0, however it is
    # orthogonalised, and the first column that it can overlap.
    extents: Ints

    @classmethod
    def none(cls, matrix: Floats) -> "Sparsity":
        samples, width = matrix.shape
        return cls(np.arange(width), np.arange(samples), np.tile([0, samples, 0], (width, 1)))

    @classmethod
    def of(cls, matrix: Floats) -> "Sparsity":
        """Blocks of columns that share no sample come first, and the dense columns last."""
        samples, width = matrix.shape
        filled = matrix != 0
        sparse = 2 * filled.sum(axis=0) <= samples
        filled = filled & sparse
        linked = (filled.T.astype(float) @ filled > 0) | np.eye(width, dtype=bool)
        block = np.arange(width)
        while not np.array_equal(block, joined := np.where(linked, block, width).min(axis=1)):
            block = joined
        block[~sparse] = width
        block_of_sample = np.where(filled, block, width).min(axis=1)
        columns, order = (np.argsort(each, kind="stable") for each in (block, block_of_sample))
        block, block_of_sample = block[columns], block_of_sample[order]
        extents = np.column_stack(
            [
                np.searchsorted(block_of_sample, block),
                np.searchsorted(block_of_sample, block, side="right"),
                np.searchsorted(block, block),
            ]
        )
        extents[block == width] = 0, samples, 0
        return cls(columns, order, extents)
