"""Covariates, traits, and columns in the wrong role."""

import numpy as np
import pandas as pd
import pytest

from kairoseq.layout import guess_columns
from tests.layout.studies import answered, asked, counts_for, course, layout_for, notes

RNG = np.random.default_rng


def for_subjects(sheet, values):
    return np.asarray(values)[pd.factorize(sheet["subject"])[0]]


def is_categorical(layout, name):
    return layout.covariates[name].dtype == "category"


@pytest.mark.parametrize("labels", [(1, 2, 3), (101, 102, 205), (20240115, 20240301, 20240302)])
def test_a_few_whole_numbers_are_categories_unless_said_otherwise(labels):
    sheet = course().assign(Charge=RNG(0).choice(labels, 24))
    assert is_categorical(layout := layout_for(sheet, covariate="Charge"), "Charge")
    assert "--numeric=Charge" in notes(layout)
    assert not is_categorical(layout_for(sheet, numeric="Charge"), "Charge")
    assert "Charge" in layout_for(sheet, formula="~ group*time + Charge").labelled
    assert "Charge" not in layout_for(sheet, formula="~ group*time*Charge").labelled


@pytest.mark.parametrize("seed", range(3))
def test_many_whole_numbers_are_categories_if_a_slope_does_not_explain_them(seed):
    sheet = course(subjects=10).assign(x=RNG(seed).integers(1, 15, 60))
    assert is_categorical(layout_for(sheet, counts_for(sheet, x=0.2), covariate="x"), "x")
    sloping = counts_for(sheet) * np.exp2(np.outer(RNG(1).normal(0, 0.05, 300), sheet["x"]))
    assert not is_categorical(layout_for(sheet, sloping.round(), covariate="x"), "x")


def test_ages_in_whole_years_are_a_slope():
    sheet = course()
    sheet["age"] = for_subjects(sheet, [31, 45, 45, 52, 28, 31, 60, 47])
    assert not is_categorical(layout_for(sheet, covariate="age"), "age")


def test_numbers_that_only_a_slope_could_adjust_for_raise_a_question():
    sheet = course()
    sheet["x"] = for_subjects(sheet, [1, 1, 2, 2, 3, 3, 4, 4])
    assert not is_categorical(answered(sheet, covariate="x"), "x")
    assert answered(sheet, covariate="x", choice=1).covariates.empty


@pytest.mark.parametrize("digits", [2, 3, 6])
def test_one_of_the_fractions_of_a_whole_is_left_out(digits):
    parts = RNG(0).dirichlet([8, 5, 3, 1], 24).round(digits)
    sheet = course().join(pd.DataFrame(parts, columns=list("abcd")))
    assert layout_for(sheet, covariate=list("abcd")).covariates.shape[1] == 3
    assert layout_for(sheet, covariate=list("abc")).covariates.shape[1] == 3


def test_a_weight_in_two_units_counts_once_and_correlated_measures_twice():
    kg = RNG(0).normal(70, 10, 24).round(1)
    sheet = course().assign(kg=kg, lb=(kg * 2.2046).round(), bmi=kg / 3 + RNG(1).normal(0, 1, 24))
    assert list(layout_for(sheet, covariate=["kg", "lb", "bmi"]).covariates) == ["kg", "bmi"]


@pytest.mark.parametrize("gap", ["", "NA"])
@pytest.mark.parametrize("role", ["covariate", "trait"])
def test_a_subjects_value_on_one_row_holds_for_all(gap, role):
    sheet = course()
    ages = for_subjects(sheet, RNG(0).uniform(20, 60, 8).round(1))
    layout = layout_for(sheet.assign(x=np.where(sheet["time"] == "2", ages, gap)), **{role: "x"})
    values = layout.trait if role == "trait" else layout.covariates["x"]
    assert values[[f"s{n}" for n in sheet.index]].tolist() == ages.tolist()
    assert not layout.trait_within


def test_a_gap_in_what_changes_between_visits_is_not_filled():
    rin = ["", *RNG(0).uniform(6, 9, 15).round(1)]
    assert "blank" in str(asked(course((0, 2)).assign(rin=rin), covariate="rin"))


def test_a_trait_must_be_a_measurement_that_varies():
    assert layout_for(course().assign(x=range(24)), trait="x").trait_within
    assert "--group" in str(asked(course().assign(x=["low", "high"] * 12), trait="x"))
    assert "the same in every sample" in str(asked(course().assign(x=1), trait="x"))


@pytest.mark.parametrize(
    "ids",
    [
        [f"GSM{1368273 + n}" for n in range(24)],
        [f"lib_{7 * n}" for n in range(24)],
        list(range(1, 25)),
        [f"{'ab'[n // 12]}_{n % 3}_r{n // 3}" for n in range(24)],
    ],
)
def test_ids_are_not_times(ids):
    sheet = course().assign(code=ids)
    assert "as ids are" in str(asked(sheet, time="code"))
    assert "as ids are" in str(asked(sheet, time="sample", subject=None, group=None))
    assert answered(sheet, time="code").visits == ("0", "2", "6")


@pytest.mark.parametrize("times", [range(10), [f"T{n}" for n in range(10)], np.arange(10) ** 2])
def test_a_single_series_may_have_a_time_of_its_own_for_each_sample(times):
    sheet = course(times, ["a"], 1).drop(columns=["subject", "group"])
    assert len(layout_for(sheet.rename(columns={"time": "x"}), time="x").visits) == 10


def test_swapped_subject_and_time_are_put_back():
    assert answered(course(), subject="time", time="subject").visits == ("0", "2", "6")


def test_donors_are_not_days():
    sheet = course().drop(columns="time").rename(columns={"subject": "donor"})
    sheet["donor"] = sheet["donor"].str.replace("M", "D10")
    assert guess_columns(sheet).time is None
    assert "named like subjects" in str(asked(sheet, time="donor"))


def test_a_sex_is_not_a_subject():
    sheet = course()
    sheet["sex"] = for_subjects(sheet, list("FM") * 4)
    assert "--subject=subject" in str(asked(sheet, subject="sex"))


def test_a_measurement_is_not_a_group_but_doses_are():
    sheet = course()
    sheet["bmi"] = for_subjects(sheet, RNG(0).uniform(18, 35, 8).round(1))
    assert answered(sheet, group="bmi").trait.name == "bmi"
    doses = course(groups=(10, 0.1, 0, 1), subjects=2)
    assert layout_for(doses).groups == ("0", "0.1", "1", "10")


@pytest.mark.parametrize(
    "groups",
    [("Pre", "Post"), ("PreOp", "PostOp"), ("before", "after"), ("non-responder", "Responder")],
)
def test_the_reference_comes_first_in_time_and_is_stated(groups):
    layout = layout_for(course(groups=groups[::-1]))
    assert layout.groups == groups
    assert f"The reference in 'group' is '{groups[0]}'" in notes(layout)
