"""What each column of a count matrix holds: gene ids, annotation or values."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.dataset import find_column
from kairoseq.errors import Choice, InputError
from kairoseq.reading.cells import NUMBER, header_key, is_missing, is_number

# Column names, without case or punctuation. They matter where a column holds numbers.
_IDS = re.compile(
    r"((ensembl|entrez|ncbi)(gene)?|gene|feature|target|transcript|tracking|locus|probe)(s|id)?"
    r"|id|(external|hgnc|mgi)?(gene)?(name|symbol)"
)
_CHROMOSOME = re.compile(r"chr(om(osome(name)?)?)?|seqnames|strand")
_ANNOTATION = re.compile(
    r"(gene)?(length|description|biotype|type)|width|gc(content)?|(start|end)position"
)
_FEWEST_ROWS = 10  # fewer show nothing of what a column holds


@dataclass(frozen=True)
class Roles:
    """Positions of columns."""

    text: list[int]  # the gene ids first, then annotation
    values: list[int]


def names_genes(name: str) -> bool:
    return bool(_IDS.fullmatch(header_key(name)))


def holds_text(cells: Sequence[str]) -> bool:
    """Mostly words, so that a stray word does not turn a sample into annotation."""
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, present)) < len(present)


def assign_roles(
    names: Sequence[str],
    heads: Sequence[Sequence[str]],
    source: str,
    ids: int | None = None,
    stated: Collection[int] = (),
) -> Roles:
    """`heads` are each column's first cells. `stated` columns are annotation by their format."""
    keys = [header_key(name) for name in names]
    located = any(map(_CHROMOSOME.fullmatch, keys))  # otherwise start and end may well be samples
    annotation = [
        place
        for place, key in enumerate(keys)
        if place in stated
        or holds_text(heads[place])
        or any(pattern.fullmatch(key) for pattern in (_IDS, _CHROMOSOME, _ANNOTATION))
        or (located and key in ("start", "end", "stop"))
    ]
    others = [place for place in annotation if place and _may_be_ids(keys[place], heads[place])]
    row_numbers = bool(others) and _numbers_rows(names[0], heads[0], keys[others[0]])
    values = [place for place in range(1, len(keys)) if place not in annotation]
    beside = heads[values[0]] if values else ()
    is_sample = 0 not in annotation and bool(keys[0]) and _measures(heads[0], beside, others)
    if ids is not None:
        is_sample &= ids != 0
    elif is_sample and not others and not row_numbers:
        raise InputError(
            f"{source} has no column of gene ids: its first column, '{names[0]}', holds values as "
            "the others do. Save it with the ids (in R, with its row names). Only if those "
            "numbers are the ids, give --gene-id-column=1.",
            source="counts",
            choices=[Choice(f"'{names[0]}' holds the gene ids", {"gene_id_column": "1"})],
        )
    elif row_numbers or is_sample or not _may_be_ids(keys[0], heads[0]):
        named = [place for place in others if keys[place].endswith("id")]
        ids = (named or others or [0])[0]
    else:
        numeric = 0 not in annotation and keys[0]
        ids = next((n for n in others[::-1] if numeric and names_genes(keys[n])), 0)
    if is_sample and not row_numbers:
        values.insert(0, 0)
    elif not row_numbers:
        annotation = sorted({0, *annotation})
    text = [place for place in annotation if place != ids and (place or not row_numbers)]
    return Roles([ids, *text], [place for place in values if place != ids])


def find_gene_ids(typed: str, names: Sequence[str], source: str) -> int:
    shown = [name or f"column {place + 1}" for place, name in enumerate(names)]
    try:
        return shown.index(find_column(typed, shown, source))
    except InputError as error:
        raise InputError(f"--gene-id-column: {error}", source="counts") from None


def _may_be_ids(key: str, cells: Sequence[str]) -> bool:
    if _CHROMOSOME.fullmatch(key) or _ANNOTATION.fullmatch(key) or key in ("start", "end", "stop"):
        return False
    return names_genes(key) or len(cells) < _FEWEST_ROWS or 2 * len(set(cells)) > len(cells)


def _numbers_rows(name: str, cells: Sequence[str], next_ids: str) -> bool:
    """R and pandas write row numbers, which have gaps once rows have been filtered."""
    if counts_upwards(cells):
        return names_rows(name) or (len(cells) >= _FEWEST_ROWS and not names_genes(name[:-2]))
    numbers = [int(cell) for cell in cells if cell.isdecimal()]
    rising = len(numbers) == len(cells) and numbers == sorted(set(numbers))
    return rising and names_rows(name) and next_ids in ("geneid", "ensemblid", "ensemblgeneid")


def _measures(cells: Sequence[str], beside: Sequence[str], id_columns: Sequence[int]) -> bool:
    """Whether a first column of numbers is a sample. Numeric ids owe nothing to expression."""
    if not any(cells):
        return False
    if len(cells) < _FEWEST_ROWS:
        return any(place > 1 for place in id_columns)
    pairs = [(a, b) for a, b in zip(cells, beside, strict=False) if a.isdecimal() and is_number(b)]
    if 2 * len(set(cells)) <= len(cells) or cells.count("0") > 1:
        return True
    if not all(cell.isdecimal() or is_missing(cell) for cell in cells):
        return bool(id_columns) or not any(map(str.isdecimal, beside))  # or ids such as 1.10
    own, other = (np.log1p([abs(_float(pair[n])) for pair in pairs]) for n in (0, 1))
    if len(pairs) < _FEWEST_ROWS or not (np.ptp(own) and np.ptp(other)):
        return False
    return bool(np.corrcoef(own, other)[0, 1] > 0.6 and abs(np.median(own - other)) < 3)


def _float(cell: str) -> float:
    return float(cell.replace(",", ".")) if NUMBER.fullmatch(cell) else 0.0


def counts_upwards(cells: Sequence[str]) -> bool:
    return any(
        all(cell == str(number) for number, cell in enumerate(cells, first)) for first in (0, 1)
    )


def gene_frame(names: Sequence[str], columns: Sequence[Sequence[str]]) -> pd.DataFrame:
    """The ids, which come first, and the annotation, under distinct names."""
    frame = {"gene_id": columns[0]}
    for name, column in zip(names[1:], columns[1:], strict=True):
        name = name or "annotation"
        while name in frame:
            name += "_"
        frame[name] = column
    return pd.DataFrame(frame, dtype=object)


def blank_id_remedy(genes: pd.DataFrame) -> str:
    """Symbols often have gaps where the accessions beside them have none."""
    for name, cells in genes.items():
        if cells.is_unique and (cells != "").all() and _may_be_ids(header_key(str(name)), [*cells]):
            return f"Fill it in, or take the ids from '{name}' with --gene-id-column='{name}'."
    return "Fill it in, or remove the row."


def names_rows(name: str) -> bool:
    """Whether this is what a column of row names is called once R, pandas or we have read it."""
    return header_key(name) in ("", "x", "1", "unnamed0", "column1", "index")
