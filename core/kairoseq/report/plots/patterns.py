"""The findings at a glance: heat maps of genes, and overlaps between lists."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.errors import InputError
from kairoseq.report.lookup import (
    expression,
    gene_lists,
    gene_names,
    gene_rows,
    in_own_words,
    main_question,
    noun,
    table_of,
)
from kairoseq.report.marks import (
    PAGE_WIDTH,
    Axis,
    Boxes,
    Labels,
    Line,
    Link,
    Panel,
    Plot,
    Points,
    Span,
    Tiles,
    broken_line,
)
from kairoseq.report.plots.catalogue import figure
from kairoseq.report.schedule import has_shared_visits, sample_colours
from kairoseq.results import Results

MOST_LISTS, MOST_OVERLAPS, MOST_HEATMAP_ROWS = 6, 15, 500
Z_REACH, ROW_HEIGHT = 2, 0.115


def has_few_visits(results: Results) -> bool:
    """Scaled within a gene, two means are always −1 and 1: only the samples say anything."""
    return len(results.design.visits) <= 2


def _heatmap_caption(results: Results) -> str:
    shown = "Each sample" if has_few_visits(results) else "Observed means at each group and time"
    caption = f"{shown}, scaled within each gene. Genes with similar patterns stand together."
    return in_own_words(caption, results)


@figure("Heat map of the top genes", _heatmap_caption, in_report=False)
def heatmap(
    results: Results,
    question: str | None = None,
    genes: Sequence[str | int] = (),
    top: int = 40,
    by_sample: bool | None = None,
) -> Plot:
    """The question's top genes, or the given ones in their order, as z-scores."""
    question = question or main_question(results)
    rows = gene_rows(results, genes) if len(genes) else table_of(results, question).index[:top]
    if not 1 <= (count := len(rows) if len(genes) else top) <= MOST_HEATMAP_ROWS:
        raise InputError(f"A heat map shows 1 to {MOST_HEATMAP_ROWS} genes, not {count:,}.")
    by_sample = bool(len(genes)) or has_few_visits(results) if by_sample is None else by_sample
    frame, columns = heatmap_frame(results, by_sample)
    values = pd.DataFrame(expression(results, rows))
    shapes = z_scores(np.column_stack([values.iloc[:, own].mean(axis=1) for own in columns]))
    order = np.arange(len(rows)) if len(genes) else alike_together(shapes)
    names = gene_names(results)[np.asarray(rows)[order]]
    links = [Link(name, [row], question) for row, name in names.items()]
    tiles = Tiles(shapes[order], Z_REACH, "z-score", links=links)
    return replace(
        frame,
        panels=[replace(frame.panels[0], marks=[tiles], y=Axis(names=names.tolist()))],
        heading="" if len(genes) else results.questions[question].text,
        height=ROW_HEIGHT * max(len(rows), 4),
    )


def heatmap_frame(results: Results, by_sample: bool) -> tuple[Plot, list[Ints]]:
    """A heat map without rows, and the samples that each of its columns averages."""
    samples, design = results.samples, results.design
    colours = sample_colours(samples, design)
    cells = samples[["time", "subject"]].reset_index(drop=True)
    cells["group"] = pd.Index(list(colours)).get_indexer(samples["group"])
    cells["subject"] = pd.factorize(cells["subject"])[0]
    cells = cells.sort_values(["group", "time", "subject"], kind="stable")
    if by_sample:
        columns = list(cells.index.to_numpy()[:, None])
    else:
        columns = [own.index.to_numpy() for _, own in cells.groupby(["group", "time"])]
    first = samples.iloc[[own[0] for own in columns]]
    scheduled = has_shared_visits(samples, design)
    visits = first["visit"].astype(str) if scheduled else first["time"].map("{:.3g}".format)
    with_visit = by_sample and 1 < len(design.visits) * len(colours) <= 8 and len(design.visits) > 1
    parts = zip(first["group"], visits if with_visit else [""] * len(first), strict=True)
    spans, start = [], 0
    for (group, visit), run in groupby(parts):
        end = start + len(list(run))
        if text := ", ".join(filter(None, [group, visit])):
            spans.append(Span(start, end - 1, text, colours[group]))
        start = end
    if by_sample:
        axis = Axis(names=first.index.astype(str).tolist(), upright=True, spans=spans)
    else:
        axis = Axis(design.time_label, names=visits.tolist(), spans=spans)
    panel = Panel([Tiles([], Z_REACH, "z-score")], axis)
    return Plot([panel], height=ROW_HEIGHT), columns


