"""How `run` models time: a mean for each visit, or a curve."""

from dataclasses import replace

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.design.basis import (
    SplineBasis,
    VisitBasis,
    curve_in_words,
    spline_basis,
    spline_knots,
)
from kairoseq.design.estimability import rank
from kairoseq.design.means import MeanModel, each_group, model_of_terms
from kairoseq.design.terms import Terms, cell_numbers
from kairoseq.errors import InputError
from kairoseq.layout.covariates import covariate_columns
from kairoseq.layout.limits import MOST_COEFFICIENTS, check_coefficient_count
from kairoseq.layout.model import Layout
from kairoseq.settings import RunSettings

MOST_FACTOR_VISITS = 40


def standard_model(layout: Layout, settings: RunSettings) -> MeanModel:
    df = choose_time_model(layout, settings)
    if df is None:
        return _factor_model(layout)
    model = _spline_model(layout, df)
    notes = []
    if settings.time_model == "auto":
        notes.append(
            f"Time is modelled as a smooth curve, because the {len(layout.visits)} times are too "
            "many, too irregular or too thinly replicated for a mean at each. Set "
            "--time-model=factor for one anyway, or --spline-df for a more flexible curve."
        )
    if df < settings.spline_df:
        notes.append(
            f"The samples and their times allow the curve {df} of the {settings.spline_df} "
            "degrees of freedom asked for."
        )
    return replace(model, notes=(*notes, *model.notes))


def choose_time_model(layout: Layout, settings: RunSettings) -> int | None:
    """The spline's degrees of freedom, or None where time is a factor."""
    if settings.time_model == "factor":
        return None
    if settings.time_model == "spline":
        if obstacle := _spline_obstacle(layout):
            raise InputError(f"A spline cannot be fitted: {obstacle}", source="design")
        return _affordable_df(layout, settings.spline_df)
    if _spline_obstacle(layout):
        return None
    observed = layout.observed
    spare = len(layout.visit) - len(np.unique(cell_numbers(layout)[observed]))
    replicated = spare >= max(1, len(layout.visit) / 4)
    comparable = len(observed) == 1 or np.sum(observed.sum(axis=0) > 1) > 1
    few = len(layout.visits) <= settings.spline_df + 1
    shared = layout.shared_schedule and len(layout.visits) <= 12
    if (few and spare > 0) or (shared and replicated and comparable):
        return None
    df = _affordable_df(layout, settings.spline_df)
    # A sparsely sampled group would force a stiff curve on all the others.
    stiff = df < min(settings.spline_df, 3) and len(layout.visits) <= MOST_FACTOR_VISITS
    return None if stiff and replicated else df


def common_times(layout: Layout) -> Floats:
    """The visit times that lie within every group's own range."""
    spans = [layout.visit_times[seen] for seen in layout.observed]
    start, end = max(span[0] for span in spans), min(span[-1] for span in spans)
    return layout.visit_times[(layout.visit_times >= start) & (layout.visit_times <= end)]


def _spline_obstacle(layout: Layout) -> str | None:
    if not layout.timed:
        return "the visits are labels without times. Give times as numbers, or as 2h, day 7."
    if len(layout.visits) < 3:
        return "it needs at least three different times. Use --time-model=factor."
    if len(common_times(layout)) < 2:
        return "the groups' times do not overlap. Use --time-model=factor."
    if (layout.membership[layout.visit > 0].sum(axis=1) > 1).any():
        return "groups share samples after the first time. Use --time-model=factor."
    return None


def _affordable_df(layout: Layout, wanted: int) -> int:
    """The most flexible spline, up to `wanted`, that every group's times pin down."""
    covariates = len(covariate_columns(layout.covariates).names)
    for df in range(min(wanted, len(layout.visits) - 1), 1, -1):
        basis = spline_basis(layout.visit_times, spline_knots(layout.visit_times, df))
        pinned = all(
            seen.sum() > df and rank(basis[seen]) > df and np.linalg.cond(basis[seen]) < 1e3
            for seen in layout.observed
        )
        columns = len(np.unique(cell_numbers(layout)[:, 0])) + len(layout.observed) * df
        if pinned and len(layout.visit) - columns - covariates >= 2:
            return df
    return 1


def _factor_model(layout: Layout) -> MeanModel:
    remedy = "Use --time-model=spline, or fewer groups or visits."
    cells = cell_numbers(layout)
    check_coefficient_count(len(np.unique(cells[layout.observed])), remedy)
    if cells.size > 10 * MOST_COEFFICIENTS:
        check_coefficient_count(cells.size, remedy)
    terms = Terms.per_group(layout, VisitBasis(layout.visit_times, layout.visits), cells)
    each = " and ".join(np.compress(np.array(cells.shape) > 1, ["group", "visit"]))
    return model_of_terms(layout, [terms], "factor", f"a mean for each {each}")


def _spline_model(layout: Layout, df: int) -> MeanModel:
    basis = SplineBasis(spline_knots(layout.visit_times, df))
    terms = Terms.per_group(layout, basis, cell_numbers(layout)[:, :1])
    check_coefficient_count(len(terms), "Lower --spline-df, or use fewer groups.")
    return model_of_terms(
        layout, [terms], "spline", each_group(layout, curve_in_words("spline", df))
    )
