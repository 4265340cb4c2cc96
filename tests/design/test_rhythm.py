import numpy as np
import pytest

import kairoseq
from kairoseq.errors import InputError
from kairoseq.report.plots import describe
from kairoseq.steps.rhythms import cosinor
from tests.design.sheets import (
    by_name,
    coefficients,
    degrees_of_freedom,
    design_of,
    f_statistic,
    noise,
    parallel,
    shared_baseline,
    sheet_of,
)
from tests.profiles.studies import copies, counts, sheet

DAY = range(0, 24, 4)


def wave(times, peak):
    return np.cos(2 * np.pi * (times.astype(float) - peak) / 24)


def test_the_tests_are_those_of_cosinor_regression():
    from statsmodels.formula.api import ols

    samples = parallel("ABC", DAY).drop(["s2", "s30"])
    design, values = design_of(samples, period=24), noise(samples)
    data = samples.assign(y=values, c=wave(samples["time"], 0), s=wave(samples["time"], 6))
    full = ols("y ~ group * (c + s)", data).fit()
    for name, smaller in ("rhythm", "group"), ("interaction", "group + c + s"):
        theirs = full.compare_f_test(ols(f"y ~ {smaller}", data).fit())[0]
        assert f_statistic(design, name, values) == pytest.approx(theirs)
    written = design_of(samples, formula="group * (sin(2*pi*time/24) + cos((pi/12) * time))")
    assert f_statistic(written, "interaction", values) == pytest.approx(theirs)
    assert degrees_of_freedom(design)["rhythm_in_B"] == 2


def test_a_drift_over_several_cycles_is_no_rhythm():
    samples = parallel(times=range(0, 48, 4))
    design = design_of(samples, period=24)
    fitted = coefficients(design, samples["time"].astype(float) * (samples["group"] == "KO"))
    assert np.abs(by_name(design)["rhythm"].matrix @ fitted).max() < 1e-9


def test_three_times_leave_no_room_for_a_drift():
    tests = degrees_of_freedom(design_of(parallel(times=(0, 8, 40)), period=24))
    assert (tests["rhythm"], tests["group"], tests["interaction"]) == (4, 1, 2)


def test_a_shared_overtone_is_no_difference_between_groups_sampled_at_other_times():
    samples = sheet_of(
        [*parallel("A", range(0, 24, 3)).values, *parallel("B", (0, 3, 6, 15)).values]
    )
    design = design_of(samples, period=24)
    fitted = coefficients(design, wave(2 * samples["time"].astype(float), 3))
    assert np.abs(by_name(design)["interaction"].matrix @ fitted).max() < 1e-9


@pytest.mark.parametrize(
    ("samples", "period", "message"),
    [
        (parallel(times=(0, 12, 24, 36)), 24, "three or more points of the cycle"),
        (parallel(times=DAY), 1440, "in the unit of"),
        (parallel(times=[0]), 24, "at least three times"),
        (shared_baseline(times=(6, 12, 18)), 24, "cannot share a baseline"),
    ],
)
def test_times_that_cannot_show_the_rhythm_are_refused(samples, period, message):
    with pytest.raises(InputError, match=message):
        design_of(samples, period=period, subject_ids="shared")


def test_intervals_cover_the_amplitude_and_the_peak():
    covariance = np.array([[0.04, 0.025], [0.025, 0.09]])
    cosine, sine = np.random.default_rng(0).multivariate_normal([1.2, 0], covariance, 20_000).T
    scaled = 1.96**2 * covariance
    found = cosinor(cosine, sine, scaled[0, 0], scaled[1, 1], scaled[0, 1], 24)
    truth = np.where(found["peak"] > 12, 24, 0)
    missed = (found["peak.L"] > truth) | (found["peak.R"] < truth)
    assert missed.mean() == pytest.approx(0.05, abs=0.005)
    missed = (found["amplitude.L"] > 1.2) | (found["amplitude.R"] < 1.2)
    assert missed.mean() == pytest.approx(0.05, abs=0.015)
    assert np.isnan(cosinor(*np.array([[0.1], [0.1], [1], [1], [0]]), 24)["peak.L"])


@pytest.mark.parametrize("subjects", [{}, {"subject": "animal"}])
def test_planted_rhythms_are_measured_and_drawn(subjects, tmp_path):
    samples = sheet(times=DAY)
    shifted = wave(samples["time"], np.where(samples["group"] == "A", 5, 11))
    table = counts(samples, copies(shifted, 10), copies(-shifted, 10), dispersion=0.02)
    options = {"time": "time", "group": "group", "bootstraps": 20, "threads": 1, **subjects}
    kairoseq.run(table, samples, period=24, out=tmp_path / "r", **options)
    result = kairoseq.load(tmp_path / "r")
    for name in ("rhythm", "interaction"):
        assert (result.significant_rows(name) < 20).sum() == 20
    planted = result.tables["rhythms"].loc[range(10)].groupby("group")[["amplitude", "peak"]].mean()
    assert planted["peak"].tolist() == pytest.approx([5, 11], abs=0.2)
    assert planted["amplitude"].tolist() == pytest.approx([1 / np.log(2)] * 2, abs=0.06)
    swing = result.tests["rhythm_in_A"].loc[range(20), "logFC"] * np.repeat([1, -1], 10)
    assert swing.mean() == pytest.approx(2 / np.log(2), abs=0.1)
    assert [panel.title for panel in describe(result, "rhythms").panels] == ["A", "B"]


def test_the_livers_clock_genes_peak_half_a_day_apart(shared):
    study = shared / "data/liver_circadian_hfd"
    options = {"time": "time", "group": "diet", "period": 24, "bootstraps": 10, "threads": 1}
    result = kairoseq.run(study / "counts.tsv.gz", study / "samples.tsv", **options)
    clock = ["ENSMUSG00000055116.6", "ENSMUSG00000059824.4"]  # Arntl and Dbp
    assert set(clock) < set(result.tests["rhythm"]["gene_id"][:100])
    arntl, dbp = (result.tables["rhythms"].set_index("gene_id").loc[gene, "peak"] for gene in clock)
    assert (arntl.to_numpy() - dbp.to_numpy()) % 24 == pytest.approx(12, abs=1.5)
