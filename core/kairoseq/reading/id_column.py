"""Which column of the sample sheet holds the ids that the counts go by."""

from dataclasses import dataclass

import pandas as pd

from kairoseq.errors import Choice, InputError, listing
from kairoseq.reading.cells import header_key
from kairoseq.reading.count_table import CountTable
from kairoseq.reading.header import names_rows
from kairoseq.reading.name_index import NameIndex
from kairoseq.reading.refusal import lowered
from kairoseq.reading.sheet import Sheet

_ID_HEADERS = ("sample", "sampleid", "samplename", "samples", "id", "name", "run", "runs")


@dataclass(frozen=True)
class IdColumns:
    ids: str  # names the samples
    key: str  # finds their counts: the same column, unless the sheet names files


def names_samples(header: str) -> bool:
    return header_key(header) in _ID_HEADERS


def find_id_columns(
    counts: CountTable, sheet: Sheet, index: NameIndex, given: str | None
) -> IdColumns:
    """The column that matches the most count columns, unless that may be by accident."""
    table = sheet.table
    by_file = any(column.aliases for column in counts.columns + counts.unread)
    files = sheet.file_column if by_file else None
    if given:
        candidates = list(dict.fromkeys(filter(None, (given, files))))
    else:
        probe = table[:: len(table) // 100 + 1]
        candidates = [name for name in table if any(map(index.find, set(probe[name])))]
    hits = {name: [index.find(cell) for cell in table[name]] for name in candidates}

    def rank(name: str) -> tuple[int, bool, bool, int]:
        matched = {min(found) for found in hits[name] if found}
        exact = len(set(table[name]) & set(counts.names))
        return len(matched), name == files, names_samples(name), exact

    key = max(hits, key=rank, default=None)
    named = given or next(filter(names_samples, table.columns), None)
    first = max(table.columns, key=lambda name: (not names_rows(name), table[name].nunique()))
    if key is None or not any(hits[key]) or (key != named and not table[key].is_unique):
        # The counts may have a column for each run, named by its sample and something more.
        runs = [index.extending(cell) for cell in set(table[named or first])]
        if all(runs) and sum(len(found) > 1 for found in runs) * 2 >= len(runs):
            return IdColumns(named or first, named or first)
    if key is None or not any(hits[key]):
        raise InputError(_nothing_matches(counts, sheet, named or first), source="samples")
    if rivals := [n for n in hits if rank(n)[:3] == rank(key)[:3] and hits[n] != hits[key]]:
        raise InputError(
            f"{sheet.source}: the columns {listing([key, *rivals])} all match the counts, but in "
            "different ways. Choose one with --sample-column.",
            source="samples",
            choices=[Choice(name, {"sample_column": name}) for name in (key, *rivals)],
        )
    if key == files:
        return IdColumns(given or ids_beside_files(sheet), key)
    if not given and _may_number_rows(table, key, len(index)):
        raise _matched_by_numbers(counts, sheet, key)
    return IdColumns(key, key)


def ids_beside_files(sheet: Sheet) -> str:
    """A sheet that names files has its ids in a column named so, or else in its first."""
    table, first = sheet.table, sheet.table.columns[0]
    unnamed = first if table[first].is_unique else sheet.file_column
    return str(next(filter(names_samples, table.columns), unnamed))


def _may_number_rows(table: pd.DataFrame, key: str, columns: int) -> bool:
    """Numbers match any count columns that are numbered too, whichever samples those hold."""
    cells = table[key]
    if not cells.str.fullmatch(r"\d{1,4}").all() or header_key(key).startswith("sample"):
        return False
    if names_rows(key) or cells.astype(int).max() > columns:
        return names_rows(key)
    unique = [name for name in table if name != key and table[name].is_unique]
    words = [name for name in unique if not table[name].str.fullmatch(r"[\d.,]*").all()]
    return any(map(names_samples, unique)) or (bool(words) and not names_samples(key))


def _matched_by_numbers(counts: CountTable, sheet: Sheet, key: str) -> InputError:
    named = next((name for name in sheet.table if name != key and names_samples(name)), None)
    ids = f" ({listing(sheet.table[named], 3)})" if named else ""
    return InputError(
        f"The sample ids of {lowered(sheet.source)}{ids} do not match the columns of "
        f"{lowered(counts.source)} ({listing(counts.names, 3)}). Only the numbers in '{key}' do, "
        "and they may just number the rows. Name the count columns by the sample ids. Only if "
        f"those numbers were written down as each sample's column, give --sample-column='{key}'.",
        source="samples",
        choices=[Choice(f"'{key}' gives each sample's count column", {"sample_column": key})],
    )


def _nothing_matches(counts: CountTable, sheet: Sheet, name: str) -> str:
    if sheet.path and set(counts.checksums.values()) == set(sheet.checksums.values()):
        return f"{sheet.source} is given both as the counts and as the sheet. Give two files."
    table, genes = sheet.table, set(counts.genes["gene_id"])
    texts = (cells for _, cells in table.items() if not cells.str.isdecimal().all())
    if any(cells.is_unique and cells.isin(genes).mean() > 0.5 for cells in (table[name], *texts)):
        return (
            f"{counts.source} has the samples in its rows. Transpose it, so that each row is a "
            "gene and each column a sample."
        )
    if len(set(table.columns) & set(counts.names)) > max(len(counts.names) // 2, 1):
        return (
            f"{sheet.source} has the samples in its columns. Transpose it, so that each row is a "
            "sample; or check that it is the sample sheet."
        )
    return (
        f"No sample of {lowered(sheet.source)} has counts in {lowered(counts.source)}. The "
        f"column '{name}' has {listing(table[name], 3)}, and the counts have "
        f"{listing(counts.names, 3)}. Use the same names in both."
    )
