"""Tables for the clipboard, in which a name never becomes a date, a number or a formula."""

import re
from collections.abc import Iterable
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from kairoseq.report.lookup import expression
from kairoseq.report.schedule import sample_colours
from kairoseq.results import Results

# The page's script reads these too. Both patterns ignore letter case.
FORMULA = r"^\s*[=+@-]"
DATE_OR_NUMBER = (
    r"^(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[ ./-]?\d{1,4}"
    r"|\d+[ ./-]?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
    r"|\d+(?:[/:-]\d+)+|[\d.]+e[+-]?\d+|0\d+|true|false)$"
)
# How Excel and LibreOffice each mark a cell as text.
TEXT_CELL = '<td style="mso-number-format:\'\\@\'" sdnum="1033;0;@">'


class Clipboard(NamedTuple):
    """Spreadsheets take the HTML, and all else the text."""

    text: str
    html: str


def clipboard_table(table: pd.DataFrame) -> Clipboard:
    rows: list[list[Any]] = [
        [str(name) for name in table.columns],
        *table.astype(object).to_numpy().tolist(),
    ]
    return _clipboard(rows, f"{FORMULA}|{DATE_OR_NUMBER}")


def clipboard_names(names: Iterable[str]) -> Clipboard:
    """For an enrichment tool, which must get SEPT2 as it is."""
    return _clipboard([[name] for name in names], FORMULA)


def _clipboard(rows: list[list[object]], misread: str) -> Clipboard:
    pattern = re.compile(misread, re.IGNORECASE)

    def plain(cell: object) -> str:
        if not isinstance(cell, str):
            return "" if pd.isna(cell) else str(cell)
        cell = re.sub(r"[\t\r\n]", " ", cell)
        return "'" * bool(pattern.search(cell) or cell.startswith('"')) + cell

    def marked(cell: object) -> str:
        return TEXT_CELL + escape(cell) if isinstance(cell, str) else f"<td>{plain(cell)}"

    html = "".join(f"<tr>{''.join(f'{marked(cell)}</td>' for cell in row)}</tr>" for row in rows)
    text = "\n".join("\t".join(map(plain, row)) for row in rows)
    return Clipboard(text, f'<meta charset="utf-8"><table>{html}</table>')


def prism_layout(results: Results) -> pd.DataFrame:
    """Positions in `samples`: a row for each visit, and for each group a column for each subject.

    Prism wants as many subcolumns in every group, so the smaller groups end in empty ones.
    """
    samples, design = results.samples, results.design
    cells = samples[["group", "visit", "subject"]].astype(str).assign(at=range(len(samples)))
    if not design.repeated:
        cells["subject"] = ""
    cells["repeat"] = cells.groupby(["group", "visit", "subject"]).cumcount()
    if len(design.visits) == 1 and design.repeated:  # a paired table: a row for each subject
        cells["subject"] += cells["repeat"].map(lambda n: f" ({n + 1})" * (n > 0))
        paired = cells.pivot(index="subject", columns="group", values="at")
        return paired[[group for group in sample_colours(samples, design) if group in paired]]
    blocks = []
    for group in sample_colours(samples, design):
        own = cells[cells["group"] == group]
        block = own.pivot(index="visit", columns=["subject", "repeat"], values="at")
        block.columns = [
            " ".join(filter(None, [group, subject, str(n + 1) * bool(n or not subject)]))
            for subject, n in block.columns
        ]
        blocks.append(block.reindex(list(design.visits)))
    widest = max(block.shape[1] for block in blocks)
    blank = pd.Series(np.nan, list(design.visits), name="")
    padded = [part for block in blocks for part in (block, *[blank] * (widest - block.shape[1]))]
    return pd.concat(padded, axis=1).rename_axis(design.time_label)


def prism_table(results: Results, row: int) -> pd.DataFrame:
    """One gene's values, laid out for a grouped or XY table with replicates side by side."""
    layout = prism_layout(results)
    values = np.append(expression(results, [row])[0], np.nan)
    table = pd.DataFrame(values[layout.fillna(-1).to_numpy(int)], columns=layout.columns)
    table.insert(0, layout.index.name, prism_titles(layout), allow_duplicates=True)
    return table


def prism_titles(layout: pd.DataFrame) -> list[str] | list[float]:
    """Visits that are numbers go as numbers, so that Prism can take them for X."""
    numbers = pd.to_numeric(layout.index, errors="coerce")
    as_text = layout.index.name == "subject" or numbers.isna().any()
    return (layout.index if as_text else numbers).tolist()
