"""Each group's fitted mean over time, in the full model."""

from kairoseq.results import Curves, Results
from kairoseq.steps.step import Analysis, Section


def fitted_means(analysis: Analysis, results: Results) -> Section:
    fit = analysis.fit
    mean, margin = fit.means(fit.coefficients, fit.margins(fit.design.grid_matrix))
    return Section(curves=Curves(fit.design.grid, mean[fit.converged], margin[fit.converged]))
