"""Mean models: one mean for each group and visit, or one curve for each group."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.design.checks import check_covariates
from kairoseq.design.estimability import rank
from kairoseq.design.spline import spline_basis, spline_knots
from kairoseq.errors import InputError
from kairoseq.layout.covariates import covariate_columns
from kairoseq.layout.limits import MOST_COEFFICIENTS, check_coefficient_count
from kairoseq.layout.model import Layout
from kairoseq.settings import RunSettings

CURVE_POINTS = 50
MOST_FACTOR_VISITS = 40


@dataclass(frozen=True)
class MeanModel:
    matrix: Floats  # samples × columns, some of which may be redundant
    names: tuple[str, ...]
    # The rows for one group's mean at some times, with covariates at their average.
    at: Callable[[int, Floats], Floats]
    smooth: bool  # defined between the visits too
    kind: Literal["factor", "spline", "custom"]
    description: str
    covariates: pd.DataFrame
    effects: dict[tuple[str, ...], Floats]  # further rows that a contrast may name
    notes: tuple[str, ...] = ()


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
    spare = len(layout.visit) - len(np.unique(_cell_columns(layout)[observed]))
    replicated = spare >= max(1, len(layout.visit) / 4)
    comparable = len(observed) == 1 or np.sum(observed.sum(axis=0) > 1) > 1
    few = len(layout.visits) <= settings.spline_df + 1
    if (few and spare > 0) or (layout.shared_schedule and replicated and comparable):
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
        columns = len(np.unique(_cell_columns(layout)[:, 0])) + len(layout.observed) * df
        if pinned and len(layout.visit) - columns - covariates >= 2:
            return df
    return 1


def _cell_columns(layout: Layout) -> Ints:
    """Groups × visits: a number for each cell's mean. Cells that share a sample share it."""
    groups, visits = layout.membership.shape[1], len(layout.visits)
    numbers = np.arange(groups * visits).reshape(groups, visits)
    shared = layout.membership.sum(axis=1) > 1
    for members, visit in zip(layout.membership[shared], layout.visit[shared], strict=True):
        joined = numbers[members, visit]
        numbers[np.isin(numbers[:, visit], joined), visit] = joined.min()
    return numbers


def _factor_model(layout: Layout) -> MeanModel:
    remedy = "Use --time-model=spline, or fewer groups or visits."
    check_coefficient_count(len(np.unique(_cell_columns(layout)[layout.observed])), remedy)
    if layout.observed.size > 10 * MOST_COEFFICIENTS:
        check_coefficient_count(layout.observed.size, remedy)

    def indicators(times: Floats) -> Floats:
        return (times[:, None] == layout.visit_times).astype(float)

    each = " and ".join(
        word
        for word, size in zip(("group", "visit"), layout.observed.shape, strict=True)
        if size > 1
    )
    return _grouped_model(
        layout,
        indicators,
        _cell_columns(layout),
        layout.visits,
        "factor",
        f"a mean for each {each}",
    )


def _spline_model(layout: Layout, df: int) -> MeanModel:
    knots = spline_knots(layout.visit_times, df)
    groups = layout.membership.shape[1]
    check_coefficient_count(groups * len(knots), "Lower --spline-df, or use fewer groups.")
    numbers = np.arange(groups * len(knots)).reshape(groups, -1)
    numbers[:, 0] = numbers[_cell_columns(layout)[:, 0] // len(layout.visits), 0]
    shape = f"a natural spline with {df} degrees of freedom" if df > 1 else "a straight line"
    return _grouped_model(
        layout,
        lambda times: spline_basis(times, knots),
        numbers,
        tuple(f"{knot:g}" for knot in knots),
        "spline",
        f"{shape} in {layout.names.time}" + (" for each group" if groups > 1 else ""),
    )


def _grouped_model(
    layout: Layout,
    basis: Callable[[Floats], Floats],
    numbers: Ints,
    labels: tuple[str, ...],
    kind: Literal["factor", "spline"],
    description: str,
) -> MeanModel:
    """Give each group its own copy of `basis`; copies with equal `numbers` are one column."""
    distinct, place = np.unique(numbers, return_inverse=True)
    place = place.reshape(numbers.shape)
    covariates = covariate_columns(layout.covariates)
    width = len(distinct) + len(covariates.names)

    def at(group: int, times: Floats) -> Floats:
        rows = np.zeros((len(times), width))
        rows[:, place[group]] = basis(times)
        return rows

    matrix = np.zeros((len(layout.visit), width))
    for group, members in enumerate(layout.membership.T):
        matrix[members] = at(group, layout.times[members])
    matrix[:, len(distinct) :] = covariates.matrix
    names = []
    for column in range(len(distinct)):
        owners, positions = np.nonzero(place == column)
        owner = "+".join(layout.group_labels[group] for group in owners)
        names.append(":".join(filter(None, (owner, labels[positions[0]]))))
    if covariates.names:
        description += ", adjusted for " + ", ".join(layout.covariates.columns)
    return MeanModel(
        matrix=matrix,
        names=(*names, *covariates.names),
        at=at,
        smooth=kind == "spline",
        kind=kind,
        description=description,
        covariates=layout.covariates,
        effects={key: np.pad(row, (len(distinct), 0)) for key, row in covariates.effects.items()},
        notes=tuple(check_covariates(layout, matrix[:, : len(distinct)])),
    )


def curve_grid(layout: Layout, smooth: bool) -> pd.DataFrame:
    """`group` and `time`: each group's visits, and many times between them for a smooth curve."""
    parts = []
    for group, seen in zip(layout.group_labels, layout.observed, strict=True):
        times = layout.visit_times[seen]
        if smooth:
            steps = np.linspace(0, 1, CURVE_POINTS // 2)
            even = np.linspace(times[0], times[-1], CURVE_POINTS // 2)
            times = np.union1d(
                even, times if len(times) <= len(steps) else np.quantile(times, steps)
            )
        parts.append(pd.DataFrame({"group": group, "time": times}))
    return pd.concat(parts, ignore_index=True)
