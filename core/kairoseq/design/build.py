"""From a study and its settings to the matrices that are fitted."""

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.dataset import Dataset
from kairoseq.design.cells import Cells, stated_cells, tested_cells
from kairoseq.design.checks import check_replication, empty_cell_notes
from kairoseq.design.curve_tests import curve_tests
from kairoseq.design.curves import profile_model
from kairoseq.design.custom_contrasts import custom_contrasts
from kairoseq.design.directions import Directions, simple_shapes
from kairoseq.design.estimability import Estimability
from kairoseq.design.formula import formula_model
from kairoseq.design.joint_tests import joint_tests
from kairoseq.design.means import MeanModel, curve_grid
from kairoseq.design.model import Design, Hypothesis
from kairoseq.design.naming import distinct, file_stem, uniquely_named
from kairoseq.design.options import refuse_ignored
from kairoseq.design.ready_contrasts import ready_contrasts
from kairoseq.design.time_model import standard_model
from kairoseq.errors import InputError, listing
from kairoseq.layout.build import build_layout
from kairoseq.layout.covariates import covariate_types
from kairoseq.layout.model import Layout
from kairoseq.questions import DesignSummary
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.words import in_words


def build_design(dataset: Dataset, settings: RunSettings | ProfileSettings) -> Design:
    refuse_ignored(settings)
    layout = build_layout(dataset, settings)
    if len(layout.visits) == len(layout.groups) == layout.observed.sum() > 1:
        raise InputError(
            f"'{layout.names.group}' is the same as '{layout.names.time}': each group has one "
            "visit of its own, so their effects cannot be told apart. Leave out --group.",
            source="design",
        )
    if isinstance(settings, RunSettings):
        return _run_design(dataset, layout, settings)
    model = profile_model(dataset, layout, settings)
    space = Estimability(model.matrix, independent=len(model.terms or ()) + model.departures)
    remedy = "Lower --degree, or add samples." if settings.degree else "More samples are needed."
    notes = [*model.notes, *check_replication(layout, space.matrix, remedy=remedy)]
    tests = curve_tests(layout, model, space, by_group=settings.method != "masigpro")
    return assemble(layout, model, space, tests, [], [], notes)


def _run_design(dataset: Dataset, layout: Layout, settings: RunSettings) -> Design:
    if len(layout.visits) == len(layout.group_labels) == 1 and not settings.contrast:
        raise InputError(
            "There is nothing to compare: all samples are of one group at one time. Name the "
            "columns with --time and --group.",
            source="design",
        )
    if settings.formula and settings.formula.strip():
        model = formula_model(dataset, layout, settings)
    else:
        model = standard_model(layout, settings)
    space = Estimability(model.matrix)
    tested, stated = tested_cells(layout, model), stated_cells(layout, model)
    tests = joint_tests(tested, space)
    plain = settings.method == "rmrnaseq" or settings.time_model == "spline"
    directions = Directions(
        space.matrix, layout, [] if plain else simple_shapes(layout, settings.spline_df)
    )
    among = {
        "time": np.ones((len(layout.visit), 1)),
        "interaction": layout.membership[:, 1:] - 1 / len(layout.group_labels),
    }
    tests = [
        directions.added_to(t, among[t.question.kind]) if t.question.kind in among else t
        for t in tests
    ]
    kinds = [test.question.kind for test in tests]
    notes = [*model.notes, *check_replication(layout, space.matrix, "group" in kinds)]
    custom = custom_contrasts(settings.contrast, layout, model, tested, space)
    notes += _time_notes(layout, tested, stated) if model.smooth else empty_cell_notes(layout)
    if model.kind == "custom" and len(space.dropped):
        redundant = listing(model.names[column] for column in space.dropped)
        notes.append(f"These columns of the formula add nothing, and are left out: {redundant}.")
    groups, visits = len(layout.groups) > 1, len(layout.visits) > 1
    expected = {"group": groups, "time": visits, "interaction": groups and visits}
    if absent := [kind for kind in expected if expected[kind] and kind not in kinds]:
        cause = (
            "the formula leaves that out or confounds it"
            if model.kind == "custom"
            else "the groups have too few visits in common"
        )
        notes.append(f"There is no test of {in_words(absent)}, because {cause}.")
        if not tests and not custom:
            remedy = "Add a --contrast of the formula's coefficients: " + listing(model.names, 20)
            raise InputError(
                f"There is nothing to test, because {cause}. "
                + (f"{remedy}." if model.kind == "custom" else "Leave out --group or --time."),
                source="design",
            )
    contrasts = ready_contrasts(stated, space, settings.consecutive)
    return assemble(layout, model, space, tests, contrasts, custom, notes)


def _time_notes(layout: Layout, tested: Cells, stated: Cells) -> list[str]:
    note = f"The ready-made contrasts are read off the curves at {in_words(stated.spoken)}."
    if (tested.visits[0], tested.visits[-1]) != (layout.visits[0], layout.visits[-1]):
        note += (
            f" The tests span {tested.spoken[0]} to {tested.spoken[-1]}, the range that all "
            "groups cover."
        )
    return [note]


def assemble(
    layout: Layout,
    model: MeanModel,
    space: Estimability,
    tests: list[Hypothesis],
    contrasts: list[Hypothesis],
    custom: list[Hypothesis],
    notes: list[str],
) -> Design:
    """Name the tables, the user's own last, and describe the whole."""
    taken: set[str] = set()
    named_tests, named_contrasts = uniquely_named(tests, taken), uniquely_named(contrasts, taken)
    for hypothesis in custom:
        if file_stem(hypothesis.question.name).casefold() in taken:
            raise InputError(
                f"Another table is already named '{file_stem(hypothesis.question.name)}', so "
                f"give the contrast '{hypothesis.question.name}' a different name.",
                source="design",
            )
        if len(hypothesis.components) > 1:
            named_tests += uniquely_named([hypothesis], taken)
        else:
            named_contrasts += uniquely_named([hypothesis], taken)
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
    )
    return Design(
        layout=layout,
        matrix=space.matrix,
        coefficients=distinct(model.names[column] for column in space.kept),
        tests=named_tests,
        contrasts=named_contrasts,
        grid=grid,
        grid_matrix=grid_matrix,
        summary=summary,
        notes=(*layout.notes, *notes),
        terms=model.terms,
        departures=model.departures,
    )


def _fitted_means(
    layout: Layout, model: MeanModel, space: Estimability
) -> tuple[pd.DataFrame, Floats]:
    grid = curve_grid(layout, model.smooth)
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
