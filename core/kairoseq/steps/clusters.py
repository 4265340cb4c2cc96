"""Clusters of the selected genes, by the method and on the data that the settings name."""

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.clustering import cluster_genes, cluster_tables
from kairoseq.clustering.shapes import cluster_shapes, standardise
from kairoseq.design.means import CURVE_POINTS
from kairoseq.design.model import Design
from kairoseq.engines.glm.model import CurveModel
from kairoseq.results import Curves
from kairoseq.settings import ProfileSettings
from kairoseq.steps.selection import Selection


def cluster_profiles(
    model: CurveModel, selection: Selection, curves: Curves, settings: ProfileSettings
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The two cluster tables, and notes for the user."""
    design, genes = model.design, selection.genes[selection.selected]
    gene_ids = selection.gene_ids[selection.selected]
    # Between far-apart visits a curve is a guess, so only the visits are compared and described.
    grid = design.grid
    at_visits = grid["time"].isin(design.layout.visit_times).to_numpy()
    if len(design.layout.visits) > CURVE_POINTS // 2:  # the grid then lacks most of them
        at_visits = np.ones(len(grid), dtype=bool)
    fitted, cells = curves.mean[genes][:, at_visits], grid[at_visits]
    ours = settings.method == "moderated"
    if ours and (settings.cluster_method, settings.cluster_data) == ("kmeans", "fitted"):
        return cluster_genes(gene_ids, fitted, cells, settings), []

    values = fitted
    if settings.cluster_data == "observed":
        values = model.observed[genes]
    elif settings.cluster_data == "coefficients":
        values = np.nan_to_num(selection.fits.coefficients[genes, : len(design.terms)])
        if ours:  # of the shape alone, whatever the gene's level
            values[:, 0] = 0
    if np.isnan(values).any() and (ours or settings.cluster_method != "hclust"):
        values = _condition_means(values, design)
    order = np.argsort(gene_ids.to_numpy(dtype=str), kind="stable") if ours else slice(None)
    labels = np.empty(len(values), dtype=np.int64)
    labels[order], notes = _labels(standardise(values[order]) if ours else values, settings)
    return cluster_tables(gene_ids, labels, fitted, cells), notes


def _labels(values: Floats, settings: ProfileSettings) -> tuple[Ints, list[str]]:
    from kairoseq.clustering import published

    count, seed = settings.clusters, settings.seed
    if settings.cluster_method == "mclust":
        return published.mixture(values, count, seed), []
    if settings.cluster_method == "kmeans":
        if settings.method == "masigpro" and count:
            return published.k_means(values, count, seed), []
        return cluster_shapes(values, count, seed), []
    count = count or int(cluster_shapes(values, None, seed).max(initial=1))
    labels = published.hierarchical(values, count, settings.distance, settings.linkage, seed)
    if len(values) <= published.MOST_TREE_GENES:
        return labels, []
    return labels, [
        f"The cluster tree is of {published.MOST_TREE_GENES:,} of the {len(values):,} selected "
        "genes, drawn at random; each of the others joined the cluster with the nearest mean."
    ]


def _condition_means(values: Floats, design: Design) -> Floats:
    """Each group and visit's mean. An empty one takes the mean of the gene's others."""
    samples = design.layout.samples
    conditions = [samples["group"].to_numpy(), samples["time"].to_numpy()]
    means = pd.DataFrame(values.T).groupby(conditions).mean().to_numpy().T
    return np.where(np.isnan(means), np.nanmean(means, axis=1, keepdims=True), means)
