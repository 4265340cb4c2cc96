"""Add up the lanes and runs of one sample, which are not replicates."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.dataset import Columns, Dataset
from kairoseq.errors import Choice, InputError, listing
from kairoseq.reading.cells import NUMBER, as_text
from kairoseq.reading.count_table import CountColumn
from kairoseq.reading.counting_noise import LOOSE, CountingNoise
from kairoseq.reading.name_index import LANE
from kairoseq.reading.names import stems
from kairoseq.reading.refusal import lowered, refusal
from kairoseq.reading.sheet import Sheet
from kairoseq.reading.variables import place

# The read archives' experiment is one library; a sample, under any accession, may have several.
_EXPERIMENT = re.compile(r"[SED]RX\d+")
_LAST_PART = re.compile(r"(_L00\d.*|[\W_]?[A-Za-z]*\d*)$")  # of an id: perhaps a lane or a run
_FEWEST_TIMES_FOR_A_CURVE = 5

Sets = list[list[int]]


def design_columns(columns: Columns) -> list[str]:
    """The columns in which the runs of one sample cannot differ."""
    names = (columns.subject, columns.time, *columns.group_columns, *columns.series)
    return list(dict.fromkeys(filter(None, names)))


def disagreements(sheet: Sheet, by: str, columns: Columns) -> list[str]:
    """Rows that `by` makes one sample, although they describe different ones."""
    table = sheet.table[sheet.table[by].duplicated(keep=False) & (sheet.table[by] != "")]
    for name in design_columns(columns):
        torn = table[table.groupby(by)[name].transform("nunique") > 1] if len(table) else table
        if len(torn):
            first = torn[torn[by] == torn[by].iloc[0]]
            others = torn[by].nunique() - 1
            return [
                f"{place(sheet, first[by])}: the sample '{first[by].iloc[0]}' is listed more than "
                f"once, with {listing(first[name].unique())} in '{name}'"
                + (f", and so are {others:,} more" if others else "")
                + ". Give each sample its own id; only the runs of one sample may share one."
            ]
    return []


def joined_rows(table: pd.DataFrame, sets: Sequence[Sequence[int]]) -> pd.DataFrame:
    """One row for each set of positions. Where cells differ, measurements give their mean."""
    cells = table.to_numpy(object)
    joined = cells[[members[0] for members in sets]]
    several = [(row, list(members)) for row, members in enumerate(sets) if len(members) > 1]
    for column in range(cells.shape[1] if several else 0):
        distinct = set(cells[:, column])
        measured = all(NUMBER.fullmatch(cell) and "," not in cell for cell in distinct) and not all(
            cell.isdecimal() and len(cell) < 3 for cell in distinct
        )
        for row, members in several:
            values = sorted(set(cells[members, column]) - {""})
            if len(values) > 1 and measured:
                values = [as_text(round(float(np.mean([float(value) for value in values])), 9))]
            joined[row, column] = "+".join(values)
    return pd.DataFrame(
        joined, table.index[[members[0] for members in sets]], table.columns, object
    )


@dataclass(frozen=True)
class Runs:
    """A study with a row and a count column for each run, under the sheet's row numbers."""

    study: Dataset
    ids: str
    columns: Sequence[CountColumn]
    source: str  # of the sheet

    @cached_property
    def _noise(self) -> CountingNoise:
        return CountingNoise(self.study.counts)

    def added_up(self, by: str | None, *, by_evidence: bool) -> Dataset:
        """Runs share a value of `by`. Without it, they share an id or differ only by chance."""
        table = self.study.samples
        sets = _sharing(table[by or self.ids])
        notes: list[str] = []
        why = f"share a value of '{by or self.ids}'"
        if not by:
            self._check_shared_ids(sets, by_evidence)
        if not by and by_evidence:
            alike, notes = self._alike()
            if alike:
                sets, why = sets + alike, "differ only by counting noise"
        samples = _united(len(table), [*sets, *_sharing(table[self.ids])])
        study = replace(self.study, notes=(*self.study.notes, *notes))
        return self._summed(study, samples, by, why) if len(samples) < len(table) else study

    def _check_shared_ids(self, sets: Sets, comparable: bool) -> None:
        problems = []
        for members in sets:
            excess = self._noise.largest_excess(members) if comparable else np.nan
            names = self._names(members)
            rows = self.study.samples[self.ids].iloc[members]
            stated = rows.index.is_unique or all(LANE.search(stems(name)[-1]) for name in names)
            if np.isnan(excess):
                one_library = stated and comparable
            else:
                one_library = excess <= LOOSE or (stated and self._noise.stand_apart(members))
            if np.isnan(excess) and not one_library:
                problems.append((rows, names, "Nothing shows that they are"))
            elif not one_library:
                problems.append((rows, names, "They differ too much to be"))
            elif not np.isnan(excess) and self._noise.are_copies(*members[:2]):
                problems.append((rows, names, "They are copies, not"))
        if problems:
            rows, names, why = problems[0]
            more = f", as do {len(problems) - 1:,} more samples" if len(problems) > 1 else ""
            raise refusal(
                [
                    f"{self.source}, row {rows.index[0]}: the sample '{rows.iloc[0]}' matches more "
                    f"than one count column ({listing(names, 4)}){more}. {why} runs of one "
                    "library. Remove any duplicate; give each of the others its own name and row."
                ],
                "samples",
            )

    def _names(self, members: list[int]) -> list[str]:
        columns = [self.columns[number] for number in members]
        if len({column.name for column in columns}) == len(columns):
            return [column.name for column in columns]
        return [f"{column.name} in {lowered(column.source)}" for column in columns]

    def _alike(self) -> tuple[Sets, list[str]]:
        table, columns = self.study.samples, self.study.columns
        conditions = _positions(table, [n for n in design_columns(columns) if n != columns.subject])
        repeated = [members for members in conditions if len(members) > 1]
        found = self._noise.libraries(repeated) if repeated else []
        notes = []
        if columns.subject:
            subjects = table[columns.subject].to_numpy()
            if mixed := [members for members in found if len(set(subjects[members])) > 1]:
                notes.append(self._different_subjects(mixed, len(conditions)))
                found = [members for members in found if members not in mixed]
        stated = list(self._stated())
        if found and not (stated or columns.subject):
            self._check_replicates_remain(found, repeated)
        return found + stated, notes

    def _stated(self) -> Iterator[list[int]]:
        """Runs that the sheet points to, where the counts bear it out."""
        table, columns = self.study.samples, self.study.columns
        design = design_columns(columns)
        conditions = _labels(len(table), _positions(table, design))
        if conditions.max() + 1 == len(table):
            return
        hints = [cells for name, cells in table.items() if name not in design]
        hints.append(table[self.ids].str.replace(_LAST_PART, "", n=1, regex=True))
        if columns.subject:
            hints.append(pd.Series(conditions).astype(str))
        for cells in hints:
            sets = _sharing(cells)
            if not sets or any(len(set(conditions[members])) > 1 for members in sets):
                continue
            # Without subjects, what only spells out the condition says nothing about runs.
            telling = columns.subject or cells.nunique() > conditions.max() + 1
            if telling and (_EXPERIMENT.fullmatch(cells.iloc[0]) or self._noise.bear_out(sets)):
                yield from filter(self._may_be_runs, sets)

    def _may_be_runs(self, members: list[int]) -> bool:
        return not self._noise.largest_excess(members) > LOOSE or self._noise.stand_apart(members)

    def _different_subjects(self, mixed: Sets, conditions: int) -> str:
        table = self.study.samples
        found = (
            f"The samples {listing(table[self.ids].iloc[mixed[0]], 4)} differ only by counting "
            f"noise, as runs of one library do, but belong to different subjects"
            + (f"; so do {len(mixed) - 1:,} more sets." if len(mixed) > 1 else ".")
        )
        if 2 * sum(map(len, mixed)) > len(table) and len(mixed) > conditions:
            raise self._question(
                f"{found} Give the runs of one sample the same value in "
                f"'{self.study.columns.subject}', and they will be added up."
            )
        return f"{found} Check their labels."

    def _check_replicates_remain(self, found: Sets, repeated: list[Ints]) -> None:
        table, time = self.study.samples, self.study.columns.time
        whole = {tuple(members) for members in found} & {tuple(m.tolist()) for m in repeated}
        curve = time and table[time].nunique() >= _FEWEST_TIMES_FOR_A_CURVE
        if 2 * len(whole) > len(repeated) and not curve:
            raise self._question(
                f"The replicates in {len(whole):,} of the conditions, such as "
                f"{listing(table[self.ids].iloc[list(min(whole))], 4)}, differ only by counting "
                "noise, as runs of one library do. Runs cannot show how much biological samples "
                "vary, so tests on them would find false differences."
            )

    def _question(self, problem: str) -> InputError:
        return InputError(
            f"{problem} Only if each is a separate biological sample, give "
            f"--sum-runs-by='{self.ids}'.",
            source="samples",
            choices=[Choice("They are separate biological samples", {"sum_runs_by": self.ids})],
        )

    def _summed(self, study: Dataset, samples: Sets, by: str | None, why: str) -> Dataset:
        table = joined_rows(study.samples, samples)
        ids = study.samples[self.ids].to_numpy()
        table[self.ids] = ["+".join(dict.fromkeys(ids[members])) for members in samples]
        if by and (table[by] != "").all() and table[by].is_unique:
            table[self.ids] = table[by]
        several = [members for members in samples if len(members) > 1]
        notes = [
            f"Added up {sum(map(len, several)):,} count columns that {why}, as the runs of "
            f"{len(several):,} of the samples, such as "
            f"{listing(self._names(several[0]), 4)}. --sum-runs-by sets this."
        ]
        covariates = study.columns.covariates
        if gone := [n for n in covariates if table[n].nunique() == 1 < study.samples[n].nunique()]:
            notes.append(f"Did not adjust for {listing(gone)}, which differed only between runs.")
        return replace(
            study,
            counts=_sums(study.counts, samples),
            samples=table,
            cells=None if study.cells is None else _sums(study.cells[None], samples)[0],
            columns=replace(
                study.columns, covariates=tuple(n for n in covariates if n not in gone)
            ),
            notes=(*study.notes, *notes),
        )


