"""Nothing changes in these studies, but their noise is not the model's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import kairoseq
from benchmarks.profiles.simulation import Recipe, simulate
from kairoseq.analyses import analyse_study
from kairoseq.progress import Progress
from kairoseq.settings import RunSettings
from tests.noise.studies import analyse, excess, log_means, sheet_of

COMMANDS = [kairoseq.run, kairoseq.profiles]


def independent(times, groups="a"):
    """A sheet without subjects, and one with which to draw its samples."""
    rows = [(group, time) for group in groups for time in times]
    sheet = pd.DataFrame(rows, columns=["group", "time"]).rename("x{}".format).rename_axis("sample")
    return sheet[["time"] if len(groups) == 1 else sheet.columns], sheet.assign(subject=sheet.index)


@pytest.mark.parametrize("command", COMMANDS)
def test_heavy_tails_do_not_pass_for_changes_in_a_cell_of_one(command):
    sheet, drawn = independent([0] * 8 + [1] * 8 + [2])
    rng = np.random.default_rng(1)
    passing = 0.4 / np.sqrt(rng.chisquare(4, (4000, len(sheet))))
    result = analyse(log_means(drawn, rng, 4000, 0, passing, level=10), sheet, rng, command)
    assert result.estimates["unevenness"]["samples"] > 0.3
    assert excess(next(iter(result.tests.values())), 0.002) < 2


def test_even_noise_is_left_even():
    sheet, rng = sheet_of(), np.random.default_rng(1)
    found = analyse(log_means(sheet, rng, level=10), sheet, rng).estimates["unevenness"]
    assert found.pop("noisiest_group") == found.pop("noisiest_visit") == 1
    assert not any(found.values())


def test_a_small_group_that_varies_more_only_after_treatment():
    sheet, rng = sheet_of((12, 3), visits=4), np.random.default_rng(1)
    passing = 0.2 + 0.3 * ((sheet["group"] == "b") & (sheet["time"] == 3)).to_numpy()
    result = analyse(log_means(sheet, rng, 2000, passing=passing), sheet, rng)
    assert excess(result.contrasts["time3_vs_time0_in_b"]) < 2
    assert excess(result.tests["interaction"]) < 2


def test_two_subjects_under_a_spline_vary_as_much_as_the_others():
    sheet, rng = sheet_of((12, 2), visits=8), np.random.default_rng(1)
    logs = log_means(sheet, rng, lasting=0.6)
    result = analyse(logs, sheet, rng, time_model="spline", spline_df=2)
    variances = result.estimates["group_variances"]
    assert 0.88 < variances["b"] / variances["a"] < 1.15
    assert excess(result.tests["group"]) < 1.8


def test_two_subjects_are_not_trusted_for_being_alike():
    sheet, rng = sheet_of((8, 2)), np.random.default_rng(1)
    logs = log_means(sheet, rng, 500, level=10)
    logs[:, -3:] += 0.5 * (logs[:, -6:-3] - logs[:, -3:])  # a quarter of the variance
    variances = analyse(logs, sheet, rng).estimates["group_variances"]
    assert 0.5 < variances["b"] / variances["a"] < 0.85


@pytest.mark.parametrize(
    ("command", "name"), [(kairoseq.run, "interaction"), (kairoseq.profiles, "b_vs_a")]
)
def test_genes_that_are_noisy_only_in_the_last_visits(command, name):
    sheet, drawn = independent([*range(21), 30, 45, 60], "ab")
    rng = np.random.default_rng(1)
    passing = np.full((3000, len(sheet)), 0.15)
    passing[:100, sheet["time"] > 17] = 1.0
    result = analyse(log_means(drawn, rng, 3000, 0, passing, level=10), sheet, rng, command)
    assert (result.tests[name]["P.Value"].loc[range(100)] < 0.002).sum() <= 4


def test_a_lone_sample_gets_heavy_tails_when_nothing_can_check_it():
    sheet, drawn = independent([0, 0, 0, 1, 2])
    rng = np.random.default_rng(1)
    passing = np.full((3000, 5), 0.2)
    passing[:, 3:] *= np.sqrt(5 / rng.chisquare(5, (3000, 2)))
    result = analyse(log_means(drawn, rng, 3000, 0, passing, level=10), sheet, rng)
    assert excess(result.tests["time"]) < 1.7


def test_samples_of_few_cells_count_for_less():
    sheet, rng = sheet_of((8, 8), visits=2), np.random.default_rng(1)
    cells = np.where(np.arange(len(sheet)) // 2 % 2, 400, 10)
    logs = log_means(sheet, rng, 600, 0, np.sqrt(0.02 + 0.4 / cells), level=11)
    counts = pd.DataFrame(rng.poisson(np.exp2(logs)), columns=sheet.index).rename("g{}".format)
    dataset = kairoseq.check(counts, sheet.reset_index(), **{role: role for role in sheet}).dataset
    settings = RunSettings(threads=1, bootstraps=10, clusters=1).resolved()
    errors = [
        next(iter(analyse_study(each, settings, Progress()).contrasts.values()))["logFC"].std()
        for each in (dataset, replace(dataset, cells=cells))
    ]
    assert errors[1] < 0.95 * errors[0]


def test_a_curve_through_single_samples_keeps_its_power_on_even_noise():
    sheet, drawn = independent(range(6))
    rng = np.random.default_rng(1)
    logs = log_means(drawn, rng, 2000, 0, 0.15, level=10)
    logs[:100] += np.outer(np.resize([0.3, -0.3], 100), sheet["time"])
    p = analyse(logs, sheet, rng, kairoseq.profiles).tests["profile"]["adj.P.Val"]
    assert (p.loc[range(100)] <= 0.05).sum() > 60


@pytest.mark.parametrize("scenario", "BC")
def test_a_response_that_the_curve_misses_is_not_taken_for_uneven_noise(scenario):
    study = simulate(Recipe(scenario, series=1, replicates=1), seed=1)
    result = kairoseq.profiles(study.counts, study.samples, **study.options, clusters=1)
    true, false = study.score(result.tables["profiles"]["selected"].to_numpy())
    assert true > 700 and false < 0.05 * true


@pytest.mark.parametrize("command", COMMANDS)
def test_an_outlier_at_the_end_of_a_few_single_samples_is_no_trend(command):
    sheet, drawn = independent(range(6))
    rng = np.random.default_rng(1)
    passing = 0.4 / np.sqrt(rng.chisquare(4, (6000, 6)))
    result = analyse(log_means(drawn, rng, 6000, 0, passing, level=10), sheet, rng, command)
    assert excess(next(iter(result.tests.values())), 0.002) < 2


def test_a_few_genes_with_outliers_are_seen_beside_even_ones():
    sheet, rng = sheet_of((10, 10), visits=4), np.random.default_rng(1)
    logs = log_means(sheet, rng, 3000, level=10)
    logs[np.arange(150), rng.integers(len(sheet), size=150)] += 3
    assert analyse(logs, sheet, rng).estimates["unevenness"]["outliers"] > 0.02


def test_an_odd_subject_in_a_small_group_is_no_group_difference():
    sheet, rng = sheet_of((14, 2)), np.random.default_rng(1)
    lasting = 0.6 / np.sqrt(rng.chisquare(3, (6000, 16)))[:, pd.factorize(sheet["subject"])[0]]
    result = analyse(log_means(sheet, rng, 6000, lasting, 0.1, level=10), sheet, rng)
    assert result.estimates["unevenness"]["levels"] > 0.3
    assert excess(result.tests["group"], 0.002) < 2
