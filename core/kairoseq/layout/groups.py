"""The groups, their reference, and the samples that they share."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kairoseq.arrays import Ints, Mask
from kairoseq.dataset import Dataset
from kairoseq.errors import InputError, listing, suggestion
from kairoseq.layout.visits import Visits, spoken_visit
from kairoseq.words import in_words, natural_key

MOST_GROUPS = 100
# The surest first.
_CONTROL_NAMES = """
    control controls ctrl ctr ctl cntrl con reference ref wildtype wt untreated vehicle veh
    placebo mock sham dmso pbs saline healthy hc normal naive uninfected unstimulated unstim
    scrambled scramble scr baseline none negative neg no false
"""
_CONTROL_WORDS = _CONTROL_NAMES.split()


@dataclass(frozen=True)
class Groups:
    levels: tuple[str, ...]  # the reference first
    labels: list[str]  # each sample's
    membership: Mask  # samples × levels
    notes: tuple[str, ...] = ()


def reference_first(levels: Iterable[str]) -> list[str]:
    """Levels in alphabetical order, after the one that is named most like a control."""
    ordered = sorted(set(levels), key=natural_key)
    reference = min(ordered, key=_control_rank)
    return [reference, *(level for level in ordered if level != reference)]


def _control_rank(level: str) -> tuple[int, int]:
    words = re.findall(r"[^\W\d_]+", level.casefold())
    whole = "".join(words)
    if whole in _CONTROL_WORDS:
        return 0, _CONTROL_WORDS.index(whole)
    # `WT_vehicle` is more of a control than `WT_drug` or `KO_vehicle`.
    found = [word for word in words if word in _CONTROL_WORDS or word.endswith(("ctrl", "control"))]
    return 1, -len(found)


def find_groups(dataset: Dataset, visits: Visits, reference: str | None) -> Groups:
    columns, sheet = dataset.columns, dataset.samples
    if columns.series:
        levels = _with_reference(list(columns.series), reference)
        membership = sheet[levels].astype(float).to_numpy() != 0
        labels = [" + ".join(sorted(np.compress(row, levels))) for row in membership]
        return Groups(tuple(levels), labels, membership)
    if columns.group is None:
        if reference is not None:
            raise InputError("--reference names a group, so --group must name the groups' column.")
        return Groups((), [""] * len(sheet), np.ones((len(sheet), 1), dtype=bool))

    cells = sheet[columns.group].to_numpy(dtype=object)
    if (count := len(set(cells))) > MOST_GROUPS:
        raise InputError(
            f"'{columns.group}' has {count:,} different values, and the limit is {MOST_GROUPS} "
            "groups. If it is a measurement, such as age, give it as --covariate instead.",
            source="design",
        )
    baseline = _shared_baseline(cells, visits.index)
    later = set(cells) - {baseline}
    if baseline is not None and reference and reference.casefold() == baseline.casefold():
        raise InputError(
            f"'{baseline}' is the baseline that the groups share, and every later visit is already "
            f"compared with it. --reference must be one of {listing(sorted(later))}."
        )
    levels = _with_reference(reference_first(later), reference)
    membership = (cells[:, None] == np.array(levels, dtype=object)) | (cells == baseline)[:, None]
    notes = []
    if baseline is not None:
        starts = visits.labels[: visits.index[cells == baseline].max() + 1]
        when = in_words(spoken_visit(label, columns.time) for label in starts)
        notes.append(
            f"'{baseline}' occurs only at {when}, where "
            f"nothing else does, so it is taken as the baseline of {listing(levels)}, not as a "
            "group of its own."
        )
    if len(levels) == 1:
        notes.append(f"There is one group, '{levels[0]}', so no groups are compared.")
    return Groups(tuple(levels), list(cells), membership, tuple(notes))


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


def _with_reference(levels: list[str], reference: str | None) -> list[str]:
    if reference is None:
        return levels
    if not any(level.casefold() == reference.casefold() for level in levels):
        raise InputError(f"--reference={reference} is not a group. {suggestion(reference, levels)}")
    return sorted(levels, key=lambda level: level.casefold() != reference.casefold())
