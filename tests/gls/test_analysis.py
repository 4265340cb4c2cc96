"""Both methods, end to end, on studies whose truth is known."""

import numpy as np
import pandas as pd
import pytest

from kairoseq.errors import InputError
from tests.design.sheets import irregular, parallel, shared_baseline, sheet_of
from tests.gls.studies import null_counts, run

SHEET = parallel(subjects=4)
both_methods = pytest.mark.parametrize("method", ["moderated", "rmrnaseq"])


def tables(results):
    return pd.concat(results.tests | results.contrasts)


def false_positive_rates(results):
    return np.array([np.mean(test["P.Value"] < 0.05) for test in results.tests.values()])


@both_methods
def test_threads_and_the_order_of_the_input_change_nothing(method):
    counts = null_counts(SHEET, genes=5000)  # several chunks
    first = tables(run(SHEET, counts, method=method))
    pd.testing.assert_frame_equal(
        tables(run(SHEET, counts, method=method, threads=3)), first, check_exact=True
    )
    reversed_ = tables(run(SHEET[::-1], counts[::-1, ::-1], method=method))
    np.testing.assert_allclose(reversed_["P.Value"], first["P.Value"], rtol=1e-6)
    assert not tables(run(SHEET, counts, method=method, seed=2)).equals(first)


@both_methods
def test_genes_without_variance_keep_their_row_and_a_reason(method):
    counts = null_counts(SHEET, genes=100)
    counts[:3] = [[0], [50], [0]]
    counts[2] = 40 + 10 * pd.factorize(SHEET["subject"])[0]
    results = run(SHEET, counts, method=method, filter="none")
    assert list(results.fits["status"][:4]) == [
        "no reads",
        "the same count in every sample",
        "constant within every subject",
        "ok",
    ]
    assert len(results.tests["time"]) == 97
    assert tables(results)["P.Value"].between(0, 1).all()


@both_methods
@pytest.mark.parametrize(
    "sheet",
    [
        irregular(subjects=12),
        shared_baseline(donors=4),
        parallel(times=range(40), subjects=3),
        sheet_of((f"p{n}", tissue, n % 3) for n in range(12) for tissue in ("liver", "lung")),
    ],
    ids=["irregular", "shared baseline", "forty visits", "paired within a time"],
)
def test_a_lasting_level_that_car1_lacks_causes_no_false_positives(method, sheet):
    results = run(sheet, null_counts(sheet, genes=1000), method=method, bootstraps=10)
    assert false_positive_rates(results).max() < 0.08


def test_two_samples_at_one_visit_are_modelled_by_the_default_and_named_by_rmrnaseq():
    sheet = sheet_of([*SHEET.to_numpy(), SHEET.iloc[0]])
    counts = null_counts(sheet)
    assert false_positive_rates(run(sheet, counts)).max() < 0.08
    with pytest.raises(InputError, match="'s0', 's24'"):
        run(sheet, counts, method="rmrnaseq")


def test_only_the_noisy_sample_is_weighted_down():
    passing = np.where(SHEET.index == "s5", 0.8, 0.2)
    weights = run(SHEET, null_counts(SHEET, passing=passing)).samples["quality_weight"]
    assert weights["s5"] < 0.4
    assert (weights.drop("s5") == 1).all()


def test_contrasts_at_a_noisier_visit_keep_their_error_rate():
    passing = np.where(SHEET["time"] == "6", 0.35, 0.2)
    results = run(SHEET, null_counts(SHEET, genes=3000, passing=passing))
    for contrast in results.contrasts.values():
        assert np.mean(contrast["P.Value"] < 0.05) == pytest.approx(0.05, abs=0.02)


def test_steady_genes_stay_steady_when_a_fifth_of_the_genes_rise():
    sheet = parallel(subjects=12)
    rising = np.arange(1500) < 300
    change = 0.7 * rising[:, None] * (sheet["time"] == "24").to_numpy()
    counts = null_counts(sheet, len(rising), change=change)

    def steady_genes_with_small_p(**options):
        p = run(sheet, counts, **options).tests["time"]["P.Value"].sort_index()
        return np.mean(p[~rising] < 0.05)

    assert steady_genes_with_small_p() == pytest.approx(0.05, abs=0.02)
    assert steady_genes_with_small_p(renormalise=False) > 0.12


def test_genes_that_are_mostly_zeros_have_no_say_in_the_library_sizes():
    depth = np.log(3) * (SHEET["time"] == "24").to_numpy()
    counts = null_counts(SHEET, change=depth)
    sparse = np.random.default_rng(1).poisson(0.05 * np.exp(depth), (3000, len(SHEET)))
    results = run(SHEET, np.vstack([counts, sparse]), filter="none")
    sizes = np.log(results.samples["effective_size"]).groupby(results.samples["visit"]).mean()
    assert sizes["24"] - sizes["0"] == pytest.approx(np.log(3), abs=0.03)


