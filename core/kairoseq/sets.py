"""Gene sets: as they were read, and what an analysis found."""

from dataclasses import dataclass

import pandas as pd

from kairoseq.arrays import Floats, Ints

SEPARATOR = ", "  # between the genes in a cell


@dataclass(frozen=True)
class GeneSets:
    """Sets, matched to a study's genes."""

    table: pd.DataFrame  # `set`, a distinct name; `source`, its file; `listed`, its genes there
    genes: Ints  # rows of `Dataset.genes`, one set's after another's
    starts: Ints  # where each set's begin, and the last one's end
    gene_names: pd.Series  # of every gene: its symbol, or else its id


@dataclass(frozen=True)
class SetResults:
    """A set's row in `members` is its label in the tests and contrasts, and its row elsewhere."""

    members: pd.DataFrame  # the tested sets: `set`, `source`, `listed`, `size`, `genes`
    tests: dict[str, pd.DataFrame]  # named as the genes' are; most significant first
    contrasts: dict[str, pd.DataFrame]
    scores: pd.DataFrame  # `set`, then a column for each sample
    clusters: pd.DataFrame  # `cluster`, `set`, `genes`, `expected`, `fold`
    mean: Floats  # sets × rows of `Curves.grid`
    margin: Floats  # half the width of the 95% interval
    gene_rows: Ints  # the input rows of each set's `size` genes, one set's after another's
