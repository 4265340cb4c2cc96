"""Adding up the rows of a sparse matrix, a chunk at a time."""

from typing import Any

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.kernels.options import lane_kernel


@lane_kernel
def add_cells(
    data: Any, genes: Any, starts: Ints, cells: Ints, slots: Ints, sums: Floats, nearby: Floats
) -> bool:
    """Add these cells of a CSR chunk, sorted by slot, to their slots' rows.

    `nearby` is a row of zeros to work in. False if a gene is out of range.
    """
    first = 0
    while first < len(cells):
        slot, stop, entries = slots[cells[first]], first, 0
        while stop < len(cells) and slots[cells[stop]] == slot:
            entries += starts[cells[stop] + 1] - starts[cells[stop]]
            stop += 1
        # Many scattered additions are quicker in a row that stays in the cache.
        many = 4 * entries > len(nearby)
        row = nearby if many else sums[slot]
        for cell in cells[first:stop]:
            for entry in range(np.uint64(starts[cell]), np.uint64(starts[cell + 1])):
                gene = np.uint64(genes[entry])
                if gene >= np.uint64(len(nearby)):
                    return False
                row[gene] += data[entry]
        row = sums[slot]
        for place in range(len(nearby) if many else 0):
            row[place] += nearby[place]
            nearby[place] = 0
        first = stop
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
