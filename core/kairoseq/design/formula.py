"""The mean model of a user's formula."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from math import prod
from typing import Literal

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.dataset import Dataset
from kairoseq.design.checks import check_covariates
from kairoseq.design.estimability import conditioning, spans_intercept
from kairoseq.design.formula_syntax import ParsedFormula, Variable, parse_formula
from kairoseq.design.means import MeanModel, choose_time_model
from kairoseq.design.spline import spline_basis, spline_knots
from kairoseq.layout.build import categorical_columns
from kairoseq.layout.covariates import typed_column
from kairoseq.layout.limits import check_coefficient_count
from kairoseq.layout.model import Layout
from kairoseq.settings import RunSettings

_ELEMENTWISE = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
}
_AS_LABELS = ("C", "factor")
Transform = Callable[[Floats], Floats]


@dataclass(frozen=True)
class _Coding:
    """A variable's columns. Its input is a group's number, a time, or a covariate's values."""

    role: Literal["group", "time", "covariate"]
    values: Floats  # the input, for each group, or else for each sample
    encode: Transform
    names: list[str]
    categorical: bool


def formula_model(dataset: Dataset, layout: Layout, settings: RunSettings) -> MeanModel:
    sheet = dataset.samples.iloc[layout.columns]
    group_column = layout.names.group or ("group" if layout.names.series else None)
    known = list(dict.fromkeys(filter(None, (*sheet.columns, group_column))))
    parsed = parse_formula(settings.formula or "", known, also=list(layout.covariates.columns))
    parsed, time_note = _with_time_settled(parsed, layout, settings)
    labelled = categorical_columns(dataset, settings)
    labelled |= {v.column for v in parsed.variables if v.calls and v.calls[0][0] in _AS_LABELS}
    covariates = pd.DataFrame(
        {
            variable.column: typed_column(sheet[variable.column], variable.column in labelled)
            for variable in parsed.variables
            if variable.column not in (group_column, layout.names.time)
        },
        index=sheet.index,
    )
    codings = [_coding(v, parsed, layout, covariates) for v in parsed.variables]
    blocks = parsed.blocks([coding.categorical for coding in codings])
    terms = _Terms(layout, codings, blocks)
    notes = [*time_note]
    if not spans_intercept(terms.observed()):
        terms = _Terms(layout, codings, [*blocks, []])
        notes.append("An intercept was added to the formula, since log expression needs one.")

    matrix = terms.observed()
    rescale = conditioning(matrix)
    alone = [parsed.variables[block[0][0]] for block in blocks if len(block) == 1]
    adjusted = [
        column
        for column in covariates.columns
        if Variable(column) in alone or Variable(column, (("C", 1),)) in alone
        if column != layout.names.subject and covariates[column].nunique() > 1
    ]
    means = np.column_stack([np.ones(len(matrix)), (matrix @ rescale)[:, terms.of_design]])
    notes += check_covariates(replace(layout, covariates=covariates[adjusted]), means)
    in_time = [coding for coding in codings if coding.role == "time"]
    typed = (settings.formula or "").strip().removeprefix("~").strip()
    added = [str(v) for v in parsed.variables[parsed.written :]]
    return MeanModel(
        matrix=matrix @ rescale,
        names=tuple(":".join(parts) for parts in terms.names),
        at=lambda group, times: terms.at(group, times) @ rescale,
        smooth=bool(in_time) and not any(coding.categorical for coding in in_time),
        kind="custom",
        description="~ " + " + ".join([typed, *added]),
        covariates=covariates,
        effects=dict(zip(terms.names, rescale, strict=True)),
        notes=tuple(notes),
    )


def _with_time_settled(
    parsed: ParsedFormula, layout: Layout, settings: RunSettings
) -> tuple[ParsedFormula, list[str]]:
    """A bare `time` is a number beside `I(time^2)`, and otherwise what it is without a formula."""
    bare = Variable(layout.names.time or "")
    if bare not in parsed.variables:
        return parsed, []
    calls = [v.calls[0][0] for v in parsed.variables if v.column == bare.column and v.calls]
    if any(function not in _AS_LABELS for function in calls):
        return parsed, []
    df = choose_time_model(layout, settings)
    meant = Variable(bare.column, (("ns", df),) if df else (("C", 1),))
    note = f"In the formula, '{bare}' stands for {meant}; write I({bare}) for a straight line."
    variables = [meant if variable == bare else variable for variable in parsed.variables]
    return replace(parsed, variables=variables), [note] * layout.timed


