import numpy as np
import pytest
from scipy import stats

from kairoseq.engines.gls.null import Null, tally

DRAWS = stats.f(3, 12).rvs(400_000, random_state=1)


def null_of(draws, tail_df=None):
    return Null(tally(draws.reshape(-1, 1, 32))[0], 3, tail_df)


def test_p_values_are_the_pooled_count():
    observed = np.array([0, 0.01, 0.5, 2, 7, 15, 1e9, np.inf])
    counted = (1 + (observed[:, None] <= DRAWS).sum(axis=1)) / (1 + len(DRAWS))
    assert null_of(DRAWS).p_value(observed) == pytest.approx(counted, rel=0.02)


def test_failed_fits_do_not_count():
    assert null_of(np.concatenate([DRAWS, np.full(3200, np.nan)])).draws == len(DRAWS)


def test_the_tail_continues_beyond_the_draws_without_a_jump():
    null = null_of(DRAWS[:3200], tail_df=100)
    assert np.log10(null.p_value(stats.f(3, 12).isf([1e-3]))) == pytest.approx([-3], abs=0.4)
    assert (np.diff(null.p_value(np.geomspace(0.01, 1e4, 5000))) <= 0).all()


def test_the_far_tail_is_heavier_than_the_simulated_one():
    null, far = null_of(DRAWS, tail_df=100), stats.f(3, 12).isf([1e-4, 1e-6, 1e-9])
    assert np.log10(null.p_value(far)) == pytest.approx([-4, -5.2, -7], abs=0.45)
    assert (np.diff(null.p_value(np.geomspace(0.01, 1e4, 5000))) <= 0).all()


def test_quantiles_invert_p_values():
    null = null_of(DRAWS, tail_df=100)
    assert null.p_value(null.quantile(np.array([0.5, 0.05]))) == pytest.approx([0.5, 0.05])
