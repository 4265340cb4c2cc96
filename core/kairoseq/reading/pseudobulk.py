"""Cells in, samples out: the counts of each sample, or of each cell type in each sample."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.errors import InputError
from kairoseq.progress import Progress
from kairoseq.reading.annotated import Annotated, Matrix
from kairoseq.reading.cell_samples import CellSamples, samples_in_obs, samples_in_sheet, within
from kairoseq.reading.cell_sums import sum_cells
from kairoseq.reading.cells import as_text
from kairoseq.reading.count_table import CountColumn, CountTable, SummedCells
from kairoseq.reading.id_column import find_id_columns
from kairoseq.reading.limits import MAX_VALUES, check_parts
from kairoseq.reading.matching import match_samples
from kairoseq.reading.name_index import NameIndex
from kairoseq.reading.refusal import refusal
from kairoseq.reading.selection import column_of, kept_by, level_codes, rows_with
from kairoseq.reading.sheet import Sheet
from kairoseq.settings import StudySettings


@dataclass(frozen=True)
class CellTypes:
    counts: dict[str, CountTable]
    numbers: CountTable  # of cells, with the types as its genes
    pooled: CountTable  # the types' counts added up


class Pseudobulk:
    """The chosen cells of an AnnData, each assigned to its sample."""

    def __init__(self, cells: Annotated, sheet: Sheet | None, settings: StudySettings) -> None:
        _check_counts(cells)
        self._cells, self._fewest = cells, settings.min_cells
        self._source = f"{cells.source} (obs)"
        self._obs = obs = cells.obs.set_axis(pd.RangeIndex(1, len(cells.obs) + 1), copy=False)
        obs.columns = pd.Index([as_text(name) for name in obs.columns])
        self._listed = list(sheet.table.columns) if sheet else []

        def on_cells(typed: str) -> bool:
            return not column_of(typed, self._listed) and bool(
                column_of(typed, obs.columns) or (sheet is None and "=" in typed)
            )

        subsets = list(filter(on_cells, settings.subset))
        exclusions = list(filter(on_cells, settings.exclude))
        self._applied = frozenset(subsets + exclusions)
        kept = kept_by(subsets, obs, self._source)
        for typed in exclusions:
            kept &= ~rows_with(typed, obs, self._source, "--exclude")
        if not kept.any():
            raise InputError("--exclude leaves no cell. Leave out fewer.")
        chosen = obs if kept.all() else obs[kept]
        found = (
            samples_in_sheet(chosen, self._source, sheet, settings)
            if sheet
            else samples_in_obs(chosen, self._source, settings)
        )
        self.samples: CellSamples = within(found, kept)
        if not kept.all():
            note = f"Kept {kept.sum():,} of the {len(kept):,} cells, as asked."
            self.samples.notes.insert(0, note)

    def describes_samples(self, typed: str) -> bool:
        """Whether this column is the sheet's, as a tissue is, and not the cells', as a type is."""
        table = self.samples.sheet.table
        found = column_of(f"{typed}=", table.columns)
        return found is not None and bool((table[found[0]] != "").any())

    def whole(self, progress: Progress) -> CountTable:
        return self._tables(np.zeros(len(self._obs), np.int64), 1, progress)[0][0]

    def by_type(self, typed: str, progress: Progress) -> CellTypes:
        column = Sheet(self._obs[:0], self._source).column(typed)
        types, names = level_codes(self._obs[column].where(self.samples.of_cell >= 0))
        check_parts(column, len(names))
        if untyped := ((types < 0) & (self.samples.of_cell >= 0)).sum():
            self.samples.notes.append(f"Left out {untyped:,} cells without a '{column}'.")
        tables, numbers, pooled = self._tables(types, len(names), progress)
        totals, genes = numbers.sum(axis=0), pd.DataFrame({"gene_id": names}, dtype=object)
        enough = totals >= self._fewest
        return CellTypes(
            dict(zip(names, tables, strict=True)),
            self._table(numbers[:, enough].astype(np.float64), genes, totals),
            self._table(pooled[enough].T, self._cells.genes, totals),
        )

    def _tables(
        self, types: Ints, count: int, progress: Progress
    ) -> tuple[list[CountTable], Ints, Floats]:
        """Each type's counts; types × samples of cells; and samples × genes of all types."""
        genes, samples, of_cell = self._cells.genes, len(self.samples.names), self.samples.of_cell
        used = (types >= 0) & (of_cell >= 0)
        places = types[used] * samples + of_cell[used]
        numbers = np.bincount(places, minlength=count * samples).reshape(count, samples)
        enough = numbers >= self._fewest
        size = int(enough.sum())
        if size * len(genes) > MAX_VALUES:
            raise InputError(
                f"{self._cells.source} would give {size:,} sums of {len(genes):,} genes, past the "
                f"limit of {MAX_VALUES:,} values. Take fewer cell types at a time, with --subset.",
                source="counts",
            )
        # After the sums that are analysed comes one for each sample, of its scarce types.
        rows = np.where(
            enough, np.cumsum(enough).reshape(enough.shape) - 1, size + np.arange(samples)
        )
        slots = np.where(used, rows[types, of_cell], -1)
        sums = sum_cells(self._cells, slots, size + samples, progress)
        if not sums.min() >= 0:
            raise _not_counts(self._cells, "some are negative or missing")
        *blocks, pooled = np.split(sums, np.cumsum(enough.sum(axis=1)))
        tables = []
        for block, own in zip(blocks, numbers, strict=True):
            pooled[own >= self._fewest] += block
            tables.append(self._table(block.T, genes, own))
        return tables, numbers, pooled

    def _table(self, values: Floats, genes: pd.DataFrame, numbers: Ints) -> CountTable:
        samples, source = self.samples, self._cells.source
        cells: Mapping[str, int] = dict(zip(samples.names, numbers.tolist(), strict=True))
        # Of the sums, since one of the file would take longer than all the rest.
        digest = hashlib.sha256(np.ascontiguousarray(values.T).data).hexdigest()
        return CountTable(
            values,
            genes,
            tuple(CountColumn(name, source) for name in cells if cells[name] >= self._fewest),
            "single cells",
            source,
            (*self._cells.notes, *samples.notes),
            {f"{source} (summed counts)": digest},
            sheet=samples.sheet,
            summed=SummedCells(cells, samples.id_column, self._applied),
        )


