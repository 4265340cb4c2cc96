"""Match the sheet's samples to count columns by name, never by position."""

from dataclasses import dataclass
from difflib import get_close_matches

import pandas as pd

from kairoseq.errors import InputError, listing
from kairoseq.reading.count_table import CountTable
from kairoseq.reading.id_column import IdColumns, names_samples
from kairoseq.reading.name_index import NameIndex
from kairoseq.reading.refusal import lowered, once
from kairoseq.reading.sheet import Sheet
from kairoseq.reading.variables import place, rows_text

_NAMED_SINGLY = 3  # more samples without counts than this have one cause


@dataclass(frozen=True)
class Match:
    used: dict[int, list[int]]  # sheet row → its count column, or those of its runs
    problems: list[str]
    notes: list[str]


def match_samples(
    counts: CountTable, sheet: Sheet, names: IdColumns, index: NameIndex, unwanted: pd.DataFrame
) -> Match:
    """`unwanted` are the rows that the user chose to leave out of `sheet`."""
    table, columns = sheet.table, counts.columns + counts.unread
    keys = table[names.key]
    found = {row: index.find(cell) for row, cell in keys.items()}
    claimed = set().union(*found.values(), *map(index.find, unwanted[names.key]))
    for row, cell in keys.items():
        runs = index.extending(cell) - claimed if not found[row] else set()
        if len(runs) > 1:
            found[row] = runs
    claimed = claimed.union(*found.values(), *map(index.extending, unwanted[names.key]))
    spare = {n: column.name for n, column in enumerate(counts.columns) if n not in claimed}

    repeated = keys[keys.duplicated(keep=False) & (keys != "")]
    if any(index.extending(cell) & spare.keys() for cell in set(repeated)):
        raise not_sample_ids(counts, sheet, names.key)
    problems = _id_problems(sheet, names, bool(spare))
    problems += _without_counts(counts, sheet, names, found, list(spare.values()))
    problems += once(_shared_counts(counts, sheet, names.ids, found))
    readable = len(counts.columns)
    unread = (columns[n] for numbers in found.values() for n in numbers if n >= readable)
    problems += once(problem for column in unread for problem in column.problems)
    used = {row: sorted(ns) for row, ns in found.items() if ns and max(ns) < readable}

    notes = []
    renamed = [row for row in used if keys[row] != columns[used[row][0]].name]
    if renamed and names.key != sheet.file_column:
        notes.append(
            f"Matched {len(renamed):,} of the samples by their names without paths, suffixes, case "
            f"or punctuation, such as '{keys[renamed[0]]}' to "
            f"'{columns[used[renamed[0]][0]].name}'."
        )
    if spare:
        notes.append(
            f"Left out counts that the sheet does not list: {listing(spare.values(), 200)}."
        )
    return Match(used, problems, notes)


def not_sample_ids(counts: CountTable, sheet: Sheet, key: str) -> InputError:
    table = sheet.table
    unique = [name for name in table if table[name].is_unique]
    ids = next(filter(names_samples, unique), unique[0] if unique else None)
    theirs = f" ({listing(table[ids], 3)})" if ids else ""
    return InputError(
        f"The columns of {lowered(counts.source)} ({listing(counts.names, 3)}) are not the sample "
        f"ids of {lowered(sheet.source)}{theirs}. They are named after '{key}', which several "
        "samples share. Add a column to the sheet with the name of each sample's own count "
        "column, or name the count columns by the sample ids.",
        source="samples",
    )


def _id_problems(sheet: Sheet, names: IdColumns, counts_are_left: bool) -> list[str]:
    table = sheet.table
    cells = table[names.ids]
    problems = []
    repeated = cells[cells.duplicated(keep=False) & (cells != "")]
    # A row for each run has an id of its own, or is the rule. A slip of the pen is neither.
    by_run = 2 * len(repeated) > len(cells) or any(table[name].is_unique for name in table)
    if len(repeated) and counts_are_left and not by_run:
        problems.append(
            f"{place(sheet, repeated)}: {listing(repeated.unique())} is listed more than once, "
            "while other counts are not listed. Correct the id, or remove the repeated row."
        )
    if len(blank := cells[cells == ""]):
        problems.append(
            f"{place(sheet, blank)}: the sample id is blank. Fill it in, or remove the row."
        )
    return problems


def _without_counts(
    counts: CountTable, sheet: Sheet, names: IdColumns, found: dict[int, set[int]], spare: list[str]
) -> list[str]:
    table, source = sheet.table, lowered(counts.source)
    rows = [row for row, numbers in found.items() if not numbers and table.at[row, names.ids]]
    lacking = pd.Series([table.at[r, names.key] or table.at[r, names.ids] for r in rows], rows)
    if (annotation := lacking.isin(counts.genes.columns)).any():
        return [
            f"{sheet.source}, {rows_text(lacking.index[annotation])}: the column of "
            f"{listing(lacking[annotation])} in {source} holds text, or is named like gene "
            "annotation. Give it numbers and another name."
        ]
    if len(lacking) > _NAMED_SINGLY:
        rest = f", which has {listing(spare, 4)} instead" if spare else ""
        remedy = "Use the same names in both" if spare else "Add their counts"
        return [
            f"{sheet.source}, {rows_text(lacking.index)}: the samples {listing(lacking, 4)} have "
            f"no counts in {source}{rest}. {remedy} or, if they were not sequenced, remove "
            "the rows."
        ]
    problems = []
    for row, name in lacking.items():
        guess = "".join(f" Did you mean '{near}'?" for near in get_close_matches(name, spare, n=1))
        problems.append(
            f"{sheet.source}, row {row}: the sample '{name}' has no counts in {source}.{guess} "
            "Correct the name, or remove the row."
        )
    return problems


def _shared_counts(
    counts: CountTable, sheet: Sheet, ids: str, found: dict[int, set[int]]
) -> list[str]:
    columns = counts.columns + counts.unread
    owners: dict[int, str] = {}
    problems = []
    for row, numbers in found.items():
        sample = sheet.table.at[row, ids]
        taken = [number for number in numbers if owners.setdefault(number, sample) != sample]
        if taken:
            problems.append(
                f"{sheet.source}, row {row}: '{sample}' and '{owners[taken[0]]}' both match the "
                f"counts of '{columns[taken[0]].name}'. Give each sample its own counts."
            )
    return problems
