"""Where the variance lies."""

import numpy as np
import pandas as pd

from kairoseq.report.marks import Axis, Boxes, Labels, Line, Link, Panel, Plot, Tiles, broken_line
from kairoseq.report.palette import series
from kairoseq.report.plots.catalogue import figure
from kairoseq.results import Results

_LISTED_GENES = 100
_MOST_COLUMNS = 30


def _shares(results: Results) -> pd.DataFrame:
    return results.tables["variance"][results.estimates["variance_sources"]].dropna()


@figure(
    "Where the variance lies",
    "Each gene's variance is split between these sources. A bar spans the middle half of the "
    "genes, with a mark at the median; its line reaches from 5% to 95% of them.",
    when=lambda results: "variance" in results.tables and len(_shares(results)),
)
def variance(results: Results) -> Plot:
    table = _shares(results)
    low, left, median, right, high = np.quantile(table, [0.05, 0.25, 0.5, 0.75, 0.95], axis=0)
    names, row = list(table.columns), np.arange(table.shape[1])
    pieces = list(np.arange(2 * len(row)).reshape(2, -1).T)  # from each start to its end
    noise = ("subject", "residual", results.settings.nested_in)
    bars = Boxes(
        left,
        right,
        row - 0.3,
        row + 0.3,
        ["neutral" if name in noise else series(0) for name in names],
        tips=[f"{name}: median {share:.0%}" for name, share in zip(names, median, strict=True)],
        links=[
            Link(f"Largest share for {name}", genes=table[name].nlargest(_LISTED_GENES).index)
            for name in names
        ],
    )
    whiskers = Line(*broken_line(np.r_[low, high], np.r_[row, row], pieces), "muted", width=1)
    medians = Line(*broken_line(np.r_[median, median], np.r_[row - 0.3, row + 0.3], pieces))
    x_axis = Axis("Share of variance", limits=(-0.01, 1.01), numbers="percent")
    panel = Panel([whiskers, bars, medians], x_axis, Axis(names=names))
    return Plot([panel], height=max(0.27 * len(names), 0.8), width=5.4)


@figure(
    "What the principal components go with",
    "How much of each component a column of the sample sheet accounts for (adjusted R²). A high "
    "value for a column that is not in the model may be a batch to adjust for.",
    section="trust",
    when=lambda results: len(results.diagnostics.get("components", ())) > 1,
)
def components(results: Results) -> Plot:
    table = results.diagnostics["components"]
    shares, rows = table.iloc[0, 2:].astype(float), table.iloc[1:]
    weight = (rows[shares.index] @ shares).to_numpy()
    rows = rows.iloc[np.argsort(-weight, kind="stable")[:_MOST_COLUMNS]]
    values = rows[shares.index].to_numpy(dtype=float)
    names = [
        name if role == "in the model" else f"{name} ({role})"
        for name, role in zip(rows["column"], rows["role"], strict=True)
    ]
    row, column = np.nonzero(values >= 0.2)
    numbers = [
        Labels(column[at], row[at], [f"{r2:.2f}" for r2 in values[row, column][at]], "centre", ink)
        for ink, at in (("ink", values[row, column] < 0.6), ("paper", values[row, column] >= 0.6))
    ]
    panel = Panel(
        [Tiles(values, 1, "R²", signed=False), *numbers],
        Axis(names=[f"{name} ({share:.0%})" for name, share in shares.items()]),
        Axis(names=names),
    )
    return Plot([panel], height=max(0.24 * len(names), 0.8))
