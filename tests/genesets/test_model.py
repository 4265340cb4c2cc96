import numpy as np
import pytest
from scipy import stats

from kairoseq.genesets.model import ScoreModel

SERIES = 6000


def layout(sizes, visits):
    group = np.repeat(np.repeat(np.arange(len(sizes)), sizes), visits)
    subject, visit = np.divmod(np.arange(len(group)), visits)
    return subject, group, visit, np.eye(len(sizes) * visits)[group * visits + visit]


def p_values(matrix, nesting, series, hypothesis):
    model = ScoreModel.learnt(matrix, nesting, np.ones(len(matrix)), series)
    fitted = model.fit(series)
    return model.test(fitted, np.array(hypothesis, dtype=float, ndmin=2), fitted).p_value


def test_two_visits_give_the_paired_t_test():
    subject, _, _, matrix = layout([7], 2)
    rng = np.random.default_rng(0)
    series = rng.normal(size=(14, 20)) + 2 * rng.normal(size=(7, 20))[subject]
    expected = stats.ttest_rel(series[::2], series[1::2]).pvalue
    assert p_values(matrix, [subject], series, [-1, 1]) == pytest.approx(expected, rel=1e-5)


def test_groups_give_the_t_test_of_the_subjects_means():
    subject, _, _, matrix = layout([5, 5], 3)
    rng = np.random.default_rng(1)
    series = rng.normal(size=(30, 20)) + rng.normal(size=(10, 20))[subject]
    expected = stats.ttest_ind(*series.reshape(2, 5, 3, 20).mean(axis=2)).pvalue
    ours = p_values(matrix, [subject], series, [-1] * 3 + [1] * 3)
    assert ours == pytest.approx(expected, rel=1e-5)


def test_cages_give_the_t_test_of_the_cages_means():
    subject, _, _, matrix = layout([9, 9], 2)
    rng = np.random.default_rng(2)
    series = rng.normal(size=(36, 20)) + rng.normal(size=(6, 20))[subject // 3]
    expected = stats.ttest_ind(*series.reshape(2, 3, 6, 20).mean(axis=2)).pvalue
    ours = p_values(matrix, [subject, subject // 3], series, [-1, -1, 1, 1])
    assert ours == pytest.approx(expected, rel=1e-5)


HYPOTHESES = {
    "last change differs": [1, 0, 0, -1, -1, 0, 0, 1],
    "groups at the last visit": [0, 0, 0, -1, 0, 0, 0, 1],
    "time": np.tile(np.eye(4)[1:] - np.eye(4)[0], 2),
}


@pytest.mark.parametrize("hypothesis", HYPOTHESES)
@pytest.mark.parametrize("noise", ["plain", "random walk", "noisy visit", "noisy small group"])
def test_the_error_rate_holds_under_other_covariances(hypothesis, noise):
    subject, group, visit, matrix = layout([10, 6], 4)
    rng = np.random.default_rng(3)
    series = rng.normal(size=(len(subject), SERIES))
    if noise == "random walk":
        series = series.reshape(-1, 4, SERIES).cumsum(axis=1).reshape(-1, SERIES)
    loud = {"noisy visit": visit == 3, "noisy small group": group == 1}.get(noise, visit < 0)
    series[loud] *= 2.5
    series += rng.normal(size=(16, SERIES))[subject]
    seen = rng.random(len(subject)) > 0.1
    p = p_values(matrix[seen], [subject[seen]], series[seen], HYPOTHESES[hypothesis])
    assert 0.02 < np.mean(p < 0.05) < 0.07
    assert np.mean(p < 0.005) < 0.012
