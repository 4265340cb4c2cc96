"""The rows that --subset, --exclude and --split-by choose."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints, Mask
from kairoseq.dataset import find_column, folded
from kairoseq.errors import Choice, InputError, listing, suggestion
from kairoseq.reading.cells import as_text, is_missing
from kairoseq.reading.sheet import Sheet
from kairoseq.settings import StudySettings


def subset_of(column: str, *values: str) -> str:
    """The value of --subset that keeps these levels, whatever they hold."""
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(values)
    return f"{column}={text.getvalue()}"


def subset_note(typed: str) -> str:
    return f"Kept only the samples with {typed}, as asked."


def level_codes(cells: pd.Series) -> tuple[Ints, list[str]]:
    """Each row's level, or -1, and the levels as they first appear, in their usual spelling."""
    codes, distinct = pd.factorize(cells)
    texts, uses = [as_text(cell) for cell in distinct], np.bincount(codes[codes >= 0])
    spellings = defaultdict(list)
    for code, text in enumerate(texts):
        if not is_missing(text):
            spellings[_folded(text)].append(code)
    levels = np.full(len(texts) + 1, -1, np.int64)
    for level, same in enumerate(spellings.values()):
        levels[same] = level
    return levels[codes], [texts[max(same, key=uses.__getitem__)] for same in spellings.values()]


def select_rows(sheet: Sheet, settings: StudySettings, ids: str) -> tuple[Sheet, list[str]]:
    """The chosen rows, under their own row numbers, and a note on the others."""
    if not (settings.subset or settings.exclude):
        return sheet, []
    table, notes = sheet.table, list(map(subset_note, settings.subset))
    kept = kept_by(settings.subset, table, sheet.source)
    excluded = np.zeros(len(table), bool)
    for typed in settings.exclude:
        excluded |= _excluded(typed, sheet, settings, ids)
    if (excluded & kept).any():
        notes.append(f"Left out, as asked: {listing(table[ids][excluded & kept].unique(), 50)}.")
    if not (kept & ~excluded).any():
        raise InputError("--exclude leaves no sample. Leave out fewer.")
    return replace(sheet, table=table[kept & ~excluded]), notes


def kept_by(subsets: Sequence[str], table: pd.DataFrame, source: str) -> Mask:
    kept = np.ones(len(table), bool)
    for typed in subsets:
        kept &= rows_with(typed, table, source, "--subset")
    if not kept.any():
        raise InputError(
            f"--subset: no row of {source} has {' and '.join(subsets)}. To keep several values of "
            "one column, list them together, as in --subset=tissue=liver,muscle."
        )
    return kept


def column_of(typed: str, header: Iterable[str]) -> tuple[str, str] | None:
    """`COLUMN=VALUES` in its two parts, if the column is there. Either part may hold a `=`."""
    names = list(header)
    for place in (place for place, sign in enumerate(typed) if sign == "="):
        try:
            return find_column(typed[:place], names), typed[place + 1 :]
        except InputError:
            continue
    return None


def rows_with(typed: str, table: pd.DataFrame, source: str, option: str) -> Mask:
    condition = column_of(typed, table.columns)
    if condition is None:
        name, sign, _ = typed.partition("=")
        problem = f"{source} has no column '{name}'. {suggestion(name, table.columns)}"
        form = f"'{typed}' names no column. Write COLUMN=VALUE, as in {option}=tissue=liver."
        raise InputError(f"{option}: {problem if sign else form}")
    name, values = condition
    cells = table[name]
    if (rows := _rows(cells, values)).any():  # one value, which may hold a comma
        return rows
    for value in _listed(values) or [""]:
        if not (found := _rows(cells, value)).any():
            raise InputError(
                f"{option}: the column '{name}' has no value '{value}'. "
                + suggestion(value, map(as_text, cells.unique()))
            )
        rows |= found
    return rows


def _excluded(typed: str, sheet: Sheet, settings: StudySettings, ids: str) -> Mask:
    table = sheet.table
    options = filter(None, (settings.subject, settings.sum_runs_by))
    names = list(dict.fromkeys([ids, *map(sheet.column, options)]))
    found = {name: rows for name in names if (rows := _rows(table[name], typed)).any()}
    if (exact := (table[ids] == typed).to_numpy()).any():  # sample ids may differ by case alone
        found[ids] = exact
    if len({rows.tobytes() for rows in found.values()}) > 1:
        others = [other for other in settings.exclude if other != typed]
        meanings = [subset_of(name, typed) for name in found]
        raise InputError(
            f"--exclude: '{typed}' is a value of both {listing(found)}. Say which is meant, as in "
            f"--exclude={meanings[0]}.",
            choices=[Choice(one, {"exclude": (*others, one)}) for one in meanings],
        )
    if found:
        name, rows = found.popitem()
        if name != ids and settings.subject_ids == "per-group":
            _check_one_group(typed, sheet, settings, rows, ids)
        return rows
    if column_of(typed, table.columns):
        return rows_with(typed, table, sheet.source, "--exclude")
    # Runs that were added up are named a+b.
    parts = _listed(typed) if "," in typed else typed.split("+")
    if len(parts) > 1 and all(parts) and typed not in parts:
        return np.any([_excluded(part, sheet, settings, ids) for part in parts], axis=0)
    known = (cell for name in names for cell in table[name])
    raise InputError(
        f"--exclude: {sheet.source} has no sample or subject '{typed}'. {suggestion(typed, known)}"
    )


def _check_one_group(
    typed: str, sheet: Sheet, settings: StudySettings, rows: Mask, ids: str
) -> None:
    if any(
        level_codes(sheet.table[sheet.column(name)][rows])[0].max() > 0 for name in settings.group
    ):
        raise InputError(
            f"--exclude: several groups have a subject '{typed}'. Name the samples to leave out, "
            f"from among {listing(sheet.table[ids][rows], 30)}."
        )


def _listed(values: str) -> list[str]:
    rows = csv.reader(values.splitlines(), skipinitialspace=True)
    return [value.strip() for row in rows for value in row]


def _rows(cells: pd.Series, value: str) -> Mask:
    """The rows with this level, however its case and spaces are typed."""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    wanted = _folded(value)
    return np.array([_folded(as_text(cell)) == wanted for cell in distinct])[codes]


def _folded(cell: str) -> str:
    text = folded(cell)
    whole, point, decimals = text.partition(".")
    return whole if point and whole.lstrip("-").isdecimal() and not decimals.strip("0") else text
