"""Give the sheet's columns their roles, and their cells one spelling."""

from dataclasses import dataclass, field, replace

import pandas as pd

from kairoseq.dataset import Columns, combined_label
from kairoseq.errors import Choice, InputError, listing
from kairoseq.layout.questions import as_is, option
from kairoseq.reading.cells import is_missing
from kairoseq.reading.dates import calendar_days
from kairoseq.reading.roles import ColumnFinder, find_edesign
from kairoseq.reading.sheet import Sheet
from kairoseq.reading.spelling import Respelling, respell_levels, respell_subjects
from kairoseq.reading.variables import (
    BLANK_MARKS,
    holds_numbers,
    label_problems,
    number_problems,
    place,
    with_decimal_points,
)
from kairoseq.settings import StudySettings


@dataclass
class Tidied:
    table: pd.DataFrame  # the sheet's rows, in its order and under its row numbers
    columns: Columns
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # reported together with those of the counts
    choices: list[Choice] = field(default_factory=list)


def tidy_sheet(sheet: Sheet, settings: StudySettings, id_column: str) -> Tidied:
    finder = ColumnFinder(sheet)
    columns = replace(finder.roles(settings), ids=id_column)
    categorical = finder.many("categorical", settings.categorical)
    verbatim = {id_column, *finder.many("as-is", settings.as_is)}
    tidied = Tidied(sheet.table.copy(), columns)
    if edesign := find_edesign(sheet.table, id_column, columns):
        tidied.columns = replace(columns, time=edesign[0], series=edesign[1:])
        tidied.notes.append(
            f"Read the sheet as a maSigPro design with the series {listing(edesign[1:])}."
        )
    _respell(tidied, sheet, settings, verbatim)
    _fill_in_subjects(tidied)
    _check_cells(tidied, replace(sheet, table=tidied.table), categorical)
    if columns.crossed:
        levels = tidied.table[list(columns.crossed)]
        tidied.table[columns.group] = list(map(combined_label, levels.to_numpy()))
    if not tidied.problems:
        _read_dates(tidied, sheet.source)
    tidied.problems[:0] = finder.problems
    return tidied


def _respell(tidied: Tidied, sheet: Sheet, settings: StudySettings, verbatim: set[str]) -> None:
    table, columns = tidied.table, tidied.columns

    def apply(name: str, respelling: Respelling) -> None:
        table[name] = respelling.cells
        tidied.notes += respelling.notes
        for alike in respelling.doubtful[:1]:
            rarer = alike[alike != alike.value_counts().index[0]]
            tidied.problems.append(
                f"{place(sheet, rarer)}: {listing(alike.unique())} may be one label or several. "
                f"Spell them alike if they are one, or else add {option('as-is', name)}."
            )
            tidied.choices.append(as_is(f"The labels in '{name}' differ as typed", name, settings))

    labels = filter(None, (columns.time, *columns.group_columns, columns.nested_in))
    worded = (name for name in columns.covariates if not holds_numbers(table[name]))
    for name in (*labels, *worded):
        if name not in verbatim:
            apply(name, respell_levels(table[name], signed=name == columns.time))
    if columns.subject and columns.subject not in verbatim:
        design = list(filter(None, (columns.time, *columns.group_columns)))
        occasion = table.groupby(design).ngroup() if design else pd.Series(0, table.index)
        apply(columns.subject, respell_subjects(table[columns.subject], occasion))


def _fill_in_subjects(tidied: Tidied) -> None:
    """An age or a sex that is written on one of a subject's rows holds for its other rows."""
    table, columns = tidied.table, tidied.columns
    if columns.subject is None:
        return
    for name in filter(None, (*columns.covariates, columns.trait, columns.nested_in)):
        written = table[name].mask(table[name].map(is_missing))
        marked = written.isin(BLANK_MARKS)
        # A dash may also be a level, so it is a blank only below each subject's first row.
        first = ~table.duplicated([columns.subject, *columns.group_columns])
        if not (marked & first).any() and written[~marked & ~first].isna().all():
            written = written.mask(marked)
        if written.notna().all() or written.nunique() < 2:
            continue
        for keys in ((columns.subject, *columns.group_columns), (columns.subject,)):
            subjects = written.groupby([table[key] for key in keys])
            if (subjects.nunique() == 1).all():
                table[name] = subjects.transform("first")
                tidied.notes.append(
                    f"Each subject has one value of '{name}', which is taken for all its samples."
                )
                break


def _check_cells(tidied: Tidied, sheet: Sheet, categorical: tuple[str, ...]) -> None:
    columns = tidied.columns
    labels = (columns.ids, columns.subject, columns.nested_in, *columns.group_columns, *categorical)
    for name in dict.fromkeys(columns.in_use):
        if name in sheet.table:
            tidied.problems += label_problems(sheet, name, ids=name == columns.subject)
            if name not in labels:
                may_be_labels = name in (columns.time, columns.trait)
                tidied.problems += number_problems(sheet, name, may_be_labels=may_be_labels)
    tidied.table = pd.DataFrame(
        {
            name: cells
            if name in labels
            else with_decimal_points(cells, units=name == columns.time)
            for name, cells in sheet.table.items()
        }
    )


def _read_dates(tidied: Tidied, source: str) -> None:
    table, columns = tidied.table, tidied.columns
    if columns.time is None:
        return
    subjects = table[columns.subject] if columns.subject else None
    try:
        days = calendar_days(table[columns.time], subjects, source)
    except InputError as error:
        tidied.problems += error.problems
        return
    if days is not None:
        table[columns.time], tidied.columns = days, replace(columns, dated=True)
