"""Plots drawn with matplotlib, without pyplot, and saved as files."""

from typing import Any

from matplotlib.figure import Figure

from kairoseq.report import plots
from kairoseq.report.figures.files import save_figure, save_plot, sized
from kairoseq.report.figures.painting import draw, targets
from kairoseq.report.plots import charts

__all__ = ["charts", "draw", "save_figure", "save_plot", "sized", "targets"]


def volcano(results: Any, question: Any, highlight: Any = None, **style: Any) -> Figure:
    return draw(plots.describe(results, "volcano", question=question, highlight=highlight), **style)


def genes(results: Any, genes: Any, **style: Any) -> Figure:
    return draw(plots.describe(results, "genes", genes=genes), **style)


def gene_at(figure: Figure, x: float, y: float) -> int | None:
    hit = targets(figure).at(x, figure.bbox.height - y)
    return hit.gene if hit else None


def study_grid(samples: Any, design: Any, **style: Any) -> Figure:
    from kairoseq.report.plots.samples import study_grid

    return draw(study_grid(samples, design), **style)


def power(table: Any, fdr: float, **style: Any) -> Figure:
    from kairoseq.report.plots.planning import power

    return draw(power(table, fdr), **style)
