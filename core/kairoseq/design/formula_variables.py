"""What each variable of a formula is worth at any group, time and sample."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.design.basis import spline_basis, spline_knots
from kairoseq.design.formula_syntax import WAVES, Variable
from kairoseq.design.scanner import Scanner
from kairoseq.layout.model import Layout

AS_LABELS = ("C", "factor")
Role = Literal["group", "time", "covariate"]
Transform = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Coding:
    title: str  # as questions name it
    origin: str  # where its columns are zero, in words
    role: Role
    # The variable's values, or its levels' numbers: for each group, visit or sample, by its role.
    # Time as a number has none.
    values: Floats | None
    visit_times: Floats
    names: list[str]  # of its levels, or its columns
    steps: list[Transform] | None  # from its values to its columns; None for levels

    @property
    def categorical(self) -> bool:
        return self.steps is None

    def encode(self, groups: Ints, times: Floats, samples: Ints) -> Floats | pd.Series:
        values = times
        if self.values is not None:
            visits = np.searchsorted(self.visit_times, times)
            values = self.values[{"group": groups, "time": visits, "covariate": samples}[self.role]]
        if self.steps is None:
            return pd.Series(pd.Categorical(values.astype(int), range(len(self.names))))
        return reduce(lambda columns, step: step(columns), self.steps, values[:, None])


def stands_for(column: pd.Series, layout: Layout, missing: Collection[Role]) -> Role:
    """A column of sines, say, is time under another name, if the formula has no other."""
    places: dict[Role, Ints] = {"time": layout.visit, "group": layout.membership.argmax(axis=1)}
    for role in missing:
        values = column.groupby(places[role]).nunique()
        if len(values) <= len(column) / 2 and values.max() == 1 < column.nunique():
            return role
    return "covariate"


def coding_of(
    variable: Variable, role: Role, scanner: Scanner, layout: Layout, covariates: pd.DataFrame
) -> Coding:
    calls = [call for call in variable.calls if call[0] not in AS_LABELS]
    if calls and len(calls) < len(variable.calls):
        scanner.fail(f"in {variable}, C() cannot be combined with another function.")
    values: Floats | None
    if variable.column in covariates:
        column = covariates[variable.column]
        levels = list(column.cat.categories) if column.dtype == "category" else []
        values = (column.cat.codes if levels else column).to_numpy(dtype=float)
        if role == "time":
            values = values[np.unique(layout.visit, return_index=True)[1]]
        elif role == "group":
            values = values[layout.membership.argmax(axis=0)]
    elif role == "time":
        levels = [] if layout.timed and len(calls) == len(variable.calls) else list(layout.visits)
        values = np.arange(len(levels), dtype=float) if levels else None
    else:
        factor = next(each for each in layout.factors if each.name == variable.column)
        levels, values = list(factor.levels), factor.of_group.astype(float)

    if levels and not calls:
        names = [f"{variable.column}[{level}]" for level in levels]
        origin = f"{variable.column} {levels[0]}"
        return Coding(variable.column, origin, role, values, layout.visit_times, names, None)
    if levels and values is not None:
        numbers = pd.to_numeric(pd.Series(levels), errors="coerce").to_numpy(dtype=float)
        if variable.column == layout.names.time or np.isnan(numbers).any():
            scanner.fail(f"{variable} needs numbers, but '{variable.column}' holds labels.")
        values = numbers[values.astype(int)]
    steps: list[Transform] = []
    columns = (layout.times if values is None else values)[:, None]
    for function, degree in calls:
        if columns.shape[1] > 1:
            scanner.fail(f"in {variable}, poly() or ns() must be the outermost function.")
        if function not in WAVES and degree >= len(np.unique(columns)):
            scanner.fail(f"{variable} needs more than {degree} different values.")
        with np.errstate(all="ignore"):
            steps.append(_transform(function, degree, columns[:, 0]))
            columns = steps[-1](columns)
        if not np.all(np.abs(columns) < 1e30):
            scanner.fail(f"{variable} is undefined or too large for some samples.")
    count = columns.shape[1]
    names = [f"{variable}[{k + 1}]" for k in range(count)] if count > 1 else [str(variable)]
    whole = [function for function, _ in calls] in (["ns"], ["poly"])
    title, origin = variable.column if whole else str(variable), f"{variable} = 0"
    if whole and calls[0][0] == "ns":
        origin = f"{variable.column} {(layout.times if values is None else values).min():g}"
    return Coding(title, origin, role, values, layout.visit_times, names, steps)


def _transform(function: str, degree: float, seen: Floats) -> Transform:
    """A function of one column, fixed on the values `seen` so that it applies to new ones."""
    if function == "ns":
        knots = spline_knots(seen, int(degree))
        return lambda x: spline_basis(x[:, 0], knots)[:, 1:]
    if function == "poly":
        middle, reach = (seen.max() + seen.min()) / 2, np.ptp(seen) / 2
        return lambda x: np.polynomial.legendre.legvander((x[:, 0] - middle) / reach, int(degree))[
            :, 1:
        ]
    if function in WAVES:
        wave = np.sin if function == "sin" else np.cos
        return lambda x: wave(2 * np.pi * x / degree).round(12)
    if function == "I":
        return lambda x: x**degree
    if function in ("scale", "center"):
        return lambda x: (x - seen.mean()) / (seen.std(ddof=1) if function == "scale" else 1)
    elementwise: Transform = getattr(np, function)
    return elementwise
