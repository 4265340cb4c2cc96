"""Gene sets from GMT files and tables, matched to the study's genes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
import pandas as pd
from scipy import sparse

from kairoseq.arrays import Ints
from kairoseq.dataset import folded
from kairoseq.errors import listing
from kairoseq.reading.cells import header_key
from kairoseq.reading.gene_ids import gene_keys, id_columns, is_name, matches, symbol_columns
from kairoseq.reading.layout import open_table, split, trimmed
from kairoseq.reading.text import InputFile
from kairoseq.sets import GeneSets

MOST_SETS, MOST_MEMBERS = 100_000, 20_000_000
_SET_HEADERS = (
    r"(gs|(gene)?set|pathway|term|goterm|module|signature)(name)?",
    r"(gs|(gene)?set|pathway|term|go|goterm)(id|accession)|go|source|category",
)
_WEIGHT = re.compile(r",[-\d.]+$")  # Enrichr's older libraries write TP53,1.0
_LIST = re.compile(r"\s*[,;|]\s*|\s+/+\s+")
# Other species' symbols match too, by chance and by descent: a seventh, between fly and human.
_LEAST_SHARE = 0.25
_PANEL, _LEAST_SHARE_OF_A_PANEL = 2000, 0.05
_SAMPLED = 500


@dataclass(frozen=True)
class Listed:
    """A file's sets. For each gene of each set, `sets` and `genes` index `names` and `ids`."""

    names: list[str]
    ids: list[str]
    sets: Ints
    genes: Ints


class GeneIndex:
    """A study's genes under each kind of name that they have, the ids first."""

    def __init__(self, genes: pd.DataFrame, aliases: Sequence[pd.Series] = ()) -> None:
        own = [genes[name].reset_index(drop=True) for name in id_columns(genes.columns)]
        self._kinds = kinds = [*own, *aliases]
        self.count, self.names = len(genes), genes["gene_id"]
        for name in reversed(symbol_columns(genes.columns)):
            self.names = genes[name].where(genes[name].map(is_name), self.names)
        self._keys = gene_keys(chain.from_iterable(kinds))
        self._rows = np.concatenate([kind.index for kind in kinds])

    def find(self, keys: pd.Index) -> tuple[Ints, Ints]:
        """Positions in `keys`, and the rows of the genes that they name."""
        ours, theirs = matches(self._keys, keys)
        return theirs, self._rows[ours]

    def share_known(self, cells: Sequence[str]) -> float:
        """As evidence that these cells are meant as genes."""
        keys = gene_keys(filter(None, cells))
        return float(keys.isin(self._keys).mean()) if len(keys) else 0.0

    def examples(self) -> list[str]:
        return [name for kind in self._kinds[:2] for name in _some(kind[kind != ""].tolist())]


def read_gene_sets(files: Sequence[InputFile], genes: GeneIndex) -> tuple[GeneSets, list[str]]:
    """All files' sets, and a note on each file."""
    tables, memberships, notes = [], [], []
    for file in files:
        listed = _read(file, genes)
        spelling, keys = gene_keys(_WEIGHT.sub("", name) for name in listed.ids).factorize()
        written = _incidence(listed.sets, spelling[listed.genes], len(listed.names), len(keys))
        written = written[:, keys != ""] if "" in keys else written
        keys = keys[keys != ""]
        positions, rows = genes.find(keys)
        known = len(np.unique(positions))
        _check_overlap(file, listed, genes, known, len(keys))
        memberships.append(written @ _incidence(positions, rows, len(keys), genes.count))
        sizes = np.diff(written.indptr).astype(np.int64)
        tables.append(pd.DataFrame({"set": listed.names, "source": file.label, "listed": sizes}))
        notes.append(f"{file.label}: {known:,} of its {len(keys):,} genes are in the study.")
    table, members = pd.concat(tables, ignore_index=True), sparse.vstack(memberships, format="csr")
    kept = _not_copies(table["set"], members)
    table, members = table[kept].reset_index(drop=True), members[kept]
    members.sort_indices()
    repeat = table.groupby("set").cumcount()
    table["set"] = table["set"].where(repeat == 0, table["set"] + repeat.map(_numbered))
    return GeneSets(table, members.indices, members.indptr, genes.names), notes


def _numbered(repeat: int) -> str:
    return f" ({repeat + 1})"


def _incidence(rows: Ints, columns: Ints, height: int, width: int) -> sparse.csr_array:
    # Sorted by way of the transpose, which takes linear time.
    ones = np.ones(len(rows), dtype=bool)
    return sparse.coo_array((ones, (rows, columns)), shape=(height, width)).tocsc().tocsr()


def _not_copies(names: pd.Series, members: sparse.csr_array) -> np.ndarray:
    """A collection and a part of it may both have been given."""
    kept, seen = np.ones(len(names), dtype=bool), set()
    for row in np.flatnonzero(names.duplicated(keep=False)):
        genes = np.sort(members.indices[members.indptr[row] : members.indptr[row + 1]])
        kept[row] = (identity := (names[row], genes.tobytes())) not in seen
        seen.add(identity)
    return kept


def _check_overlap(
    file: InputFile, listed: Listed, genes: GeneIndex, known: int, count: int
) -> None:
    if not count:
        raise file.error(
            "holds no gene sets. Give a GMT file (on each line a name, a description and the "
            "genes, with tabs between them), or a table with the columns set and gene."
        )
    needed = _LEAST_SHARE * min(count, genes.count)
    if genes.count < _PANEL:
        needed = min(needed, _LEAST_SHARE_OF_A_PANEL * genes.count)
    if known < needed:
        raise file.error(
            f"is for another species or another kind of id: the study has {known:,} of its "
            f"{count:,} genes. It lists genes like {listing(_some(listed.ids))}, and the study has "
            f"{listing(genes.examples())}. Give sets for this species, or translate the ids with "
            "--annotation."
        )


