"""Each group's fitted mean over time, in the full model."""

import numpy as np

from kairoseq.results import Curves, Results
from kairoseq.steps.step import Analysis, Section


def fitted_means(analysis: Analysis, results: Results) -> Section:
    fit = analysis.fit
    mean, margin = fit.means(fit.coefficients, fit.margins(fit.design.grid_matrix))
    # Gaps may leave coefficients open, and yet settle most of the means.
    if (gappy := np.isnan(fit.coefficients).any(axis=1) & fit.converged).any():
        mean[gappy] = fit.estimates(fit.design.grid_matrix)[gappy]
    return Section(curves=Curves(fit.design.grid, mean[fit.converged], margin[fit.converged]))
