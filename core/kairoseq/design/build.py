"""From a study and its settings to the matrices that are fitted."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.dataset import Dataset
from kairoseq.design.checks import check_replication
from kairoseq.design.curve_tests import curve_tests
from kairoseq.design.curves import profile_model
from kairoseq.design.estimability import Estimability
from kairoseq.design.means import MeanModel, curve_grid
from kairoseq.design.model import Design, Hypothesis
from kairoseq.design.naming import distinct, file_stem, uniquely_named
from kairoseq.design.options import refuse_ignored
from kairoseq.design.randomised import alike_at_baseline
from kairoseq.design.run_design import Asked, run_questions
from kairoseq.errors import InputError
from kairoseq.layout.build import build_layout
from kairoseq.layout.covariates import covariate_types
from kairoseq.layout.model import Layout
from kairoseq.questions import DesignSummary
from kairoseq.settings import ProfileSettings, RunSettings


def build_design(dataset: Dataset, settings: RunSettings | ProfileSettings) -> Design:
    refuse_ignored(settings)
    layout = build_layout(dataset, settings)
    if len(layout.visits) == len(layout.groups) == layout.observed.sum() > 1:
        raise InputError(
            f"'{layout.names.group}' is the same as '{layout.names.time}': each group has one "
            "visit of its own, so their effects cannot be told apart. Leave out --group.",
            source="design",
        )
    if isinstance(settings, ProfileSettings):
        asked = _profile_questions(dataset, layout, settings)
    else:
        layout = alike_at_baseline(dataset, layout, settings) if settings.randomised else layout
        asked = run_questions(dataset, layout, settings)
    return assemble(layout, asked, settings.values_are_counts)


def _profile_questions(dataset: Dataset, layout: Layout, settings: ProfileSettings) -> Asked:
    model = profile_model(dataset, layout, settings)
    space = Estimability(model.matrix, independent=len(model.terms or ()) + model.departures)
    remedy = "Lower --degree, or add samples." if settings.degree else "More samples are needed."
    notes = [*model.notes, *check_replication(layout, space.matrix, remedy=remedy)]
    tests = curve_tests(layout, model, space, by_group=settings.method != "masigpro")
    return Asked(model, space, tests, notes=notes)


def assemble(layout: Layout, asked: Asked, counts: bool) -> Design:
    """Name the tables, and describe the whole."""
    model, space = asked.model, asked.space
    tests, contrasts = _named(asked)
    grid, grid_matrix = _fitted_means(layout, model, space)
    summary = DesignSummary(
        groups=layout.groups,
        visits=layout.visits,
        visit_times=tuple(layout.visit_times.tolist()),
        time_label=layout.time_label,
        time_model=model.kind,
        repeated=layout.repeated,
        covariates=covariate_types(model.covariates),
        model=model.description,
        residual_df=len(space.matrix) - len(space.kept),
        trait=layout.names.trait,
    )
    return Design(
        layout=layout,
        matrix=space.matrix,
        coefficients=distinct(model.names[column] for column in space.kept),
        tests=tests if counts else _about_values(tests),
        contrasts=contrasts if counts else _about_values(contrasts),
        grid=grid,
        grid_matrix=grid_matrix,
        summary=summary,
        notes=(*layout.notes, *asked.notes),
        terms=model.terms,
        departures=model.departures,
        bends=tuple(np.flatnonzero(np.isin(space.kept, model.fine.columns if model.fine else ()))),
        rhythms=None if model.rhythms is None else model.rhythms[:, :, space.kept],
    )


def _named(asked: Asked) -> tuple[tuple[Hypothesis, ...], tuple[Hypothesis, ...]]:
    """The user's own tables come last, and keep their names."""
    taken: set[str] = set()
    usual = {"group", "time", "interaction"} & {test.question.name for test in asked.tests}
    for each in asked.custom:
        if (stem := file_stem(each.question.name)).casefold() in taken | usual:
            raise InputError(
                f"Another table is already named '{stem}', so give the contrast "
                f"'{each.question.name}' a different name.",
                source="design",
            )
        taken.add(stem.casefold())
    custom = uniquely_named(asked.custom, set())
    tests, contrasts = uniquely_named(asked.tests, taken), uniquely_named(asked.contrasts, taken)
    return (
        (*tests, *(each for each in custom if len(each.components) > 1)),
        (*contrasts, *(each for each in custom if len(each.components) == 1)),
    )


def _about_values(hypotheses: Sequence[Hypothesis]) -> tuple[Hypothesis, ...]:
    """Proteins and metabolites have levels, not expression."""
    return tuple(replace(each, question=each.question.about("level")) for each in hypotheses)


def _fitted_means(
    layout: Layout, model: MeanModel, space: Estimability
) -> tuple[pd.DataFrame, Floats]:
    grid = curve_grid(layout, model.points * model.smooth)
    parts = []
    for group, label in enumerate(layout.group_labels):
        rows = model.at(group, grid["time"][grid["group"] == label].to_numpy())
        if not space.estimable(rows).all():
            # Subjects as fixed effects, say: then the group's own average sample has to do.
            members = layout.membership[:, group]
            rows += (model.matrix[members] - model.at(group, layout.times[members])).mean(axis=0)
        parts.append(rows)
    rows = np.vstack(parts)
    drawn = space.estimable(rows)
    if not drawn.any():
        raise InputError(
            "The formula's terms are so confounded that no group's mean can be estimated. Use a "
            "simpler formula.",
            source="design",
        )
    return grid[drawn].reset_index(drop=True), rows[drawn][:, space.kept]