def _coding(
    variable: Variable, parsed: ParsedFormula, layout: Layout, covariates: pd.DataFrame
) -> _Coding:
    calls = [call for call in variable.calls if call[0] not in _AS_LABELS]
    if calls and len(calls) < len(variable.calls):
        parsed.scanner.fail(f"in {variable}, C() cannot be combined with another function.")
    role: Literal["group", "time", "covariate"]
    levels: list[str] | None
    points: Floats  # the input that stands for each level
    if variable.column in covariates:
        role, column = "covariate", covariates[variable.column]
        levels = list(column.cat.categories) if column.dtype == "category" else None
        values = (column.cat.codes if levels else column).to_numpy(dtype=float)
        points = np.arange(len(levels or ()), dtype=float)
    elif variable.column == layout.names.time:
        role, values, points = "time", layout.times, layout.visit_times
        levels = None if layout.timed and not variable.calls[len(calls) :] else list(layout.visits)
    else:
        role, levels = "group", list(layout.groups)
        values = points = np.arange(len(levels), dtype=float)

    if levels is not None and not calls:
        check_coefficient_count(len(levels), f"'{variable.column}' has too many levels.")
        names = [f"{variable.column}[{level}]" for level in levels]
        return _Coding(role, values, lambda x: (x[:, None] == points).astype(float), names, True)
    if levels is not None:
        numbers = pd.to_numeric(pd.Series(levels), errors="coerce").to_numpy(dtype=float)
        if role == "time" or np.isnan(numbers).any():
            parsed.scanner.fail(f"{variable} needs numbers, but '{variable.column}' holds labels.")
        values = numbers[values.astype(int)]
    steps: list[Transform] = []
    columns = values[:, None]
    for function, degree in calls:
        if columns.shape[1] > 1:
            parsed.scanner.fail(f"in {variable}, poly() or ns() must be the outermost function.")
        if degree >= len(np.unique(columns)):
            parsed.scanner.fail(f"{variable} needs more than {degree} different values.")
        with np.errstate(all="ignore"):
            steps.append(_transform(function, degree, columns[:, 0]))
            columns = steps[-1](columns)
        if not np.all(np.abs(columns) < 1e30):
            parsed.scanner.fail(f"{variable} is undefined or too large for some samples.")
    count = columns.shape[1]
    names = [f"{variable}[{k + 1}]" for k in range(count)] if count > 1 else [str(variable)]
    return _Coding(
        role, values, lambda x: reduce(lambda y, step: step(y), steps, x[:, None]), names, False
    )


def _transform(function: str, degree: int, seen: Floats) -> Transform:
    """A function of one column, fixed on the values `seen` so that it applies to new ones."""
    if function == "ns":
        knots = spline_knots(seen, degree)
        return lambda x: spline_basis(x[:, 0], knots)[:, 1:]
    if function == "poly":
        middle, reach = (seen.max() + seen.min()) / 2, np.ptp(seen) / 2
        return lambda x: np.polynomial.legendre.legvander((x[:, 0] - middle) / reach, degree)[:, 1:]
    if function == "I":
        return lambda x: x**degree
    if function in ("scale", "center"):
        return lambda x: (x - seen.mean()) / (seen.std(ddof=1) if function == "scale" else 1)
    return _ELEMENTWISE[function]


class _Terms:
    """The formula's columns, for the samples or for any group and time."""

    def __init__(
        self, layout: Layout, codings: list[_Coding], blocks: list[list[tuple[int, bool]]]
    ) -> None:
        self.layout, self.codings = layout, codings
        # Covariates come last in each block, so that their average can be taken on its own.
        self.blocks = [
            sorted(block, key=lambda part: codings[part[0]].role == "covariate") for block in blocks
        ]
        labels = [[codings[v].names[reduced:] for v, reduced in block] for block in self.blocks]
        widths = [prod(map(len, block)) for block in labels]
        check_coefficient_count(sum(widths), "Use a simpler formula.")
        self.names = [parts or ("Intercept",) for block in labels for parts in product(*block)]
        pure = [all(codings[v].role != "covariate" for v, _ in block) for block in self.blocks]
        self.of_design = np.repeat(pure, widths).astype(bool)
        self.adjusters = [
            _row_products(
                len(layout.visit),
                [
                    codings[v].encode(codings[v].values)[:, reduced:]
                    for v, reduced in block
                    if codings[v].role == "covariate"
                ],
            )
            for block in self.blocks
        ]
        # A sample or a cell that groups share is the average of those groups.
        self.shares = layout.membership / layout.membership.sum(axis=1, keepdims=True)

    def observed(self) -> Floats:
        return self._columns(self.shares, self.layout.times, self.adjusters)

    def at(self, group: int, times: Floats) -> Floats:
        shares = np.tile(np.eye(self.shares.shape[1])[group], (len(times), 1))
        for sample in np.flatnonzero((self.shares[:, group] > 0) & (self.shares[:, group] < 1)):
            shares[times == self.layout.times[sample]] = self.shares[sample]
        averages = [np.tile(columns.mean(axis=0), (len(times), 1)) for columns in self.adjusters]
        return self._columns(shares, times, averages)

    def _columns(self, shares: Floats, times: Floats, adjusters: list[Floats]) -> Floats:
        encoded = {
            v: coding.encode(times)
            if coding.role == "time"
            else shares @ coding.encode(coding.values)
            for v, coding in enumerate(self.codings)
            if coding.role != "covariate"
        }
        blocks = [np.empty((len(times), 0))]
        for block, adjuster in zip(self.blocks, adjusters, strict=True):
            parts = [encoded[v][:, reduced:] for v, reduced in block if v in encoded]
            blocks.append(_row_products(len(times), [*parts, adjuster]))
        return np.hstack(blocks)


def _row_products(rows: int, parts: list[Floats]) -> Floats:
    """Every product of one column from each part."""
    columns = np.ones((rows, 1))
    for part in parts:
        columns = (columns[:, :, None] * part[:, None, :]).reshape(rows, -1)
    return columns
