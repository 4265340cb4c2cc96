"""Bounds on the tables that an analysis writes: one for each question, with a row for each gene."""

import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.design.model import Design
from kairoseq.errors import InputError, listing

MOST_TABLE_ROWS = 30_000_000
_BYTES_OF_A_ROW = 160  # its numbers
_FREE_BYTES = 20_000_000


def check_table_rows(genes: int, design: Design) -> None:
    tables = len(design.tests + design.contrasts)
    if genes * tables > MOST_TABLE_ROWS:
        raise InputError(
            f"{tables:,} comparisons of {genes:,} genes make {genes * tables / 1e6:,.0f} million "
            f"rows of results, and the limit is {MOST_TABLE_ROWS // 10**6} million. Compare fewer "
            "groups or visits at once, with --subset.",
            source="design",
        )


def repeatable_annotation(
    genes: pd.DataFrame, rows: Ints, design: Design
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The annotation for every table to repeat, which may at most double them; and notes."""
    tables = max(len(design.tests + design.contrasts), 1)
    sizes = pd.Series(
        [sum(map(len, map(str, cells.to_numpy()[rows]))) for _, cells in genes.iloc[:, 1:].items()],
        genes.columns[1:],
        dtype=float,
    )
    allowed = max(_BYTES_OF_A_ROW * len(rows), _FREE_BYTES / tables)
    long = sizes.index[sizes.sort_values(kind="stable").cumsum()[sizes.index] > allowed]
    if long.empty:
        return genes, ()
    note = f"{listing(long)} is in fits.tsv only, being too long to repeat in {tables:,} tables."
    return genes.drop(columns=long), (f"The annotation {note}",)
