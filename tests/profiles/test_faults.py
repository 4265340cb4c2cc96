"""Where maSigPro crashes or silently loses something, both of our methods do not."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kairoseq
from kairoseq import InputError
from tests.profiles.studies import (
    analyse,
    as_table,
    copies,
    counts,
    gene_list,
    kept_terms,
    peak,
    rise,
    sheet,
)

BOTH = pytest.mark.parametrize("method", ["masigpro", "moderated"])
STEPS = ["backward", "forward", "two-ways-backward", "two-ways-forward"]
ONE, TWO = sheet(groups=["A"]), sheet()


def noise(samples, genes=30, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, (genes, len(samples)))


def test_f6_an_intercept_near_zero_is_reported_as_fitted():
    values = noise(ONE) + rise(ONE).to_numpy()
    result = analyse(as_table(values, ONE), ONE, method="masigpro", family="gaussian", degree=1)
    assert (result.tables["profiles"]["p_Intercept"] > 0.05).sum() > 20
    intercepts = np.polyfit(ONE["time"], values.T, 1)[1]
    assert_allclose(result.tables["profiles"]["beta_Intercept"], intercepts)
    assert_allclose(result.tables["series_coefficients"]["beta0"], intercepts)


def test_f7_fractions_below_one_can_fit_perfectly():
    values = 0.05 * np.exp(rise(ONE).to_numpy() + noise(ONE) / 100)
    values[20:] *= 1000
    options = {"method": "masigpro", "normalise": "none", "filter": "none"}
    assert values[:20].max() < 1
    assert (analyse(as_table(values, ONE), ONE, **options).tables["profiles"]["r2"] > 0.999).all()


@BOTH
def test_f8_f9_every_gene_comes_back_with_a_status(method):
    values = noise(TWO)
    one_a_cell = ~TWO.duplicated(["group", "time"]) & (TWO["time"] < 3)
    values[0, ~one_a_cell] = np.nan
    values[1, 4:] = values[2] = np.nan
    values[3] = 1.5
    values[4] += TWO["time"]
    values[4] -= values[4].mean()  # sums to zero
    values[5] += TWO["time"]
    values[5, 2::4] = values[5, 1::4] = values[5, ::4] = np.nan  # fewer than there are conditions
    result = analyse(as_table(values, TWO), TWO, method=method, family="gaussian", degree=2)
    table = result.tables["profiles"]
    assert table["status"].tolist() == [
        "no residual degrees of freedom",
        "too few observed values",
        "too few observed values",
        "the same value in every sample",
        *["ok"] * 26,
    ]
    assert table.loc[[4, 5], "selected"].all()
    assert table["cluster"].notna().tolist() == table["selected"].tolist()


@BOTH
def test_f10_genes_are_known_by_position(method):
    table = counts(ONE, rise(ONE), -rise(ONE))
    table.index = pd.Index(["twin", "twin", *table.index[2:]], name="gene_id")
    found = analyse(table, ONE, method=method, degree=1).tables["profiles"]
    assert_allclose(found.loc[[0, 1], "beta_time"] / found.loc[0, "beta_time"], [1, -1], atol=0.3)
    unnamed = analyse(table.reset_index(drop=True), ONE, method=method, degree=1)
    assert unnamed.tables["profiles"]["selected"].equals(found["selected"])


@BOTH
@pytest.mark.parametrize("cluster_method", ["hclust", "kmeans", "mclust"])
@pytest.mark.parametrize("changing", [0, 1, 2, 12])
def test_f11_any_number_of_selected_genes(method, cluster_method, changing):
    table = counts(ONE, copies(rise(ONE), changing), flat=20)
    options = {"method": method, "cluster_method": cluster_method, "normalise": "none"}
    result = analyse(table, ONE.drop(columns="animal"), fdr=1e-6, **options)
    assert result.tables["clusters"].index.tolist() == list(range(changing))
    assert result.tables["cluster_summary"]["size"].sum() == changing


@BOTH
def test_f11_no_selected_gene_can_be_saved_and_opened(method, tmp_path):
    result = analyse(counts(TWO, flat=30), TWO, method=method, fdr=1e-9, report="none")
    again = kairoseq.load(result.save(tmp_path / "out"))
    assert again.tables["gene_lists"].empty
    pd.testing.assert_frame_equal(again.tables["profiles"], result.tables["profiles"])


@BOTH
def test_f11_one_gene_and_five_samples(method):
    samples = sheet(groups=["A"], times=range(5), replicates=1)
    table = counts(samples, 2 * rise(samples), flat=0, dispersion=1e-3)
    result = analyse(table, samples, method=method, normalise="none", degree=1)
    assert result.tables["profiles"]["selected"].tolist() == [True]


@BOTH
@pytest.mark.parametrize("names", [("Wild type", "KO-1"), ("Normoxia", "Hypoxia")])
def test_f11_f12_any_series_names(method, names):
    reference, other = names
    samples = sheet(groups=names)
    level = 2.0 * (samples["group"] == other)
    table = counts(samples, level, rise(samples, other), dispersion=0.005)
    options = {"method": method, "reference": reference, "fdr": 1e-4}
    assert gene_list(analyse(table, samples, **options), "group", f"{other}vs{reference}") == [
        "g0",
        "g1",
    ]
    if method == "masigpro":
        with_time = analyse(table, samples, significant_intercept="none", **options)
        assert gene_list(with_time, "group", f"{other}vs{reference}") == ["g1"]


@BOTH
@pytest.mark.parametrize("step", STEPS)
def test_f13_a_single_slope_is_reported(method, step):
    table = counts(ONE, rise(ONE), dispersion=0.005)
    lists = {"significant_intercept": "none"} if method == "masigpro" else {}
    result = analyse(table, ONE, method=method, step=step, degree=1, **lists)
    slope = 0.5 if method == "masigpro" else 0.5 / np.log(2)
    assert result.tables["profiles"].loc[0, "beta_time"] == pytest.approx(slope, rel=0.1)
    assert "g0" in gene_list(result, "group", "time")


@pytest.mark.parametrize("step", ["forward", "two-ways-forward"])
def test_f14_a_missed_peak_is_warned_of_or_found(step):
    table = counts(ONE, copies(peak(ONE)), dispersion=0.01)
    published = analyse(table, ONE.assign(time=ONE["time"] + 5), method="masigpro", step=step)
    assert not published.tables["profiles"]["selected"][:20].any()
    assert any("misses peaks" in warning for warning in published.warnings)
    assert kept_terms(analyse(table, ONE, step=step, degree=2))[:20].all(axis=None)


def test_f14_a_distant_origin_is_warned_of():
    late = ONE.assign(time=ONE["time"] + 100)
    for samples, warned in [(ONE, False), (late, True)]:
        warnings = analyse(counts(ONE, rise(ONE)), samples, method="masigpro").warnings
        assert any("where time is zero" in warning for warning in warnings) == warned


@BOTH
def test_f15_too_high_a_degree_is_refused(method):
    with pytest.raises(InputError, match=r"6 different times.*--degree=5 or less"):
        analyse(counts(ONE), ONE, method=method, degree=7)


@BOTH
@pytest.mark.parametrize("step", STEPS)
def test_f16_influential_samples_are_named(method, step):
    values = noise(ONE) + rise(ONE).to_numpy()
    values[3, -1] += 1.5
    shuffled = ONE.sample(frac=1, random_state=1)
    result = analyse(as_table(values, ONE), shuffled, method=method, family="gaussian", step=step)
    assert result.tables["influential_samples"].loc[[3]].to_numpy().tolist() == [["g3", "s17"]]


@pytest.mark.parametrize("cluster_method", ["kmeans", "mclust"])
def test_f17_clustering_is_seeded(cluster_method):
    table = counts(ONE, copies(rise(ONE), 60))

    def clusters(seed):
        result = analyse(
            table, ONE, method="masigpro", cluster_method=cluster_method, clusters=6, seed=seed
        )
        return result.tables["clusters"]["cluster"].tolist()

    assert clusters(1) == clusters(1) != clusters(2)


def test_f17_the_clustered_data_can_be_chosen():
    wobble = np.tile([1.0, -1.0, 0.0], 6)  # among replicates, so no curve sees it
    slopes = np.repeat([[1.0], [-1.0]], 10, axis=0) * ONE["time"].to_numpy()
    values = noise(ONE, 20) + slopes + 3 * np.tile([[1.0], [-1.0]], (10, 1)) * wobble

    def clusters(data):
        options = {"method": "masigpro", "family": "gaussian", "rsq": 0, "degree": 1}
        result = analyse(as_table(values, ONE), ONE, cluster_data=data, clusters=2, **options)
        return result.tables["clusters"]["cluster"].tolist()

    assert clusters("observed") == [1, 2] * 10
    assert clusters("fitted") == clusters("coefficients") == [1] * 10 + [2] * 10


@BOTH
def test_f17_curves_are_those_of_the_count_model(method):
    result = analyse(counts(ONE, peak(ONE), dispersion=0.002), ONE, method=method)
    drawn = np.interp(ONE["time"], result.curves.grid["time"], result.curves.mean[0])
    assert_allclose(drawn, result.normalised.loc[0, ONE["sample"]].astype(float), atol=0.35)
