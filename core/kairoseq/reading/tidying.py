"""Give the sheet's columns their roles, and their cells one spelling."""

from dataclasses import dataclass, field, replace

import pandas as pd

from kairoseq.dataset import Columns, combined_label
from kairoseq.errors import Choice, InputError, listing
from kairoseq.reading.dates import elapsed_days
from kairoseq.reading.roles import ColumnFinder, find_edesign
from kairoseq.reading.sheet import Sheet
from kairoseq.reading.variables import label_problems, number_problems, with_decimal_points
from kairoseq.settings import StudySettings


@dataclass(frozen=True)
class Tidied:
    table: pd.DataFrame  # the sheet's rows, in its order and under its row numbers
    columns: Columns
    notes: list[str]
    problems: list[str]  # reported together with those of the counts
    choices: list[Choice] = field(default_factory=list)


def tidy_sheet(sheet: Sheet, settings: StudySettings, id_column: str) -> Tidied:
    finder = ColumnFinder(sheet)
    columns = replace(finder.roles(settings), ids=id_column)
    categorical = finder.many("categorical", settings.categorical)
    finder.many("as-is", settings.as_is)
    notes = []
    if edesign := find_edesign(sheet.table, id_column, columns):
        columns = replace(columns, time=edesign[0], series=edesign[1:])
        notes.append(f"Read the sheet as a maSigPro design with the series {listing(edesign[1:])}.")
    table, problems = _tidy(sheet, columns, id_column, categorical)
    if columns.crossed:
        table[columns.group] = table[list(columns.crossed)].apply(combined_label, axis=1)
    if columns.time and not problems:
        subjects = table[columns.subject] if columns.subject else None
        try:
            days = elapsed_days(table[columns.time], subjects, sheet.source)
        except InputError as error:
            problems, days = list(error.problems), None
        if days is not None:
            table[columns.time], columns = days, replace(columns, time_unit="days")
            start = "each subject's first visit" if columns.subject else "the earliest"
            notes.append(f"Read the dates in '{columns.time}' as days since {start}.")
    return Tidied(table, columns, notes, finder.problems + problems)


def _tidy(
    sheet: Sheet, columns: Columns, ids: str, categorical: tuple[str, ...]
) -> tuple[pd.DataFrame, list[str]]:
    problems = label_problems(sheet, columns.subject, ids=True) if columns.subject else []
    labels = (ids, columns.subject, columns.nested_in, *columns.group_columns, *categorical)
    named = (columns.time, *columns.group_columns, columns.trait, columns.nested_in)
    for name in filter(None, (*named, *columns.covariates)):
        problems += label_problems(sheet, name)
        if name not in labels:
            problems += number_problems(sheet, name, may_be_labels=name == columns.time)
    table = {
        name: cells if name in labels else with_decimal_points(cells, units=name == columns.time)
        for name, cells in sheet.table.items()
    }
    return pd.DataFrame(table), problems
