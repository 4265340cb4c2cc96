"""Which genes lead a set, which sets repeat each other, and which sets a cluster is rich in."""

import numpy as np
import pandas as pd
from scipy import sparse

from kairoseq.arrays import Floats, Ints

LEADING = 8
# Of the geometric mean of their sizes. A set and a quarter of it just qualify.
SIMILAR = 0.5
_MOST_PAIRS, _FEWEST_LEADING = 1_000_000, 100
_SETS_FOR_A_CLUSTER, _FEWEST_SHARED, _LEAST_FOLD, _LEAST_SURPRISE = 10, 3, 1.5, 3.0


def leading_genes(members: sparse.csr_array, evidence: Floats, sides: Floats) -> Ints:
    """Sets × LEADING: the genes with the most signed evidence on each set's side, then −1.

    A side of 0 takes either sign.
    """
    order = np.argsort(-evidence, kind="stable")
    ranks = np.argsort(order).astype(members.indices.dtype)[members.indices]
    # Transposing twice sorts each set's ranks in linear time.
    sets = sparse.csr_array((members.data, ranks, members.indptr), members.shape).tocsc().tocsr()
    starts, stops, steps = sets.indptr[:-1, None], sets.indptr[1:, None], np.arange(LEADING)
    places = np.where(sides[:, None] < 0, stops - 1 - steps, starts + steps)
    genes = order[sets.indices.take(places, mode="clip")]
    genes[(places < starts) | (places >= stops) | (evidence[genes] * sides[:, None] <= 0)] = -1
    for row in np.flatnonzero(sides == 0):
        own = order[sets.indices[starts[row, 0] : stops[row, 0]]]
        best = own[np.argsort(-np.abs(evidence[own]), kind="stable")[:LEADING]]
        genes[row, : len(best)] = best
    return genes


def repeated_sets(members: sparse.csr_array, sides: Floats) -> Ints:
    """For sets listed from the best: the earlier one that each repeats, or −1.

    A set is compared with those that repeat none, so that a chain of overlaps joins no strangers.
    """
    sizes, repeats = np.diff(members.indptr), np.full(members.shape[0], -1)
    roots = np.sqrt(sizes, dtype=np.float32)

    def alike(rows: Ints, others: Ints) -> tuple[Ints, Ints]:
        # Large sets nearly all overlap a little, so the product is dense.
        shared = (members[rows] @ members[others].T).toarray()
        row, column = np.nonzero(shared >= np.outer(roots[rows], (SIMILAR - 1e-6) * roots[others]))
        one, other = rows[row], others[column]
        close = (one > other) & (sides[one] * sides[other] >= 0)
        return one[close], other[close]

    leading = max(_MOST_PAIRS // max(len(sizes), 1), _FEWEST_LEADING)
    best, rest = np.split(np.arange(len(sizes)), [leading])
    for one, other in zip(*alike(best, best), strict=True):
        if repeats[one] < 0 and repeats[other] < 0:
            repeats[one] = other
    if len(rest):
        ones, others = alike(rest, best[repeats[best] < 0])
        ones, first = np.unique(ones, return_index=True)
        repeats[ones] = others[first]
    return repeats


def cluster_sets(members: sparse.csr_array, clusters: Ints) -> pd.DataFrame:
    """The sets that each cluster is richest in, against all genes; 0 is no cluster.

    There is no p-value: correlated genes cluster together whether or not anything changed.
    """
    sizes, parts = np.diff(members.indptr), []
    for cluster in np.unique(clusters[clusters > 0]):
        inside = clusters == cluster
        found, expected = members @ inside.astype(float), sizes * inside.mean()
        surprise = found * np.log(np.maximum(found, 1) / expected) - (found - expected)
        rich = (found >= _FEWEST_SHARED) & (found >= _LEAST_FOLD * expected)
        rows = np.flatnonzero(rich & (surprise >= _LEAST_SURPRISE + np.log(len(sizes)) / 2))
        rows = rows[np.argsort(-surprise[rows], kind="stable")][: 10 * _SETS_FOR_A_CLUSTER]
        repeats = repeated_sets(members[rows][:, np.flatnonzero(inside)], np.zeros(len(rows)))
        rows = rows[repeats < 0][:_SETS_FOR_A_CLUSTER]
        parts.append(np.column_stack([np.full(len(rows), cluster), rows, found[rows]]))
    cluster, row, genes = np.vstack([np.empty((0, 3)), *parts]).astype(np.int64).T
    expected = sizes[row] * np.bincount(clusters)[cluster] / len(clusters)
    columns = {"cluster": cluster, "genes": genes, "expected": expected, "fold": genes / expected}
    return pd.DataFrame(columns, index=row)