def test_a_small_group_that_varies_more_keeps_its_error_rate():
    sheet = parallel(subjects=12)
    small = sheet["group"] == sheet["group"].iloc[-1]
    sheet = sheet[~small | sheet["subject"].isin(sheet["subject"][small].unique()[:4])]
    spread = np.where(small[sheet.index], 1.5, 1)
    results = run(sheet, null_counts(sheet, 3000, lasting=0.3 * spread, passing=0.2 * spread))
    np.testing.assert_allclose(false_positive_rates(results), 0.05, atol=0.02)
    calm, lively = sorted(results.estimates["group_variances"].values())
    assert lively / calm == pytest.approx(1.5**2, rel=0.15)


def test_distortion_is_found_only_where_genes_have_covariances_of_their_own():
    sheet, random = parallel(times=range(4), subjects=6), np.random.default_rng(0)
    assert run(sheet, null_counts(sheet, genes=1500)).estimates["distortion"] < 0.02
    own = np.exp(random.normal(0, 0.6, (1500, 4)))[:, sheet["time"].astype(int)]
    results = run(sheet, null_counts(sheet, genes=1500, passing=0.3 * own))
    assert results.estimates["distortion"] > 0.05
    assert false_positive_rates(results).max() < 0.07


@both_methods
def test_an_interval_excludes_zero_exactly_when_p_is_below_five_percent(method):
    contrasts = pd.concat(run(SHEET, null_counts(SHEET), method=method).contrasts)
    excludes = contrasts["CI.L"] * contrasts["CI.R"] > 0
    assert excludes.any()
    assert excludes.equals(contrasts["P.Value"] < 0.05)


def test_min_lfc_is_a_test_against_the_threshold():
    # As many genes fall as rise, by the threshold itself or by three times as much.
    size = np.tile([0] * 6 + [0.5, -0.5] * 2 + [1.5, -1.5], 200)
    change = np.log(2) * size[:, None] * (SHEET["time"] == "24").to_numpy()
    results = run(SHEET, null_counts(SHEET, len(size), change=change), min_lfc=0.5)
    name = next(
        q.name
        for q in results.questions.values()
        if (q.kind, q.visit) == ("change_from_baseline", "24")
    )
    called = results.contrasts[name]["P.Value"].sort_index() < 0.05
    rates = called.groupby(np.abs(size)).mean()
    assert rates[0] < 0.005
    assert rates[0.5] == pytest.approx(0.05, abs=0.025)
    assert rates[1.5] > 0.9


def test_time_positions_of_seven_visits_are_recovered():
    truth = np.array([0.15, 0.6, 1, 0.8, 0.45, 0.3, 0])
    sheet, random = parallel(times=range(7), subjects=6), np.random.default_rng(0)
    root = np.linalg.cholesky(0.1 ** np.abs(truth[:, None] - truth))
    serial = (random.normal(size=(1000, 12, 7)) @ root.T).reshape(1000, -1)
    counts = null_counts(sheet, 1000, lasting=0, passing=0, change=serial)
    found = run(sheet, counts, method="rmrnaseq", bootstraps=10).time_positions
    assert list(found.values()) == pytest.approx(truth, abs=0.03)


@pytest.mark.parametrize(
    ("genes", "options", "message"),
    [
        (5, {}, "at least 10"),
        (50, {"time_positions": "0,1"}, "3 different numbers"),
        (50, {"time_positions": "0,1,1", "method": "rmrnaseq"}, "3 different numbers"),
        (50, {"time_positions": "guess"}, "estimate, observed"),
    ],
)
def test_refusals(genes, options, message):
    with pytest.raises(InputError, match=message):
        run(SHEET, null_counts(SHEET, genes), **options)


def test_an_unstructured_correlation_needs_enough_subjects():
    sheet = parallel(times=range(6), subjects=3)
    with pytest.raises(InputError, match="more subjects"):
        run(sheet, null_counts(sheet, 50), method="rmrnaseq", correlation="unstructured")


def test_a_fit_that_fails_keeps_its_row_and_spares_the_others():
    sheet = parallel(times=range(4), subjects=4)
    counts = null_counts(sheet, genes=200)
    # With two visits exactly alike, the unstructured likelihood rises without bound.
    counts[0, 1::4] = counts[0, ::4]
    options = {"method": "rmrnaseq", "correlation": "unstructured", "normalise": "none"}
    results = run(sheet, counts, bootstraps=10, **options)
    assert results.fits["status"][0] == "the fit did not converge"
    assert (results.fits["status"] == "ok").sum() == len(results.tests["time"]) > 190
    assert tables(results)["P.Value"].between(0, 1).all()
