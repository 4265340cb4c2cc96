"""The groups, the factors that they combine, their reference, and the samples that they share."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kairoseq.arrays import Ints, Mask
from kairoseq.dataset import Dataset, combined_label, folded
from kairoseq.errors import InputError, listing, suggestion
from kairoseq.layout.reference import reference_first
from kairoseq.layout.visits import Visits, spoken_visit
from kairoseq.words import in_words

MOST_GROUPS = 100


@dataclass(frozen=True)
class GroupColumn:
    name: str
    levels: tuple[str, ...]  # the reference first
    cells: list[str]  # each sample's level, or else the label of a shared baseline
    membership: Mask  # samples × levels


@dataclass(frozen=True)
class Groups:
    levels: tuple[str, ...]  # the combinations that occur, the reference first
    labels: list[str]  # each sample's
    membership: Mask  # samples × levels
    columns: tuple[GroupColumn, ...]
    level_in_column: Ints  # levels × columns
    notes: tuple[str, ...] = ()


def find_groups(dataset: Dataset, visits: Visits, reference: str | None) -> Groups:
    names, sheet = dataset.columns, dataset.samples
    if names.series:
        return _masigpro_series(sheet, names.series, reference)
    if names.group is None:
        if reference is not None:
            raise InputError("--reference names a group, so --group must name the groups' column.")
        everyone = np.ones((len(sheet), 1), dtype=bool)
        return Groups((), [""] * len(sheet), everyone, (), np.zeros((1, 0), dtype=np.int64))
    if (count := sheet[names.group].nunique()) > MOST_GROUPS:
        raise InputError(
            f"'{names.group}' has {count:,} different values, and the limit is {MOST_GROUPS} "
            "groups. If it is a measurement, such as age, give it as --covariate or --trait.",
            source="design",
        )
    cells = sheet[list(names.group_columns)]
    references = _references(reference, cells)
    read = [_column(dataset, name, visits, references.get(name)) for name in cells]
    columns = tuple(column for column, _ in read)
    combinations = _combinations(columns)
    membership = np.all(
        [column.membership[:, combinations[:, k]] for k, column in enumerate(columns)], axis=0
    )
    levels = tuple(
        combined_label(column.levels[k] for column, k in zip(columns, row, strict=True))
        for row in combinations
    )
    if len(set(levels)) < len(levels):
        raise InputError(
            f"Two combinations of {listing(cells)} would have the same name. Take the "
            "underscores out of their labels.",
            source="samples",
        )
    notes = tuple(note for _, notes in read for note in notes)
    return Groups(levels, list(sheet[names.group]), membership, columns, combinations, notes)


def _masigpro_series(sheet: pd.DataFrame, series: tuple[str, ...], reference: str | None) -> Groups:
    first = series[0] if reference is None else _named(reference, list(series))
    if first is None:
        raise _not_a_group(reference or "", list(series))
    levels = (first, *(name for name in series if name != first))
    membership = sheet[list(levels)].astype(float).to_numpy() != 0
    labels = [" + ".join(sorted(np.compress(row, levels))) for row in membership]
    column = GroupColumn("group", levels, labels, membership)
    notes = (f"The reference is the series '{first}'.",)
    return Groups(levels, labels, membership, (column,), np.arange(len(levels))[:, None], notes)


def _column(
    dataset: Dataset, name: str, visits: Visits, reference: str | None
) -> tuple[GroupColumn, list[str]]:
    cells = dataset.samples[name].to_numpy(dtype=object)
    baseline = _shared_baseline(cells, visits.index)
    later = set(cells) - {baseline}
    if baseline is not None and reference == baseline:
        raise InputError(
            f"'{baseline}' is the baseline that the groups share, and every later visit is already "
            f"compared with it. --reference must be one of {listing(sorted(later))}."
        )
    levels = reference_first(later, dataset.orders.get(name, ()))
    if reference is not None:
        levels.sort(key=lambda level: level != reference)
    membership = (cells[:, None] == np.array(levels, dtype=object)) | (cells == baseline)[:, None]
    notes = []
    if baseline is not None:
        starts = visits.labels[: visits.index[cells == baseline].max() + 1]
        when = in_words(spoken_visit(label, dataset.columns.time) for label in starts)
        notes.append(
            f"'{baseline}' occurs only at {when}, where nothing else does, so it is taken as the "
            f"baseline of {listing(levels)}, not as a group of its own."
        )
    if len(levels) == 1:
        notes.append(f"There is one group in '{name}', '{levels[0]}', so none are compared.")
    elif reference is None:
        notes.append(
            f"The reference in '{name}' is '{levels[0]}', so a positive difference means higher "
            f"in {in_words(levels[1:])}. --reference sets another."
        )
    return GroupColumn(name, tuple(levels), list(cells), membership), notes


def _combinations(columns: tuple[GroupColumn, ...]) -> Ints:
    """Those that samples have. A shared baseline adds its own only if it would belong to none."""
    of_samples = {
        tuple(product(*(np.flatnonzero(row).tolist() for row in rows)))
        for rows in zip(*(column.membership for column in columns), strict=True)
    }
    found = {own[0] for own in of_samples if len(own) == 1}
    found |= {each for own in of_samples if found.isdisjoint(own) for each in own}
    return np.array(sorted(found), dtype=np.int64)


def _shared_baseline(cells: NDArray[np.object_], visit: Ints) -> str | None:
    """The label that alone fills the first visits, and that then gives way to the arms."""
    label = str(cells[visit.argmin()])
    own = cells == label
    if own.all() or visit[own].max() >= visit[~own].min():
        return None
    later = set(zip(cells[~own], visit[~own], strict=True))
    arms_meet = len(later) > len(set(visit[~own]))
    one_arm = len(set(cells[~own])) == 1 and visit[own].max() == 0
    return label if arms_meet or one_arm else None


def _references(typed: str | None, cells: pd.DataFrame) -> dict[str, str]:
    """Each column's level in `WT`, `WT,chow`, `diet=chow` or `WT_chow`."""
    if typed is None:
        return {}
    combined = {combined_label(row): row for row in cells.itertuples(index=False, name=None)}
    if (whole := _named(typed, list(combined))) is not None:
        return dict(zip(cells, combined[whole], strict=True))
    found: dict[str, str] = {}
    for part in typed.split(","):
        for name in cells.columns.difference(list(found), sort=False):
            spellings = {level: level for level in cells[name]}
            spellings |= {f"{name}={level}": level for level in spellings}
            if (spelling := _named(part.strip(), list(spellings))) is not None:
                found[name] = spellings[spelling]
                break
        else:
            raise _not_a_group(part.strip(), list(pd.unique(cells.to_numpy().T.ravel())))
    return found


def _named(typed: str, levels: list[str]) -> str | None:
    alike = (level for level in levels if folded(level) == folded(typed))
    return typed if typed in levels else next(alike, None)


def _not_a_group(typed: str, levels: list[str]) -> InputError:
    return InputError(f"--reference={typed} is not a group. {suggestion(typed, levels)}")
