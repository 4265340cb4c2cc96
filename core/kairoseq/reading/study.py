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
from kairoseq.reading.id_column import find_id_columns
from kairoseq.reading.matching import match_samples, not_sample_ids
from kairoseq.reading.name_index import NameIndex
from kairoseq.reading.refusal import refusal
from kairoseq.reading.roles import ColumnFinder
from kairoseq.reading.runs import Runs, disagreements, joined_rows
from kairoseq.reading.selection import select_rows
from kairoseq.reading.sheet import Sheet, SheetInput, read_sheet
from kairoseq.reading.soundness import cautions, rows_that_describe_samples, value_problems
from kairoseq.reading.tidying import tidy_sheet
from kairoseq.reading.transcripts import length_scaled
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
    finder, index = ColumnFinder(sheet), NameIndex(counts.columns + counts.unread)
    given = finder.one("sample-column", settings.sample_column)
    runs_by = finder.one("sum-runs-by", settings.sum_runs_by)
    if finder.problems:
        raise refusal(finder.problems, "samples")
    names = find_id_columns(counts, sheet, index, given)
    chosen, choice_notes = select_rows(sheet, settings, names.ids)
    match = match_samples(counts, chosen, names, index, sheet.table.drop(chosen.table.index))
    tidied = tidy_sheet(chosen, settings, names.ids)
    problems = match.problems + tidied.problems
    for name in dict.fromkeys(filter(None, (names.ids, runs_by))):
        torn = disagreements(replace(chosen, table=tidied.table), name, tidied.columns)
        if torn and not (given or name == runs_by) and 2 * len(match.used) > 3 * len(index):
            raise not_sample_ids(counts, chosen, name)
        problems += torn

    rows_of: dict[int, list[int]] = {}  # of each count column, in the order of the sheet
    for position, row in enumerate(chosen.table.index):
        for number in match.used.get(row, ()):
            rows_of.setdefault(number, []).append(position)
    used = list(rows_of)
    values = _select(counts.values, used)
    # maSigPro has no offsets, so its users bring values that are normalised already.
    any_scale = (
        isinstance(settings, ProfileSettings)
        and settings.method == "masigpro"
        and (settings.normalise == "none" or not values_are_counts)
    )
    are_reads = values_are_counts and not any_scale
    if runs_by not in (None, names.ids) and not are_reads:
        problems.append("--sum-runs-by adds up reads, not normalised values. Leave it out.")
    count_problems, choices = value_problems(counts, used, values, values_are_counts, any_scale)
    firsts = chosen.table.iloc[[rows[0] for rows in rows_of.values()]]
    count_problems += rows_that_describe_samples(values, counts.genes["gene_id"], firsts)
    if problems or count_problems:
        source: Source = "samples" if problems else "counts"
        raise refusal(problems + count_problems, source, [*tidied.choices, *choices])
    if counts.abundance:
        # In the files' order, so that not even rounding depends on the order of the sheet.
        ordered = sorted(used)
        scaled = length_scaled(counts.values[:, ordered], counts.abundance, ordered)
        values = _select(scaled, np.searchsorted(ordered, used).tolist())

    notes = [*counts.notes, *sheet.notes, *choice_notes, *match.notes]
    if not given and names.ids != sheet.table.columns[0]:
        notes.append(f"Took the sample ids from the column '{names.ids}'.")
    table = tidied.table
    if list(rows_of.values()) != [[position] for position in range(len(table))]:
        table = joined_rows(table, list(rows_of.values()))
    if repeated := sum(len(rows) > 1 for rows in rows_of.values()):
        notes.append(f"Took rows with the same id and counts as one sample ({repeated:,} samples).")
    notes += tidied.notes + cautions(
        values, counts.genes["gene_id"], table, names.ids, tidied.columns
    )
    checksums = dict(counts.checksums)
    for name, digest in sheet.checksums.items():
        checksums[f"{name} (sample sheet)" if name in checksums else name] = digest
    study = Dataset(
        values, counts.genes, table, tidied.columns, tuple(notes), checksums, sheet.orders
    )
    runs = Runs(study, names.ids, [counts.columns[number].name for number in used], sheet.source)
    study = runs.added_up(runs_by, by_evidence=are_reads)
    study = with_gene_knowledge(study, settings, counts.annotation)
    return replace(
        study, samples=study.samples.set_axis(pd.Index(study.samples[names.ids].tolist()))
    )


def _select(values: Floats, used: list[int]) -> Floats:
    in_place = used == list(range(values.shape[1]))
    return np.ascontiguousarray(values) if in_place else values.take(used, axis=1)
