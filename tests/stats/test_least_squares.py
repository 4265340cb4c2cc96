import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kairoseq.stats.least_squares import GappyLeastSquares

MATRIX = np.column_stack([np.eye(4)[np.arange(12) % 4], np.arange(12)])


@given(st.integers(0, 2**32), st.floats(0, 0.8))
def test_each_row_is_fitted_on_the_samples_that_it_has(seed, missing):
    random = np.random.default_rng(seed)
    values, present = random.normal(20, 1, (8, 12)), random.random((8, 12)) > missing
    fit = GappyLeastSquares(np.linalg.qr(MATRIX).Q, present)
    residuals = fit.residuals(np.where(present, values, np.nan))
    for row, own, ours, rank in zip(values, present, residuals, fit.ranks(), strict=True):
        coefficients, _, theirs, _ = np.linalg.lstsq(MATRIX[own], row[own], rcond=1e-9)
        np.testing.assert_allclose(ours, (row - MATRIX @ coefficients) * own, atol=1e-7)
        assert rank == theirs
