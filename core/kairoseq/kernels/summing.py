"""Adding up the rows of a sparse matrix, a chunk at a time."""

from typing import Any

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.kernels.options import lane_kernel


@lane_kernel
def add_cells(data: Any, genes: Any, starts: Ints, cells: Ints, slots: Ints, sums: Floats) -> bool:
    """Add these cells of a CSR chunk to their slots' rows. False if a gene is out of range."""
    width = np.uint64(sums.shape[1])
    for cell in cells:
        row = sums[slots[cell]]
        for entry in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
            gene = np.uint64(genes[entry])
            if gene >= width:
                return False
            row[gene] += data[entry]
    return True


@lane_kernel
def add_genes(data: Any, cells: Any, starts: Ints, first: int, slots: Ints, sums: Floats) -> bool:
    """The same for a CSC chunk that starts at the gene `first`. A slot of -1 takes nothing."""
    height = np.uint64(len(slots))
    for gene in range(len(starts) - 1):
        for entry in range(np.uint64(starts[gene]), np.uint64(starts[gene + 1])):
            cell = np.uint64(cells[entry])
            if cell >= height:
                return False
            if slots[cell] >= 0:
                sums[slots[cell], first + gene] += data[entry]
    return True
