"""Every gene as a point: volcano and MA plots. And how many genes move when."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.report.lookup import (
    Series,
    change_label,
    contrast_series,
    count_significant,
    gene_names,
    gene_rows,
    main_question,
    noun,
    table_of,
    value_label,
)
from kairoseq.report.marks import (
    PAGE_WIDTH,
    Axis,
    Boxes,
    Callouts,
    Guide,
    Key,
    Labels,
    Line,
    Link,
    Mark,
    Panel,
    Plot,
    Points,
    keys_of,
    padded,
)
from kairoseq.report.plots.catalogue import figure
from kairoseq.report.selection import Cutoffs, passes
from kairoseq.results import Results

MOST_PANELS, NAMED_GENES = 18, 6
SHRUNK = "logFC.shrunk"


def _changes_somewhere(results: Results) -> bool:
    return len(results.design.visits) > 1 and any(
        count_significant(results, question.name).total
        for questions in contrast_series(results).values()
        for question in questions
    )


@figure(
    "Genes up and down at each visit",
    "Significant genes in each comparison. Panels of one kind share a scale.",
    when=_changes_somewhere,
)
def changes(results: Results) -> Plot:
    series = list(contrast_series(results).items())[:MOST_PANELS]
    counts = [[count_significant(results, q.name) for q in questions] for _, questions in series]
    most: dict[str, int] = {}
    for ((kind, *_), _), tallies in zip(series, counts, strict=True):
        most[kind] = max(most.get(kind, 4), *(max(up, down) for _, up, down in tallies))
    panels = []
    for (key, questions), tallies in zip(series, counts, strict=True):
        _, up, down = np.array(tallies).T
        x, reach = np.arange(len(questions)), 1.3 * most[key.kind]
        marks: list[Mark] = [Line([-0.7, len(x) - 0.3], [0, 0], "muted", width=0.6)]
        for way, heights in (("up", up), ("down", -down)):
            texts = [f"{abs(height):,}" for height in heights]
            tips = [f"{text} {way}\n{q.text}" for text, q in zip(texts, questions, strict=True)]
            links = [Link(q.text, None, q.name, "up" if way == "up" else "down") for q in questions]
            texts = [text * bool(way == "up" or text != "0") for text in texts]
            marks.append(Boxes(x - 0.33, x + 0.33, 0, heights, way, tips=tips, links=links))
            marks.append(Labels(x, heights, texts, "above" if way == "up" else "below", room=1))
        title, note = _series_title(results, key)
        visits = [question.visit or "" for question in questions]
        panels.append(
            Panel(
                marks,
                Axis(results.design.time_label, limits=(-0.7, len(x) - 0.3), names=visits),
                Axis(f"{noun(results).capitalize()}s", limits=(-reach, reach), numbers="count"),
                title=title,
                note=note,
            )
        )
    width = PAGE_WIDTH if len(panels) > 1 else 4.6
    return Plot(panels, keys_of({"Up": "up", "Down": "down"}), height=1.4, width=width)


def _series_title(results: Results, series: Series) -> tuple[str, str]:
    """Who is compared, and in what."""
    (kind, group, against), design = series, results.design
    against = f"against {against or design.groups[0]}" if group else ""
    who = group or ("Averaged over the groups" if len(design.groups) > 1 else "All samples")
    trait = " in ".join(filter(None, [design.trait, group]))
    return {
        "groups_at_visit": (group, f"{against} at each time"),
        "change_from_baseline": (who, "change from baseline"),
        "change_from_previous": (who, "change from the time before"),
        "difference_of_changes": (group, f"{against}: difference in change"),
        "slope_at_visit": (trait, "slope at each time"),
        "slope_of_change": (trait, "slope of the change from baseline"),
        "slope_of_step": (trait, "slope of the change from the time before"),
    }[kind]


@figure("Volcano plot", "Each point is a gene; higher means stronger evidence.", in_report=False)
def volcano(
    results: Results,
    question: str | None = None,
    labels: Sequence[str | int] | None = None,
    highlight: Sequence[str | int] | int = (),
    cutoffs: Cutoffs | None = None,
) -> Plot:
    """Evidence against fold change."""
    question = question or main_question(results)
    table = table_of(results, question)
    evidence = -np.log10(np.maximum(table["P.Value"].to_numpy(), 1e-300))
    change = table["logFC"].to_numpy()
    frame = volcano_frame(results, question)
    return _scatter(results, question, frame, change, evidence, labels, highlight, cutoffs)


@figure("MA plot", "Each gene's change against its mean.", in_report=False)
def ma(
    results: Results,
    question: str | None = None,
    labels: Sequence[str | int] | None = None,
    highlight: Sequence[str | int] | int = (),
    cutoffs: Cutoffs | None = None,
) -> Plot:
    """Fold change, shrunken where the analysis has it, against mean expression."""
    question = question or main_question(results)
    table = table_of(results, question)
    level, change = table["AveExpr"].to_numpy(), table.get(SHRUNK, table["logFC"]).to_numpy()
    frame = ma_frame(results, question)
    if labels is None and not np.size(highlight):
        labels = ()  # the top genes lie within the cloud
    return _scatter(results, question, frame, level, change, labels, highlight, cutoffs)


def effects(results: Results, question: str) -> Plot:
    """A volcano and an MA plot side by side."""
    left, right = volcano(results, question), ma(results, question)
    return replace(left, panels=[*left.panels, *right.panels], width=PAGE_WIDTH, height=1.6)


def volcano_frame(results: Results, question: str) -> Plot:
    """The plot without its genes, which the page's script fills in as cut-offs move."""
    return _frame(results, question, Axis(change_label(results, question)), Axis("−log10 p"))