def _some(names: list[str]) -> list[str]:
    return [name for name in names[len(names) // 20 :][:3] if name]


def _read(file: InputFile, genes: GeneIndex) -> Listed:
    head = list(islice(_lines(file), _SAMPLED))
    tabs = 2 * sum("\t" in line for line in head) >= len(head)
    separator = "\t" if tabs else open_table(file).separator
    rows = [row for line in head if len(row := trimmed(split(line, separator))) > 1]
    first, second = ([row[n] for row in rows if row[n]] for n in (0, 1))
    in_second = genes.share_known(second) > 0.3
    distinct = all(len(set(cells)) > 0.9 * len(cells) for cells in (first, second))
    if in_second and distinct and genes.share_known(first) > 0.3:
        return _column_for_each_set(file, separator)
    if _is_long_table(rows):
        return _long_table(file, genes)
    names, members, count = [], [], 0
    for line in _lines(file):
        cells = line.split("\t") if tabs and '"' not in line else split(line, separator)
        if len(cells) > 1:
            names.append(cells[0].strip())
            members.append(cells[1 if in_second else 2 :])  # some leave out the description
            _check_size(file, len(names), count := count + len(cells))
    return _listed(names, members)


def _lines(file: InputFile) -> Iterator[str]:
    lines = chain.from_iterable(file.line_batches())
    return (line for line in lines if line and not line.isspace() and not line.startswith("#"))


def _is_long_table(rows: list[list[str]]) -> bool:
    """A row for each gene of each set, so that a column of names repeats itself."""
    if not rows:
        return False
    if _set_column(rows[0]) is not None and id_columns(rows[0]) + _gene_lists(rows[0]):
        return True
    return max(map(len, rows)) == 2 or 3 * len({row[0] for row in rows}) < 2 * len(rows)


def _set_column(header: list[str]) -> int | None:
    keys = [header_key(name) for name in header]
    found = (n for known in _SET_HEADERS for n, key in enumerate(keys) if re.fullmatch(known, key))
    return next(found, None)


def _gene_lists(header: list[str]) -> list[str]:
    return [name for name in header if header_key(name) in ("genes", "target", "members")]


def _table(file: InputFile) -> pd.DataFrame:
    table = open_table(file)
    width = max(map(len, table.head))
    lines = islice(table.lines, MOST_MEMBERS // width + 1)
    rows = [split(text, table.separator)[:width] for _, text in lines]
    _check_size(file, 0, len(rows) * width)
    if len(rows) > 1 and len(rows[0]) + 1 == len(rows[1]) == width:
        rows[0] = ["", *rows[0]]  # R's write.table gives the row names no header
    return pd.DataFrame(rows, dtype=object).fillna("")


def _long_table(file: InputFile, genes: GeneIndex) -> Listed:
    table = _table(file)
    header = table.iloc[0].tolist()
    set_column, gene_headers = _set_column(header), id_columns(header) + _gene_lists(header)
    headed = set_column is not None or bool(gene_headers)
    table = table.iloc[int(headed) :]
    sample = table.iloc[:: 1 + len(table) // _SAMPLED]
    # A column without a name numbers the rows, and would pass for Entrez ids.
    columns = [n for n in table.columns if n != set_column and (header[n] or not headed)]
    if table.empty or len(columns) < 1 + (set_column is None):
        return _listed([], [])

    def as_genes(column: int) -> tuple[float, bool, int]:
        cells = [name for cell in sample[column] for name in _LIST.split(cell)]
        found = genes.share_known(cells[: 10 * _SAMPLED]) * len(set(cells))
        return found, header[column] in gene_headers, column

    def as_sets(column: int) -> tuple[bool, int, float]:
        """The finest division; of an id and a name, the name."""
        cells = sample[column]
        return "://" not in cells.iloc[0], table[column].nunique(), cells.str.len().mean()

    gene_column = max(columns, key=as_genes)
    if set_column is None:
        set_column = max((n for n in columns if n != gene_column), key=as_sets)
    table = table[table[set_column] != ""]
    spellings = table[set_column].unique()
    _check_size(file, len(spellings), 0)
    keys = table[set_column].map(dict(zip(spellings, map(folded, spellings), strict=True)))
    sets = table.groupby(keys.to_numpy(), sort=False)
    members = [_LIST.split(cells) for cells in sets[gene_column].agg(";".join)]
    return _listed(sets[set_column].first().tolist(), members)


def _column_for_each_set(file: InputFile, separator: str) -> Listed:
    rows = [split(line, separator) for line in islice(_lines(file), MOST_MEMBERS)]
    table = pd.DataFrame(rows, dtype=object).fillna("")
    _check_size(file, table.shape[1], table.size)
    return _listed(table.iloc[0].tolist(), table.iloc[1:].T.to_numpy().tolist())


def _listed(names: list[str], members: list[list[str]]) -> Listed:
    sizes = [len(each) for each in members]
    genes, ids = pd.factorize(np.fromiter(chain.from_iterable(members), object, sum(sizes)))
    return Listed(names, ids.tolist(), np.repeat(np.arange(len(names)), sizes), genes)


def _check_size(file: InputFile, sets: int, members: int) -> None:
    if sets > MOST_SETS or members > MOST_MEMBERS:
        raise file.error(
            f"is past the limit of {MOST_SETS:,} sets, or of {MOST_MEMBERS:,} entries. Give the "
            "collections that you will read."
        )