def _sums(counts: np.ndarray, samples: Sets) -> np.ndarray:
    sums = counts.take([members[0] for members in samples], axis=1)
    for turn in range(1, max(map(len, samples))):
        places = [place for place, members in enumerate(samples) if len(members) > turn]
        sums[:, places] += counts.take([samples[place][turn] for place in places], axis=1)
    return sums


def _sharing(cells: pd.Series) -> Sets:
    if cells.is_unique:
        return []
    sets = cells.groupby(cells.to_numpy(), sort=False).indices
    return [members.tolist() for value, members in sets.items() if value and len(members) > 1]


def _positions(table: pd.DataFrame, names: list[str]) -> list[Ints]:
    if not names:
        return [np.arange(len(table))]
    return list(table.groupby(names, sort=False).indices.values())


def _labels(size: int, sets: Iterable[Sequence[int] | Ints]) -> Ints:
    labels = np.zeros(size, np.int64)
    for label, members in enumerate(sets):
        labels[members] = label
    return labels


def _united(size: int, sets: Sets) -> Sets:
    """All positions in order, with those that any of the sets links put together."""
    labels = np.arange(size)
    for members in sets:
        labels[np.isin(labels, labels[members])] = labels[members].min()
    united: dict[int, list[int]] = {}
    for position, label in enumerate(labels.tolist()):
        united.setdefault(label, []).append(position)
    return list(united.values())
