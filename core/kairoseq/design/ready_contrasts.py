"""The contrasts that every run makes unasked."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.design.cells import Cells
from kairoseq.design.estimability import TOLERANCE, Estimability
from kairoseq.design.model import Hypothesis
from kairoseq.questions import Question

Candidates = Iterator[tuple[Question, Floats]]


def ready_contrasts(cells: Cells, space: Estimability, consecutive: bool) -> list[Hypothesis]:
    candidates = [
        *_groups_at_visits(cells),
        *_changes(cells, consecutive),
        *_differences_of_changes(cells, consecutive),
    ]
    return [
        Hypothesis(question, row[None, space.kept], row[None, space.kept])
        for question, row in candidates
        if np.abs(row).max() > TOLERANCE and space.estimable(row)
    ]


def _steps(present: Mask, consecutive: bool) -> list[tuple[int, int]]:
    """Pairs of visits: each against the first, then each against the one before."""
    visits = np.flatnonzero(present).tolist()
    from_first = [(visits[0], visit) for visit in visits[1:]]
    return from_first + (list(pairwise(visits[1:])) if consecutive else [])


def _tag(cells: Cells, visit: int) -> str:
    return cells.spoken[visit].replace(" ", "")


def _groups_at_visits(cells: Cells) -> Candidates:
    reference = cells.groups[0]
    for group, label in enumerate(cells.groups[1:], start=1):
        for visit in np.flatnonzero(cells.present[group] & cells.present[0]).tolist():
            when = f" at {cells.spoken[visit]}" if cells.visits[visit] else ""
            question = Question(
                f"{label}_vs_{reference}" + (f"_at_{_tag(cells, visit)}" if when else ""),
                "groups_at_visit",
                f"Does {label} differ from {reference}{when}?",
                f"Positive logFC: higher in {label} than in {reference}{when}.",
                label,
                cells.visits[visit],
            )
            yield question, cells.rows[group, visit] - cells.rows[0, visit]


def _changes(cells: Cells, consecutive: bool) -> Candidates:
    for group, label in enumerate(cells.groups):
        where = f" in {label}" if len(cells.groups) > 1 else ""
        for start, end in _steps(cells.present[group], consecutive):
            from_first = start == cells.present[group].argmax()
            question = Question(
                f"{_tag(cells, end)}_vs_{_tag(cells, start)}{where}",
                "change_from_baseline" if from_first else "change_from_previous",
                f"Does expression change from {cells.spoken[start]} to {cells.spoken[end]}{where}?",
                f"Positive logFC: higher at {cells.spoken[end]} than at "
                f"{cells.spoken[start]}{where}.",
                label or None,
                cells.visits[end],
            )
            yield question, cells.rows[group, end] - cells.rows[group, start]


def _differences_of_changes(cells: Cells, consecutive: bool) -> Candidates:
    reference = cells.groups[0]
    for group, label in enumerate(cells.groups[1:], start=1):
        gaps = cells.rows[group] - cells.rows[0]
        for start, end in _steps(cells.present[group] & cells.present[0], consecutive):
            if np.abs(gaps[start]).max() < TOLERANCE:
                continue  # from a shared baseline, this is the groups' difference at `end` again
            span = f"from {cells.spoken[start]} to {cells.spoken[end]}"
            question = Question(
                f"{_tag(cells, end)}_vs_{_tag(cells, start)}_in_{label}_vs_{reference}",
                "difference_of_changes",
                f"Does the change {span} differ between {label} and {reference}?",
                f"Positive logFC: rises more, or falls less, {span} in {label} than in "
                f"{reference}.",
                label,
                cells.visits[end],
            )
            yield question, gaps[end] - gaps[start]
