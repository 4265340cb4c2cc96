"""One study for each value of a column, from one reading of the input."""

from collections.abc import Mapping
from dataclasses import replace

from kairoseq.dataset import Dataset
from kairoseq.errors import InputError
from kairoseq.progress import Progress
from kairoseq.reading.cells import is_missing
from kairoseq.reading.count_table import CountTable
from kairoseq.reading.counts import CountsInput, open_cells
from kairoseq.reading.limits import check_parts
from kairoseq.reading.pseudobulk import CellTypes
from kairoseq.reading.rows import choose_rows
from kairoseq.reading.selection import level_codes, subset_note, subset_of
from kairoseq.reading.sheet import Sheet, SheetInput, read_sheet
from kairoseq.reading.study import join, read_inputs
from kairoseq.reading.variables import place
from kairoseq.settings import StudySettings


class Parts(dict[str, Dataset | InputError]):
    """Each value's study, or why it has none."""

    # Of single cells: how many of each type each sample has, with the types as its genes.
    proportions: Dataset | None = None
    pooled: Dataset | None = None  # and the counts of all types together
    sums: Mapping[str, CountTable] = {}  # of single cells, what each study was made from
    by_sample = True  # the column describes samples, as a tissue does, and not cells


def read_parts(
    counts: "CountsInput | CountTable",
    samples: SheetInput | None,
    settings: StudySettings,
    column: str,
    *,
    values_are_counts: bool = True,
    progress: Progress,
) -> Parts:
    """A part is what `read_dataset` gives with `subset_of(column, value)` added to the subsets."""
    if settings.pseudobulk and not isinstance(counts, CountTable):
        own_sheet = None if samples is None else read_sheet(samples)
        with open_cells(counts, own_sheet, settings, values_are_counts, progress) as cells:
            if not cells.describes_samples(column):
                return _cell_types(cells.by_type(column, progress), cells.samples.sheet, settings)
            counts, samples = cells.whole(progress), cells.samples.sheet
    table, sheet = read_inputs(counts, samples, settings, values_are_counts, progress)
    name = sheet.column(column)
    labels = choose_rows(table, sheet, settings).sheet.table[name]
    if len(blank := labels[labels.map(is_missing)]):
        raise InputError(
            f"{place(sheet, blank)}: the value is missing, so the sample belongs to no part. Fill "
            "it in, or leave the sample out with --exclude.",
            source="samples",
        )
    values = level_codes(labels)[1]
    check_parts(name, len(values))
    parts = Parts()
    parts.sums = dict.fromkeys(values, table) if table.summed else {}
    for value in values:
        subset = subset_of(name, value)
        own = settings.model_copy(update={"subset": (*settings.subset, subset)})
        parts[value] = part = _outcome(table, sheet, own, values_are_counts)
        if isinstance(part, Dataset):
            notes = tuple(note for note in part.notes if note != subset_note(subset))
            parts[value] = replace(part, notes=notes)
    return parts


def _cell_types(types: CellTypes, sheet: Sheet, settings: StudySettings) -> Parts:
    parts = Parts({name: _outcome(table, sheet, settings) for name, table in types.counts.items()})
    parts.sums, parts.by_sample = types.counts, False
    if len(parts) > 1:
        without_genes = settings.model_copy(update={"annotation": None, "gene_sets": ()})
        # What is wrong with these is wrong with the study, whatever the cell type.
        parts.pooled = join(types.pooled, sheet, without_genes)
        parts.proportions = join(types.numbers, sheet, without_genes)
    return parts


def _outcome(
    table: CountTable, sheet: Sheet, settings: StudySettings, values_are_counts: bool = True
) -> Dataset | InputError:
    try:
        return join(table, sheet, settings, values_are_counts=values_are_counts)
    except InputError as error:
        return error
