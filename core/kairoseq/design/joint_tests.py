"""The tests of group, time and their interaction.

Main effects are those of an additive model fitted to the cell means with equal weights. In a full
table that is the plain average over the other factor; with empty cells it uses what can be
compared. Neither depends on the reference.
"""

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.design.cells import Cells
from kairoseq.design.estimability import TOLERANCE, Estimability
from kairoseq.design.model import Hypothesis
from kairoseq.questions import Question
from kairoseq.words import in_words


def joint_tests(cells: Cells, space: Estimability) -> list[Hypothesis]:
    """Those of the three tests that the design allows."""
    groups = len(cells.groups)
    unshared = cells.present & ~cells.shared
    by_group = _additive_effects(cells.rows, unshared)[0]
    _, by_visit, leftover = _additive_effects(cells.rows, cells.present)
    between = _differences(by_group, unshared)
    within = _differences(by_visit, cells.present.T)
    crossed = [row for group in range(1, groups) for row in _differences_of_changes(cells, group)]
    candidates = zip(
        _questions(cells),
        (between, within, list(leftover)),
        (between, within, crossed),
        strict=True,
    )
    tests = [
        joint_hypothesis(question, np.array(rows), np.array(components), space)
        for question, rows, components in candidates
        if len(rows)
    ]
    return [test for test in tests if test]


def joint_hypothesis(
    question: Question, rows: Floats, components: Floats, space: Estimability
) -> Hypothesis | None:
    """The test of whatever is estimable in `rows`, if anything is."""
    basis = space.estimable_part(rows)
    if not len(basis):
        return None
    components = components.reshape(-1, rows.shape[1])
    components = components[
        space.estimable(components) & (np.abs(components).max(axis=1) > TOLERANCE)
    ]
    if not len(components):
        components = basis
    if len(basis) == 1:
        basis = components[:1]
    return Hypothesis(question, _tidy(basis[:, space.kept]), _tidy(components[:, space.kept]))


def _tidy(rows: Floats) -> Floats:
    return np.where(np.abs(rows) > 1e-13 * np.abs(rows).max(), rows, 0.0)


def _additive_effects(rows: Floats, present: Mask) -> tuple[Floats, Floats, Floats]:
    """Each group's effect, each visit's effect and each cell's residual, as rows of weights."""
    group, visit = np.nonzero(present)
    groups, visits = present.shape
    additive = np.hstack([np.eye(groups)[group], np.eye(visits)[visit]])
    effects = np.linalg.pinv(additive, rcond=TOLERANCE) @ rows[present]
    return effects[:groups], effects[groups:], rows[present] - additive @ effects


def _differences(effects: Floats, present: Mask) -> list[Floats]:
    """Each level's effect less that of the first level that a chain of cells links it to."""
    linked = present.astype(float) @ present.T > 0
    while not np.array_equal(wider := linked.astype(float) @ linked > 0, linked):
        linked = wider
    first = linked.argmax(axis=1)
    differences = [
        effects[level] - effects[first[level]] for level in np.flatnonzero(present.any(axis=1))
    ]
    return [row for row in differences if np.abs(row).max() > TOLERANCE]


def _differences_of_changes(cells: Cells, group: int) -> Floats:
    gaps = (cells.rows[group] - cells.rows[0])[cells.present[group] & cells.present[0]]
    return gaps[1:] - gaps[:1]


def _questions(cells: Cells) -> tuple[Question, Question, Question]:
    reference, *others = cells.groups
    everyone = in_words(cells.groups)
    other = others[0] if len(others) == 1 else "another group"
    later = cells.spoken[1] if len(cells.spoken) == 2 else "a later time"
    first = cells.spoken[0]
    over_time = ", averaged over time" if len(cells.visits) > 1 else ""
    if cells.shared.any() and not cells.shared.all():
        over_time += f" after {cells.spoken[np.flatnonzero(cells.shared)[-1]]}"
    over_groups = ", averaged over the groups" if others else ""
    largest_group = " (the largest such difference)" if len(others) > 1 else ""
    largest_time = " (the largest such change)" if len(cells.visits) > 2 else ""
    largest = " (the largest such difference)" if largest_group or largest_time else ""
    return (
        Question(
            "group",
            "group",
            f"Does expression differ between {everyone}{over_time}?",
            f"Positive logFC: higher in {other} than in {reference}{largest_group}.",
        ),
        Question(
            "time",
            "time",
            f"Does expression change over time{over_groups}?",
            f"Positive logFC: higher at {later} than at {first}{largest_time}.",
        ),
        Question(
            "interaction",
            "interaction",
            f"Does the response over time differ between {everyone}?",
            f"Positive logFC: rises more, or falls less, from {first} to {later} in {other} than "
            f"in {reference}{largest}.",
        ),
    )
