"""One study for each value of a column, from one reading of the input."""

import pandas as pd

from kairoseq.dataset import Dataset
from kairoseq.errors import InputError
from kairoseq.progress import Progress
from kairoseq.reading.cells import is_missing
from kairoseq.reading.count_table import CountTable
from kairoseq.reading.counts import CountsInput
from kairoseq.reading.id_column import find_id_columns
from kairoseq.reading.name_index import NameIndex
from kairoseq.reading.refusal import refusal
from kairoseq.reading.selection import levels_of, select_rows, subset_of
from kairoseq.reading.sheet import SheetInput, read_sheet
from kairoseq.reading.study import join, read_inputs
from kairoseq.reading.variables import label_problems, place
from kairoseq.settings import StudySettings


class Parts(dict[str, Dataset | InputError]):
    """Each value's study, or why it has none."""

    proportions: Dataset | None = None  # of cells: how many of each type each sample has


def read_parts(
    counts: "CountsInput | CountTable",
    samples: SheetInput | None,
    settings: StudySettings,
    column: str,
    *,
    values_are_counts: bool = True,
    progress: Progress,
) -> Parts:
    """A part is what `read_dataset` gives with `subset_of(column, value)` added to the subsets."""
    table, sheet = read_inputs(counts, samples, settings, values_are_counts, progress)
    name = sheet.column(column)
    given = sheet.column(settings.sample_column) if settings.sample_column else None
    ids = find_id_columns(table, sheet, NameIndex(table.columns + table.unread), given).ids
    cells = select_rows(sheet, settings, ids)[0].table[name]
    if len(blank := cells[cells.map(is_missing)]):
        raise InputError(
            f"{place(sheet, blank)}: the value is missing, so the sample belongs to no part. Fill "
            "it in, or leave the sample out with --exclude.",
            source="samples",
        )
    parts = Parts()
    for value in levels_of(cells):
        own = settings.model_copy(update={"subset": (*settings.subset, subset_of(name, value))})
        try:
            parts[value] = join(table, sheet, own, values_are_counts=values_are_counts)
        except InputError as error:
            parts[value] = error
    return parts


def split_sheet(samples: SheetInput, column: str) -> dict[str, pd.DataFrame]:
    """The rows of each level of a column, with every column, in the sheet's order."""
    sheet = read_sheet(samples)
    name = sheet.column(column)
    if problems := label_problems(sheet, name):
        raise refusal(problems, "samples")
    return dict(iter(sheet.table.groupby(name, sort=False)))
