"""Every gene's statistics and plot, packed small enough for one HTML file."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.report.glossary import meanings
from kairoseq.report.lookup import (
    are_shares,
    fragile_rows,
    gene_names,
    main_question,
    noun,
    on_log_scale,
    table_of,
)
from kairoseq.report.packing import Packed, as_json, codes, decimals, pack_plot, probabilities
from kairoseq.report.plots.effects import SHRUNK, ma_frame, volcano_frame
from kairoseq.report.plots.patterns import has_few_visits, heatmap_frame
from kairoseq.report.plots.timeline import Timeline
from kairoseq.report.plots.trajectories import gene_caption, gene_panel, gene_plot
from kairoseq.report.schedule import Trace, has_shared_visits, shown_range
from kairoseq.report.spreadsheet import prism_layout, prism_titles
from kairoseq.results import Results

LEVELS, EXACTLY_RANKED = 4094, 200
FEWEST_CURVE_POINTS, CURVE_BYTES = 20, 1_500_000
_GENE_BYTES, _SCALE_BYTES = 30, 24
_QUESTION_BYTES, _SHRUNK_BYTES = 10, 3
# Of the room. Whole lists matter more than plots, and these more than shrunken changes.
_TABLES_SHARE, _SHARE_WITH_SHRUNK = 0.9, 0.7
# The columns that the page shows, in order, wherever a table has them.
_COLUMNS = {
    "size": "whole",
    "logFC": "decimal",
    SHRUNK: "decimal",
    "AveExpr": "decimal",
    "P.Value": "probability",
    "adj.P.Val": "probability",
    "adj.P.Val.parts": "probability",
    "adj.P.Val.mixed": "probability",
    "enrichment": "decimal",
    "amplitude": "decimal",
    "peak": "decimal",
    "r2": "decimal",
    "cluster": "whole",
    "rests_on": "text",
    "similar_to": "text",
    "leading_genes": "text",
}
_DECIDING = ["adj.P.Val", "adj.P.Val.mixed"]  # a gene set is significant by either
_OF_THE_GENE = ("size", "AveExpr")  # the same in every table


def gene_bytes(results: Results) -> int:
    """About what one gene takes, with its plot."""
    curves = min(
        len(results.curves.grid), 2 * _curve_points(results) * max(len(results.design.groups), 1)
    )
    plot = _SCALE_BYTES + 2 * (len(results.samples) + 2 * curves)
    return _GENE_BYTES + plot + 16 * len(results.tests | results.contrasts)


def pack_genes(
    results: Results, room: int, among: pd.Index | None = None
) -> tuple[Packed, pd.Index]:
    """What the page's script reads, within `room` bytes of JSON, and the rows that it holds.

    Genes are numbered from the most significant, or as in `among`, so that a cut drops the least.
    """
    layout, grid_rows = _layout(results)
    tested, names = results.normalised.index, gene_names(results)
    rows = by_evidence(results) if among is None else among[among.isin(tested)]
    absent = _untested(results, names) if among is None else {}
    layout["complete"] = (absent_bytes := _size(absent)) < room / 5
    layout["absent"] = absent if layout["complete"] else {}
    room -= _size(layout) + absent_bytes * layout["complete"] + 1000

    plot_bytes = _SCALE_BYTES + 2 * (len(results.samples) + 2 * len(grid_rows))
    for_tables = max(room - plot_bytes * len(rows), _TABLES_SHARE * room)
    row_bytes = _GENE_BYTES + _QUESTION_BYTES * len(results.tests | results.contrasts)
    with_shrunk = len(rows) * (row_bytes + _SHRUNK_BYTES * len(results.contrasts))
    if with_shrunk > max(room - plot_bytes * len(rows), _SHARE_WITH_SHRUNK * room):
        lean = {
            n: table.drop(columns=SHRUNK, errors="ignore") for n, table in results.contrasts.items()
        }
        results = replace(results, contrasts=lean)
    listed = min(len(rows), max(1, int(for_tables / row_bytes)))
    while (size := _size(tables := _tables(results, names, rows[:listed]))) > for_tables:
        if listed <= 1:
            break
        listed = max(1, int(0.97 * listed * for_tables / size))
    if listed < len(tested):
        layout["complete"] = False
    plotted = int(np.clip((room - size) // plot_bytes, 0, listed))
    more = {
        "plots": _plots(results, rows[:plotted], grid_rows),
        "tested": len(tested),
        "note": _note(noun(results), len(tested), listed, plotted),
    }
    return layout | tables | more, rows[:listed]


def _size(data: object) -> int:
    return len(as_json(data))


def by_evidence(results: Results) -> pd.Index:
    """Tested genes by their best rank in any test, so that every list keeps its top."""
    rows = results.normalised.index
    best = np.full(len(rows), len(rows))
    for table in (results.tests | results.contrasts).values():
        at = rows.get_indexer(table.index)
        best[at] = np.minimum(best[at], np.arange(len(at)))
    return rows[np.argsort(best, kind="stable")]


def _labels(results: Results, names: pd.Series, rows: pd.Index) -> list[str | tuple[str, str]]:
    """Each gene's id, or its symbol and id."""
    pairs = zip(names[rows].tolist(), results.fits["gene_id"][rows].tolist(), strict=True)
    return [gene if name == gene else (name, gene) for name, gene in pairs]


