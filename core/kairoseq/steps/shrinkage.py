"""`logFC.shrunk`: all of a gene's contrasts, shrunk together."""

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.design.model import Hypothesis
from kairoseq.engines.fit import Fit
from kairoseq.results import Results
from kairoseq.stats.shrinkage import shrink
from kairoseq.steps.step import Analysis, Section

COLUMN = "logFC.shrunk"
# What is most often nil comes first, so that it is a coordinate of its own.
_FIRST_KINDS = ("difference_of_changes", "change_from_baseline", "groups_at_visit")


def shrinkage(analysis: Analysis, results: Results) -> Section | None:
    fit = analysis.fit
    if not fit.design.contrasts:
        return None
    basis = _independent_rows(fit.design.contrasts)
    shrunk = np.full((len(results.fits), len(basis)), np.nan)  # by input row
    shrunk[fit.assay.rows] = _shrunk(fit, basis)
    contrasts, inverse = {}, np.linalg.pinv(basis)
    for contrast in fit.design.contrasts:
        table = results.contrasts[contrast.question.name].copy(deep=False)
        if COLUMN in table:
            table = table.rename(columns={COLUMN: f"{COLUMN}_input"})
        values = (shrunk @ (contrast.components[0] @ inverse))[table.index]
        # A feature with missing values may answer this contrast, and not all the others.
        if (partial := np.isnan(values) & table["logFC"].notna().to_numpy()).any():
            alone = _where_known(table[["logFC"]].to_numpy(), table[["SE"]].to_numpy(), np.eye(1))
            values[partial] = alone[partial, 0]
        table.insert(table.columns.get_loc("CI.R") + 1, COLUMN, values)
        contrasts[contrast.question.name] = table
    return Section(
        methods="Fold changes were shrunk toward their posterior means under a mixture of "
        f"multivariate normal priors over all contrasts, learnt across {results.units.feature}s "
        "(after Urbut et al. 2019).",
        contrasts=contrasts,
    )


def _shrunk(fit: Fit, basis: Floats) -> Floats:
    covariances = fit.typical_covariances(basis)
    covariances = covariances[np.isfinite(covariances).all(axis=(1, 2))]
    if not len(covariances):
        return np.full((len(fit.converged), len(basis)), np.nan)
    errors = np.sqrt(np.einsum("gii->gi", covariances))
    correlation = np.mean(covariances / errors[:, None] / errors[:, :, None], axis=0)
    return _where_known(fit.estimates(basis), fit.standard_errors(basis), correlation)


def _where_known(estimates: Floats, errors: Floats, correlation: Floats) -> Floats:
    shrunk = np.full(estimates.shape, np.nan)
    if (known := (np.isfinite(estimates + errors) & (errors > 0)).all(axis=1)).any():
        shrunk[known] = shrink(estimates[known], errors[known], correlation)
    return shrunk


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
