"""Normalised values from subjects who were each sampled at times of their own."""

import numpy as np
import pandas as pd
import pytest

import kairoseq
from tests.noise.studies import called, excess


def scattered(sizes=(10, 10), visits=6):
    rng, groups = np.random.default_rng(0), np.repeat(list("ab")[: len(sizes)], sizes)
    rows = [
        (f"s{subject}", group, time)
        for subject, group in enumerate(groups)
        for time in np.sort(rng.uniform(0, 100, visits)).round(2)
    ]
    return pd.DataFrame(rows, columns=["subject", "group", "time"]).rename("x{}".format)


def noise(sheet, rng, features, lasting=0.3, passing=0.2):
    subject = pd.factorize(sheet["subject"])[0]
    values = lasting * rng.normal(size=(features, subject.max() + 1))[:, subject]
    values = values + passing * rng.normal(size=values.shape)
    return values * np.exp(rng.normal(0, 0.25, (features, 1)))


def analyse(values, sheet, **options):
    table = pd.DataFrame(values, columns=sheet.index).rename("p{}".format)
    options |= {role: role for role in sheet} | {"as_is": "time", "family": "gaussian"}
    return kairoseq.run(
        table, sheet.reset_index(names="sample"), threads=1, bootstraps=20, clusters=1, **options
    )


def test_covariances_between_the_candidates_keep_the_error_rate():
    sheet, rng = scattered((30, 30), 4), np.random.default_rng(1)
    subject, since = pd.factorize(sheet["subject"])[0], (sheet["time"].to_numpy() - 50) / 30
    values = noise(sheet, rng, 4000, lasting=np.exp(rng.normal(-1, 1.2, (4000, 1))))
    for shape in since, since**2:
        values += (
            np.exp(rng.normal(-2, 1, (4000, 1))) * rng.normal(size=(4000, 60))[:, subject] * shape
        )
    result = analyse(values, sheet, time_model="spline")
    assert result.estimates["course_distortion"] > 0.05
    assert excess(pd.concat(result.tests), 0.002) < 1.6


def test_covariances_that_are_candidates_are_not_distorted():
    sheet, rng = scattered(), np.random.default_rng(1)
    estimates = analyse(noise(sheet, rng, 1500, lasting=0.245), sheet).estimates
    assert estimates["course_distortion"] < 0.03
    assert estimates["unevenness"]["subjects"] == estimates["unevenness"]["outliers"] == 0


def test_a_few_features_whose_subjects_differ_vastly_do_not_head_the_group_test():
    sheet, rng = scattered(), np.random.default_rng(1)
    lasting = np.where(np.arange(3000) < 60, 6, 0.3)[:, None]
    result = analyse(noise(sheet, rng, 3000, lasting), sheet, time_model="spline")
    assert excess(result.tests["group"].loc[range(60)]) < 6
    errors = result.contrasts[next(iter(result.contrasts))].loc[range(60)]
    assert np.mean(errors["CI.L"] * errors["CI.R"] < 0) > 0.85


def test_subjects_that_are_noisier_than_others_are_measured():
    sheet, rng = scattered(visits=8), np.random.default_rng(1)
    logs = rng.normal(0, np.sqrt(0.5), (1500, 20))[:, pd.factorize(sheet["subject"])[0]]
    values = noise(sheet, rng, 1500, passing=0.2 * np.exp(logs / 2))
    found = analyse(values, sheet, time_model="spline").estimates["unevenness"]
    assert found["subjects"] == pytest.approx(0.5, abs=0.15)
    assert found["samples"] < 0.1


def test_features_with_gaps_have_a_say_in_the_noise():
    sheet, rng = scattered(), np.random.default_rng(1)
    shape = 1000, len(sheet)
    values = noise(sheet, rng, 1000, passing=0.2 * np.sqrt(5 / rng.chisquare(5, shape)))
    values[rng.random(shape) < 0.15] = np.nan
    assert analyse(values, sheet, time_model="spline").estimates["unevenness"]["samples"] > 0.3


def test_a_feature_that_one_subject_of_a_group_has_does_not_speak_for_it():
    sheet, rng = scattered((4, 4)), np.random.default_rng(1)
    values = noise(sheet, rng, 100)
    values[0, sheet["subject"].isin(["s5", "s6", "s7"])] = np.nan
    values[1, sheet["subject"].isin(["s6", "s7"])] = np.nan
    result = analyse(values, sheet, time_model="spline")
    for name, table in (result.tests | result.contrasts).items():
        assert np.isfinite(table.loc[0, "P.Value"]) == name.endswith("_in_a"), name
        assert np.isfinite(table.loc[1, "P.Value"])
    assert result.normalised.iloc[0, 1:].notna().sum() == 30


def test_a_contrast_follows_the_smooth_curve_except_in_features_with_a_pulse():
    sheet, rng = scattered((12,), 8).drop(columns="group"), np.random.default_rng(1)
    time, values = sheet["time"].to_numpy(), noise(sheet, rng, 1000)
    values[:200] += 0.005 * time
    values[200:220] += 3 * np.exp(-(((time - 30) / 8) ** 2))
    ours, spline = (
        analyse(values, sheet, contrast=["rise='80' - '30'", "after='60' - '95'"], time_model=model)
        for model in ("auto", "spline")
    )
    found = [np.sum(called(each.contrasts["rise"]) < 200) for each in (ours, spline)]
    assert found[0] > 0.9 * found[1] > 60
    pulses = range(200, 220)
    assert ours.contrasts["rise"].loc[pulses, "logFC"].mean() < -1.6
    invented = [
        each.contrasts["after"].loc[pulses, "logFC"].abs().mean() for each in (ours, spline)
    ]
    assert invented[0] < 0.2 and invented[1] > 2 * invented[0]
