"""Each cluster's profile over time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.report.lookup import expression, in_own_words, noun
from kairoseq.report.marks import PAGE_WIDTH, Axis, Line, Link, Mark, Panel, Plot
from kairoseq.report.plots.catalogue import figure
from kairoseq.report.plots.timeline import Timeline
from kairoseq.report.schedule import has_shared_visits
from kairoseq.report.sets import short_names
from kairoseq.results import Results
from kairoseq.words import counted

_SAMPLES_PER_BIN, _MOST_BINS = 4, 12


def _caption(results: Results) -> str:
    when = "visit" if has_shared_visits(results.samples, results.design) else "stretch of time"
    text = (
        f"Observed means at each {when}, scaled within each gene. The line is the cluster's "
        "median, and the band holds the middle 80% of its genes."
    )
    if _has_curves(results):
        text += " The thin dashed line is the median fitted curve."
    if len(results.design.groups) > 1:
        text += " Groups are said to differ only where they do so significantly in most genes."
    if results.sets:
        text += " The set that a cluster is richest in describes it, and is not a test."
    return in_own_words(text, results)


@figure(
    "Clusters of significant genes",
    _caption,
    when=lambda results: (
        len(results.design.visits) > 1 and len(results.tables.get("cluster_summary", ()))
    ),
)
def clusters(results: Results) -> Plot:
    summary, members = results.tables["cluster_summary"], results.tables["clusters"]
    cells, samples = _cells(results)
    values = pd.DataFrame(expression(results, members.index))
    observed = pd.concat([values.iloc[:, own].mean(axis=1) for own in samples], axis=1)
    centre, spread = observed.mean(axis=1), observed.std(axis=1, ddof=0) + 1e-9
    fitted = pd.DataFrame(results.curves.mean[results.normalised.index.get_indexer(members.index)])
    observed, fitted = (each.sub(centre, axis=0).div(spread, axis=0) for each in (observed, fitted))
    owned = [members["cluster"].to_numpy() == cluster for cluster in summary["cluster"]]
    bands = [observed[own].quantile([0.5, 0.1, 0.9]).to_numpy() for own in owned]
    reach = 1.05 * float(np.nanmax(np.abs(bands))) or 1
    timeline = Timeline(replace(results, curves=replace(results.curves, grid=cells)))
    smooth = Timeline(results) if _has_curves(results) else None
    richest = _richest_sets(results)
    panels = [
        Panel(
            timeline.curves(*band) + (_fitted(smooth, fitted[own].median()) if smooth else []),
            timeline.axis,
            Axis("z-score", limits=(-reach, reach)),
            title=f"{cluster}: {counted(size, noun(results))}",
            note=description + (f"; rich in {richest[cluster]}" if cluster in richest else ""),
            link=Link(f"Cluster {cluster}", members.index[own]),
        )
        for band, own, (cluster, size, description) in zip(
            bands, owned, summary[["cluster", "size", "description"]].to_numpy(), strict=True
        )
    ]
    drawn = {trace.group for trace in timeline.traces}
    return Plot(
        panels,
        [key for key in timeline.keys if key.text in drawn],
        columns=4 if not results.sets and (len(panels) in (7, 8) or len(panels) > 9) else 3,
        width=PAGE_WIDTH if len(panels) > 1 else 4.6,
        height=1.1,
    )


def _richest_sets(results: Results) -> dict[int, str]:
    if results.sets is None:
        return {}
    first = results.sets.clusters.drop_duplicates("cluster")
    return dict(zip(first["cluster"], short_names(results, first.index), strict=True))


def _has_curves(results: Results) -> bool:
    design = results.design
    return design.time_model in ("spline", "polynomial") and len(design.visits) > 2


def _fitted(timeline: Timeline, curve: Floats) -> list[Mark]:
    x, y = timeline.grid_x, np.asarray(curve)
    return [
        Line(x[rows], y[rows], timeline.colours.get(group or "", "muted"), width=0.8, dashes=(3, 2))
        for group, rows in timeline.traces
    ]


def _cells(results: Results) -> tuple[pd.DataFrame, list[Ints]]:
    """The `group` and `time` of each point to draw, and its samples."""
    samples, groups = results.samples, results.design.groups or ("",)
    time, labels = samples["time"].to_numpy(float), samples["group"].to_numpy()
    cells = []
    for group in groups:
        own = np.flatnonzero((labels == group) | ~np.isin(labels, groups))  # or a shared baseline
        own = own[np.argsort(time[own], kind="stable")]
        if not len(own):
            continue
        if has_shared_visits(samples, results.design):
            parts = np.split(own, np.flatnonzero(np.diff(time[own])) + 1)
        else:
            parts = np.array_split(own, np.clip(len(own) // _SAMPLES_PER_BIN, 1, _MOST_BINS))
        cells += [(group, np.median(time[part]), part) for part in parts]
    table = pd.DataFrame(cells, columns=["group", "time", "samples"])
    return table[["group", "time"]], table["samples"].tolist()
