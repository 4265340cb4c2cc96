"""Expression over time, of single genes and of clusters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.errors import InputError
from kairoseq.report.lookup import (
    expression,
    gene_names,
    gene_rows,
    table_of,
    value_label,
)
from kairoseq.report.marks import Axis, Link, Panel, Plot
from kairoseq.report.plots.catalogue import figure
from kairoseq.report.plots.timeline import Timeline
from kairoseq.report.schedule import shown_range
from kairoseq.results import Results
from kairoseq.settings import ProfileSettings

MOST_GENES, TOP_GENES = 60, 6


def gene_caption(results: Results) -> str:
    design = results.design
    fitted = "selected curve" if isinstance(results.settings, ProfileSettings) else "fitted mean"
    whose = "each group's" if len(design.groups) > 1 else "the"
    adjusted = ", with covariates at their average," if design.covariates else ""
    return (
        f"Dots are samples{', and thin lines follow each subject' if design.repeated else ''}. "
        f"The thick line is {whose} {fitted}{adjusted} within its 95% confidence band."
    )


@figure("The top genes", gene_caption, in_report=False)
def genes(
    results: Results, genes: Sequence[str | int] | str | int = (), question: str | None = None
) -> Plot:
    """A panel for each gene: its samples, and each group's fitted mean with its 95% interval."""
    named = [genes] if isinstance(genes, str | int | np.integer) else genes
    rows = gene_rows(results, named) or table_of(results, question).index[:TOP_GENES].tolist()
    if len(rows) > MOST_GENES:
        raise InputError(f"One figure shows 1 to {MOST_GENES} genes, not {len(rows):,}.")
    timeline, names = Timeline(results), gene_names(results)
    positions = results.normalised.index.get_indexer(rows)
    panels = []
    for row, at, values in zip(rows, positions, expression(results, rows), strict=True):
        if at < 0:
            note = f"Not tested: {results.fits.at[row, 'status']}"
            y_axis = Axis(value_label(results))
            panel = Panel(timeline.samples(values), timeline.axis, y_axis, note=note)
        else:
            mean, margin = results.curves.mean[at], results.curves.margin[at]
            panel = gene_panel(results, timeline, values, mean, mean - margin, mean + margin)
        panels.append(replace(panel, title=names[row], link=Link(names[row], [row])))
    return gene_plot(timeline, panels)


def gene_panel(
    results: Results, timeline: Timeline, values: Floats, mean: Floats, low: Floats, high: Floats
) -> Panel:
    lowest, highest = shown_range(values[None], np.r_[low, high][None])
    marks = [*timeline.samples(values), *timeline.curves(mean, low, high)]
    return Panel(marks, timeline.axis, Axis(value_label(results), limits=(lowest[0], highest[0])))


def gene_plot(timeline: Timeline, panels: Sequence[Panel]) -> Plot:
    keys = () if timeline.paired else timeline.keys  # side by side, the groups are named in place
    if len(panels) == 1:
        return Plot(panels, keys, width=4.6, height=2.3)
    return Plot(panels, keys, height=1.45)
