"""Clusters of the significant genes, by the method and on the data that the settings name."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.clustering import Differences, Profiles, cluster_genes, cluster_tables
from kairoseq.clustering.differences import Crossed, pooling_within
from kairoseq.clustering.shapes import cluster_shapes, standardise
from kairoseq.design.model import Design
from kairoseq.results import Results
from kairoseq.settings import ProfileSettings
from kairoseq.steps.step import Analysis, Section
from kairoseq.words import counted

_NOT_IN_CURVES = ("trait", "trait_by_time", "term")
_DATA = {"observed": "observed values", "coefficients": "regression coefficients"}


def clusters(analysis: Analysis, results: Results) -> Section:
    with analysis.progress.stage("Clustering"):
        if isinstance(analysis.settings, ProfileSettings):
            section = _of_selected(analysis, analysis.settings, results)
        else:
            section = _of_significant(analysis.fit.design, results)
    if not (count := len(section.tables["cluster_summary"])):
        return replace(section, methods="")
    return replace(section, methods=section.methods.format(counted(count, "cluster")))


def _of_significant(design: Design, results: Results) -> Section:
    """The genes that are significant in any joint test that the curves show: a trait's do not."""
    asked = list(results.tests or results.contrasts)
    drawn = [name for name in asked if results.questions[name].kind not in _NOT_IN_CURVES]
    genes = _profiles(design, results, _significant(results, drawn) & _whole(results))
    return Section(
        methods=f"The standardised fitted profiles of significant {results.units.feature}s "
        "formed {} by k-means.",
        tables=cluster_genes(genes, results.settings.clusters, results.settings.seed),
    )


def _of_selected(analysis: Analysis, settings: ProfileSettings, results: Results) -> Section:
    profiles = results.tables["profiles"]
    chosen = profiles["selected"][results.normalised.index].to_numpy()
    chosen = chosen if settings.published else chosen & _whole(results)
    genes = _profiles(analysis.fit.design, results, chosen)
    ids, fitted = genes.ids, genes.fitted
    ours, notes = settings.method == "moderated", list[str]()
    if ours and (settings.cluster_method, settings.cluster_data) == ("kmeans", "fitted"):
        tables = cluster_genes(genes, settings.clusters, settings.seed)
    else:
        values = fitted if settings.cluster_data == "fitted" else _values(analysis, results, chosen)
        if np.isnan(values).any() and (ours or settings.cluster_method != "hclust"):
            values = _condition_means(values, analysis.fit.design)
        order = np.argsort(ids.to_numpy(dtype=str), kind="stable") if ours else slice(None)
        labels = np.empty(len(values), dtype=np.int64)
        labels[order], notes = _labels(standardise(values[order]) if ours else values, settings)
        tables = cluster_tables(genes, labels)
    numbers = tables["clusters"]["cluster"].reindex(profiles.index).astype("Int64")
    linkage = "Ward's" if settings.linkage == "ward" else settings.linkage
    method = {
        "hclust": f"hierarchical clustering ({settings.distance} distance, {linkage} linkage)",
        "mclust": "a Gaussian mixture",
    }.get(settings.cluster_method or "", "k-means")
    data = _DATA.get(settings.cluster_data or "", "fitted profiles")
    return Section(
        methods=f"The selected {results.units.feature}s' {data} were grouped into {{}} "
        f"by {method}.",
        tables={"profiles": profiles.assign(cluster=numbers), **tables},
        notes=tuple(notes),
    )


def _whole(results: Results) -> Mask:
    """Gaps can leave part of a feature's profile unknown, and then it has no shape."""
    return np.asarray(~np.isnan(results.curves.mean).any(axis=1))


def _significant(results: Results, questions: Iterable[str]) -> Mask:
    found = np.zeros(len(results.normalised), dtype=bool)
    for question in questions:
        found |= results.normalised.index.isin(results.significant_rows(question))
    return found


def _profiles(design: Design, results: Results, chosen: Mask) -> Profiles:
    visits, grid = results.design, results.curves.grid
    # Between far-apart visits a curve is a guess, so only the visits are compared and described.
    at_visits = grid["time"].isin(visits.visit_times).to_numpy()
    if grid["time"][at_visits].nunique() < len(visits.visits):
        at_visits = np.ones(len(grid), dtype=bool)
    return Profiles(
        results.normalised.iloc[:, 0][chosen],
        results.curves.mean[chosen][:, at_visits],
        grid[at_visits],
        dict(zip(visits.visit_times, visits.visits, strict=True)),
        replace(_differences(results), crossed=_crossed(design, results, at_visits))[chosen],
    )


def _differences(results: Results) -> Differences:
    of_level, of_course = (
        [name for name in results.tests if results.questions[name].kind == kind]
        for kind in ("group", "interaction")
    )
    if not of_level + of_course:  # maSigPro's curves, and a given matrix, decide for themselves
        return Differences(*np.ones((2, len(results.normalised)), dtype=bool))
    level = _significant(results, of_level)
    # `profiles` has one test for any difference, and then keeps only the terms that matter.
    selected = isinstance(results.settings, ProfileSettings)
    return Differences(level, level if selected else _significant(results, of_course))


def _crossed(design: Design, results: Results, shown: Mask) -> tuple[Crossed, ...]:
    """`shown` picks rows of the grid."""
    factors, crossed = design.layout.factors, []
    if len(factors) < 2 or isinstance(results.settings, ProfileSettings):
        return ()
    on_grid = np.linalg.pinv(design.grid_matrix[shown])
    for factor in factors:
        others = [other.of_group for other in factors if other is not factor]
        kin = dict(zip(design.layout.groups, zip(*others, strict=True), strict=True))
        pooling = pooling_within(design.grid[shown], kin)
        # A test involves the factor unless pooling leaves it the same.
        weights = {test.question.name: test.matrix @ on_grid for test in design.tests}
        involved = [name for name, own in weights.items() if not np.allclose(own @ pooling.T, own)]
        crossed.append(Crossed(pooling, _significant(results, involved)))
    return tuple(crossed)


def _values(analysis: Analysis, results: Results, chosen: Mask) -> Floats:
    """The chosen genes' observed values or coefficients."""
    fit, terms, ours = (
        analysis.fit,
        analysis.fit.design.terms,
        results.settings.method != "masigpro",
    )
    assert terms
    if getattr(results.settings, "cluster_data", None) == "observed":
        from kairoseq.engines.glm.masigpro import masigpro_values

        return (fit.assay.values if ours else masigpro_values(fit.assay))[fit.converged][chosen]
    columns = [f"beta_{name}" for name in fit.design.coefficients[: len(terms)]]
    table = results.tables["profiles"].loc[results.normalised.index[chosen], columns]
    values = np.nan_to_num(table.to_numpy()) / terms.basis.units[terms.order]
    if ours:  # of the shape alone, whatever the gene's level
        values[:, 0] = 0
    return values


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