def _untested(results: Results, names: pd.Series) -> dict[str, list[str | tuple[str, str]]]:
    status = results.fits["status"].drop(results.normalised.index)
    reasons = status.groupby(status).groups.items()
    return {f"not tested ({why})": _labels(results, names, rows) for why, rows in reasons}


def _layout(results: Results) -> tuple[dict[str, Any], Ints]:
    """What all genes' plots share, and the rows of the curves' grid that they keep."""
    timeline = Timeline(results)
    timeline.traces = [
        Trace(group, _thinned(results, rows)) for group, rows in timeline.traces if len(rows)
    ]
    kept = np.concatenate([np.empty(0, int), *(rows for _, rows in timeline.traces)])
    # A gene's plot, with each value's position in the gene's data standing for the value.
    count, places = len(results.samples), np.full(len(results.curves.grid), np.nan)
    places[kept] = count + np.arange(len(kept))
    ends = places + len(kept), places + 2 * len(kept)
    panel = gene_panel(results, timeline, np.arange(count, dtype=float), places, *ends)
    frames = [heatmap_frame(results, by_sample) for by_sample in (False, True)]
    prism = prism_layout(results)
    layout = {
        "noun": noun(results),
        "unit": "subject" if results.design.repeated else "sample",
        "idName": "gene_id",
        "main": main_question(results),
        "caption": gene_caption(results),
        "template": pack_plot(gene_plot(timeline, [panel])),
        "bySample": has_few_visits(results),
        "heatMaps": [
            {"frame": pack_plot(frame), "columns": [own.tolist() for own in columns]}
            for frame, columns in frames
        ],
        "prism": {
            "header": [prism.index.name, *prism.columns],
            "titles": prism_titles(prism),
            "positions": prism.to_numpy(float).tolist(),
        },
    }
    return layout, kept


