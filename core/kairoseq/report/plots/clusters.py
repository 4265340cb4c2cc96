"""Each cluster's profile over time."""

import numpy as np

from kairoseq.report.lookup import noun
from kairoseq.report.marks import PAGE_WIDTH, Axis, Link, Panel, Plot
from kairoseq.report.plots.catalogue import figure
from kairoseq.report.plots.patterns import z_scores
from kairoseq.report.plots.timeline import Timeline
from kairoseq.results import Results
from kairoseq.words import counted


@figure(
    "Clusters of significant genes",
    "Fitted profiles, scaled within each gene. The line is the cluster's median, and the band "
    "holds the middle 80% of its genes.",
    when=lambda results: (
        len(results.design.visits) > 1 and len(results.tables.get("cluster_summary", ()))
    ),
)
def clusters(results: Results) -> Plot:
    summary, members = results.tables["cluster_summary"], results.tables["clusters"]
    timeline = Timeline(results)
    shapes = z_scores(results.curves.mean[results.normalised.index.get_indexer(members.index)])
    owned = [members["cluster"].to_numpy() == cluster for cluster in summary["cluster"]]
    bands = [np.quantile(np.nan_to_num(shapes[own]), [0.5, 0.1, 0.9], axis=0) for own in owned]
    reach = 1.05 * float(np.abs(bands).max()) or 1
    panels = [
        Panel(
            timeline.curves(*band),
            timeline.axis,
            Axis("z-score", limits=(-reach, reach)),
            title=f"{cluster}: {counted(size, noun(results))}",
            note=description,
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
        columns=4 if len(panels) in (7, 8) or len(panels) > 9 else 3,
        width=PAGE_WIDTH if len(panels) > 1 else 4.6,
        height=1.1,
    )
