"""Whether the model suits the data, and whether its p-values can be believed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kairoseq.report.lookup import count_significant, noun, short_title
from kairoseq.report.marks import (
    PAGE_WIDTH,
    Axis,
    Boxes,
    Guide,
    Labels,
    Line,
    Mark,
    Panel,
    Plot,
    Points,
    Tiles,
    keys_of,
    padded,
)
from kairoseq.report.plots.catalogue import figure
from kairoseq.results import Results

MOST_NAMED_PAIRS, MOST_NAMED_POSITIONS, MOST_SCATTERED = 15, 24, 5000
P_VALUE_BINS = 20


@figure(
    "Mean–variance trend",
    "How a gene's noise depends on its level. The line, which should follow the points, is the "
    "trend that the model allows for.",
    section="trust",
    when=lambda results: "mean_variance" in results.diagnostics,
)
def mean_variance(results: Results) -> Plot:
    table = results.diagnostics["mean_variance"].sort_values("mean_log_count")
    level, scatter, trend = table[["mean_log_count", "sqrt_sd", "trend"]].to_numpy().T
    some, few = (slice(None, None, 1 + len(level) // most) for most in (MOST_SCATTERED, 300))
    marks: list[Mark] = [
        Points(level[some], scatter[some], "neutral", size=1.8 if len(level) > 3000 else 2.6),
        Line(np.r_[level[few], level[-1:]], np.r_[trend[few], trend[-1:]]),
    ]
    counted = results.samples["library_size"].notna().any()
    x_axis = Axis("Mean log2 count" if counted else "Mean value")
    panel = Panel(marks, x_axis, Axis("√(residual standard deviation)"))
    return Plot([panel], width=4.6, height=2.1)


def has_positions(results: Results) -> bool:
    """Two visits always lie at 0 and 1, and very many lie at their own times."""
    return results.design.repeated and 2 < len(results.time_positions) <= MOST_NAMED_POSITIONS


def _correlation_caption(results: Results) -> str:
    pairs = results.diagnostics.get("visit_correlation")
    parts = []
    if pairs is not None:
        parts.append(
            f"For each pair of visits: the median over {noun(results)}s, with the middle 50% and "
            "90%."
            if len(pairs) <= MOST_NAMED_PAIRS
            else f"For each pair of visits, the median correlation over {noun(results)}s."
        )
    if has_positions(results):
        parts.append(
            "The model takes visits with similar time positions to be more alike, which need not "
            "follow the clock."
        )
    return " ".join(parts)


@figure(
    "Correlation between visits",
    _correlation_caption,
    section="trust",
    when=lambda results: "visit_correlation" in results.diagnostics or has_positions(results),
)
def correlation(results: Results) -> Plot:
    """The correlation between a subject's visits, and where the model places each visit."""
    panels, rows = [], 0
    if (pairs := results.diagnostics.get("visit_correlation")) is not None:
        few = len(pairs) <= MOST_NAMED_PAIRS
        panels.append(_correlation_ranges(pairs) if few else _correlation_matrix(pairs))
        rows = min(len(pairs), MOST_NAMED_PAIRS + 3)
    if has_positions(results):
        names, values = list(results.time_positions), list(results.time_positions.values())
        places = np.arange(len(names))
        marks: list[Mark] = [Line(values, places, width=0.6), Points(values, places, opacity=1)]
        panels.append(Panel(marks, Axis("Time position τ"), Axis(names=names)))
        rows = max(rows, len(names))
    width = PAGE_WIDTH if len(panels) > 1 else 4.6
    return Plot(panels, width=width, height=max(0.6, 0.2 + 0.17 * rows))


def _correlation_ranges(pairs: pd.DataFrame) -> Panel:
    y = np.arange(len(pairs))
    names = [f"{first} and {second}" for first, second in pairs[["first", "second"]].to_numpy()]
    tips = [f"{name}\nmedian {r:.2f}" for name, r in zip(names, pairs["median"], strict=True)]
    marks: list[Mark] = [
        Guide(x=0),
        Boxes(pairs["q05"], pairs["q95"], y - 0.025, y + 0.025),
        Boxes(pairs["q25"], pairs["q75"], y - 0.22, y + 0.22, "neutral", tips=tips),
        Boxes(pairs["median"] - 0.007, pairs["median"] + 0.007, y - 0.3, y + 0.3, "ink"),
    ]
    x_axis = Axis("Correlation within a subject", limits=(-1, 1))
    return Panel(marks, x_axis, Axis(names=names), weight=1.6)


