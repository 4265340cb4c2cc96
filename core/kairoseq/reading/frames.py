"""Counts that are already in memory."""

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.errors import InputError
from kairoseq.reading.cells import as_text, is_missing
from kairoseq.reading.count_table import CountColumn, CountTable
from kairoseq.reading.header import (
    assign_roles,
    blank_id_remedy,
    counts_upwards,
    find_gene_ids,
    gene_frame,
    holds_text,
    names_genes,
)
from kairoseq.reading.layout import HEAD
from kairoseq.reading.limits import check_size
from kairoseq.reading.values import UNREADABLE, describe_faults

_FRAME = "The count table"


def from_frame(frame: pd.DataFrame, id_column: str | None = None) -> CountTable:
    """Genes are rows. Their ids are the index or, where that only numbers the rows, a column."""
    if frame.empty:
        raise InputError(f"{_FRAME} is empty. Give genes × samples.", source="counts")
    check_size(_FRAME, len(frame), frame.shape[1] // 2)
    names = [as_text(name) for name in frame.columns]
    columns = [column for _, column in frame.items()]
    heads = [_head(column, first=not place) for place, column in enumerate(columns)]
    unlabelled = frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index)
    # A filtered frame's row numbers look like Entrez ids: the other columns tell which they are.
    places = range(len(names) if counts_upwards(texts_of(frame.index[:HEAD])) else 1)
    ids_in_column = any(names_genes(names[n]) or holds_text(heads[n]) for n in places)
    in_columns = id_column and id_column not in frame.index.names
    ids = find_gene_ids(id_column, names, _FRAME) if id_column and in_columns else None
    depth = 0 if unlabelled and (ids_in_column or id_column) else frame.index.nlevels
    levels = [pd.Series(frame.index.get_level_values(n)) for n in range(depth)]
    names = [as_text(level.name) for level in levels] + names
    columns, heads = levels + columns, [texts_of(level[:HEAD]) for level in levels] + heads
    if id_column:
        ids = names.index(id_column) if ids is None else ids + depth
    if len(heads) > 1:
        heads[1] = _head(columns[1], first=True)
    roles = assign_roles(names, heads, _FRAME, ids, range(depth))
    if not roles.values:
        raise InputError(f"{_FRAME} has no column of numbers. Give counts.", source="counts")
    check_size(_FRAME, len(frame), len(roles.values))
    genes = gene_frame(
        [names[place] for place in roles.text], [texts_of(columns[place]) for place in roles.text]
    )
    samples = [columns[place] for place in roles.values]
    values = np.array([_numbers(column) for column in samples]).T
    return checked_table(values, genes, [names[place] for place in roles.values], _FRAME, samples)


def checked_table(
    values: Floats,
    genes: pd.DataFrame,
    names: list[str],
    source: str,
    originals: list[pd.Series] | None = None,
) -> CountTable:
    if len(nameless := np.flatnonzero(genes["gene_id"] == "")):
        raise InputError(
            f"{source}, row {nameless[0] + 1}: the gene id is blank. {blank_id_remedy(genes)}",
            source="counts",
        )

    def locate(row: int, column: int) -> tuple[str, str]:
        cell = originals[column].iat[row] if originals else values[row, column]
        return f"gene '{genes['gene_id'].iat[row]}'", as_text(cell)

    faults = describe_faults(values, source, names, locate)
    columns = (CountColumn(name, source, (), *f) for name, f in zip(names, faults, strict=True))
    return CountTable(values, genes, tuple(columns), "count matrix", source)


def texts_of(column: pd.Series | pd.Index) -> list[str]:
    return [as_text(cell) for cell in column.tolist()]


def _head(column: pd.Series, *, first: bool) -> list[str]:
    """Of most columns of numbers, nothing more need be known."""
    if pd.api.types.is_numeric_dtype(column) and not first:
        return ["0"]
    return texts_of(column.dropna().head(HEAD))


def _numbers(column: pd.Series) -> Floats:
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy(np.float64, na_value=np.nan)
    cells = pd.Series(texts_of(column))
    numbers = pd.to_numeric(cells, errors="coerce").astype(np.float64)
    return numbers.mask(numbers.isna() & ~cells.map(is_missing), UNREADABLE).to_numpy()
