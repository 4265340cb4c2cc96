"""The result tables as one Excel workbook, in which text stays text."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pandas as pd

from kairoseq.results import Results
from kairoseq.storage.folder import table_files, with_labels
from kairoseq.storage.xlsx import write_xlsx

_LONGEST_NAME = 31  # Excel's limit for a sheet


def write_workbook(
    results: Results, path: Path, advance: Callable[[], None] = lambda: None
) -> None:
    """Write a sheet of contents, then a sheet a table, advancing after each table."""
    tables = {
        name: table
        for name, table in table_files(results).items()
        if not name.startswith("diagnostics/")
    }
    stems = [Path(name).stem for name in tables]
    titles = ["sets " * name.startswith("sets/") + Path(name).stem for name in tables]
    sheets = _sheet_names(["contents", *titles])
    questions = [results.questions.get(stem) for stem in stems]
    contents = {
        "sheet": sheets[1:],
        "file": list(tables),
        "question": [question and question.text for question in questions],
        "direction": [question and question.direction for question in questions],
    }

    def in_turn() -> Iterator[pd.DataFrame]:
        yield pd.DataFrame(contents)
        for table in tables.values():
            yield with_labels(table)
            advance()

    write_xlsx(sheets, in_turn(), path)


def write_table(table: pd.DataFrame, path: Path) -> None:
    """One table, without its index, as a workbook."""
    write_xlsx(_sheet_names([path.stem]), [table], path)


def _sheet_names(stems: Iterable[str]) -> list[str]:
    taken: dict[str, str] = {}
    for number, stem in enumerate(stems, 1):
        name = re.sub(r"[][:*?/\\']", "_", stem)
        if len(name) > _LONGEST_NAME or name.casefold() in (*taken, "history"):
            suffix = f"~{number}"
            name = name[: _LONGEST_NAME - len(suffix)] + suffix
        taken[name.casefold()] = name
    return list(taken.values())
