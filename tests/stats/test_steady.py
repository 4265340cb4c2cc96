import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kairoseq.design.estimability import row_basis
from kairoseq.stats.steady import steady_profile

VISIT = np.arange(24) % 4
EFFECTS = row_basis(np.eye(4)[VISIT].T - 0.25)


@given(st.integers(0, 2**32), st.floats(0, 0.4), st.floats(1, 8), st.floats(-0.5, 0.5))
def test_a_planted_bias_is_found_among_genes_that_rise(seed, share, rise, bias):
    random = np.random.default_rng(seed)
    values = random.normal(8, 2, (800, 1)) + random.normal(0, 0.2, (800, len(VISIT)))
    values[: int(800 * share), VISIT == 3] += rise
    planted = bias * ((VISIT == 3) - 0.25)
    found = steady_profile(values + planted, np.ones(800, dtype=bool), EFFECTS)
    np.testing.assert_allclose(found @ EFFECTS.T @ EFFECTS, planted, atol=0.025)


def test_a_sample_that_is_off_in_all_genes_is_set_right_too():
    random = np.random.default_rng(0)
    planted = random.normal(0, 0.1, len(VISIT))
    values = random.normal(8, 2, (2000, 1)) + random.normal(planted, 0.2, (2000, len(VISIT)))
    found = steady_profile(values, np.ones(2000, dtype=bool), EFFECTS)
    np.testing.assert_allclose(found, planted - planted.mean(), atol=0.02)


def test_a_handful_of_genes_is_left_alone():
    values = np.random.default_rng(0).normal(VISIT, 0.2, (800, len(VISIT)))
    assert not steady_profile(values, np.arange(800) < 10, EFFECTS).any()
