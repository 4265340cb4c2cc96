"""The sweep operator (Goodnight 1979), which moves one column into or out of a linear model."""

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.kernels.options import kernel


@kernel
def sweep_to(
    matrices: Floats, swept: Mask, genes: Ints, included: Mask, statistics: Floats
) -> None:
    """Bring each of `genes`, which may repeat, to its `included` columns, and give their F.

    On its `swept` columns, a gene's matrix is minus their covariance, and its last column holds
    their coefficients.
    """
    width = swept.shape[1]
    for request, gene in enumerate(genes):
        matrix = matrices[gene]
        for k in range(width):
            if swept[gene, k] == included[request, k]:
                continue
            swept[gene, k] = included[request, k]
            row, inverse = matrix[k], 1 / matrix[k, k]
            signed = inverse if swept[gene, k] else -inverse
            for i in range(width):
                if i != k:
                    other, shared = matrix[i], matrix[i, k]
                    for j in range(width + 1):
                        other[j] -= shared * inverse * row[j]
                    other[k] = shared * signed
            for j in range(width + 1):
                row[j] *= signed
            row[k] = -inverse
        for k in range(width):
            statistics[request, k] = -(matrix[k, width] ** 2) / matrix[k, k]
