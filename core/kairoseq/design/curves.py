"""From a study and its settings to the curve model that is fitted."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.dataset import Dataset
from kairoseq.design.checks import check_covariates, check_replication
from kairoseq.design.curve_tests import curve_tests
from kairoseq.design.estimability import independent_columns
from kairoseq.design.flexibility import choose_basis
from kairoseq.design.means import curve_grid
from kairoseq.design.model import Design
from kairoseq.design.terms import Terms
from kairoseq.errors import InputError, listing
from kairoseq.layout.build import MOST_SHARED_VISITS, build_layout
from kairoseq.layout.covariates import covariate_columns, covariate_types
from kairoseq.layout.limits import check_coefficient_count
from kairoseq.layout.model import Layout
from kairoseq.results import DesignSummary
from kairoseq.settings import ProfileSettings


def build_curve_design(dataset: Dataset, settings: ProfileSettings) -> Design:
    published = settings.method == "masigpro"
    layout = build_layout(dataset, settings)
    notes = list(layout.notes)
    if published and layout.repeated:
        alone = np.arange(len(layout.subject))
        layout = replace(layout, subject=alone, series=np.zeros_like(alone))
        notes.append(
            "masigpro takes all samples as independent, so --subject is ignored and repeated "
            "samples can give many false discoveries. The default method allows for them."
        )
    _check_options(layout, settings)
    if not layout.timed:
        notes.append("The visits have no numeric times, so the curves take them as evenly spaced.")

    terms = Terms.of(layout, choose_basis(dataset, layout, settings))
    check_coefficient_count(len(terms), "Lower --degree, or use fewer groups.")
    estimable = independent_columns(terms.rows(layout.membership, layout.times))
    if lost := np.delete(terms.names(layout), estimable).tolist():
        notes.append(
            f"Some groups have too few different times for {listing(lost)}; the groups share "
            "that part of the curve."
        )
    terms = terms.only(estimable)
    terms = replace(terms, basis=replace(terms.basis, raw=published))

    means = terms.rows(layout.membership, layout.times)
    notes += check_covariates(layout, means)
    covariates = covariate_columns(layout.covariates)
    adjusted = independent_columns(covariates.matrix)
    matrix = np.hstack([means, covariates.matrix[:, adjusted]])
    notes += _check_replication(layout, matrix, terms.basis.degree)

    def rows_at(cells: pd.DataFrame) -> Floats:
        membership = cells["group"].to_numpy()[:, None] == np.array(layout.group_labels, object)
        rows = terms.rows(membership, cells["time"].to_numpy(dtype=float))
        return np.pad(rows, ((0, 0), (0, len(adjusted))))

    # Through a few uneven visits a spline can swing far out where nothing was measured, so its
    # values at the visits are joined by straight lines.
    joined = terms.basis.kind == "spline" and len(layout.visits) <= MOST_SHARED_VISITS
    grid = curve_grid(layout, smooth=not joined)
    names = terms.names(layout) + [covariates.names[column] for column in adjusted]
    return Design(
        layout=layout,
        matrix=matrix,
        coefficients=_distinct(names),
        tests=curve_tests(layout, terms, rows_at, by_group=not published),
        contrasts=(),
        grid=grid,
        grid_matrix=rows_at(grid),
        summary=_summary(layout, terms, len(matrix) - len(names)),
        notes=tuple(notes),
        terms=terms,
    )


def _check_options(layout: Layout, settings: ProfileSettings) -> None:
    problems = []
    if not settings.values_are_counts and settings.normalise not in (None, "none"):
        problems.append(
            "--family=gaussian takes values that are already normalised. Use --normalise=none, or "
            "leave out --family for counts."
        )
    if settings.method == "masigpro":
        if settings.covariate or settings.categorical:
            problems.append(
                "masigpro has no covariates. Leave them out, or use the default method."
            )
        if settings.time_model == "spline":
            problems.append("masigpro fits polynomials only. For a spline, use the default method.")
    else:
        if layout.repeated and not settings.values_are_counts:
            problems.append(
                "Repeated samples of a subject are modelled from raw counts, so --subject cannot "
                "go with --family=gaussian. Give the counts, or name the subjects' column with "
                "--categorical instead, if each subject is in every group."
            )
        shared = layout.membership.sum(axis=1) > 1
        odd = shared & ((layout.visit > 0) | ~layout.membership[:, 0])
        if odd.any():
            problems.append(
                "Groups can share samples only at the first time, and only with the reference "
                f"'{layout.groups[0]}'. Give each of {listing(layout.samples.index[odd])} to one "
                "group."
            )
    if problems:
        raise InputError(*problems)


def _check_replication(layout: Layout, matrix: Floats, degree: int) -> list[str]:
    samples, coefficients = matrix.shape
    if samples <= coefficients:
        remedy = "Lower --degree, or add samples." if degree > 1 else "More samples are needed."
        raise InputError(
            f"{samples} samples for a model with {coefficients} coefficients leave nothing to "
            f"measure the noise with. {remedy}",
            source="design",
        )
    return check_replication(layout, matrix)


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Users' labels can spell one name twice: a covariate `time2`, say."""
    taken: list[str] = []
    for name in names:
        while name in taken:
            name += "_"
        taken.append(name)
    return tuple(taken)


def _summary(layout: Layout, terms: Terms, residual_df: int) -> DesignSummary:
    model = f"{terms.basis.description} in {layout.names.time}"
    if len(layout.groups) > 1:
        model += " for each group"
    if len(layout.covariates.columns):
        model += ", adjusted for " + ", ".join(layout.covariates.columns)
    return DesignSummary(
        groups=layout.groups,
        visits=layout.visits,
        visit_times=tuple(layout.visit_times.tolist()),
        time_label=layout.time_label,
        time_model=terms.basis.kind,
        repeated=layout.repeated,
        covariates=covariate_types(layout.covariates),
        model=model,
        residual_df=residual_df,
    )
