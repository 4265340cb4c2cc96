"""A level above the subject, and values that are missing in single features."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtri

import kairoseq
from kairoseq.errors import InputError
from tests.design.sheets import irregular, parallel
from tests.gls.studies import ROLES, null_counts, table

LMER = Path(__file__).parents[1] / "reference" / "lmer"
QUICK = {"threads": 1, "bootstraps": 20, **ROLES}


def analyse(sheet, values, **options):
    values = pd.DataFrame(values, [f"g{row}" for row in range(len(values))], sheet.index)
    return kairoseq.run(values, sheet.reset_index(names="sample"), **QUICK | options)


def column(frame, name):
    return frame[name].sort_index().to_numpy()


def in_cages(sheet):
    return sheet.assign(cage=[f"c{n}" for n in pd.factorize(sheet["subject"])[0] // 3])


def test_cages_with_gaps_are_lmertests():
    options = QUICK | {"bootstraps": 100, "family": "gaussian", "nested_in": "cage"}
    result = kairoseq.run(LMER / "values.tsv", LMER / "samples.tsv", **options)
    theirs = table(LMER / "lmer.tsv")
    for name, test in result.tests.items():
        z = ndtri(np.clip([column(test, "P.Value"), theirs[name]], 1e-3, 0.999))
        assert np.corrcoef(z)[0, 1] > 0.97
        assert abs(np.mean(z[0] - z[1])) < 0.1
    share = theirs["cage"] / theirs[["cage", "subject", "residual"]].sum(axis=1)
    assert np.abs(result.fits["cage_correlation"].to_numpy() - share).mean() < 0.05


@pytest.mark.parametrize("cage_sd", [0, 0.2, 0.6])
def test_a_treatment_given_by_cage_is_tested_against_cages(cage_sd):
    sheet, random = in_cages(parallel(subjects=9)), np.random.default_rng(1)
    sizes = cage_sd * np.exp(random.normal(0, 0.5, (3000, 1)))
    levels = sizes * random.normal(size=(3000, 6))[:, pd.factorize(sheet["cage"])[0]]
    result = analyse(sheet, null_counts(sheet, 3000, lasting=0.2, change=levels), nested_in="cage")
    for test in result.tests.values():
        assert np.mean(test["P.Value"] < 0.05) == pytest.approx(0.05, abs=0.017)
        assert np.mean(test["P.Value"] < 0.01) < 0.018
    contrasts = pd.concat(result.contrasts)
    assert 0.93 < np.mean(contrasts["CI.L"] * contrasts["CI.R"] < 0) < 0.97


def normalised(sheet, features, seed=0, missing=0.2):
    random = np.random.default_rng(seed)
    values = np.log2(null_counts(sheet, features, seed) + random.random((features, len(sheet))))
    return np.where(random.random(values.shape) < missing, np.nan, values)


def test_a_feature_answers_just_the_questions_that_its_samples_can():
    sheet = parallel(subjects=5)
    values = normalised(sheet, 100, missing=0)
    values[0, (sheet["group"] == "KO") & (sheet["time"] == "24")] = np.nan
    result = analyse(sheet, values, family="gaussian")
    for name, frame in (result.tests | result.contrasts).items():
        needs_the_cell = name in result.tests or ("24" in name and not name.endswith("in_WT"))
        p = column(frame, "P.Value")
        assert np.isnan(p[0]) == needs_the_cell, name
        assert np.isfinite(p[1:]).all()


@pytest.mark.parametrize(
    ("sheet", "features", "studies"),
    [(parallel(subjects=5), 50, 30), (parallel(subjects=5), 2000, 1), (irregular(8, 15), 1000, 1)],
    ids=["panel", "proteome", "irregular"],
)
def test_gaps_keep_the_error_rate(sheet, features, studies):
    results = (
        analyse(sheet, normalised(sheet, features, seed), family="gaussian", bootstraps=40)
        for seed in range(studies)
    )
    p = pd.concat(pd.concat(each.tests) for each in results)["P.Value"].dropna()
    assert np.mean(p < 0.05) == pytest.approx(0.05, abs=0.014)
    assert np.mean(p < 0.01) < 0.016


def test_the_variance_follows_a_trend_in_the_mean():
    sheet, random = parallel(subjects=2), np.random.default_rng(0)
    means = np.linspace(2, 12, 700)[:, None]
    values = means + 2 ** (-means / 3) * random.normal(size=(700, len(sheet)))
    result = analyse(sheet, values, family="gaussian")
    assert min(result.estimates["prior_df_by_expression"]) > 15  # the trend is all there is
    p = column(result.tests["time"], "P.Value")
    assert np.mean(p[:230] < 0.1) == pytest.approx(0.1, abs=0.06)
    assert np.mean(p[-230:] < 0.1) == pytest.approx(0.1, abs=0.06)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"nested_in": "cage"}, "no level above"), ({"family": "gaussian"}, "counts")],
)
def test_rmrnaseq_refuses_both(options, message):
    sheet = parallel(subjects=6) if "family" in options else in_cages(parallel(subjects=6))
    values = normalised(sheet, 50) if "family" in options else null_counts(sheet, 50)
    with pytest.raises(InputError, match=message):
        analyse(sheet, values, method="rmrnaseq", **options)


def test_profiles_of_independent_samples_say_what_a_feature_cannot_answer():
    sheet = parallel(subjects=3)
    values = pd.DataFrame(normalised(sheet, 100, missing=0), columns=sheet.index).rename(
        "g{}".format
    )
    values.loc["g0", sheet["group"] == "KO"] = np.nan
    samples = sheet.drop(columns="subject").reset_index(names="sample")
    result = kairoseq.profiles(values, samples, time="time", group="group", family="gaussian")
    row = result.tests["KO_vs_WT"].loc[0]
    assert np.isnan(row["P.Value"]) and row["status"] != "ok"
    assert result.tests["time_in_WT"].loc[0, "status"] == "ok"
