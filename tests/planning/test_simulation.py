import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from kairoseq.design import build_design
from kairoseq.errors import InputError
from kairoseq.planning import simulate_study
from kairoseq.planning.effects import thin
from kairoseq.settings import RunSettings
from kairoseq.settings.planning import PowerSettings, SimulationSettings
from kairoseq.settings.validation import validated
from kairoseq.stats.normalise import effective_sizes

PLAIN = {"missed": 0, "covariates": 0}


def simulate(**options):
    return simulate_study(SimulationSettings(**options))


def log_levels(study):
    counts = study.counts.to_numpy(float)
    return np.log2((counts + 0.5) / effective_sizes(counts, "tmm"))


def test_the_seed_decides_everything():
    first, again, other = (simulate(genes=50, seed=seed) for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first.counts, again.counts)
    pd.testing.assert_frame_equal(first.samples, again.samples)
    assert not np.array_equal(first.counts, other.counts)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    groups=st.integers(1, 3),
    subjects=st.integers(3, 5),
    visits=st.integers(2, 6),
    dropout=st.floats(0, 0.9),
    missed=st.floats(0, 0.9),
    shape=st.sampled_from(["mixed", "linear", "random"]),
    separate_effects=st.booleans(),
)
def test_truth_is_what_the_analysis_tests(visits, **options):
    times = [visit**2 for visit in range(visits)]
    study = simulate(genes=60, changed=0.3, covariates=0, times=times, **options)
    design = build_design(study.dataset(), RunSettings(**study.options, time_model="factor"))
    effects = study.effects[:, design.layout.columns]
    coefficients = np.linalg.lstsq(design.matrix, effects.T)[0]
    np.testing.assert_allclose(design.matrix @ coefficients, effects.T, atol=1e-9)
    assert {test.question.name for test in design.tests} == {*study.truth} - {"gene_id", "shape"}
    for test in design.tests:
        false_null = np.abs(test.matrix @ coefficients).max(axis=0) > 1e-8
        np.testing.assert_array_equal(false_null, study.truth[test.question.name])


def test_separate_effects_change_the_stated_share_for_each_test():
    truth = simulate(genes=200, changed=0.2, separate_effects=True).truth
    assert list(truth[["group", "time", "interaction"]].sum()) == [40, 40, 40]


def test_counts_carry_the_effects_and_normalisation_adds_none():
    study = simulate(genes=1000, subjects=60, depth=5000, changed=0.2, **PLAIN)
    error = (log_levels(study) - study.effects).reshape(1000, 2, 60, 4).mean(axis=2)
    error -= error.mean(axis=(1, 2), keepdims=True)
    # Chance alone leaves about 0.55 / √60 in a mean of 60 subjects.
    assert error.std() < 0.075 < study.effects.std() / 4
    assert np.abs(error.mean(axis=0)).max() < 0.02


def test_unchanged_genes_give_uniform_p_values_in_a_test_of_subject_means():
    study = simulate(genes=2000, subjects=8, slope_share=0.2, **PLAIN)
    means = log_levels(study).reshape(2000, 2, 8, 4).mean(axis=3)[~study.truth["group"]]
    p = stats.ttest_ind(means[:, 0], means[:, 1], axis=1).pvalue
    assert stats.kstest(p, "uniform").pvalue > 0.01


def visit_covariance(**shares):
    options = {"subject_share": 0, "serial_share": 0, "times": "0,1,2,3", **shares}
    study = simulate(genes=500, subjects=100, groups=1, changed=0, depth=1e5, **PLAIN, **options)
    levels = log_levels(study).reshape(500, 100, 4)
    levels -= levels.mean(axis=1, keepdims=True)
    levels /= levels.std(axis=(1, 2), keepdims=True)
    return np.cov(levels.reshape(-1, 4).T)


def test_each_share_of_variance_leaves_its_own_pattern():
    assert visit_covariance()[0, 1:] == pytest.approx(0, abs=0.03)
    assert visit_covariance(subject_share=0.5)[0, 1:] == pytest.approx(0.5, abs=0.04)
    fading = 0.5 * 0.6 ** np.arange(1, 4)
    assert visit_covariance(serial_share=0.5)[0, 1:] == pytest.approx(fading, abs=0.04)
    fanning = 0.5 + 0.5 * np.arange(4) ** 2 / 3.5
    assert np.diag(visit_covariance(slope_share=0.5)) == pytest.approx(fanning, abs=0.06)


def test_dropouts_never_return():
    samples = simulate(genes=10, subjects=20, dropout=0.25, times="0,1,2,3", **PLAIN).samples
    visits = samples.groupby("subject")["time"].agg(["size", "max"])
    assert (visits["size"] < 4).sum() == 10
    assert (visits["size"] == visits["max"] + 1).all()


def test_irregular_visits_keep_their_order_and_range():
    samples = simulate(genes=10, subjects=30, jitter=1, times="0,0.01,0.05,9").samples
    assert samples["time"].nunique() > 100
    assert samples["time"].between(0, 9).all()
    assert (samples.groupby("subject")["time"].diff().dropna() > 0).all()


def test_an_outlier_is_one_noisy_sample():
    levels = log_levels(simulate(genes=1000, changed=0, outliers=1, **PLAIN))
    noise = np.sort((levels - np.median(levels, axis=1, keepdims=True)).std(axis=0))
    assert noise[-1] > 1.6 * noise[-2]


def test_thinning_plants_the_ratio_and_only_removes_reads():
    counts = np.full((2, 3), 10**6)
    thinned = thin(counts, np.array([[0, 1.0, -1], [0, 0, 0]]), np.random.default_rng(1))
    assert thinned[0] / 1e6 == pytest.approx([0.5, 1, 0.25], abs=0.003)
    assert (thinned[1] == counts[1]).all()


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        (SimulationSettings, {"times": "0,2h"}, "as numbers"),
        (SimulationSettings, {"times": "0,6,2"}, "first to last"),
        (SimulationSettings, {"times": "0,nan"}, "first to last"),
        (SimulationSettings, {"times": "4"}, "between 2 and 100"),
        (SimulationSettings, {"subject_share": 0.9}, "less than 1"),
        (SimulationSettings, {"genes": 200_000, "subjects": 1000}, "the limit is"),
        (PowerSettings, {"subjects": "1,5"}, "whole numbers from 2"),
    ],
)
def test_impossible_plans_are_refused(model, options, message):
    with pytest.raises(InputError, match=message):
        validated(model, options)


def test_cage_mates_have_their_share_of_the_variance_in_common():
    options = {"genes": 500, "subjects": 24, "changed": 0, "missed": 0, "covariates": 0}
    study = simulate_study(SimulationSettings(cage_size=3, cage_share=0.3, depth=1e4, **options))
    assert study.options["nested_in"] == "cage"
    assert study.samples.groupby("cage")["group"].nunique().tolist() == [1] * 16
    first = log_levels(study)[:, ::4]
    scaled = (first - first.mean(axis=1, keepdims=True)) / first.std(axis=1, keepdims=True)
    assert np.mean(scaled[:, ::3] * scaled[:, 1::3]) == pytest.approx(0.3, abs=0.06)


def test_randomised_groups_are_alike_at_the_first_visit():
    study = simulate_study(SimulationSettings(genes=200, randomised=True, separate_effects=True))
    assert study.options["randomised"] and study.truth["group"].any()
    assert not study.effects[:, study.samples["time"] == 0].any()
