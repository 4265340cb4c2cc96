"""The contrasts that every run makes unasked."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.design.cells import Cells
from kairoseq.design.estimability import TOLERANCE, Estimability
from kairoseq.design.model import Hypothesis
from kairoseq.questions import Question
from kairoseq.words import in_words

Candidates = Iterator[tuple[Question, Floats]]


@dataclass(frozen=True)
class Pair:
    """Two groups that differ in one factor."""

    group: int
    against: int
    level: str
    other_level: str
    within: tuple[str, ...]  # the other factors' levels

    def name(self, when: str = "") -> str:
        return "_".join(filter(None, (self.level, "vs", self.other_level, when, self._within)))

    @property
    def where(self) -> str:
        return f", in {in_words(self.within)}" if self.within else ""

    @property
    def _within(self) -> str:
        return "_".join(("in", *self.within)) if self.within else ""


def pairs_of(cells: Cells, all_pairs: bool) -> list[Pair]:
    """Each factor's levels against its reference, or each other, within the others' levels."""
    pairs = []
    for factor in cells.factors:
        others = [each for each in cells.factors if each is not factor]
        strata: dict[tuple[str, ...], list[int]] = {}
        for group in range(len(cells.groups)):
            strata.setdefault(tuple(f.levels[f.of_group[group]] for f in others), []).append(group)
        level = [factor.levels[number] for number in factor.of_group]
        pairs += [
            Pair(group, against, level[group], level[against], within)
            for within, groups in strata.items()
            for against, group in combinations(groups, 2)
            if all_pairs or factor.of_group[against] == 0
        ]
    return pairs


def ready_contrasts(
    cells: Cells, space: Estimability, pairs: list[Pair], consecutive: bool
) -> list[Hypothesis]:
    candidates = [
        *groups_at_visits(cells, pairs),
        *_changes(cells, consecutive),
        *_differences_of_changes(cells, pairs, consecutive),
        *_average_changes(cells, consecutive),
    ]
    return estimable_contrasts(candidates, space)


def estimable_contrasts(
    candidates: Iterable[tuple[Question, Floats]], space: Estimability
) -> list[Hypothesis]:
    return [
        Hypothesis(question, row[None, space.kept], row[None, space.kept])
        for question, row in candidates
        if np.abs(row).max() > TOLERANCE and space.estimable(row)
    ]


def visit_steps(present: Mask, consecutive: bool) -> list[tuple[int, int]]:
    """Pairs of visits: each against the first, then each against the one before."""
    visits = np.flatnonzero(present).tolist()
    from_first = [(visits[0], visit) for visit in visits[1:]]
    return from_first + (list(pairwise(visits[1:])) if consecutive else [])


def _all_alike(rows: Floats) -> bool:
    """A formula can leave one answer for what would be several tables."""
    return len(rows) > 1 and np.ptp(rows, axis=0).max() < TOLERANCE


def groups_at_visits(cells: Cells, pairs: list[Pair]) -> Candidates:
    for pair in pairs:
        gaps = cells.rows[pair.group] - cells.rows[pair.against]
        both = cells.present[pair.group] & cells.present[pair.against]
        visits = np.flatnonzero(both & (np.abs(gaps).max(axis=1) > TOLERANCE))
        timeless = _all_alike(gaps[visits])
        for visit in visits[: 1 if timeless else None].tolist():
            when = f" at {cells.spoken[visit]}" if cells.visits[visit] and not timeless else ""
            question = Question(
                pair.name(when and f"at_{cells.tag(visit)}"),
                "groups_at_visit",
                f"Does {pair.level} differ from {pair.other_level}{when}{pair.where}?",
                f"Positive logFC: higher in {pair.level} than in {pair.other_level}{when}.",
                cells.groups[pair.group],
                None if timeless else cells.visits[visit],
                cells.groups[pair.against],
            )
            yield question, gaps[visit]


def _change(cells: Cells, start: int, end: int, first: int, group: str | None) -> Question:
    where = ", averaged over the groups" if group is None else f" in {group}"
    where *= len(cells.groups) > 1
    return Question(
        f"{cells.tag(end)}_vs_{cells.tag(start)}" + (where if group else ""),
        "change_from_baseline" if start == first else "change_from_previous",
        f"Does expression change from {cells.spoken[start]} to {cells.spoken[end]}{where}?",
        f"Positive logFC: higher at {cells.spoken[end]} than at {cells.spoken[start]}{where}.",
        group or None,
        cells.visits[end],
    )


def _changes(cells: Cells, consecutive: bool) -> Candidates:
    for group, label in enumerate(cells.groups):
        for start, end in visit_steps(cells.present[group], consecutive):
            changes = cells.rows[:, end] - cells.rows[:, start]
            if not (_all_alike(changes) and cells.present[:, [start, end]].all()):
                first = int(cells.present[group].argmax())
                yield _change(cells, start, end, first, label), changes[group]


def _average_changes(cells: Cells, consecutive: bool) -> Candidates:
    everywhere = (cells.present.sum(axis=0) == len(cells.groups)) & (len(cells.groups) > 1)
    for start, end in visit_steps(everywhere, consecutive):
        change = (cells.rows[:, end] - cells.rows[:, start]).mean(axis=0)
        yield _change(cells, start, end, int(everywhere.argmax()), None), change


def _differences_of_changes(cells: Cells, pairs: list[Pair], consecutive: bool) -> Candidates:
    for pair in pairs:
        gaps = cells.rows[pair.group] - cells.rows[pair.against]
        both = cells.present[pair.group] & cells.present[pair.against]
        for start, end in visit_steps(both, consecutive):
            if np.abs(gaps[start]).max() < TOLERANCE:
                continue  # from a shared baseline, this is the groups' difference at `end` again
            span = f"from {cells.spoken[start]} to {cells.spoken[end]}"
            question = Question(
                f"{cells.tag(end)}_vs_{cells.tag(start)}_in_{pair.name()}",
                "difference_of_changes",
                f"Does the change {span} differ between {pair.level} and {pair.other_level}"
                f"{pair.where}?",
                f"Positive logFC: rises more, or falls less, {span} in {pair.level} than in "
                f"{pair.other_level}.",
                cells.groups[pair.group],
                cells.visits[end],
                cells.groups[pair.against],
            )
            yield question, gaps[end] - gaps[start]
