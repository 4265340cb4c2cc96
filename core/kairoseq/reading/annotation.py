"""The genes' names, from a table, a GTF or a GFF3."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.errors import InputError, listing
from kairoseq.reading import limits
from kairoseq.reading.cells import header_key
from kairoseq.reading.gene_ids import gene_keys, id_columns, is_name, matches, symbol_columns
from kairoseq.reading.genome_features import holds_features, read_features
from kairoseq.reading.header import holds_text
from kairoseq.reading.layout import open_table, split
from kairoseq.reading.text import InputFile

_DETAILS = {
    "biotype": re.compile(r"(gene)?(bio)?type|typeofgene|locustype"),
    "description": re.compile(r"(gene)?description|approvedname"),
}
# What an annotation may hold numbers of. Any other column of numbers is a sample.
_NUMERIC = re.compile(
    r"|x|unnamed0|.*(id|version)|entrez(gene)?|strand|width|(chr|seqname).*|(gene)?gc(content)?"
    r"|(gene|transcript)?(start|end|stop|length)(bp|position)?"
)
_ACCESSION = re.compile(r"[A-Za-z_:-]*\d{6,}(\.\d+)?|[\d.]+")
_SAMPLED = 2000


@dataclass(frozen=True)
class Annotated:
    genes: pd.DataFrame  # as given, with `symbol` after the ids
    aliases: list[pd.Series]  # for each kind of id, every one that a gene has, by the gene's row
    note: str


def is_annotation(file: InputFile) -> bool:
    """Whether a file that came among the counts names genes and counts nothing."""
    try:
        if holds_features(file):
            return True
        header, *rows = open_table(file).head
    except InputError:
        return False
    header = [""] * (len(rows[0]) - len(header)) + header if rows else []
    columns = zip(header, zip(*rows, strict=False), strict=False)
    return (
        len(id_columns(header)) + (header[:1] == [""]) > 1
        and bool(symbol_columns(header))
        and all(
            holds_text(cells) or not any(cells) or _NUMERIC.fullmatch(header_key(name))
            for name, cells in columns
        )
    )


def read_annotation(file: InputFile) -> pd.DataFrame:
    """Text. The columns of a table without a header are numbered."""
    if holds_features(file):
        return read_features(file)
    table = open_table(file)
    rows = [split(text, table.separator) for _, text in islice(table.lines, limits.MAX_ROWS + 2)]
    if len(rows) > limits.MAX_ROWS + 1:
        raise file.error(f"has more than the limit of {limits.MAX_ROWS:,} rows. List genes only.")
    header = rows[0]
    if len(rows) > 1 and {len(row) for row in rows[1:_SAMPLED]} == {len(header) + 1}:
        header = ["", *header]  # R's write.table gives the row names no header
    if not id_columns(header):
        return pd.DataFrame(rows, dtype=object).fillna("").rename(columns=str)
    frame = pd.DataFrame([row[: len(header)] for row in rows[1:]], dtype=object)
    frame = frame.reindex(columns=range(len(header))).astype(object).fillna("")
    frame.columns = pd.Index([name or "id" for name in header])
    return frame.loc[:, ~frame.columns.duplicated()]


def annotate(genes: pd.DataFrame, table: pd.DataFrame, file: InputFile) -> Annotated:
    named = id_columns(table.columns)
    kinds = [
        name
        for name in table.columns
        if name in named or not named or holds_text(table[name].head(_SAMPLED).tolist())
    ]
    ours = gene_keys(genes["gene_id"])
    found = {name: matches(ours, gene_keys(table[name])) for name in kinds}
    key = max(kinds, key=lambda name: len(np.unique(found[name][0])), default="")
    if not key or not len(found[key][0]):
        theirs = [cell for name in (named or kinds)[:4] for cell in _examples(table[name], 1)]
        raise file.error(
            f"names none of the genes. The counts have ids like "
            f"{listing(_examples(genes['gene_id'], 3))}, and it has {listing(theirs) or 'none'}. "
            "Give the annotation of this species that the reads were counted with."
        )
    rows, lines = found[key]
    sources = symbol_columns(table.columns) or _like_symbols(table.drop(columns=key))
    if not sources:
        raise file.error(
            f"has no column of gene names among {listing(table.columns)}. Call it 'symbol'."
        )
    symbols = pd.Series("", genes.index, dtype=object)
    for name in sources:
        symbols = symbols.where(symbols != "", _one_each(genes, rows, table[name].iloc[lines]))
    count = int((symbols != "").sum())
    for name in symbol_columns(genes.columns[1:]):
        symbols = symbols.where(symbols != "", genes[name].where(genes[name].map(is_name), ""))
    details = {
        column: _one_each(genes, rows, table[name].iloc[lines])
        for column, pattern in _DETAILS.items()
        for name in table.columns[::-1]
        if pattern.fullmatch(header_key(name)) and column not in genes and table[name].any()
    }
    others = genes.drop(columns=["gene_id", "symbol"], errors="ignore")
    return Annotated(
        pd.concat([genes[["gene_id"]].assign(symbol=symbols, **details), others], axis=1),
        [pd.Series(table[name].to_numpy()[lines], rows) for name in {*named, *sources} - {key}],
        f"{file.label} gave names to {count:,} of the {len(genes):,} genes.",
    )


def _one_each(genes: pd.DataFrame, rows: Ints, cells: pd.Series) -> pd.Series:
    """Of several names, the plainest: not LOC123456, nor a read-through's double name."""
    ranked = sorted(
        (cell.startswith("LOC"), len(cell), cell, row)
        for row, cell in zip(rows.tolist(), cells, strict=True)
        if is_name(cell)
    )
    chosen = np.full(len(genes), "", dtype=object)
    for *_, cell, row in reversed(ranked):
        chosen[row] = cell
    return pd.Series(chosen, genes.index)


def _like_symbols(table: pd.DataFrame) -> list[str]:
    """Where no header says so: the column with the most distinct single words."""

    def words(name: str) -> int:
        cells = set(filter(is_name, table[name].head(_SAMPLED)))
        return sum(" " not in cell and not _ACCESSION.fullmatch(cell) for cell in cells)

    best = max(table.columns, key=words, default=None)
    return [best] if best is not None and 4 * words(best) > min(len(table), _SAMPLED) else []


def _examples(cells: pd.Series, count: int) -> list[str]:
    present = cells[cells != ""]
    return present.iloc[len(present) // 2 :].head(count).tolist()