def cells_in_table(table: CountTable, sheet: Sheet | None) -> Annotated:
    if sheet is None:
        raise InputError("Give a sheet with a row for each cell, with --samples.", source="samples")
    index = NameIndex(table.columns)
    names = find_id_columns(table, sheet, index, None)
    match = match_samples(table, sheet, names, index, sheet.table[:0])
    if match.problems:
        raise refusal(match.problems, "samples")
    rows = {number: row for row, numbers in match.used.items() for number in numbers}
    obs = sheet.table.loc[list(rows.values())].copy()
    for name in obs.columns.intersection(list(sheet.orders)):
        obs[name] = pd.Categorical(obs[name], sheet.orders[name], ordered=True)
    matrix = Matrix.of(table.values.T[list(rows)])
    return Annotated(matrix, obs, table.genes, table.source, (*table.notes, *match.notes))


def _check_counts(cells: Annotated) -> None:
    """Sums of normalised values would pass for estimated counts, so the cells' own are judged."""
    probe = cells.matrix.probe()
    positive = probe[probe > 0]
    if not (probe >= 0).all():
        raise _not_counts(cells, "some are negative or missing")
    if 2 * (positive != np.round(positive)).sum() > len(positive):
        raise _not_counts(cells, "most are fractions")


def _not_counts(cells: Annotated, reason: str) -> InputError:
    return InputError(
        f"{cells.source} does not hold the cells' read counts: {reason}. Keep the counts from "
        "before normalising in X, in raw or in a layer named 'counts'. If they are counts that "
        "were corrected for ambient RNA, round them.",
        source="counts",
    )
