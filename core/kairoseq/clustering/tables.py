"""Clusters as the result folder holds them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.clustering.descriptions import describe_all
from kairoseq.clustering.differences import Differences, supported
from kairoseq.clustering.shapes import cluster_shapes, standardise


@dataclass(frozen=True)
class Profiles:
    """The genes to cluster."""

    ids: pd.Series
    fitted: Floats  # genes × rows of `grid`
    grid: pd.DataFrame  # `group`, `time`
    visits: Mapping[float, str]  # each visit's time and label
    differences: Differences


def cluster_genes(genes: Profiles, count: int | None, seed: int) -> dict[str, pd.DataFrame]:
    """By their fitted means, so that noise between groups that do not differ parts no genes."""
    differs = genes.differences.level | genes.differences.course
    shapes = supported(
        genes.fitted, genes.grid, replace(genes.differences, level=differs, course=differs)
    )
    # Sorted by id, so that the order of the rows does not decide which genes are subsampled.
    order = np.argsort(genes.ids.to_numpy(dtype=str), kind="stable")
    labels = np.empty(len(order), dtype=np.int64)
    labels[order] = cluster_shapes(shapes[order], count, seed)
    return cluster_tables(genes, labels)


def cluster_tables(genes: Profiles, labels: Ints) -> dict[str, pd.DataFrame]:
    """The tables `clusters` and `cluster_summary`, for labels from any clustering."""
    shapes, (clusters, sizes) = standardise(genes.fitted), np.unique(labels, return_counts=True)
    members = [labels == each for each in clusters]
    means = np.reshape([shapes[own].mean(axis=0) for own in members], (-1, len(genes.grid)))
    differences = genes.differences.in_most_of(members)
    means = supported(means, genes.grid, differences)
    descriptions = describe_all(list(means), genes.grid, genes.visits, differences.level)
    return {
        "clusters": pd.DataFrame({"gene_id": genes.ids, "cluster": labels}, index=genes.ids.index),
        "cluster_summary": pd.DataFrame(
            {
                "cluster": clusters,
                "size": sizes,
                "description": pd.array(descriptions, dtype=object),
            }
        ),
    }
