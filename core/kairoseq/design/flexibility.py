"""Which curve a study gets."""

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.dataset import Dataset
from kairoseq.design.basis import Kind, NestedBasis
from kairoseq.design.estimability import independent_columns, rank
from kairoseq.design.quick_test import QuickTest, well_measured
from kairoseq.design.terms import Terms
from kairoseq.errors import InputError
from kairoseq.layout.covariates import covariate_columns
from kairoseq.layout.model import Layout
from kairoseq.settings import ProfileSettings

MOST_CHOSEN_DF = 6
# A curve is too stiff when it misfits more than all of these. Outliers make a few misfits anyway.
_SHARE_OF_CHANGING, _SHARE_OF_JUDGES, _MISFIT_GENES = 0.1, 0.005, 3


def choose_basis(dataset: Dataset, layout: Layout, settings: ProfileSettings) -> NestedBasis:
    times = layout.visit_times
    if len(times) < 2:
        raise InputError(
            "A profile needs samples from at least two times; name their column with --time. To "
            "compare groups at one time, use `kairoseq run`.",
            source="design",
        )
    kind: Kind = "spline" if settings.time_model == "spline" else "polynomial"
    if settings.degree:
        if settings.degree >= len(times):
            raise InputError(
                f"{len(times)} different times cannot pin down a curve of degree "
                f"{settings.degree}. Use --degree={len(times) - 1} or less.",
                source="design",
            )
        return NestedBasis(kind, settings.degree, times)
    simplest = NestedBasis(kind, 2, times)
    if len(times) == 2 or _spare_samples(layout, simplest) < 1:
        return NestedBasis(kind, 1, times)
    if settings.method == "masigpro" or settings.time_model == "polynomial":
        return simplest
    splines = (NestedBasis("spline", df, times) for df in range(3, MOST_CHOSEN_DF + 1))
    candidates = [simplest, *(spline for spline in splines if _affordable(layout, spline))]
    values = well_measured(dataset, layout, settings)
    if len(candidates) == 1 or len(values) <= _MISFIT_GENES:
        return simplest
    return _simplest_that_fits(values, layout, candidates)


def _simplest_that_fits(
    values: Floats, layout: Layout, candidates: list[NestedBasis]
) -> NestedBasis:
    levels = (
        np.eye(layout.subject[-1] + 1)[layout.subject] if layout.repeated else layout.membership
    )
    richest = _matrix(layout, candidates[-1])
    if len(richest) - rank(np.hstack([levels, richest])) < 3:  # too many subjects seen once
        levels = layout.membership
    test = QuickTest(values, np.hstack([levels, richest]))
    steady = np.hstack([levels, covariate_columns(layout.covariates).matrix], dtype=float)
    changing = test.rejects(steady).sum()
    allowed = max(_SHARE_OF_CHANGING * changing, _SHARE_OF_JUDGES * len(values), _MISFIT_GENES)
    for basis in candidates[:-1]:
        if test.rejects(np.hstack([levels, _matrix(layout, basis)])).sum() <= allowed:
            return basis
    return candidates[-1]


def _matrix(layout: Layout, basis: NestedBasis) -> Floats:
    means = Terms.differences(layout, basis).rows(layout.membership, layout.times)
    matrix = np.hstack([means, covariate_columns(layout.covariates).matrix])
    return matrix[:, independent_columns(matrix)]


def _spare_samples(layout: Layout, basis: NestedBasis) -> int:
    samples, coefficients = _matrix(layout, basis).shape
    return samples - coefficients


def _affordable(layout: Layout, basis: NestedBasis) -> bool:
    """Every group's own times pin the curve down, and a third of the samples measure noise."""
    if layout.observed.sum(axis=1).min() <= basis.degree:
        return False
    curve = basis.at(layout.visit_times)
    pinned = all(rank(curve[seen]) > basis.degree for seen in layout.observed)
    return pinned and _spare_samples(layout, basis) >= max(3, len(layout.visit) / 3)
