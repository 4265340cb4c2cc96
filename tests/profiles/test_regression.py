"""The regression kernel against statsmodels and a general optimiser."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from kairoseq.engines.glm.regression import Regression

TIME, GROUP = np.tile(np.linspace(0, 1, 8), 2), np.repeat([0.0, 1.0], 8)
MATRIX = np.column_stack([TIME**power * level for power in range(3) for level in (1, GROUP)])
OFFSET = np.sin(np.arange(16.0)) / 2


def regression(values, dispersion, matrix=MATRIX):
    values = np.asarray(values, dtype=float)
    return Regression(values, matrix, OFFSET, np.full(len(values), dispersion), 2, lambda: None)


@given(st.integers(0, 10**6), st.sampled_from([1e-3, 0.1, 2.0]))
def test_counts_on_any_columns_agree_with_statsmodels(seed, dispersion):
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    random = np.random.default_rng(seed)
    values = 1 + random.negative_binomial(4, 0.05, (40, 16))
    included = random.random((40, 6)) < 0.7
    included[:, 0] = True
    fits = regression(values, dispersion).fit(None, included, np.eye(6))
    for gene in (0, 39):
        own = included[gene]
        family = families.NegativeBinomial(alpha=dispersion)
        theirs = GLM(values[gene], MATRIX[:, own], family, offset=OFFSET).fit(tol=1e-13)
        assert_allclose(fits.coefficients[gene, own], theirs.params, atol=1e-5)
        assert_allclose(np.sqrt(fits.variances[gene, own]), theirs.bse, rtol=1e-5)
        assert fits.deviance[gene] == pytest.approx(theirs.deviance, rel=1e-8)
        assert fits.pearson[gene] == pytest.approx(theirs.pearson_chi2, rel=1e-5)
        assert not fits.coefficients[gene, ~own].any()


@given(
    st.lists(st.sampled_from([0, 0, 0, 0, 0, 1, 3, 400, 10**6]), min_size=16, max_size=16),
    st.sampled_from([1e-4, 0.1, 10.0]),
)
def test_no_optimiser_beats_the_fit_of_sparse_and_wild_counts(counts, dispersion):
    y, size = np.array(counts, dtype=float), 1 / dispersion

    def loss(beta):
        predictor = MATRIX @ beta + OFFSET
        return np.sum((y + size) * np.logaddexp(predictor, np.log(size)) - y * predictor)

    fits = regression([y], dispersion).fit()
    ours = fits.coefficients[0]
    assert fits.converged.all()
    best = min(minimize(loss, start).fun for start in (ours, np.zeros(6)))
    assert loss(ours) <= best + 1e-4 + 1e-12 * abs(best)


def test_gaussian_values_with_a_group_missing():
    values = np.random.default_rng(0).normal(size=(1, 16))
    values[0, 8:] = values[0, 2] = np.nan
    fits = regression(values, np.nan).fit()
    seen = ~np.isnan(values[0])
    expected, squares = np.linalg.lstsq(MATRIX[seen, ::2], values[0, seen])[:2]
    assert_allclose(fits.coefficients[0, ::2], expected)
    assert np.isnan(fits.coefficients[0, 1::2]).all()
    assert (fits.deviance[0], fits.residual_df[0]) == (pytest.approx(squares[0]), 4)


def test_powers_of_calendar_years_lose_little():
    values = np.random.default_rng(0).poisson(50, (5, 16))
    years = regression(values, 0.1, np.vander(2015 + 7 * TIME, 3, increasing=True)).fit()
    assert_allclose(years.deviance, regression(values, 0.1, MATRIX[:, ::2]).fit().deviance, 1e-6)
