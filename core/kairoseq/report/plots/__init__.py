"""Every figure, as a description that needs no plotting library. See `report.marks`."""

from kairoseq.report.plots.catalogue import Chart, charts, describe, figure

__all__ = ["Chart", "charts", "describe", "figure"]
