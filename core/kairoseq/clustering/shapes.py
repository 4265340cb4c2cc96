"""Our clustering: k-means of standardised profiles, grown on a subsample one cluster at a time.

It is written in NumPy because every `run` uses it, and SciPy's takes longer to import than this
takes to finish.
"""

import numpy as np

from kairoseq.arrays import Floats, Ints

SUBSAMPLE = 600
MOST_CLUSTERS = 12
GENES_PER_CLUSTER = 4  # on average, at least, when the number is chosen from the data
# Shares of the standardised profiles' variance that the cluster centres must account for.
TIGHT, TIGHT_IN_A_PLANE, ONE_SHAPE = 0.8, 0.92, 0.95
_MOST_ROUNDS = 20
_FLAT = 1e-9


def standardise(profiles: Floats) -> Floats:
    """Rows with mean 0 and length 1, so that a dot product is a correlation. Flat rows become 0."""
    centred = profiles - profiles.mean(axis=1, keepdims=True)
    length = np.linalg.norm(centred, axis=1, keepdims=True)
    return np.divide(centred, length, out=np.zeros_like(centred), where=length > _FLAT)


def cluster_shapes(profiles: Floats, count: int | None, seed: int) -> Ints:
    """Each row's cluster, numbered from 1 by falling size."""
    if len(profiles) < 2:
        return np.ones(len(profiles), dtype=np.int64)
    shapes = _principal_components(standardise(profiles))
    sample = shapes[np.random.default_rng(seed).permutation(len(shapes))[:SUBSAMPLE]]
    most = count or min(MOST_CLUSTERS, max(2, len(sample) // GENES_PER_CLUSTER))
    candidates = [_k_means(sample, sample[:1])]
    while len(candidates) < most:
        candidates.append(_k_means(sample, _split_widest(sample, *candidates[-1])))
    count = count or _best_count(sample, [centres for centres, _ in candidates])
    return _by_size(_k_means(shapes, candidates[count - 1][0])[1])


def _k_means(points: Floats, centres: Floats) -> tuple[Floats, Ints]:
    """Lloyd's algorithm. A cluster that empties is dropped."""
    labels = np.full(len(points), -1)
    for _ in range(_MOST_ROUNDS):
        nearest = np.argmax(points @ centres.T - np.sum(centres**2, axis=1) / 2, axis=1)
        if np.array_equal(nearest, labels):
            break
        labels, sizes = nearest, np.bincount(nearest)
        sums = np.column_stack([np.bincount(labels, column) for column in points.T])
        centres = sums[sizes > 0] / sizes[sizes > 0, None]
    return centres, np.unique(labels, return_inverse=True)[1]


def _split_widest(points: Floats, centres: Floats, labels: Ints) -> Floats:
    """The centres, with that of the cluster that spreads most along one axis parted along it."""
    offsets = [points[labels == cluster] - centre for cluster, centre in enumerate(centres)]
    spreads, axes = np.linalg.eigh(np.array([each.T @ each for each in offsets]))
    widest = int(spreads[:, -1].argmax())
    if spreads[widest, -1] < _FLAT:
        return centres
    step = axes[widest, :, -1] * np.sqrt(spreads[widest, -1] / len(offsets[widest]))
    return np.vstack([np.delete(centres, widest, axis=0), centres[widest] + [step, -step]])


def _principal_components(shapes: Floats) -> Floats:
    """The same distances in fewer columns: curves on a dense grid have few free parameters."""
    variances, axes = np.linalg.eigh(shapes.T @ shapes)
    return np.round(shapes @ axes[:, variances >= _FLAT * variances[-1]], 9)


def _best_count(points: Floats, candidates: list[Floats]) -> int:
    """The best separated of the tight clusterings, or else the finest one.

    Separation alone nearly always answers "two: up and down", whatever shapes those hide.
    """
    # Three visits leave shapes two dimensions, in which up and down alone pass for tight.
    tight = TIGHT_IN_A_PLANE if np.sum(np.mean(points**2, axis=0) > 0.01) <= 2 else TIGHT
    silhouettes = {}
    for count, centres in enumerate(candidates, start=1):
        distances = np.sort(np.linalg.norm(points[:, None] - centres, axis=2), axis=1)
        explained = 1 - np.mean(distances[:, 0] ** 2)
        if len(centres) == 1:
            if explained >= ONE_SHAPE:
                return 1
        elif explained >= tight:
            silhouettes[count] = np.mean(1 - distances[:, 0] / (distances[:, 1] + _FLAT))
    return max(silhouettes, key=silhouettes.__getitem__, default=len(candidates))


def _by_size(labels: Ints) -> Ints:
    """Clusters of one size are numbered in the order of their first genes."""
    _, first, sizes = np.unique(labels, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[labels] + 1