def ma_frame(results: Results, question: str) -> Plot:
    change = change_label(results, question)
    if SHRUNK in table_of(results, question):
        change = f"Shrunken {change[0].lower()}{change[1:]}"
    values = value_label(results)
    has_level = "AveExpr" in table_of(results, question)  # a gene set has its size instead
    level = f"Mean {values[0].lower()}{values[1:]}" if has_level else "Genes in the set"
    return _frame(results, question, Axis(level), Axis(change), Guide(y=0))


def _frame(results: Results, question: str, x: Axis, y: Axis, *marks: Mark) -> Plot:
    asked = results.questions[question]
    panel = Panel(marks, x, y)
    return Plot([panel], heading=asked.text, note=asked.direction, width=5.2, height=2.7)


def _scatter(
    results: Results,
    question: str,
    frame: Plot,
    x: Floats,
    y: Floats,
    labels: Sequence[str | int] | None,
    highlight: Sequence[str | int] | int,
    cutoffs: Cutoffs | None,
) -> Plot:
    table = table_of(results, question)
    cutoffs = cutoffs or Cutoffs(results.settings.fdr)
    kept, up = passes(results, question, cutoffs), table["logFC"].to_numpy() > 0
    rows, size = table.index.to_numpy(), 2.0 if kept.sum() > 200 else 3.2
    layers = {"neutral": ~kept, "up": kept & up, "down": kept & ~up}
    marks: list[Mark] = [
        Points(x[own], y[own], colour, size=2 if colour == "neutral" else size, genes=rows[own])
        for colour, own in layers.items()
    ]
    ringed = _positions(results, table, [highlight] if np.isscalar(highlight) else highlight)
    marks.append(Points(x[ringed], y[ringed], size=7, shape="ring", opacity=1))
    if labels is not None:
        named = _positions(results, table, labels)
    else:
        named = ringed if len(ringed) else np.flatnonzero(kept)[: 2 * NAMED_GENES]
    most = NAMED_GENES if labels is None else len(named)
    marks.append(Callouts(x[named], y[named], gene_names(results)[rows[named]].tolist(), most))

    (panel,) = frame.panels
    y_axis = replace(panel.y, limits=padded(y, 0.03, above=0.16 if len(named) else 0.05))
    rest = f"Adjusted p > {cutoffs.fdr:g}"
    rest += f" or |logFC| < {cutoffs.log2_change:g}" * (cutoffs.log2_change > 0)
    keys = [Key(f"{layers[way].sum():,} {way}", way) for way in ("up", "down")]
    keys.append(Key("Others" if cutoffs.direction else rest, "neutral"))
    return replace(
        frame, panels=[replace(panel, marks=[*panel.marks, *marks], y=y_axis)], keys=keys
    )


def _positions(results: Results, table: pd.DataFrame, genes: object) -> np.ndarray:
    at = table.index.get_indexer(gene_rows(results, list(genes)))  # type: ignore[call-overload]
    return at[at >= 0]
