"""A test for every term of the table of means: each factor, time, and their interactions.

A term is tested in a model of the cell means, with equal weights, that holds every term but those
which contain it. In a full table that is the plain average over the other factors; with empty
cells it uses what can be compared. Neither depends on the references.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.design.cells import Cells
from kairoseq.design.directions import Directions
from kairoseq.design.estimability import TOLERANCE, Estimability
from kairoseq.design.model import Hypothesis
from kairoseq.design.term_wording import term_question
from kairoseq.layout.model import Factor
from kairoseq.questions import Question

Term = tuple[tuple[Factor, ...], bool]  # its factors, and whether it involves time


def table_terms(cells: Cells) -> Iterator[Term]:
    """The simplest first."""
    axes = len(cells.factors) + (len(cells.visits) > 1)
    for size in range(1, axes + 1):
        for chosen in combinations(range(axes), size):
            factors = tuple(cells.factors[axis] for axis in chosen if axis < len(cells.factors))
            yield factors, len(factors) < size


def joint_tests(
    cells: Cells, space: Estimability, directions: Directions | None = None
) -> tuple[list[Hypothesis], list[str]]:
    """The tests that the design allows, and the names of the others."""
    tests, absent = [], []
    for factors, timed in table_terms(cells):
        question = term_question(cells, factors, timed)
        test = joint_hypothesis(question, *term_effects(cells, factors, timed), space)
        if test is None:
            absent.append(question.name)
        elif timed and directions:
            tests.append(
                directions.added_to(test, directions.of_groups(_contrasts(cells, factors)))
            )
        else:
            tests.append(test)
    return tests, absent


def joint_hypothesis(
    question: Question, rows: Floats, components: Floats, space: Estimability
) -> Hypothesis | None:
    """The test of whatever is estimable in `rows`, if anything is."""
    if not len(rows) or not len(basis := space.estimable_part(rows)):
        return None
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


def term_effects(cells: Cells, factors: tuple[Factor, ...], timed: bool) -> tuple[Floats, Floats]:
    """Rows that span the term, and its differences from the references."""
    used = cells.present if timed else cells.present & ~cells.shared_by(factors)
    group, visit = np.nonzero(used)
    root = np.sqrt(cells.weights[visit])[:, None]
    rows = cells.rows[used] * root
    if not len(rows):
        return rows, rows
    codes = np.column_stack([*(factor.of_group[group] for factor in cells.factors), visit])
    sizes = [*(len(factor.levels) for factor in cells.factors), len(cells.visits)]
    names = [factor.name for factor in cells.factors]
    axes = [names.index(factor.name) for factor in factors] + [len(names)] * timed
    shape = [sizes[axis] for axis in axes]
    place, places = np.ravel_multi_index(tuple(codes[:, axes].T), shape), int(np.prod(shape))
    others = root * np.hstack([_indicators(np.delete(codes, axis, axis=1)) for axis in axes])
    fit_others = np.linalg.pinv(others, rcond=TOLERANCE)
    # Where a difference of effects cannot be estimated, that of these numbers is not zero.
    arbitrary = np.random.default_rng(0).uniform(size=places)
    if len(axes) == len(sizes):  # the highest term, whose effects are the cells themselves
        spanning, effects = rows - others @ (fit_others @ rows), np.zeros((places, rows.shape[1]))
        effects[place], arbitrary[place] = rows / root, 0
    else:
        own = root * (place[:, None] == np.arange(places))
        own -= others @ (fit_others @ own)
        own[np.abs(own) < TOLERANCE] = 0
        fit_own = np.linalg.pinv(own, rcond=TOLERANCE)
        spanning = effects = fit_own @ rows
        arbitrary -= fit_own @ (own @ arbitrary)
    return spanning, _differences(np.column_stack([arbitrary, effects]).reshape(*shape, -1))


def _indicators(codes: Ints) -> Floats:
    combination = np.unique(codes, axis=0, return_inverse=True)[1].ravel() if codes.size else 0
    return np.eye(int(np.max(combination)) + 1)[np.broadcast_to(combination, len(codes))]


def _differences(effects: Floats) -> Floats:
    """From the first level of each axis; on the last, from the first that is comparable."""
    for axis in range(effects.ndim - 2):
        effects = np.delete(effects - effects.take([0], axis), 0, axis)
    differences = []
    for levels in effects.reshape(-1, *effects.shape[-2:]):
        first = (np.abs(levels[:, :1] - levels[:, 0]) < 1e-7).argmax(axis=1)
        differences.append((levels - levels[first])[first < np.arange(len(levels)), 1:])
    return np.vstack(differences)


def _contrasts(cells: Cells, factors: tuple[Factor, ...]) -> Floats:
    """Groups × columns that span the factors' interaction."""
    parts = ((np.eye(len(f.levels)) - 1 / len(f.levels))[f.of_group, 1:] for f in factors)
    return reduce(
        lambda one, other: (one[:, :, None] * other[:, None]).reshape(len(one), -1),
        parts,
        np.ones((len(cells.groups), 1)),
    )