def z_scores(rows: np.ndarray) -> np.ndarray:
    """A missing value stays missing."""
    table = pd.DataFrame(rows.T)
    return ((table - table.mean()) / (table.std(ddof=0) + 1e-9)).to_numpy().T


def alike_together(shapes: Floats) -> np.ndarray:
    """Rows in order of their angle in the plane of the two main patterns."""
    scores, strengths, _ = np.linalg.svd(np.nan_to_num(shapes), full_matrices=False)
    plane = (scores * strengths)[:, :2]
    return np.argsort(np.arctan2(plane[:, 0], plane[:, -1]), kind="stable")


@figure(
    "Overlap between gene lists",
    "Each bar counts the genes that are in the lists marked below it, and in no other list shown.",
    when=gene_lists,
)
def overlap(results: Results) -> Plot:
    return upset(gene_lists(results), noun(results))


def upset(lists: dict[str, pd.Index], noun: str) -> Plot:
    """How many genes are in exactly each combination of the largest lists."""
    largest = sorted(lists, key=lambda name: -len(lists[name]))[:MOST_LISTS]
    lists = {name: rows for name, rows in lists.items() if name in largest}
    member = pd.DataFrame({name: pd.Series(1, rows) for name, rows in lists.items()}).notna()
    patterns = member.to_numpy() @ 2 ** np.arange(len(lists))
    sizes = pd.Series(patterns).value_counts().head(MOST_OVERLAPS)
    within = (sizes.index.to_numpy()[:, None] >> np.arange(len(lists)) & 1).astype(bool)
    titles = ["Only in " + " and ".join(member.columns[own]) for own in within]
    links = [
        Link(title, member.index[patterns == pattern])
        for title, pattern in zip(titles, sizes.index, strict=True)
    ]
    texts = [f"{size:,}" for size in sizes]
    tips = [f"{text} {noun}s\n{title}" for text, title in zip(texts, titles, strict=True)]

    # The bars rise to 1, and the lists' rows lie below 0.
    row, places, heights = 0.14, np.arange(len(sizes)), sizes.to_numpy() / sizes.max()
    levels = -row * (np.arange(len(lists)) + 0.9)
    (x, y), (other_x, other_y) = np.nonzero(within), np.nonzero(~within)
    marks = [
        Boxes(places - 0.33, places + 0.33, 0, heights, tips=tips, links=links),
        Labels(places, heights, texts, room=1),
        Points(other_x, levels[other_y], "faint", size=6, opacity=1),
        Line(*broken_line(x, levels[y], [np.flatnonzero(x == at) for at in places]), width=1.3),
        Points(x, levels[y], size=6, opacity=1, links=[links[at] for at in x]),
    ]
    names = [f"{name} ({len(rows):,})" for name, rows in lists.items()]
    bottom = levels[-1] - row / 2
    panel = Panel(
        marks,  # type: ignore[arg-type]
        Axis(limits=(-0.6, len(sizes) - 0.4), numbers="none"),
        Axis(limits=(bottom, 1.15), ticks=dict(zip(levels, names, strict=True)), numbers="none"),
    )
    width = min(PAGE_WIDTH, max(4.0, 2.2 + 0.5 * len(sizes)))
    return Plot([panel], width=width, height=1.15 * (1.15 - bottom))
