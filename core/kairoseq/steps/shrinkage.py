"""`logFC.shrunk`: all of a gene's contrasts, shrunk together."""

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.design.model import Hypothesis
from kairoseq.results import Results
from kairoseq.stats.shrinkage import shrink
from kairoseq.steps.step import Analysis, Section

COLUMN = "logFC.shrunk"
# What is most often nil comes first, so that it is a coordinate of its own.
_FIRST_KINDS = ("difference_of_changes", "change_from_baseline", "groups_at_visit")


def shrinkage(analysis: Analysis, results: Results) -> Section | None:
    fit = analysis.fit
    if not (fit.design.contrasts and fit.converged.any()):
        return None
    basis = _independent_rows(fit.design.contrasts)
    estimates, errors = (
        each(basis)[fit.converged] for each in (fit.estimates, fit.standard_errors)
    )
    covariances = fit.covariance(basis)
    shrunk = shrink(estimates, errors, _mean_correlation(covariances))
    position = np.empty(len(results.fits), dtype=np.int64)
    position[results.normalised.index] = np.arange(len(shrunk))
    contrasts, inverse = {}, np.linalg.pinv(basis)
    for contrast in fit.design.contrasts:
        table = results.contrasts[contrast.question.name].copy(deep=False)
        if COLUMN in table:
            table = table.rename(columns={COLUMN: f"{COLUMN}_input"})
        values = shrunk @ (contrast.components[0] @ inverse)
        table.insert(table.columns.get_loc("CI.R") + 1, COLUMN, values[position[table.index]])
        contrasts[contrast.question.name] = table
    return Section(
        methods="Fold changes were shrunk to their posterior means under a mixture of multivariate "
        f"normal priors over all contrasts, learnt across {results.units.feature}s (after Urbut et "
        "al. 2019).",
        contrasts=contrasts,
    )


def _mean_correlation(covariances: Floats) -> Floats:
    errors = np.sqrt(np.einsum("gii->gi", covariances))
    return np.nanmean(covariances / errors[:, None] / errors[:, :, None], axis=0)


def _independent_rows(contrasts: tuple[Hypothesis, ...]) -> Floats:
    """As many of the contrasts as it takes to give the others."""

    def place(contrast: Hypothesis) -> int:
        return (*_FIRST_KINDS, contrast.question.kind).index(contrast.question.kind)

    rows, spanned = [], np.empty((0, contrasts[0].matrix.shape[1]))
    for (row,) in (contrast.matrix for contrast in sorted(contrasts, key=place)):
        rest = row - spanned @ row @ spanned
        if np.linalg.norm(rest) > 1e-6 * np.linalg.norm(row):
            rows.append(row)
            spanned = np.vstack([spanned, rest / np.linalg.norm(rest)])
    return np.array(rows)
