"""The mean model of a user's formula."""

import re
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.dataset import Dataset
from kairoseq.design.checks import check_covariates
from kairoseq.design.estimability import conditioning, spans_intercept
from kairoseq.design.formula_syntax import MOST_TERMS, ParsedFormula, Variable, parse_formula
from kairoseq.design.formula_terms import Term, term_tests, where_it_applies
from kairoseq.design.formula_variables import AS_LABELS, Coding, Role, coding_of, stands_for
from kairoseq.design.means import MeanModel
from kairoseq.design.terms import Terms, cell_numbers
from kairoseq.design.time_model import choose_time_model, finer_terms, planned_terms
from kairoseq.layout.covariates import typed_column
from kairoseq.layout.limits import check_coefficient_count
from kairoseq.layout.model import Layout
from kairoseq.settings import RunSettings
from kairoseq.settings.command import flag


def formula_model(dataset: Dataset, layout: Layout, settings: RunSettings) -> MeanModel:
    sheet = dataset.samples.iloc[layout.columns]
    roles: dict[str, Role] = {factor.name: "group" for factor in layout.factors}
    roles |= {layout.names.time: "time"} if layout.names.time else {}
    joined = layout.names.group if len(layout.factors) > 1 else None
    known = [name for name in dict.fromkeys((*sheet.columns, *roles)) if name != joined]
    parsed = parse_formula(settings.formula or "", known, also=list(layout.covariates.columns))
    parsed, notes, curve = _with_time_settled(parsed, layout, settings)
    labelled = set(layout.labelled)
    labelled |= {v.column for v in parsed.variables if v.calls and v.calls[0][0] in AS_LABELS}
    covariates = pd.DataFrame(
        {
            variable.column: typed_column(sheet[variable.column], variable.column in labelled)
            for variable in parsed.variables
            if variable.column not in roles
        },
        index=sheet.index,
    )
    used = {roles.get(variable.column) for variable in parsed.variables}
    missing = [role for role in dict.fromkeys(roles.values()) if role not in used]
    named = {variable.column for variable in parsed.variables[: parsed.written]}
    for column in named & set(covariates) - {layout.names.subject}:
        roles[column] = stands_for(covariates[column], layout, missing)
    codings = [
        coding_of(v, roles.get(v.column, "covariate"), parsed.scanner, layout, covariates)
        for v in parsed.variables
    ]
    own = list(covariates.columns)
    covariates = covariates[[name for name in own if roles.get(name, "covariate") == "covariate"]]
    rows = FormulaRows(parsed, codings, layout)
    if not spans_intercept(rows.observed):
        rows = FormulaRows(replace(parsed, operators=f"{parsed.operators} + 1"), codings, layout)
        notes.append("An intercept was added to the formula, since log expression needs one.")

    if curve and (term := (parsed.variables.index(curve),)) in rows.terms:
        rows.extend(planned_terms(layout), term)
        nowhere = np.zeros(len(layout.visits), dtype=bool)
        rows.extend(finer_terms(layout, int(curve.calls[0][1]), nowhere, len(rows.terms)), term)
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
    names = tuple(":".join(parts) for parts in rows.names)
    wanted = [
        term for term in dict.fromkeys(rows.terms) if _needs_a_test(term, parsed, own, layout)
    ]
    return MeanModel(
        matrix=matrix,
        names=names,
        at=lambda group, times: rows.at(group, times) @ rescale,
        smooth=bool(in_time) and all(coding.values is None for coding in in_time),
        kind="custom",
        description="~ " + " + ".join([typed, *added]),
        covariates=covariates,
        effects=dict(zip(rows.names, rescale, strict=True)),
        notes=tuple(notes),
        written=tuple(term_tests(wanted, rows.terms, names, codings, matrix, rescale.diagonal())),
        origins={
            name: where_it_applies(term, rows.terms, codings)
            for name, term in zip(rows.names, rows.terms, strict=True)
        },
    )


def _needs_a_test(term: Term, parsed: ParsedFormula, covariates: list[str], layout: Layout) -> bool:
    """Whether the user wrote it, and the tests of group and time are not its own."""
    columns = [parsed.variables[v].column for v in term]
    if not term or max(term) >= parsed.written or layout.names.subject in columns:
        return False
    uses = [variable.column for variable in parsed.variables]
    return any(column in covariates or uses.count(column) > 1 for column in columns)


def _with_time_settled(
    parsed: ParsedFormula, layout: Layout, settings: RunSettings
) -> tuple[ParsedFormula, list[str], Variable | None]:
    """A bare `time` is a number beside `I(time^2)`, and otherwise what it is without a formula.

    Also returns the curve that it stands for, if that was our choice.
    """
    bare = Variable(layout.names.time or "")
    calls = [v.calls[0][0] for v in parsed.variables if v.column == bare.column and v.calls]
    if bare not in parsed.variables or any(function not in AS_LABELS for function in calls):
        idle = sorted(settings.changed & {"time_model", "spline_df"})
        return (
            parsed,
            [f"The formula says how time enters, not {flag(name)}." for name in idle],
            None,
        )
    df = choose_time_model(layout, settings)
    meant = Variable(bare.column, (("ns", df),) if df else (("C", 1),))
    note = f"In the formula, '{bare}' stands for {meant}; write I({bare}) for a straight line."
    variables = [meant if variable == bare else variable for variable in parsed.variables]
    return (
        replace(parsed, variables=variables),
        [note] * layout.timed,
        meant if df and settings.time_model == "auto" else None,
    )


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
            [(int(v), int(k)) for v, k in re.findall(r"x(\d+)\[(?:T\.)?(\d+)\]", name)]
            for name in self.spec.column_names
        ]
        self.terms = [tuple(v for v, _ in column) for column in parts]  # each column's variables
        self.names = [tuple(codings[v].names[k] for v, k in c) or ("Intercept",) for c in parts]
        self.observed = self._shared(
            layout.membership.argmax(axis=1), layout.times, np.arange(len(layout.times))[:, None]
        )
        self._common: list[Terms[Any]] = []

    def extend(self, common: Terms[Any], term: Term) -> None:
        """Give a term further columns, which are the same in all groups."""
        self._common.append(common)
        self.terms += [term] * len(common)
        self.names += [(name,) for name in common.names]
        own = common.rows(self.layout.membership, self.layout.times)
        self.observed = np.hstack([self.observed, own])

    def at(self, group: int, times: Floats) -> Floats:
        """Averaged over all samples' covariates."""
        adjusted = any(coding.role == "covariate" for coding in self.codings)
        samples = np.arange(len(self.layout.times) if adjusted else 1)
        rows = self._shared(np.full(len(times), group), times, np.tile(samples, (len(times), 1)))
        anyone = self.layout.membership[:1]
        return np.hstack([rows, *(common.rows(anyone, times) for common in self._common)])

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

    def _rows(self, groups: Ints, times: Floats, samples: Ints) -> Any:
        inputs = {f"x{v}": c.encode(groups, times, samples) for v, c in enumerate(self.codings)}
        return self.spec.get_model_matrix(pd.DataFrame(index=range(len(times))), context=inputs)
