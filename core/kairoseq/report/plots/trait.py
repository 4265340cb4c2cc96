"""Expression, or its change, against a measured trait."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from kairoseq.errors import InputError
from kairoseq.questions import Question
from kairoseq.report.lookup import (
    expression,
    gene_names,
    gene_rows,
    is_significant,
    table_of,
    value_label,
)
from kairoseq.report.marks import Axis, Line, Link, Mark, Panel, Plot, Points, keys_of
from kairoseq.report.plots.catalogue import figure
from kairoseq.report.plots.trajectories import MOST_GENES, TOP_GENES
from kairoseq.report.schedule import sample_colours
from kairoseq.results import Results

_TESTS = ("trait_by_time", "trait")
_PARTS = {"trait_by_time": "slope_of_change", "trait": "slope"}
_SLOPES = ("slope", "slope_at_visit", "slope_of_change", "slope_of_step")


@figure(
    lambda results: f"The strongest associations with {results.design.trait}",
    "The line has the fitted slope, which also allows for the groups and any covariates.",
    when=lambda results: results.design.trait and _default_question(results),
)
def trait(
    results: Results, genes: Sequence[str | int] | str | int = (), question: str | None = None
) -> Plot:
    """For a joint test, each gene is shown with the slope that is clearest."""
    asked = results.questions.get(question or "")
    if asked is None or asked.kind not in _TESTS + _SLOPES:
        asked = _default_question(results)
    assert asked
    named = [genes] if isinstance(genes, str | int | np.integer) else genes
    rows = gene_rows(results, named) or table_of(results, asked.name).index[:TOP_GENES].tolist()
    if len(rows) > MOST_GENES:
        raise InputError(f"One figure shows 1 to {MOST_GENES} genes, not {len(rows):,}.")
    slopes = _slopes(results, asked)
    colours, names, panels = (
        sample_colours(results.samples, results.design),
        gene_names(results),
        [],
    )
    for row, values in zip(rows, expression(results, rows), strict=True):
        fits = {each: results.contrasts[each.name].reindex([row]).iloc[0] for each in slopes}
        best = max(slopes, key=lambda each: np.nan_to_num(-fits[each]["P.Value"], nan=-1))
        points, x_label, y_label = _points(results, best, values)
        marks: list[Mark] = []
        if len(points):
            x, y = points["x"].to_numpy(), points["y"].to_numpy()
            ends = np.array([x.min(), x.max()])
            shades = [colours[group] for group in points["group"]]
            marks.append(Points(x, y, shades, samples=points["position"].to_numpy()))
            marks.append(Line(ends, y.mean() + fits[best]["logFC"] * (ends - x.mean())))
        link = Link(names[row], [row], best.name)
        panels.append(Panel(marks, Axis(x_label), Axis(y_label), title=names[row], link=link))
    return Plot(panels, keys_of(colours), heading="" if len(named) else asked.text, height=1.45)


def _slopes(results: Results, asked: Question) -> list[Question]:
    kind = _PARTS.get(asked.kind)
    if not results.design.repeated and asked.kind not in ("trait", "slope", "slope_at_visit"):
        kind = "slope_at_visit"  # no individual has a change of its own
    return [each for each in results.questions.values() if each.kind == kind] if kind else [asked]


def _default_question(results: Results) -> Question | None:
    tests = [q for kind in _TESTS for q in results.questions.values() if q.kind == kind]
    tests = [test for test in tests if _slopes(results, test)]
    found = [test for test in tests if is_significant(results, test.name).any()]
    return next(iter(found or tests), None)


def _points(results: Results, slope: Question, values: np.ndarray) -> tuple[pd.DataFrame, str, str]:
    """`x`, `y`, `group` and the sample's `position`; and the labels of the axes."""
    design, name, unit = results.design, results.design.trait or "", value_label(results)
    table = results.samples[["subject", "group", "visit", "time"]].assign(
        x=results.diagnostics["trait"]["value"].to_numpy(), y=values, position=range(len(values))
    )
    if not design.repeated:
        table["subject"] = table["position"]
    own_mean = table.groupby("subject")["x"].transform("mean")
    table = table.assign(change=table["x"] - own_mean, x=own_mean).dropna(subset="y")
    x_label = f"Subject's mean {name}" if table["change"].abs().max() > 1e-9 else name
    by_subject = table.groupby("subject")["y"]
    if slope.name.endswith("_within_subjects"):
        y = table["y"] - by_subject.transform("mean")
        return table.assign(x=table["change"], y=y), f"{name}, less its mean", "Less subject's mean"
    if slope.visit is None:
        means = table.assign(y=by_subject.transform("mean")).drop_duplicates("subject")
        return means, x_label, f"Mean {unit}" if design.repeated else unit
    time = dict(zip(design.visits, design.visit_times, strict=True)).get(slope.visit)
    # At irregular times, each subject's nearest sample stands in.
    table["gap"] = (table["time"] - (float(slope.visit) if time is None else time)).abs()
    later = table[table["gap"] == (table.groupby("subject")["gap"].transform("min"))]
    later = later[later["gap"] == 0] if design.time_model == "factor" else later
    if slope.kind == "slope_at_visit":
        return later, x_label, f"{unit} at {slope.visit}"
    start = 0
    if slope.kind == "slope_of_step" and design.time_model == "factor":
        start = design.visits.index(slope.visit) - 1
    earlier = table[table["time"] >= design.visit_times[start]]
    first = earlier[earlier["time"] == earlier.groupby("subject")["time"].transform("min")]
    first = (
        first[first["visit"] == design.visits[start]] if design.time_model == "factor" else first
    )
    before = first.groupby("subject")[["y", "time"]].mean().reindex(later["subject"])
    changes = later.assign(y=later["y"] - before["y"].to_numpy())
    changes = changes[later["time"].to_numpy() > before["time"].to_numpy()]
    return changes, x_label, f"Change by {slope.visit}"
