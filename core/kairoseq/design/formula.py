"""The mean model of a user's formula."""

import re
from dataclasses import replace
from math import prod

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.dataset import Dataset
from kairoseq.design.checks import check_covariates
from kairoseq.design.estimability import conditioning, spans_intercept
from kairoseq.design.formula_syntax import MOST_TERMS, ParsedFormula, Variable, parse_formula
from kairoseq.design.formula_variables import AS_LABELS, Coding, coding_of
from kairoseq.design.means import MeanModel
from kairoseq.design.terms import cell_numbers
from kairoseq.design.time_model import choose_time_model
from kairoseq.layout.covariates import typed_column
from kairoseq.layout.limits import check_coefficient_count
from kairoseq.layout.model import Layout
from kairoseq.settings import RunSettings


def formula_model(dataset: Dataset, layout: Layout, settings: RunSettings) -> MeanModel:
    sheet = dataset.samples.iloc[layout.columns]
    group_column = layout.names.group or ("group" if layout.names.series else None)
    known = list(dict.fromkeys(filter(None, (*sheet.columns, group_column))))
    parsed = parse_formula(settings.formula or "", known, also=list(layout.covariates.columns))
    parsed, notes = _with_time_settled(parsed, layout, settings)
    labelled = set(layout.labelled)
    labelled |= {v.column for v in parsed.variables if v.calls and v.calls[0][0] in AS_LABELS}
    covariates = pd.DataFrame(
        {
            variable.column: typed_column(sheet[variable.column], variable.column in labelled)
            for variable in parsed.variables
            if variable.column not in (group_column, layout.names.time)
        },
        index=sheet.index,
    )
    codings = [coding_of(v, parsed.scanner, layout, covariates) for v in parsed.variables]
    rows = FormulaRows(parsed, codings, layout)
    if not spans_intercept(rows.observed):
        rows = FormulaRows(replace(parsed, operators=f"{parsed.operators} + 1"), codings, layout)
        notes.append("An intercept was added to the formula, since log expression needs one.")

    rescale = conditioning(rows.observed)
    matrix = rows.observed @ rescale
    alone = [parsed.variables[term[0]] for term in rows.terms if len(term) == 1]
    adjusted = [
        column
        for column in covariates.columns
        if Variable(column) in alone or Variable(column, (("C", 1),)) in alone
        if column != layout.names.subject and covariates[column].nunique() > 1
    ]
    of_design = [all(codings[v].role != "covariate" for v in term) for term in rows.terms]
    means = np.column_stack([np.ones(len(matrix)), matrix[:, of_design]])
    notes += check_covariates(replace(layout, covariates=covariates[adjusted]), means)
    in_time = [coding for coding in codings if coding.role == "time"]
    typed = (settings.formula or "").strip().removeprefix("~").strip()
    added = [str(v) for v in parsed.variables[parsed.written :]]
    return MeanModel(
        matrix=matrix,
        names=tuple(":".join(parts) for parts in rows.names),
        at=lambda group, times: rows.at(group, times) @ rescale,
        smooth=bool(in_time) and not any(coding.categorical for coding in in_time),
        kind="custom",
        description="~ " + " + ".join([typed, *added]),
        covariates=covariates,
        effects=dict(zip(rows.names, rescale, strict=True)),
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
    if any(function not in AS_LABELS for function in calls):
        return parsed, []
    df = choose_time_model(layout, settings)
    meant = Variable(bare.column, (("ns", df),) if df else (("C", 1),))
    note = f"In the formula, '{bare}' stands for {meant}; write I({bare}) for a straight line."
    variables = [meant if variable == bare else variable for variable in parsed.variables]
    return replace(parsed, variables=variables), [note] * layout.timed


class FormulaRows:
    """The formula's columns, for the samples or for any group and time."""

    def __init__(self, parsed: ParsedFormula, codings: list[Coding], layout: Layout) -> None:
        from formulaic import Formula, ModelSpec
        from formulaic.errors import FormulaicError

        self.codings, self.layout, self.cells = codings, layout, cell_numbers(layout)
        try:
            formula = Formula(parsed.operators)
        except FormulaicError:
            parsed.scanner.fail("its operators or brackets are out of place.")
        used = [[int(number) for number in re.findall(r"x(\d+)", str(term))] for term in formula]
        if len(used) > MOST_TERMS or any(len(term) > 5 for term in used):
            parsed.scanner.fail("it has too many terms, or an interaction of more than five.")
        fewest = (prod(len(codings[v].names) - codings[v].categorical for v in t) for t in used)
        check_coefficient_count(sum(fewest), "Use a simpler formula.")
        self.spec = ModelSpec(formula=formula, output="numpy")
        first = np.zeros(1, dtype=np.int64)
        self.spec = self._rows(first, layout.times[:1], first).model_spec
        check_coefficient_count(len(self.spec.column_names), "Use a simpler formula.")

        parts = [
            sorted(
                ((int(v), int(k)) for v, k in re.findall(r"x(\d+)\[(?:T\.)?(\d+)\]", name)),
                key=lambda part: codings[part[0]].role == "covariate",
            )
            for name in self.spec.column_names
        ]
        self.terms = [tuple(v for v, _ in column) for column in parts]  # each column's variables
        self.names = [tuple(codings[v].names[k] for v, k in c) or ("Intercept",) for c in parts]
        self.observed = self._shared(
            layout.membership.argmax(axis=1), layout.times, np.arange(len(layout.times))[:, None]
        )

    def at(self, group: int, times: Floats) -> Floats:
        """Averaged over all samples' covariates."""
        adjusted = any(coding.role == "covariate" for coding in self.codings)
        samples = np.arange(len(self.layout.times) if adjusted else 1)
        return self._shared(np.full(len(times), group), times, np.tile(samples, (len(times), 1)))

    def _shared(self, groups: Ints, times: Floats, samples: Ints) -> Floats:
        """Each row's average over its `samples`, and over the groups that share its cell."""
        visit = np.searchsorted(self.layout.visit_times, times).clip(max=self.cells.shape[1] - 1)
        sharing = self.cells[groups, visit][:, None] == self.cells[:, visit].T
        sharing &= (self.layout.visit_times[visit] == times)[:, None]
        sharing[np.arange(len(times)), groups] = True
        row, group = np.nonzero(sharing)
        each = samples.shape[1]
        rows = self._rows(group.repeat(each), times[row].repeat(each), samples[row].ravel())
        rows = np.asarray(rows, dtype=float).reshape(len(row), each, -1).mean(axis=1)
        return pd.DataFrame(rows).groupby(row).mean().to_numpy()

    def _rows(self, groups: Ints, times: Floats, samples: Ints):  # type: ignore[no-untyped-def]
        inputs = {f"x{v}": c.encode(groups, times, samples) for v, c in enumerate(self.codings)}
        return self.spec.get_model_matrix(pd.DataFrame(index=range(len(times))), context=inputs)
