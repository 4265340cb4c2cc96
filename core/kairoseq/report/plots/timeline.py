"""Values along time, or side by side for two conditions: what gene and sample figures share."""

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.questions import DesignSummary
from kairoseq.report.marks import (
    Axis,
    Band,
    Boxes,
    Key,
    Line,
    Mark,
    Points,
    Span,
    broken_line,
    keys_of,
    padded,
)
from kairoseq.report.schedule import (
    Trace,
    curve_traces,
    named_visits,
    sample_colours,
    subject_traces,
)
from kairoseq.results import Results


class SampleLine:
    """Where each sample stands along x. With one or two visits, each group has its own columns."""

    def __init__(self, samples: pd.DataFrame, design: DesignSummary) -> None:
        self.colours = sample_colours(samples, design)
        self.group = samples["group"].to_numpy()
        self.subjects = subject_traces(samples, design)
        self.keys: list[Key] = keys_of(self.colours)
        self._design = design
        cells = len(samples[["group", "time"]].drop_duplicates())
        visits = len(design.visits)
        self.paired = visits == 1 or (visits == 2 and cells == 2 * len(self.colours))
        self.x = self.place(samples)
        if self.paired:
            by_cell = pd.Series(self.x).groupby(self.x)
            turn = by_cell.cumcount() - (by_cell.transform("size") - 1) / 2
            self.x = self.x + (turn * 0.24 / by_cell.transform("size")).to_numpy()

    def place(self, table: pd.DataFrame) -> Floats:
        """The x of each row of a table with `group` and `time`."""
        time = table["time"].to_numpy(dtype=float)
        if not self.paired:
            return time
        group = pd.Index(list(self.colours)).get_indexer(table["group"])
        times = self._design.visit_times
        return group * len(times) + (time - times[0]) / ((times[-1] - times[0]) or 1)

    @property
    def axis(self) -> Axis:
        design = self._design
        if not self.paired:
            return Axis(design.time_label, limits=padded(self.x), ticks=named_visits(design))
        if len(design.visits) == 1:
            return Axis(names=list(self.colours))
        spans = [
            Span(2 * number, 2 * number + 1, group, colour)
            for number, (group, colour) in enumerate(self.colours.items())
            if len(self.colours) > 1
        ]
        return Axis(design.time_label, names=design.visits * len(self.colours), spans=spans)

    def paths(self, x: Floats, y: Floats, colour: str | None = None) -> list[Mark]:
        """A thin line through each subject's samples."""
        opacity = float(np.clip(2 / np.sqrt(len(self.subjects) + 1), 0.12, 0.5))
        return [
            Line(*broken_line(x, y, pieces), colour or own, width=0.6, opacity=opacity)
            for group, own in [*self.colours.items(), (None, "muted")]
            if (pieces := [trace.positions for trace in self.subjects if trace.group == group])
        ]

    def samples(self, values: Floats, size: float = 3) -> list[Mark]:
        colours = [self.colours[group] for group in self.group]
        dots = Points(self.x, values, colours, size=size, samples=np.arange(len(values)))
        return [*self.paths(self.x, values), dots]


class Timeline(SampleLine):
    def __init__(self, results: Results) -> None:
        super().__init__(results.samples, results.design)
        self.traces: list[Trace] = curve_traces(results)
        self.grid_x = self.place(results.curves.grid)

    def curves(self, mean: Floats, low: Floats, high: Floats) -> list[Mark]:
        """Each group's line within its band, from values at the rows of the curves' grid."""
        opacity = min(0.17, 0.5 / len(self.traces))
        bands: list[Mark] = []
        lines: list[Mark] = []
        for number, (group, rows) in enumerate(self.traces):
            colour, x = self.colours.get(group or "", "muted"), self.grid_x[rows]
            if self.paired or len(rows) == 1:
                half = 0.22 if self.paired else 0.02 * np.ptp(self.x)
                bands.append(Boxes(x - half, x + half, low[rows], high[rows], colour, opacity=0.2))
                ends = np.column_stack([x - half, x + half, x * np.nan]).ravel()
                lines.append(Line(ends, np.repeat(mean[rows], 3), colour, width=1.7))
                continue
            bands.append(Band(x, low[rows], high[rows], colour, opacity))
            # Groups may share one curve: shorter dashes let the ones beneath show.
            beneath = sum(
                len(other) == len(rows) and np.allclose(mean[other], mean[rows])
                for _, other in self.traces[:number]
            )
            dashes = (10 / (beneath + 1), 10 - 10 / (beneath + 1)) if beneath else ()
            lines.append(Line(x, mean[rows], colour, width=1.7, dashes=dashes))
        return bands + lines
