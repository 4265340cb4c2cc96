"""What is wrong, or likely a slip, in the values that an analysis will use."""

import re

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.dataset import Columns
from kairoseq.errors import Choice, listing
from kairoseq.reading.cells import as_text, header_key
from kairoseq.reading.count_table import CountTable
from kairoseq.reading.refusal import once
from kairoseq.reading.scale import not_counts, not_logarithms

_LARGEST_COUNT = 1e12
_DATE_FOR_A_GENE = re.compile(r"\d{1,2}-(Mar|Sep|Dec|Oct)|\d{4}-\d\d-\d\d")


def value_problems(
    counts: CountTable, used: list[int], values: Floats, values_are_counts: bool, any_scale: bool
) -> tuple[list[str], tuple[Choice, ...]]:
    if not used:
        return [], ()
    columns = [counts.columns[number] for number in used]
    problems = [problem for column in columns for problem in column.problems]
    if not values_are_counts:
        problems = [f"{p.removesuffix('.')}, or NA for one that is missing." for p in problems]
    totals = values.sum(axis=0)
    if np.isnan(totals).any():
        totals = np.nansum(values, axis=0)
    if any_scale or counts.summed or (values_are_counts and counts.kind.endswith("estimates")):
        wrong = None  # the files of a counting tool say what their columns are
    elif values_are_counts:
        wrong = not_counts(values, totals, counts.source)
    else:
        wrong = not_logarithms(values, counts.source)
    if wrong:
        return [*once(problems), wrong.problem], wrong.choices
    for place, (column, total) in enumerate(zip(columns, totals, strict=True)):
        sample = f"{column.source}: the sample '{column.name}'"
        if not values_are_counts:
            if total == 0 and np.isnan(values[:, place]).all():
                problems.append(f"{sample} has no values. Leave it out with --exclude.")
        elif column.count_problems:
            problems += column.count_problems
        elif total == 0:
            problems.append(f"{sample} has no reads. Leave it out with --exclude.")
        elif total > _LARGEST_COUNT:
            problems.append(f"{sample} has {total:.3g} reads, which cannot be. Check its counts.")
    return once(problems), ()


def rows_that_describe_samples(values: Floats, ids: pd.Series, table: pd.DataFrame) -> list[str]:
    """Rows of the counts that repeat a column of the sheet, such as the times below the header."""
    ends = sorted({*range(len(ids))[:10], *range(len(ids))[-10:]})
    names = {header_key(name): name for name in table.columns}
    return [
        f"The row '{ids.iat[row]}' of the counts is no gene: it repeats the sheet's column "
        f"'{name}'. Remove the row."
        for row in ends
        if (name := names.get(header_key(ids.iat[row])))
        and table[name].tolist() == [as_text(value) for value in values[row]]
    ]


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
        probe = values[:: max(len(values) // 200, 1)].T
        alike = np.flatnonzero(pd.Index([row.tobytes() for row in probe]).duplicated(keep=False))
        copies = pd.Series([hash(values[:, number].tobytes()) for number in alike], dtype=np.int64)
        if len(twins := table[samples].iloc[alike[copies.duplicated(keep=False)]]):
            notes.append(f"Some samples are exact copies of each other: {listing(twins)}.")
    return notes
