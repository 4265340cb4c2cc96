"""The model of `run`, and all that is asked of it."""

from dataclasses import dataclass, field, replace

import numpy as np

from kairoseq.dataset import Dataset
from kairoseq.design.cells import Cells, stated_cells, tested_cells
from kairoseq.design.checks import check_replication, empty_cell_notes
from kairoseq.design.custom_contrasts import custom_contrasts
from kairoseq.design.directions import Directions, simple_shapes
from kairoseq.design.estimability import Estimability
from kairoseq.design.formula import formula_model
from kairoseq.design.joint_tests import joint_hypothesis, joint_tests
from kairoseq.design.means import MeanModel
from kairoseq.design.model import Hypothesis
from kairoseq.design.ready_contrasts import (
    estimable_contrasts,
    groups_at_visits,
    pairs_of,
    ready_contrasts,
)
from kairoseq.design.rhythm import rhythm_model, rhythm_tests
from kairoseq.design.time_model import standard_model
from kairoseq.design.trait import Trait
from kairoseq.errors import InputError, listing
from kairoseq.layout.model import Layout
from kairoseq.settings import RunSettings
from kairoseq.words import in_words

MOST_PAIRED_TABLES = 2_000


@dataclass
class Asked:
    """A model and its hypotheses, whose tables are not yet named."""

    model: MeanModel
    space: Estimability
    tests: list[Hypothesis] = field(default_factory=list)
    contrasts: list[Hypothesis] = field(default_factory=list)
    custom: list[Hypothesis] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def run_questions(dataset: Dataset, layout: Layout, settings: RunSettings) -> Asked:
    beyond_the_table = settings.contrast or settings.has_formula or layout.trait is not None
    if len(layout.visits) == len(layout.group_labels) == 1 and not beyond_the_table:
        raise InputError(
            "There is nothing to compare: all samples are of one group at one time. Name the "
            "columns with --time and --group.",
            source="design",
        )
    if settings.has_formula:
        model = formula_model(dataset, layout, settings)
    elif settings.period:
        model = rhythm_model(layout, settings.period)
    else:
        model = standard_model(layout, settings)
    trait = None if layout.trait is None else Trait(layout, layout.trait, model)
    model = trait.model if trait else model
    if settings.randomised:
        alike = "with one mean for all groups at the first visit, which adjusts for the baseline"
        model = replace(model, description=f"{model.description}, {alike}")
    space = Estimability(model.matrix)
    tested, stated = tested_cells(layout, model), stated_cells(layout, model.for_contrasts())
    pairs = pairs_of(stated, settings.all_pairs)
    if settings.all_pairs and (tables := 2 * len(pairs) * len(stated.visits)) > MOST_PAIRED_TABLES:
        raise InputError(
            f"--all-pairs would make about {tables:,} tables, and the limit is "
            f"{MOST_PAIRED_TABLES:,}. Name the comparisons that matter with --contrast."
        )
    plain = settings.method == "rmrnaseq" or settings.time_model == "spline" or settings.period
    shapes = [] if plain else simple_shapes(layout, settings.spline_df)
    directions = Directions(space.matrix, layout, shapes)

    if settings.period and model.rhythms is not None:
        tests, absent = rhythm_tests(model.rhythms, settings.period, tested, space), list[str]()
        contrasts = estimable_contrasts(groups_at_visits(stated, pairs), space)
    else:
        tests, absent = joint_tests(tested, space, directions)
        contrasts = ready_contrasts(stated, space, pairs, settings.consecutive)
    compares_groups = any(test.question.kind == "group" for test in tests)
    notes = [*model.notes, *check_replication(layout, space.matrix, compares_groups)]
    for term in model.written:
        test = joint_hypothesis(term.question, term.matrix, term.components, space)
        tests += [test] if test else []
        absent += [] if test else [term.question.name]
    if trait:
        own, slopes = trait.questions(tested, stated, space, directions, settings.consecutive)
        tests, contrasts = tests + own, contrasts + slopes
    custom = custom_contrasts(settings.contrast, layout, model.for_contrasts(), tested, space)
    if model.fine:
        smooth = model.for_contrasts(local=False)
        plain_contrasts = ready_contrasts(
            stated_cells(layout, smooth), space, pairs, settings.consecutive
        )
        contrasts = _with_smooth(contrasts, plain_contrasts)
        custom = _with_smooth(
            custom, custom_contrasts(settings.contrast, layout, smooth, tested, space)
        )
    asked = Asked(model, space, tests, contrasts, custom, notes)
    notes += (
        _curve_notes(layout, tested, stated, asked) if model.smooth else empty_cell_notes(layout)
    )
    notes += _omissions(asked, absent, crossed=tested.crossed)
    return asked


def _with_smooth(contrasts: list[Hypothesis], smooth: list[Hypothesis]) -> list[Hypothesis]:
    rows = {each.question: each.matrix for each in smooth if len(each.components) == 1}
    return [
        each
        if each.question not in rows or np.allclose(rows[each.question], each.matrix)
        else replace(each, smooth=rows[each.question])
        for each in contrasts
    ]


def _curve_notes(layout: Layout, tested: Cells, stated: Cells, asked: Asked) -> list[str]:
    notes = empty_cell_notes(layout, at_visits=False)
    if asked.contrasts and len(stated.visits) > len(asked.model.own_means):
        notes.append(
            f"The ready-made contrasts are read off the curves at {in_words(stated.spoken)}."
            + " Where a smooth curve does not fit, its finer bends are averaged over the "
            "fifth of the samples nearest to each time." * bool(asked.model.fine)
        )
    whole = (tested.visits[0], tested.visits[-1]) == (layout.visits[0], layout.visits[-1])
    if not whole and asked.model.rhythms is None:
        notes.append(
            f"The tests span {tested.spoken[0]} to {tested.spoken[-1]}, the range that all "
            "groups cover."
        )
    return notes


def _omissions(asked: Asked, absent: list[str], crossed: bool) -> list[str]:
    model, notes = asked.model, []
    if model.kind == "custom" and len(asked.space.dropped):
        redundant = listing(model.names[column] for column in asked.space.dropped)
        notes.append(f"These columns of the formula add nothing, and are left out: {redundant}.")
    cause, remedy = "the groups have too few visits in common", "Leave out --group or --time."
    if model.kind == "custom":
        cause = "the formula leaves that out or confounds it"
        remedy = f"Add a --contrast of the formula's coefficients: {listing(model.names, 20)}."
    elif crossed:
        cause, remedy = "too few combinations have samples", "Leave out one --group."
    if not asked.tests and not asked.custom:
        raise InputError(f"There is nothing to test, because {cause}. {remedy}", source="design")
    return notes + [f"There is no test of {in_words(absent)}, because {cause}." for _ in absent[:1]]
