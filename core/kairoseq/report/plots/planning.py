"""What a planned study could find."""

import numpy as np
import pandas as pd

from kairoseq.report.lookup import short_title
from kairoseq.report.marks import Axis, Guide, Key, Line, Mark, Panel, Plot, Points, Shape, padded
from kairoseq.report.palette import series

USUAL_POWER = 0.8
_SHAPES: tuple[Shape, ...] = ("circle", "square", "triangle", "diamond")


def power(table: pd.DataFrame, fdr: float = 0.05) -> Plot:
    """Power and achieved FDR against the number of subjects, ± 2 simulation standard errors."""
    keys = {
        test: Key(short_title(test), series(number), _SHAPES[number % len(_SHAPES)])
        for number, test in enumerate(table["test"].unique())
    }
    subjects = np.sort(table["subjects"].unique())
    ticks = {float(count): str(count) for count in subjects}
    x_axis = Axis("Subjects in each group", limits=padded(subjects), ticks=ticks)
    worst_fdr = np.nanmax(np.r_[table["fdr"] + 2 * table["fdr_se"], 2 * fdr])
    panels = []
    for column, label, level, top in (
        ("power", "Changed genes found (power)", USUAL_POWER, 1.03),
        ("fdr", "False discovery rate achieved", fdr, min(1.1 * worst_fdr, 1)),
    ):
        marks: list[Mark] = [Guide(y=level)]
        for test, key in keys.items():
            part = table[table["test"] == test].sort_values("subjects")
            x, y, error = part[["subjects", column, f"{column}_se"]].to_numpy(dtype=float).T
            ends = np.column_stack([y - 2 * error, y + 2 * error, y * np.nan]).ravel()
            tips = [f"{key.text}, {n:.0f} a group: {v:.1%}" for n, v in zip(x, y, strict=True)]
            marks += [
                Line(np.repeat(x, 3), ends, key.colour, width=0.8),
                Line(x, y, key.colour, width=1.3),
                Points(x, y, key.colour, size=4, shape=key.shape, opacity=1, tips=tips),
            ]
        panels.append(Panel(marks, x_axis, Axis(label, limits=(0, top), numbers="percent")))
    return Plot(panels, list(keys.values()), height=2.3)
