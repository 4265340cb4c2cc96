"""Plots drawn with matplotlib, without pyplot, and saved as files."""

from kairoseq.report.figures.files import save_figure, save_plot, sized
from kairoseq.report.figures.painting import draw, targets

__all__ = ["draw", "save_figure", "save_plot", "sized", "targets"]
