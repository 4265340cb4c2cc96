"""Counts and sample sheets in. Formats are told by content, never by a file's extension."""

from kairoseq.reading.count_table import CountTable
from kairoseq.reading.counts import CountsInput, read_counts
from kairoseq.reading.parts import Parts, read_parts
from kairoseq.reading.selection import subset_of
from kairoseq.reading.sheet import Sheet, SheetInput, read_sheet
from kairoseq.reading.study import join, read_dataset

__all__ = [
    "CountTable",
    "CountsInput",
    "Parts",
    "Sheet",
    "SheetInput",
    "join",
    "read_counts",
    "read_dataset",
    "read_parts",
    "read_sheet",
    "subset_of",
]
