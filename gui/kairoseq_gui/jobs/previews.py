"""Figures of a study that has not been analysed yet."""

from dataclasses import replace
from typing import TYPE_CHECKING

from kairoseq_gui.jobs.inputs import Reading
from kairoseq_gui.state import Draft

if TYPE_CHECKING:
    from kairoseq.report.marks import Plot


def sampling(draft: Draft) -> "Plot":
    """From the layout alone, since the gaps matter most when they leave no model to fit."""
    from kairoseq.questions import DesignSummary
    from kairoseq.report.plots.samples import study_grid

    layout = Reading.of(draft).layout
    without_model = DesignSummary(
        groups=layout.groups,
        visits=layout.visits,
        visit_times=tuple(layout.visit_times.tolist()),
        time_label=layout.time_label,
        time_model="factor" if layout.shared_schedule else "spline",
        repeated=layout.repeated,
        covariates={},
        model="",
        residual_df=0,
    )
    return study_grid(layout.samples, without_model)


def pca(draft: Draft, colour_by: str | None) -> "Plot":
    from kairoseq.report.plots.samples import principal_components

    reading = Reading.of(draft)
    values, design = reading.assay.values, reading.design.summary
    plot = principal_components(values, reading.sample_facts, design, colour_by)
    return replace(plot, panels=plot.panels[:1], width=4.6)
