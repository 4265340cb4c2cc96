"""Sharp responses are found, and never mistaken for a difference between groups."""

import numpy as np
import pandas as pd
import pytest

import kairoseq
from kairoseq.design import build_design
from kairoseq.design.estimability import rank
from kairoseq.settings import ProfileSettings
from tests.design.sheets import (
    by_name,
    coefficients,
    dataset_of,
    design_of,
    estimate,
    irregular,
    noise,
    parallel,
    sheet_of,
)
from tests.profiles.studies import analyse, copies, counts, kept_terms, sheet

THIRTEEN = parallel(times=range(13))


def profile_design(samples, **options):
    return build_design(dataset_of(samples), ProfileSettings(**options).resolved())


def after_a_baseline(first_times, subjects=30):
    """Each subject has time 0 and four times of its own, from its group's first time on."""
    random = np.random.default_rng(3)
    return sheet_of(
        (f"{group}{number}", group, time)
        for group, first in first_times.items()
        for number in range(subjects)
        for time in (0, *random.uniform(first, 30, 4).round(2))
    )


def explained_squares(design, rows, values):
    effect = rows @ coefficients(design, values)
    covariance = rows @ np.linalg.inv(design.matrix.T @ design.matrix) @ rows.T
    return effect @ np.linalg.solve(covariance, effect)


@pytest.mark.parametrize("visits", [13, 40, 80])
def test_a_fold_change_at_a_replicated_visit_is_a_difference_of_means(visits):
    samples = parallel(times=range(visits))
    design, values = design_of(samples), noise(samples)
    mean = values.groupby([samples["group"], samples["time"]]).mean()
    asked = [c.question for c in design.contrasts if c.question.kind == "groups_at_visit"]
    assert len(asked) == (visits if visits <= 60 else 5)
    for each in asked:
        expected = mean["KO", each.visit] - mean["WT", each.visit]
        assert estimate(design, each.name, values) == pytest.approx(expected)


@pytest.mark.parametrize("samples", [THIRTEEN.drop(["s3", "s20"]), irregular(12)])
@pytest.mark.parametrize("build", [design_of, profile_design])
def test_every_direction_is_a_smaller_part_of_its_hypothesis(samples, build):
    tests = [test for test in build(samples, as_is="time").tests if test.directions]
    assert len(tests) >= 2
    for test in tests:
        for part in test.directions:
            assert len(part) < len(test.matrix) == rank(np.vstack([test.matrix, part]).T)


def test_parts_that_repeat_one_another_do_not_outvote_the_line():
    samples = irregular(12)
    samples.loc[~samples.duplicated("subject"), "time"] = "0"
    test = by_name(design_of(samples, as_is="time"))["interaction"]
    whole, line, smooth, early = test.weights / test.weights.sum()
    assert line > 0.3 > max(whole, smooth, early) > min(whole, smooth, early) > 0.15


def test_a_direction_keeps_all_the_evidence_for_its_shape():
    samples = THIRTEEN.drop(columns="subject").drop(["s3", "s16", "s50"])
    design, trend = design_of(samples), samples["time"].astype(float)
    for name, values in ("time", trend), ("interaction", trend * (samples["group"] == "KO")):
        test = by_name(design)[name]
        whole, line = (explained_squares(design, rows, values) for rows in test.matrices[:2])
        assert len(test.matrices[1]) == 1
        assert line == pytest.approx(whole, rel=0.01)


@pytest.mark.parametrize("options", [{"method": "rmrnaseq"}, {"time_model": "spline"}])
def test_a_published_method_or_an_imposed_curve_has_plain_tests(options):
    assert not any(test.directions for test in design_of(THIRTEEN, **options).tests)


def test_a_shared_pulse_that_one_group_missed_is_no_difference():
    samples = after_a_baseline({"A": 0.3, "B": 5})
    time = samples["time"].astype(float)
    pulse = 2 * time * np.exp(1 - time / 1.5)

    def evidence(design, name):
        return explained_squares(design, by_name(design)[name].matrix, pulse) / 0.25**2

    assert evidence(design_of(samples, time_model="spline"), "interaction") > 30
    assert evidence(design_of(samples), "interaction") < 1
    assert evidence(design_of(samples, formula="group * time"), "interaction") < 1
    assert evidence(profile_design(samples), "B_vs_A") < 1


def test_a_baseline_among_irregular_times_has_its_own_mean():
    samples = after_a_baseline({"A": 0.3, "B": 0.3}, subjects=5)
    design, step = design_of(samples), (samples["time"] != "0.0") * 1.0
    changes = [c for c in design.contrasts if c.question.kind == "change_from_baseline"]
    assert [estimate(design, c.question.name, step) for c in changes] == pytest.approx(
        [1] * len(changes)
    )


