"""Gene sets: their effects, their scores over time, and a heat map of them all."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, zip_longest

import numpy as np

from kairoseq.report.lookup import change_label, expression, gene_rows
from kairoseq.report.marks import Axis, Guide, Key, Line, Link, Panel, Plot, Points, Tiles, nothing
from kairoseq.report.plots.catalogue import figure
from kairoseq.report.plots.patterns import (
    ROW_HEIGHT,
    Z_REACH,
    alike_together,
    heatmap_frame,
    z_scores,
)
from kairoseq.report.plots.trajectories import gene_caption, genes
from kairoseq.report.sets import (
    MANY_GENES,
    member_rows,
    ranks_by_enrichment,
    set_findings,
    set_question,
    set_table,
    sets_as_genes,
    sets_of,
    short_names,
)
from kairoseq.results import Results

_HEATMAP_ROWS, _EFFECT_ROWS, _PANELS = 30, 15, 6
_COLOURS = {"up": "up", "down": "down", "both": "ink"}
_KEYS = {"up": "Up", "down": "Down", "both": "Genes move both ways"}


def _has_sets(results: Results) -> bool:
    return results.sets is not None


@figure(
    "Gene sets over time",
    "The leading significant sets of each test, one for each group of overlapping sets. Colour is "
    "the samples' mean score, scaled within each set.",
    when=_has_sets,
)
def set_heatmap(results: Results, sets: Sequence[str | int] = ()) -> Plot:
    view = sets_as_genes(results)
    rows = gene_rows(view, sets) or _leading_of_all_tests(results)
    if not rows:
        return nothing("No gene set is significant.")
    frame, columns = heatmap_frame(results, by_sample=len(results.design.visits) == 1)
    scores = expression(view, rows)
    shapes = z_scores(np.column_stack([scores[:, own].mean(axis=1) for own in columns]))
    order = np.arange(len(rows)) if len(sets) else alike_together(shapes)
    rows = np.array(rows)[order].tolist()
    tiles = Tiles(shapes[order], Z_REACH, "z-score", links=_links(results, rows, None))
    panel = replace(frame.panels[0], marks=[tiles], y=Axis(names=short_names(results, rows)))
    return replace(frame, panels=[panel], height=ROW_HEIGHT * max(len(rows), 4))


@figure(
    "Effects on gene sets",
    "A set's effect is the weighted mean of its genes', with its 95% interval. One "
    "set stands for those that overlap it, whose number follows a plus sign. Where "
    f"{MANY_GENES:,} or more genes change, sets are ranked by how much more theirs do.",
    when=_has_sets,
)
def set_effects(results: Results, question: str | None = None) -> Plot:
    question = question or set_question(results)
    table = set_findings(results, question).head(_EFFECT_ROWS)
    if table.empty:
        return nothing(f"No gene set is significant for '{question}'.")
    rows, places = table.index.tolist(), np.arange(len(table))
    colours, links = table["direction"].map(_COLOURS).tolist(), _links(results, rows, question)
    low, high = table["CI.L"].to_numpy(), table["CI.R"].to_numpy()
    intervals = [
        Line([left, right], [place, place], colour, width=1.2)
        for left, right, place, colour in zip(low, high, places, colours, strict=True)
    ]
    tips = (table["set"] + "\nLed by " + table["leading_genes"]).tolist()
    dots = Points(table["logFC"], places, colours, size=6, opacity=1, tips=tips, links=links)
    names = [
        name + f" +{similar}" * (similar > 0)
        for name, similar in zip(short_names(results, rows), table["similar"], strict=True)
    ]
    reach = 1.08 * np.abs([low, high]).max()
    panel = Panel(
        [Guide(x=0), *intervals, dots],
        Axis(change_label(results, question), limits=(-reach, reach)),
        Axis(names=names),
        note="Ranked by enrichment" if ranks_by_enrichment(results, question) else "",
    )
    keys = [Key(_KEYS[side], _COLOURS[side]) for side in _KEYS if side in set(table["direction"])]
    heading = results.questions[question].text
    return Plot([panel], keys, heading=heading, height=0.16 * max(len(rows), 3))


@figure(
    "The top gene sets",
    lambda results: "A set's score in each sample, about its mean. " + gene_caption(results),
    when=_has_sets,
)
def set_trajectories(
    results: Results, sets: Sequence[str | int] | str = (), question: str | None = None
) -> Plot:
    question, view = question or set_question(results), sets_as_genes(results)
    rows = gene_rows(view, [sets] if isinstance(sets, str) else sets)
    if not (rows := rows or set_findings(results, question).index[:_PANELS].tolist()):
        return nothing(f"No gene set is significant for '{question}'.")
    plot, leading = genes(view, rows), set_table(results, question)["leading_genes"][rows]
    parts = short_names(results, rows), leading, _links(results, rows, question)
    panels = [
        replace(panel, title=name, note=", ".join(drivers.split(", ")[:4]), link=link)
        for panel, name, drivers, link in zip(plot.panels, *parts, strict=True)
    ]
    return replace(plot, panels=panels)


def _leading_of_all_tests(results: Results) -> list[int]:
    """Each test's findings in turn; the contrasts', if no test has any."""
    for questions in (results.tests, results.contrasts):
        lists = [set_findings(results, name).index[:_HEATMAP_ROWS] for name in questions]
        rows = dict.fromkeys(chain.from_iterable(zip_longest(*lists)))
        if found := [row for row in rows if row is not None]:
            return found[:_HEATMAP_ROWS]
    return []


def _links(results: Results, rows: list[int], question: str | None) -> list[Link]:
    names, members = sets_of(results).members["set"], member_rows(results, rows)
    return [Link(names[row], own, question) for row, own in zip(rows, members, strict=True)]
