"""Counts as they were read, before a sample sheet says which columns matter."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.reading.sheet import Sheet


@dataclass(frozen=True)
class CountColumn:
    """One column of values. Its problems are raised only if the analysis uses it."""

    name: str
    source: str
    aliases: tuple[str, ...] = ()  # its file's path, and its name in that file's header
    problems: tuple[str, ...] = ()
    count_problems: tuple[str, ...] = ()  # empty or negative cells, which only counts forbid


@dataclass(frozen=True)
class Abundance:
    """What length scaling needs besides the reads; genes × columns."""

    tpm: Floats
    lengths: Floats  # the mean over a gene's transcripts, weighted by TPM; NaN where that is 0


@dataclass(frozen=True)
class SummedCells:
    numbers: Mapping[str, int]  # by sample, even for those with too few to have a column
    id_column: str  # of the sheet
    applied: frozenset[str]  # the values of --subset and --exclude that chose cells


@dataclass(frozen=True)
class CountTable:
    values: Floats  # genes × columns; NaN where a cell holds no number
    genes: pd.DataFrame  # `gene_id`, then annotation, all text
    columns: tuple[CountColumn, ...]
    kind: str
    source: str
    notes: tuple[str, ...] = ()
    checksums: dict[str, str] = field(default_factory=dict)
    unread: tuple[CountColumn, ...] = ()  # files of a folder that gave no counts, and why
    abundance: Abundance | None = None
    sheet: Sheet | None = None  # an AnnData's obs
    annotation: Path | None = None  # a file among the counts that names the genes
    summed: SummedCells | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)