def test_trends_steps_and_pulses_are_all_found():
    samples = sheet(groups=["A"], times=range(20), replicates=2)
    time = samples["time"]
    shapes = 0.04 * time, 1.0 * (time > 0), 1.5 * (time == 11)
    table = counts(samples, *(copies(sign * s, 10) for s in shapes for sign in (1, -1)), flat=400)
    for analysis, name in (kairoseq.run, "time"), (kairoseq.profiles, "profile"):
        result = analysis(
            table, samples.drop(columns="animal"), time="time", threads=1, bootstraps=20
        )
        found = np.bincount(result.significant_rows(name) // 20, minlength=4)
        assert found[:3].min() >= 16
        assert found[3:].sum() <= 8
        pulses = result.tests[name].loc[range(40, 50), "logFC"]
        assert pulses.mean() == pytest.approx(1.5 / np.log(2), abs=0.25)


@pytest.mark.parametrize("subjects", [{}, {"subject": "animal", "bootstraps": 20}])
def test_profiles_draws_a_pulse_and_gives_it_to_no_group(subjects):
    samples = sheet(times=range(13))
    samples = samples[(samples["group"] == "A") | ~samples["time"].isin([1, 2, 3])]
    result = analyse(counts(samples, copies(2.0 * (samples["time"] == 2))), samples, **subjects)
    assert len(result.significant_rows("B_vs_A")) <= 1
    assert kept_terms(result).filter(like="B")[:20].any(axis=1).sum() <= 1
    drawn = (
        pd.DataFrame(result.curves.mean[:20].T).groupby(list(result.curves.grid.T.values)).mean()
    )
    assert (drawn.loc["A", 2] - drawn.loc["A", 1]).mean() == pytest.approx(2 / np.log(2), abs=0.2)


@pytest.mark.parametrize(("analysis", "test"), [("run", "time"), ("profiles", "profile")])
def test_attacin_a_is_found_beside_the_smooth_genes(shared, analysis, test):
    study = shared / "data/fly_imd_dense"
    files = study / "counts.tsv.gz", study / "samples.tsv"
    table = getattr(kairoseq, analysis)(*files, time="time", threads=1, bootstraps=20).tests[test]
    attacin = table.set_index("gene_id").loc["FBgn0012042"]
    assert attacin["logFC"] > 5 and attacin["adj.P.Val"] < 0.02
    assert (table["adj.P.Val"] <= 0.05).sum() > 8000


def test_slow_noise_over_many_visits_is_no_trend():
    options = {"genes": 1500, "subjects": 4, "times": list(range(20)), "changed": 0}
    study = kairoseq.simulate(**options, covariates=0, seed=1)
    result = kairoseq.run(study.counts, study.samples, **study.options, bootstraps=10, threads=1)
    p_values = pd.concat([result.tests[name]["P.Value"] for name in ("time", "interaction")])
    assert (p_values < 0.01).mean() < 0.016


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_feature_without_one_cell_says_so_and_is_drawn_by_its_other_means():
    samples = sheet()
    values = np.log2(counts(samples, copies(0.3 * samples["time"])))
    values.iloc[0, ((samples["group"] == "B") & (samples["time"] == 2)).to_numpy()] = np.nan
    options = {"subject": "animal", "family": "gaussian", "bootstraps": 10}
    result = analyse(values, samples, **options)
    assert "missing values" in result.tables["profiles"].loc[0, "status"]
    assert result.curves.mean[0, 0] == pytest.approx(values.iloc[0, :3].mean(), abs=0.1)
    assert analyse(values, samples, degree=2, **options).tables["profiles"].loc[0, "selected"]


def test_a_change_between_scattered_times_is_about_as_precise_as_a_smooth_curves():
    random = np.random.default_rng(5)
    samples = sheet_of(
        (f"A{number}", "A", round(age + random.normal(0, 1), 2))
        for number in range(5)
        for age in (9, 15, 24, 36, 48, 72, 96, 120, 144)
    )
    options = {"contrast": "change='80' - '20'", "as_is": "time"}
    fine, smooth = design_of(samples, **options), design_of(samples, time_model="spline", **options)
    assert fine.matrix.shape[1] > 2 * smooth.matrix.shape[1]

    def variance(design):
        row = by_name(design)["change"].matrix[0]
        return row @ np.linalg.solve(design.matrix.T @ design.matrix, row)

    assert variance(fine) < 2 * variance(smooth)
    assert estimate(fine, "change", 0.1 * samples["time"].astype(float)) == pytest.approx(6)