def _curve_points(results: Results) -> int:
    curves = len(results.normalised) * max(len(results.design.groups), 1)
    return min(max(FEWEST_CURVE_POINTS, CURVE_BYTES // (4 * curves)), len(results.curves.grid))


def _thinned(results: Results, rows: Ints) -> Ints:
    """Enough of a dense curve to look smooth, and its place at every visit."""
    design = results.design
    if design.time_model == "factor":
        return rows
    kept = np.linspace(0, len(rows) - 1, _curve_points(results)).round().astype(int)
    if has_shared_visits(results.samples, design):
        time = results.curves.grid["time"].to_numpy(dtype=float)[rows]
        kept = np.r_[kept, np.abs(time[:, None] - design.visit_times).argmin(axis=0)]
    return rows[np.unique(kept)]


def _tables(results: Results, names: pd.Series, rows: pd.Index) -> dict[str, Any]:
    first = table_of(results)
    about = {name: first[name] for name in _OF_THE_GENE if name in first}
    if len(clusters := results.tables.get("clusters", pd.DataFrame())):
        about["cluster"] = clusters["cluster"]
    if "profiles" in results.tables:
        about["r2"] = results.tables["profiles"]["r2"]
    return {
        "rows": codes(rows),
        "labels": _labels(results, names, rows),
        "columns": [*_columns(results, about, rows)],
        "questions": [_question(results, name, rows) for name in results.tests | results.contrasts],
    }


def _question(results: Results, name: str, rows: pd.Index) -> dict[str, Any]:
    table = table_of(results, name)
    own = {column: table[column] for column in _COLUMNS if column in table}
    if len(fragile := fragile_rows(results, name)):
        own["rests_on"] = fragile
    asked, rhythms = results.questions[name], results.tables.get("rhythms")
    if rhythms is not None and asked.kind == "time":
        rhythms = rhythms[rhythms["group"] == asked.group] if asked.group else rhythms
        if rhythms.index.is_unique:  # one group's
            own |= {column: rhythms[column] for column in ("amplitude", "peak")}
    on_trait = asked.kind.startswith(("trait", "slope"))
    for column in _OF_THE_GENE:
        own.pop(column, None)
    # Rounded p-values tie, and the top of a list must stand as in the table.
    leading = rows.get_indexer(table.index[:EXACTLY_RANKED])
    return {
        "name": name,
        "text": asked.text,
        "direction": asked.direction,
        "hint": " The command kairoseq plot --figure=trait draws it against the trait." * on_trait,
        "isFoldChange": on_log_scale(results) and not (on_trait or are_shares(results)),
        "joint": name in results.tests,
        "significant": int(
            (table.filter(_DECIDING) <= results.settings.fdr).to_numpy().any(1).sum()
        ),
        "leading": codes(leading[leading >= 0]),
        "columns": [*_columns(results, own, rows)],
        "volcano": pack_plot(replace(volcano_frame(results, name), height=2.5)),
        "ma": pack_plot(replace(ma_frame(results, name), height=2.5)),
    }


def _columns(results: Results, columns: dict[str, pd.Series], rows: pd.Index) -> Iterator[Packed]:
    hints = meanings(results)
    for name, column in columns.items():
        kind, at = _COLUMNS[name], column.index.get_indexer(rows)
        if kind == "text":
            texts = np.append(column.fillna("").to_numpy(object), "")[at]
            packed: Packed = {"texts": {str(n): texts[n] for n in np.flatnonzero(texts != "")}}
        else:
            values = np.append(column.to_numpy(float, na_value=np.nan), np.nan)[at]
            if kind == "probability":
                adjusted = name in _DECIDING
                packed = probabilities(values, 3 + adjusted, upwards=adjusted)
            else:
                packed = codes(values, 3) if kind == "whole" else decimals(values, name == "logFC")
        place = list(_COLUMNS).index(name)
        yield {"name": name, "format": kind, "place": place, "hint": hints.get(name)} | packed


def _plots(results: Results, rows: pd.Index, grid_rows: Ints) -> Packed:
    """For each gene: its samples and its curves' means within its range, then their margins."""
    at = results.normalised.index.get_indexer(rows)
    observed = results.normalised.iloc[:, 1:].to_numpy(dtype=np.float32)[at]
    mean = results.curves.mean[:, grid_rows].astype(np.float32)[at]
    margin = results.curves.margin[:, grid_rows].astype(np.float32)[at]
    low, high = shown_range(observed, np.hstack([mean - margin, mean + margin, observed[:, :1]]))
    values = np.hstack([observed - low[:, None], mean - low[:, None], margin / 3])
    values *= (LEVELS / (high - low))[:, None]
    sizes = {"samples": observed.shape[1], "grid": len(grid_rows), "low": low, "high": high}
    return codes(np.rint(values.clip(0, LEVELS, out=values), out=values), 2) | sizes


def _note(noun: str, tested: int, listed: int, plotted: int) -> str:
    if plotted == tested:
        return ""
    table = f"lists the {listed:,} most significant of {tested:,} {noun}s and " * (listed < tested)
    return (
        f"To keep this file small, it {table}has plots for the top {plotted:,}. The result folder "
        f"holds every {noun}, and kairoseq plot draws any of them."
    )
