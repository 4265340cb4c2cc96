"""The default method: against edgeR and limma, and on planted profiles."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import kairoseq
from kairoseq import Cancelled, InputError
from tests.profiles.studies import analyse, copies, counts, gene_list, kept_terms, peak, rise, sheet

REFERENCE = Path(__file__).parents[1] / "reference/profiles"
MODEL = {"time": "time", "group": "group", "covariate": "rin", "degree": 2}
STEPS = ["backward", "forward", "two-ways-backward", "two-ways-forward"]
ONE, TWO = sheet(groups=["A"]), sheet()
MIXED = counts(
    TWO, *(copies(0.3 * shape, 15) for shape in (rise(TWO), peak(TWO), rise(TWO, "B"))), flat=150
)
WITH_AND_WITHOUT_SUBJECTS = pytest.mark.parametrize(
    "subjects", [{}, {"subject": "animal", "bootstraps": 20}], ids=["independent", "subjects"]
)


def reference(name):
    return pd.read_csv(REFERENCE / name, sep="\t")


def test_quasi_likelihood_tests_agree_with_edger():
    edger = reference("edger.tsv")
    result = kairoseq.profiles(
        REFERENCE / "counts.tsv",
        REFERENCE / "samples.tsv",
        filter="none",
        renormalise=False,
        **MODEL,
    )
    # The two smooth their trends differently, which moves F far less than the dispersion.
    assert_allclose(result.fits["dispersion"], edger["dispersion"], rtol=0.2)
    assert result.estimates["prior_df"] == pytest.approx(edger["prior_df"][0], rel=0.05)
    screening = result.tests["profile"].sort_index()
    assert np.quantile(np.abs(screening["F"] / edger["F"] - 1), 0.95) < 0.03
    for name, column in [("profile", "p"), ("KO_vs_WT", "p_group")]:
        ours, theirs = np.log10(result.tests[name].sort_index()["P.Value"]), np.log10(edger[column])
        # Under 1e-4, ours may be as far above as the heavier tail of uneven noise.
        expected = np.clip(ours, theirs, np.maximum(theirs, -4 + 0.6 * (theirs + 4)))
        assert_allclose(ours, expected, rtol=0.03, atol=0.08)


def test_gaussian_variances_agree_with_limma():
    limma, values = reference("limma.tsv"), reference("counts.tsv").set_index("gene_id")
    missing = np.arange(values.size).reshape(values.shape, order="F") % 13 == 0
    values = np.log2(values + 0.5).mask(missing)
    result = kairoseq.profiles(values, REFERENCE / "samples.tsv", family="gaussian", **MODEL)
    assert_allclose(result.fits["s2"], limma["s2"], rtol=1e-6)
    assert_allclose(result.fits["s2_moderated"], limma["s2_moderated"], rtol=0.1)  # the trends
    assert result.estimates["prior_df"] == pytest.approx(limma["prior_df"][0], rel=0.05)


def test_depth_that_doubles_over_time_is_no_profile():
    depth = np.log(2) * ONE["time"] / 5
    assert analyse(counts(ONE, copies(depth, 200), flat=0), ONE).estimates["selected"] <= 1


def test_one_stray_count_is_no_pulse_and_two_high_replicates_are():
    samples = sheet(groups=["A"], times=range(10), replicates=2)
    changes = 0.15 * np.random.default_rng(0).standard_t(3, (1500, len(samples)))
    changes[:20, 8] += 3.5
    changes[20:40, 8:10] += 2.5
    table = counts(samples, changes, flat=0, dispersion=0.01)
    found = analyse(table, samples, clusters=1).tests["profile"].sort_index()
    assert found["P.Value"][:20].median() > 0.05
    assert (found["adj.P.Val"][20:40] <= 0.05).sum() >= 18


def test_a_single_read_is_no_profile_and_a_gene_that_is_off_is_one():
    table = counts(TWO, copies(np.where(TWO["group"] == "B", -50, 0)))
    table.iloc[20:30] = np.eye(len(TWO), dtype=int)[::4][[*range(9), 8]]
    result = analyse(table, TWO, filter="none")
    found = result.tables["profiles"]
    assert found["P.Value"][20:30].min() > 0.05
    assert kept_terms(result)["BvsA"][:20].all()
    assert found["r2"][:20].min() > 0.9
    assert result.tests["B_vs_A"].loc[range(20), "logFC"].between(-11, -7).all()
    assert np.isfinite([result.curves.mean, result.curves.margin]).all()


@WITH_AND_WITHOUT_SUBJECTS
def test_planted_terms_lists_and_clusters_are_found(subjects):
    shapes = [copies(shape) for shape in (rise(TWO), peak(TWO), rise(TWO, "B"))]
    result = analyse(counts(TWO, *shapes), TWO, degree=2, fdr=0.001, **subjects)
    kept = kept_terms(result)
    for block, terms in enumerate([["time"], ["time", "time2"], ["BvsA", "time", "timexB"]]):
        exact = kept[20 * block :][:20] == kept.columns.isin(["Intercept", *terms])
        assert exact.all(axis=1).sum() >= 19
    assert gene_list(result, "group", "A") == [f"g{gene}" for gene in range(40)]
    assert gene_list(result, "group", "BvsA") == [f"g{gene}" for gene in range(40, 60)]
    assert set(result.tables["cluster_summary"]["description"]) == {
        "rises",
        "rises, then falls",
        "flat in A; rises in B; higher in B",
    }
    slopes = result.tables["series_coefficients"].loc[40:59].groupby("group")["beta1"].median()
    assert_allclose(slopes, [0, 0.5 / np.log(2)], atol=0.05)


@WITH_AND_WITHOUT_SUBJECTS
def test_intervals_cover_the_true_curves(subjects):
    result = analyse(
        counts(TWO, copies(rise(TWO), 300), flat=300), TWO, normalise="none", **subjects
    )
    times = result.curves.grid["time"].to_numpy()
    million = result.samples["effective_size"].iloc[0] / 1e6
    truth = np.log2(200 * np.exp(0.5 * np.outer(np.arange(600) < 300, times)) / million)
    error = result.curves.mean - truth
    covered = np.abs(error - np.median(error)) <= result.curves.margin  # about CPM's constant
    assert 0.9 < covered[:300].mean() < 0.98
    assert 0.9 < covered[300:].mean() < 0.98


@pytest.mark.parametrize("step", STEPS)
def test_selection_respects_hierarchy(step):
    kept = kept_terms(analyse(MIXED, TWO, step=step, degree=2, alpha=0.3, fdr=0.5))
    needs = {"time2": ["time"], "timexB": ["time", "BvsA"], "time2xB": ["time2", "timexB"]}
    for term, lower in needs.items():
        assert kept[term].any()
        assert kept.loc[kept[term], lower].all(axis=None)


@settings(max_examples=8)
@given(
    st.sampled_from([-3.0, 100.0, 2020.0]),
    st.sampled_from([0.125, 1.0, 3600.0]),
    st.sampled_from(STEPS),
    st.sampled_from(
        [{"degree": 3}, {"time_model": "spline"}, {"subject": "animal", "bootstraps": 10}]
    ),
)
def test_the_origin_and_unit_of_time_change_nothing(shift, unit, step, options):
    moved = TWO.assign(time=(TWO["time"] + shift) * unit)
    first, second = (
        analyse(MIXED, samples, step=step, **options)
        .tables["profiles"]
        .filter(regex="^(p_|P|r2|cl)")
        for samples in (TWO, moved)
    )
    pd.testing.assert_frame_equal(first, second, rtol=1e-6)


def test_threads_and_the_order_of_genes_and_samples_change_nothing():
    first = analyse(MIXED, TWO).tables["profiles"].set_index("gene_id")
    shuffled = MIXED.sample(frac=1, random_state=0).iloc[:, ::-1]
    second = analyse(shuffled, TWO[::-1], threads=3).tables["profiles"].set_index("gene_id")
    pd.testing.assert_frame_equal(first, second.loc[first.index], rtol=1e-6)


@WITH_AND_WITHOUT_SUBJECTS
def test_a_covariate_that_drifts_with_time_is_adjusted_for(subjects):
    quality = TWO["time"] / 4 + np.random.default_rng(0).normal(0, 0.5, len(TWO))
    samples, table = TWO.assign(quality=quality), counts(TWO, copies(quality), copies(rise(TWO)))
    options = {"fdr": 0.01, **subjects}
    assert analyse(table, samples, **options).tables["profiles"]["selected"][:20].sum() > 10
    adjusted = analyse(table, samples, covariate="quality", **options).tables["profiles"]
    assert adjusted["selected"][:20].sum() <= 1
    assert adjusted["selected"][20:40].all()


def test_a_spline_is_chosen_only_where_a_quadratic_is_too_stiff():
    assert analyse(MIXED, TWO).design.time_model == "polynomial"
    spike = 2.0 * (TWO["time"] == 1)
    table = counts(TWO, copies(spike), copies(-spike))
    chosen, stiff = analyse(table, TWO), analyse(table, TWO, time_model="polynomial")
    assert chosen.design.time_model == "spline"
    assert chosen.tables["profiles"]["r2"][:40].min() > 0.7
    assert stiff.estimates["selected"] < 20


def test_a_straight_line_needs_one_term_of_a_spline():
    result = analyse(counts(ONE, copies(rise(ONE))), ONE, time_model="spline", degree=4, alpha=1e-3)
    assert kept_terms(result)[:20].sum().tolist() == [20, 20, 0, 0, 0]
    assert result.tables["profiles"]["beta_time"][:20].median() == pytest.approx(0.72, abs=0.04)


def test_groups_that_share_a_baseline_start_together():
    samples = TWO[(TWO["time"] > 0) | (TWO["group"] == "A")]
    samples = samples.assign(group=samples["group"].where(samples["time"] > 0, "start"))
    samples = samples.assign(time=samples["time"] + 7)
    result = analyse(
        counts(samples, copies(rise(samples, "B") - 3.5 * (samples["group"] == "B"))), samples
    )
    assert "BvsA" not in result.estimates["terms"]
    start = result.curves.mean[:, result.curves.grid["time"] == 7]
    assert_allclose(start[:, 0], start[:, 1])
    assert result.tables["profiles"]["selected"][:20].all()


def test_a_group_with_two_times_gets_no_curvature_of_its_own():
    samples = TWO[(TWO["group"] == "A") | TWO["time"].isin([0, 5])]
    result = analyse(counts(samples, rise(samples, "B")), samples)
    assert result.estimates["terms"] == ["Intercept", "BvsA", "time", "timexB", "time2"]
    assert any("'time2xB'" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        (sheet(times=[0]), {}, "at least two times"),
        (sheet(times=[0, 1], replicates=1), {}, "More samples"),
        (sheet(times=[0, 1, 2], replicates=1), {"degree": 2}, "Lower --degree"),
        (TWO, {"family": "gaussian", "normalise": "tmm"}, "already normalised"),
        (TWO, {"method": "masigpro", "subject": "animal"}, "repeated samples as independent"),
        (TWO, {"method": "masigpro", "covariate": "animal"}, "no covariates"),
        (TWO, {"method": "masigpro", "time_model": "spline"}, "polynomials only"),
        (TWO, {"covariate": "animal"}, "cannot be told apart"),
        (TWO, {"family": "gaussian", "min_obs": 37}, "36 samples"),
    ],
)
def test_what_cannot_be_fitted_is_explained(samples, options, message):
    with pytest.raises(InputError, match=message):
        table = counts(samples)
        analyse(np.log2(table) if "family" in options else table, samples, **options)


@pytest.mark.parametrize("stage", ["Fitting curves", "Ranking genes", "Selecting terms"])
def test_a_stage_can_be_cancelled_midway(stage):
    updates = []

    def cancel(update):
        if update.stage == stage:
            updates.append(update)
            if len(updates) == 2:
                raise Cancelled

    with pytest.raises(Cancelled):
        analyse(MIXED, TWO, progress=cancel)
    assert updates[-1].done < updates[-1].total


def test_steady_genes_stay_steady_when_a_third_of_the_genes_rise():
    table = counts(TWO, copies(rise(TWO), 150), flat=300)
    false = [
        analyse(table, TWO, renormalise=again).tables["profiles"]["selected"][150:].sum()
        for again in (True, False)
    ]
    assert false[0] <= 15
    assert false[1] > 100


def test_a_spline_is_not_drawn_swinging_between_distant_visits():
    samples = sheet(groups=["A"], times=[0, 2, 6, 24])
    result = analyse(counts(samples, copies(3.0 * (samples["time"] == 2))), samples)
    assert result.design.time_model == "spline"
    lowest = result.normalised.iloc[:20, 1:].min(axis=1)
    assert (result.curves.mean[:20].min(axis=1) >= lowest - 0.1).all()


def test_a_gene_that_is_on_at_one_visit_of_one_group_is_found():
    brief = np.where((TWO["group"] == "B") & (TWO["time"] == 2), 0, -7)
    assert analyse(counts(TWO, copies(brief)), TWO).tables["profiles"]["selected"][:20].all()