def _correlation_matrix(pairs: pd.DataFrame) -> Panel:
    labels = pd.Index(pd.unique(pairs[["first", "second"]].to_numpy().ravel()))
    first, second = labels.get_indexer(pairs["first"]), labels.get_indexer(pairs["second"])
    medians = np.full((len(labels), len(labels)), np.nan)
    medians[first, second] = medians[second, first] = pairs["median"]
    names = [str(label) for label in labels]
    tiles = Tiles(medians, 1, "Median r")
    return Panel([tiles], Axis("Visit", names=names), Axis(names=names), weight=1.6)


@figure(
    "The bootstrap null against the F distribution",
    "Quantiles of the test statistic where nothing changes. The p-values come from the bootstrap; "
    "above the diagonal, the textbook F distribution would have made them too small.",
    section="trust",
    when=lambda results: "null_quantiles" in results.diagnostics,
)
def null_distribution(results: Results) -> Plot:
    panels = []
    for test, part in results.diagnostics["null_quantiles"].groupby("test", sort=False):
        if test in results.tests:
            x, y = part[["f_distribution", "bootstrap"]].to_numpy().T
            limits = (0, padded(np.r_[x, y, 0])[1])
            marks: list[Mark] = [Guide(), Line(x, y, width=0.9), Points(x, y, size=2.5, opacity=1)]
            axes = Axis("F distribution", limits=limits), Axis("Bootstrap", limits=limits)
            panels.append(Panel(marks, *axes, title=short_title(str(test))))
    return _a_panel_a_test(panels)


@figure(
    "Histograms of p-values",
    "Unchanged genes spread evenly (dashed), and changed genes pile up near 0. A hump in the "
    "middle or a rise towards 1 points to something that the model lacks, such as a batch.",
    section="trust",
)
def p_values(results: Results) -> Plot:
    panels = []
    for name, table in (results.tests or dict(list(results.contrasts.items())[:6])).items():
        counts, edges = np.histogram(table["P.Value"].dropna(), P_VALUE_BINS, (0, 1))
        bars = Boxes(edges[:-1], edges[1:], 0, counts, "neutral", tips=[f"{n:,}" for n in counts])
        x_axis = Axis("p-value", limits=(0, 1), ticks={0: "0", 0.5: "0.5", 1: "1"})
        limits = (0, 1.08 * max(counts.max(), 1))
        y_axis = Axis(f"{noun(results).capitalize()}s", limits=limits, numbers="count")
        panels.append(
            Panel([bars, Guide(y=counts.mean())], x_axis, y_axis, title=short_title(name))
        )
    return _a_panel_a_test(panels)


def _a_panel_a_test(panels: Sequence[Panel]) -> Plot:
    return Plot(panels, height=1.35, width=PAGE_WIDTH if len(panels) > 1 else 4)


@figure(
    "Had subjects been ignored",
    "Taking one subject's samples as independent usually calls too many genes between groups, and "
    "too few over time.",
    section="trust",
    when=lambda results: "ignoring_subjects" in results.diagnostics,
)
def ignoring_subjects(results: Results) -> Plot:
    table = results.diagnostics["ignoring_subjects"]
    table = table[table["test"].isin(list(results.tests))]
    ours = [count_significant(results, test).total for test in table["test"]]
    counts = np.array([ours, table["significant"]])
    colours = {"This analysis": "ink", "Ignoring subjects": "neutral"}
    marks: list[Mark] = []
    for shift, row, colour in zip((-0.19, 0.19), counts, colours.values(), strict=True):
        y = np.arange(len(row)) + shift
        marks.append(Boxes(0, row, y - 0.17, y + 0.17, colour))
        marks.append(Labels(row, y, [f"{count:,}" for count in row], "right"))
    limits = (0, 1.18 * max(counts.max(initial=0), 5))
    x_axis = Axis(f"Significant {noun(results)}s", limits=limits, numbers="count")
    panel = Panel(marks, x_axis, Axis(names=[short_title(test) for test in table["test"]]))
    return Plot([panel], keys_of(colours), width=5.6, height=0.1 + 0.36 * len(table))
