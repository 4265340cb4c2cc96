"""What is wrong, or likely a slip, in the values that an analysis will use."""

import re

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.dataset import Columns
from kairoseq.errors import listing
from kairoseq.reading.count_table import CountTable
from kairoseq.reading.scale import scale_problem

_LARGEST_COUNT = 1e12
_DATE_FOR_A_GENE = re.compile(r"\d{1,2}-(Mar|Sep|Dec|Oct)|\d{4}-\d\d-\d\d")


def value_problems(
    counts: CountTable,
    used: list[int],
    values: Floats,
    values_are_counts: bool,
    prenormalised: bool,
) -> list[str]:
    if not used:
        return []
    columns = [counts.columns[number] for number in used]
    problems = [problem for column in columns for problem in column.problems]
    if not values_are_counts:
        return problems + [
            f"{column.source}: the sample '{column.name}' has no values. Remove it from the sheet."
            for column in (columns[n] for n in np.flatnonzero(np.isnan(values).all(axis=0)))
        ]
    totals = values.sum(axis=0)
    if np.isnan(totals).any():
        totals = np.nansum(values, axis=0)
    # The files of a counting tool say what their columns are.
    if not (prenormalised or counts.kind.endswith("estimates")) and (
        problem := scale_problem(values, totals, counts.source)
    ):
        return [*problems, problem]
    for column, total in zip(columns, totals, strict=True):
        problems += column.count_problems
        sample = f"{column.source}: the sample '{column.name}'"
        if total == 0 and not column.count_problems:
            problems.append(f"{sample} has no reads. Remove it from the sample sheet.")
        elif total > _LARGEST_COUNT:
            problems.append(f"{sample} has {total:.3g} reads, which cannot be. Check its counts.")
    return problems


def cautions(
    values: Floats, ids: pd.Series, table: pd.DataFrame, samples: str, columns: Columns
) -> list[str]:
    """What is allowed, but is often a slip."""
    notes = []
    if not ids.is_unique:
        repeated = ids[ids.duplicated()].unique()
        notes.append(f"Each row of a repeated gene id is analysed by itself: {listing(repeated)}.")
    if dates := [name for name in ids.tolist() if "-" in name and _DATE_FOR_A_GENE.fullmatch(name)]:
        notes.append(f"A spreadsheet seems to have made dates of gene names: {listing(dates)}.")
    if columns.subject and (table[columns.subject] == "NA").any():
        notes.append("Took 'NA' as the id of one subject, not as a missing value.")
    if len(values) >= 100:
        probe = pd.DataFrame(values[:: max(len(values) // 200, 1)].T)
        alike = np.flatnonzero(probe.duplicated(keep=False))
        copies = pd.Series([hash(values[:, number].tobytes()) for number in alike], dtype=np.int64)
        if len(twins := table[samples].iloc[alike[copies.duplicated(keep=False)]]):
            notes.append(f"Some samples are exact copies of each other: {listing(twins)}.")
    return notes
