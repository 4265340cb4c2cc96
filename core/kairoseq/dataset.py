"""Validated counts, aligned with their sample sheet."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.errors import InputError, suggestion
from kairoseq.sets import GeneSets


@dataclass(frozen=True)
class Columns:
    """The sheet's columns by role, as its header spells them."""

    subject: str | None = None
    time: str | None = None
    group: str | None = None
    covariates: tuple[str, ...] = ()
    # maSigPro's edesign: its 0/1 series columns, the reference first. They stand in for `group`.
    series: tuple[str, ...] = ()
    dated: bool = False  # the time column held dates
    # Each --group, if there are several; `group` is then an added column of their combinations.
    crossed: tuple[str, ...] = ()
    trait: str | None = None
    nested_in: str | None = None
    ids: str | None = field(default=None, compare=False)  # the column of sample ids

    @property
    def group_columns(self) -> tuple[str, ...]:
        return self.crossed or ((self.group,) if self.group else ())

    @property
    def in_use(self) -> tuple[str, ...]:
        """Every column that has a role in the model."""
        single = (self.subject, self.time, self.group, self.trait, self.nested_in)
        return (*filter(None, single), *self.crossed, *self.covariates, *self.series)


@dataclass(frozen=True)
class Dataset:
    counts: Floats  # genes × samples, columns in the order of `samples`
    genes: pd.DataFrame  # `gene_id`, then annotation, all text; the index is the input row
    # The sheet in its own order, indexed by sample id. Cells are stripped text; numbers have a
    # decimal point, and visit dates have become days since the earliest.
    samples: pd.DataFrame
    columns: Columns
    notes: tuple[str, ...] = ()  # what the reader decided or left out, for the user
    checksums: dict[str, str] = field(default_factory=dict)  # file name → SHA-256
    # A data frame's or AnnData's ordered categories, by column, first to last. They are spelt as
    # they were read, and may name levels that no sample has.
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)
    cells: Ints | None = None  # how many cells were added up for each sample
    gene_sets: GeneSets | None = None


def folded(text: str) -> str:
    """Without what the eye passes over: letter case, runs of spaces, how an accent was typed."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def combined_label(levels: Iterable[str]) -> str:
    """The name of the group that has one level of each factor."""
    return "_".join(levels)


def find_column(typed: str, header: Sequence[str], source: str = "The sample sheet") -> str:
    """The column with this name, in any case, or else with this 1-based number."""
    typed = typed.strip()
    if typed in header:
        return typed
    alike = [name for name in header if name.casefold() == typed.casefold()]
    if len(alike) == 1:
        return alike[0]
    if typed.isdecimal() and len(typed) < 10 and 1 <= int(typed) <= len(header):
        return header[int(typed) - 1]
    if alike:
        problem = f"has several columns named like '{typed}'. Give the exact name, or its number."
    else:
        problem = f"has no column '{typed}'. {suggestion(typed, header)}"
    raise InputError(f"{source} {problem}", source="samples")
