"""Join counts and a sample sheet into a dataset."""

import re

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.dataset import Columns, Dataset
from kairoseq.errors import InputError, Source, listing
from kairoseq.progress import Progress
from kairoseq.reading.count_table import CountTable
from kairoseq.reading.counts import CountsInput, read_counts
from kairoseq.reading.matching import match_samples
from kairoseq.reading.refusal import refusal
from kairoseq.reading.roles import ColumnFinder
from kairoseq.reading.scale import scale_problem
from kairoseq.reading.sheet import Sheet, SheetInput, read_sheet
from kairoseq.reading.tidying import tidy_sheet
from kairoseq.reading.transcripts import length_scaled
from kairoseq.reading.variables import label_problems
from kairoseq.settings import ProfileSettings, StudySettings

_LARGEST_COUNT = 1e12
_DATE_FOR_A_GENE = re.compile(r"\d{1,2}-(Mar|Sep|Dec|Oct)|\d{4}-\d\d-\d\d")


def read_dataset(
    counts: "CountsInput | CountTable",
    samples: SheetInput | None,
    settings: StudySettings,
    *,
    values_are_counts: bool = True,
    progress: Progress,
) -> Dataset:
    """Read and check a study. An AnnData brings its own sheet; a sheet may name count files."""
    sheet = None if samples is None else read_sheet(samples)
    if not isinstance(counts, CountTable):
        counts = read_counts(
            counts, settings, progress=progress, sheet=sheet, values_are_counts=values_are_counts
        )
    sheet = sheet or counts.sheet
    if sheet is None:
        raise InputError("No sample sheet was given. Give one with --samples.", source="samples")
    return join(counts, sheet, settings, values_are_counts=values_are_counts)


def join(
    counts: CountTable, sheet: Sheet, settings: StudySettings, *, values_are_counts: bool = True
) -> Dataset:
    """Match the samples and check what the analysis will use, reporting all problems at once."""
    finder = ColumnFinder(sheet)
    match = match_samples(counts, sheet, finder.one("sample-column", settings.sample_column))
    tidied = tidy_sheet(sheet, settings, match.id_column)
    table, columns = tidied.table, tidied.columns
    notes = [*counts.notes, *sheet.notes, *match.notes, *tidied.notes]
    sheet_problems = finder.problems + match.problems + tidied.problems

    used = list(match.used.values())
    values = _select(counts.values, used)
    # maSigPro has no offsets, so its users bring counts that are normalised already.
    prenormalised = (
        isinstance(settings, ProfileSettings)
        and settings.method == "masigpro"
        and settings.normalise == "none"
    )
    count_problems = (
        _value_problems(counts, used, values, values_are_counts, prenormalised) if used else []
    )
    if sheet_problems or count_problems:
        source: Source = "samples" if sheet_problems else "counts"
        raise refusal(sheet_problems + count_problems, source, tidied.choices)
    if counts.abundance:
        # In the files' order, so that not even rounding depends on the order of the sheet.
        ordered = sorted(used)
        scaled = length_scaled(counts.values[:, ordered], counts.abundance, ordered)
        values = _select(scaled, np.searchsorted(ordered, used).tolist())
    table.index = pd.Index(table[match.id_column].tolist())
    notes += _cautions(values, counts.genes["gene_id"], table, columns)
    checksums = dict(counts.checksums)
    for name, digest in sheet.checksums.items():
        checksums[f"{name} (sample sheet)" if name in checksums else name] = digest
    return Dataset(values, counts.genes, table, columns, tuple(notes), checksums, sheet.orders)


def split_sheet(samples: SheetInput, column: str) -> dict[str, pd.DataFrame]:
    """The rows of each level of a column, with every column, in the sheet's order."""
    sheet = read_sheet(samples)
    name = sheet.column(column)
    if problems := label_problems(sheet, name):
        raise refusal(problems, "samples")
    return dict(iter(sheet.table.groupby(name, sort=False)))


def _select(values: Floats, used: list[int]) -> Floats:
    in_place = used == list(range(values.shape[1]))
    return np.ascontiguousarray(values) if in_place else values.take(used, axis=1)


def _value_problems(
    counts: CountTable,
    used: list[int],
    values: Floats,
    values_are_counts: bool,
    prenormalised: bool,
) -> list[str]:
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


def _cautions(values: Floats, ids: pd.Series, table: pd.DataFrame, columns: Columns) -> list[str]:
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
        if len(twins := table.index[alike[copies.duplicated(keep=False)]]):
            notes.append(f"Some samples are exact copies of each other: {listing(twins)}.")
    return notes
