import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kairoseq.stats.shrinkage import shrink

CORRELATION = (np.eye(3) + 1) / 2  # of three changes from one baseline


def observed(truth, rng):
    errors = np.exp(rng.normal(-1, 0.3, (len(truth), 1))) * np.ones(3)
    noise = rng.multivariate_normal(np.zeros(3), CORRELATION, len(truth))
    return truth + errors * noise, errors


def error(estimates, truth):
    return np.mean((estimates - truth) ** 2)


def test_modest_effects_are_close_to_their_posterior_mean_under_the_true_prior():
    rng = np.random.default_rng(0)
    shape = np.array([1.0, 2, -1])
    truth = rng.normal(0, 0.5, (5000, 1)) * shape
    estimates = truth + rng.multivariate_normal(np.zeros(3), CORRELATION, len(truth))
    prior = 0.5**2 * np.outer(shape, shape)
    best = estimates @ np.linalg.solve(prior + CORRELATION, prior)
    ours = shrink(estimates, np.ones_like(truth), CORRELATION)
    assert error(ours, truth) < 1.25 * error(best, truth) < 0.25 * error(estimates, truth)


def test_visits_inform_each_other():
    rng = np.random.default_rng(1)
    truth = rng.normal(0, 1, (4000, 1)) * [1, 0.2, -1] * (rng.random((4000, 1)) < 0.3)
    estimates, errors = observed(truth, rng)
    alone = np.hstack([shrink(estimates[:, [n]], errors[:, [n]], np.eye(1)) for n in range(3)])
    assert error(shrink(estimates, errors, CORRELATION), truth) < 0.5 * error(alone, truth)


@pytest.mark.parametrize(
    ("share", "size", "most"), [(0, 0, 0.02), (0.1, 1, 0.3), (1, 0.3, 0.5), (1, 8, 1.02)]
)
def test_never_worse_than_the_raw_estimates(share, size, most):
    rng = np.random.default_rng(2)
    truth = rng.normal(0, size, (3000, 3)) * (rng.random((3000, 1)) < share)
    estimates, errors = observed(truth, rng)
    assert error(shrink(estimates, errors, CORRELATION), truth) < most * error(estimates, truth)


def test_a_lone_strong_gene_keeps_its_own_shape():
    rng = np.random.default_rng(3)
    truth = rng.normal(0, 1, (2000, 1)) * [1.0, 1, 1]
    truth[0] = [6, -6, 0]
    estimates, errors = observed(truth, rng)
    assert shrink(estimates, errors, CORRELATION)[0] == pytest.approx(estimates[0], abs=0.2)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(1, 900), st.integers(1, 8), st.sampled_from([0, 1, 1e4]), st.integers(0, 99))
def test_order_sign_and_unit_change_nothing(genes, size, scale, seed):
    rng = np.random.default_rng(seed)
    estimates = scale * rng.standard_t(3, (genes, size))
    errors, order = rng.uniform(0.5, 2, (genes, size)), rng.permutation(genes)
    shrunk = shrink(estimates, errors, np.eye(size))
    turned = shrink(-2 * estimates[order], 2 * errors[order], np.eye(size))
    assert np.allclose(turned, -2 * shrunk[order], atol=1e-4)
    lengths = (np.linalg.norm(each / errors, axis=1) for each in (shrunk, estimates))
    assert np.all(next(lengths) <= next(lengths) * (1 + 1e-6))


def test_genes_that_change_beyond_doubt_keep_their_raw_values():
    rng = np.random.default_rng(4)
    estimates, errors = observed(rng.normal(0, 2, (2000, 1)) * [1.0, 2, -1], rng)
    strong = np.abs(estimates / errors)[:, 1] > 12
    moved = np.abs(shrink(estimates, errors, CORRELATION) - estimates) / errors
    assert strong.sum() > 100 and moved[strong].max() < 0.05 < moved[~strong].mean()
