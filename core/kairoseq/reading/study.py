"""Join counts and a sample sheet into a dataset."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.dataset import Dataset
from kairoseq.errors import InputError, Source
from kairoseq.progress import Progress
from kairoseq.reading.count_table import CountTable
from kairoseq.reading.counts import CountsInput, read_counts
from kairoseq.reading.gene_knowledge import with_gene_knowledge
from kairoseq.reading.matching import not_sample_ids
from kairoseq.reading.refusal import refusal
from kairoseq.reading.roles import ColumnFinder
from kairoseq.reading.rows import Rows, choose_rows
from kairoseq.reading.runs import Runs, design_columns, disagreements, joined_rows
from kairoseq.reading.sheet import Sheet, SheetInput, read_sheet
from kairoseq.reading.soundness import cautions, rows_that_describe_samples, value_problems
from kairoseq.reading.tidying import Tidied, tidy_sheet
from kairoseq.reading.transcripts import length_scaled
from kairoseq.reading.unsummed_cells import check_repeats, check_sparse_columns
from kairoseq.settings import ProfileSettings, StudySettings


def read_dataset(
    counts: "CountsInput | CountTable",
    samples: SheetInput | None,
    settings: StudySettings,
    *,
    values_are_counts: bool = True,
    progress: Progress,
) -> Dataset:
    """Read and check a study. An AnnData brings its own sheet; a sheet may name count files."""
    table, sheet = read_inputs(counts, samples, settings, values_are_counts, progress)
    return join(table, sheet, settings, values_are_counts=values_are_counts)


def read_inputs(
    counts: "CountsInput | CountTable",
    samples: SheetInput | None,
    settings: StudySettings,
    values_are_counts: bool,
    progress: Progress,
) -> tuple[CountTable, Sheet]:
    sheet = None if samples is None else read_sheet(samples)
    if not isinstance(counts, CountTable):
        counts = read_counts(
            counts, settings, progress=progress, sheet=sheet, values_are_counts=values_are_counts
        )
    sheet = sheet or counts.sheet
    if sheet is None:
        raise InputError("No sample sheet was given. Give one with --samples.", source="samples")
    return counts, sheet


def join(
    counts: CountTable, sheet: Sheet, settings: StudySettings, *, values_are_counts: bool = True
) -> Dataset:
    """Match the samples and check what the analysis will use, reporting all problems at once."""
    sheet = counts.sheet if counts.summed and counts.sheet else sheet
    rows, finder = choose_rows(counts, sheet, settings), ColumnFinder(sheet)
    runs_by = finder.one("sum-runs-by", settings.sum_runs_by)
    tidied = tidy_sheet(rows.sheet, settings, rows.ids)
    # maSigPro has no offsets, so its users bring values that are normalised already.
    any_scale = (
        isinstance(settings, ProfileSettings)
        and settings.method == "masigpro"
        and (settings.normalise == "none" or not values_are_counts)
    )
    are_reads = values_are_counts and not any_scale
    problems = finder.problems + rows.match.problems + tidied.problems
    problems += _disagreements(counts, rows, tidied, runs_by)
    if runs_by not in (None, rows.ids) and not are_reads:
        problems.append("--sum-runs-by adds up reads, not normalised values. Leave it out.")

    positions = rows.by_count_column()
    used = list(positions)
    values, names = _select(counts.values, used), [counts.columns[number].name for number in used]
    if used and not counts.summed:
        design = design_columns(tidied.columns)
        check_sparse_columns(values, names, tidied.table[design], counts.source)
    count_problems, choices = value_problems(counts, used, values, values_are_counts, any_scale)
    firsts = rows.sheet.table.iloc[[own[0] for own in positions.values()]]
    count_problems += rows_that_describe_samples(values, counts.genes["gene_id"], firsts)
    if problems or count_problems:
        source: Source = "samples" if problems else "counts"
        raise refusal(problems + count_problems, source, [*tidied.choices, *choices])
    if counts.abundance:
        # In the files' order, so that not even rounding depends on the order of the sheet.
        ordered = sorted(used)
        scaled = length_scaled(counts.values[:, ordered], counts.abundance, ordered)
        values = _select(scaled, np.searchsorted(ordered, used).tolist())

    study = _with_each_run(counts, rows, tidied, values)
    runs = Runs(study, rows.ids, [counts.columns[number] for number in used], sheet.source)
    study = runs.added_up(runs_by, by_evidence=are_reads and not counts.summed)
    if not counts.summed and runs_by != rows.ids:
        check_repeats(study, rows.ids, counts.source)
    study = with_gene_knowledge(study, settings, counts.annotation)
    ids = pd.Index(study.samples[rows.ids].tolist())
    return replace(study, samples=study.samples.set_axis(ids))


def _disagreements(
    counts: CountTable, rows: Rows, tidied: Tidied, runs_by: str | None
) -> list[str]:
    sheet = replace(rows.sheet, table=tidied.table)
    problems = disagreements(sheet, rows.ids, tidied.columns)
    if problems and rows.ids_were_guessed and 2 * len(rows.match.used) > 3 * len(counts.columns):
        raise not_sample_ids(counts, sheet, rows.ids)
    return problems + (disagreements(sheet, runs_by, tidied.columns) if runs_by else [])


def _with_each_run(counts: CountTable, rows: Rows, tidied: Tidied, values: Floats) -> Dataset:
    """A row for each count column, under the sheet's row numbers."""
    sheet, table, positions = rows.sheet, tidied.table, rows.by_count_column()
    notes = [*counts.notes, *sheet.notes, *rows.notes]
    if list(positions.values()) != [[position] for position in range(len(table))]:
        table = joined_rows(table, list(positions.values()))
    if repeated := sum(len(own) > 1 for own in positions.values()):
        notes.append(f"Took rows with the same id and counts as one sample ({repeated:,} samples).")
    notes += tidied.notes
    notes += cautions(values, counts.genes["gene_id"], table, rows.ids, tidied.columns)
    checksums = dict(counts.checksums)
    for name, digest in sheet.checksums.items():
        checksums[f"{name} (sample sheet)" if name in checksums else name] = digest
    cells = None
    if counts.summed:
        cells = np.array([counts.summed.numbers[name] for name in table[rows.ids]])
    return Dataset(
        values, counts.genes, table, tidied.columns, tuple(notes), checksums, sheet.orders, cells
    )


def _select(values: Floats, used: list[int]) -> Floats:
    in_place = used == list(range(values.shape[1]))
    return np.ascontiguousarray(values) if in_place else values.take(used, axis=1)
