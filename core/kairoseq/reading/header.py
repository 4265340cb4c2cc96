"""What each column of a count matrix holds: gene ids, annotation or values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from kairoseq.reading.cells import header_key, is_missing, is_number

# Column names, without case or punctuation. They matter where a column holds numbers.
_IDS = re.compile(
    r"((ensembl|entrez|ncbi)(gene)?|gene|feature|target|transcript|tracking|locus|probe)(s|id)?"
    r"|id|(external|hgnc|mgi)?(gene)?(name|symbol)"
)
_CHROMOSOME = re.compile(r"chr(om(osome(name)?)?)?|seqnames|strand")
_ANNOTATION = re.compile(
    r"(gene)?(length|description|biotype|type)|width|gc(content)?|(start|end)position"
)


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


def assign_roles(names: Sequence[str], textual: Sequence[bool], numbered_rows: bool) -> Roles:
    """`numbered_rows`: the first column counts upwards, as R's and pandas's row names do."""
    keys = [header_key(name) for name in names]
    located = any(map(_CHROMOSOME.fullmatch, keys))  # otherwise start and end may well be samples
    annotation = [
        place
        for place, key in enumerate(keys)
        if textual[place]
        or any(pattern.fullmatch(key) for pattern in (_IDS, _CHROMOSOME, _ANNOTATION))
        or (located and key in ("start", "end", "stop"))
    ]
    row_names = numbered_rows and keys[0] in ("", "x", "unnamed0") and 1 in annotation
    if row_names:
        ids = 1
    elif textual[0] or not keys[0] or names_genes(keys[0]):
        ids = 0
    else:
        ids = next((place for place in annotation[::-1] if names_genes(keys[place])), 0)
    text = [ids, *(place for place in annotation if place != ids)]
    return Roles(text, [place for place in range(row_names, len(keys)) if place not in text])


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


def names_rows(name: str) -> bool:
    """Whether this is what a column of row names is called once R, pandas or we have read it."""
    return header_key(name) in ("", "x", "1", "unnamed0", "column1", "index")
