"""The chart of the calibration page."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from benchmarks.calibration.methods import DEFAULT
from benchmarks.calibration.scores import NOMINAL
from benchmarks.calibration.truths import TESTS, TRUTHS
from benchmarks.calibration.verdicts import COVERAGE, MOST_FDP

_STYLES = {
    "voom": ("voom, subjects ignored", "#999999"),
    "voomLmFit": ("voomLmFit(block=)", "#e69f00"),
    "rmrnaseq": ("kairoseq rmrnaseq", "#009e73"),
    DEFAULT: ("kairoseq moderated (default)", "#0072b2"),
}
_ROWS = {
    "fdp": "False discovery proportion\n(square-root scale)",
    "power": "Share of changed genes found",
    "coverage": "Coverage of 95% intervals",
}
_ALLOWED = "#e4f1e4"


def draw_chart(scores: pd.DataFrame, path: Path) -> None:
    scores = scores.assign(
        power=scores["found"] / scores["changed"], power_se=scores["found_se"] / scores["changed"]
    )
    figure = Figure(figsize=(15, 9), layout="constrained")
    panels = figure.subplots(len(_ROWS), len(TESTS), sharex=True, sharey="row")
    for row, (measure, label) in zip(panels, _ROWS.items(), strict=True):
        row[0].set_ylabel(label)
        for axes, test in zip(row, TESTS, strict=True):
            _draw_panel(axes, scores[scores["test"] == test], measure)
    for (fdp, _, coverage), test in zip(panels.T, TESTS, strict=True):
        fdp.set_title(f"{test.capitalize()} test")
        for axes, band, aim in ((fdp, (0, MOST_FDP), NOMINAL), (coverage, COVERAGE, 0.95)):
            axes.axhspan(*band, color=_ALLOWED, zorder=0)
            axes.axhline(aim, color="#555555", linewidth=0.7, linestyle="--")
        titles = [truth.title for truth in TRUTHS.values()]
        coverage.set_xticks(range(len(titles)), titles, rotation=45, ha="right")
    panels[0, 0].set_yscale("function", functions=(lambda y: np.sqrt(np.abs(y)), np.square))
    panels[0, 0].set(ylim=(0, 0.7), yticks=[0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6])
    panels[1, 0].set(ylim=(0, 1.02), xlim=(-0.5, len(TRUTHS) - 0.5))
    handles, labels = panels[0, 0].get_legend_handles_labels()
    by_label = dict(reversed(list(zip(labels, handles, strict=True))))
    figure.legend(
        by_label.values(),
        by_label.keys(),
        loc="outside upper center",
        ncols=len(by_label),
        frameon=False,
        title="Each line runs from few subjects to many. "
        "Bars are ±1 Monte Carlo error; shading is the target.",
    )
    figure.savefig(path, dpi=110)


def _draw_panel(axes: Axes, scores: pd.DataFrame, measure: str) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    for place, name in enumerate(TRUTHS):
        axes.axvline(place + 0.5, color="#e3e7ec", linewidth=0.7, zorder=1)
        for method, (label, colour) in _STYLES.items():
            cells = scores[(scores["truth"] == name) & (scores["method"] == method)]
            if cells[measure].notna().any():
                axes.errorbar(
                    place
                    + np.interp(cells["subjects"], [3, 5, 10, 20], [-0.33, -0.11, 0.11, 0.33]),
                    cells[measure],
                    cells[f"{measure}_se"],
                    color=colour,
                    label=label,
                    marker="o",
                    markersize=3.5 if method == DEFAULT else 2.5,
                    linewidth=1.6 if method == DEFAULT else 0.9,
                    elinewidth=0.6,
                )
