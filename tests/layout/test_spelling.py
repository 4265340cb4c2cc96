"""However a study is spelt, the result is that of its clean form or a refusal."""

import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kairoseq.errors import InputError
from tests.layout.studies import answered, asked, counts_for, course, layout_for, subjects_in

RESPELLINGS = [
    str.upper,
    str.lower,
    lambda label: f" {label}\xa0",
    lambda label: f"{label}.",
    lambda label: unicodedata.normalize("NFD", label),
    lambda label: label.replace("é", "e"),
    lambda label: label.replace(" ", "_"),
    lambda label: label.replace(" ", ""),
    lambda label: re.sub(r"(?=\d)", "-", label),
    lambda label: re.sub(r"(?=\d)", "0", label),
]


def meaning(layout):
    """What a fit depends on, whatever the labels: who, when and what, for each sample."""
    table = layout.covariates.apply(lambda c: c.cat.codes if c.dtype == "category" else c)
    table = table.assign(
        subject=layout.subject, visit=layout.visit, group=layout.membership.argmax(axis=1)
    ).sort_index()
    labels = [name for name in table if name not in ("visit", "age")]
    return table.assign(**{name: pd.factorize(table[name])[0] for name in labels})


def clean(times=("0", "2", "6")):
    sheet = course(times, ("Témoin", "High fat"))
    who = pd.factorize(sheet["subject"])[0]
    return sheet.assign(sex=np.array(["Male", "Female"])[who % 2], age=20.5 + 3 * who**2 % 17)


@pytest.mark.parametrize("respell", RESPELLINGS)
def test_a_label_typed_otherwise_is_the_same_label(respell):
    sheet = clean()
    counts, typed = counts_for(sheet), sheet.copy()
    for row, name in ((1, "subject"), (4, "group"), (20, "group"), (7, "sex")):
        typed.loc[row, name] = respell(typed.loc[row, name])
    layout, expected = (layout_for(each, counts, covariate="sex") for each in (typed, sheet))
    pd.testing.assert_frame_equal(layout.samples, expected.samples)
    pd.testing.assert_frame_equal(layout.covariates, expected.covariates)


@pytest.mark.parametrize("groups", [("CD4+", "CD4-"), ("+/+", "+/-", "-/-"), ("1.5", "15")])
def test_signs_and_points_tell_labels_apart(groups):
    assert len(layout_for(course(groups=groups)).groups) == len(groups)


@pytest.mark.parametrize("groups", [("AA", "Aa", "aa"), ("A", "a"), ("T-1", "T1", "T2")])
def test_where_case_or_a_dash_may_be_the_point_the_user_is_asked(groups):
    assert len(answered(course(groups=groups)).groups) == len(groups)


def test_similar_ids_with_whole_courses_are_different_subjects():
    sheet = course().replace({"subject": {"M2": "m1", "M3": "M1."}})
    assert subjects_in(layout_for(sheet)) == 8


@pytest.mark.parametrize("slip", ["N1", "M1x", "M11", "1"])
def test_a_lone_sample_that_fills_a_similar_subjects_gap_is_asked_about(slip):
    sheet = course()
    sheet.loc[1, "subject"] = slip
    assert f"'{slip}' has a single sample" in str(asked(sheet))
    assert subjects_in(answered(sheet)) == 9


@pytest.mark.parametrize("seed", range(3))
def test_a_stranger_seen_once_is_kept(seed):
    sheet = course()
    sheet.loc[1, ["subject", "who"]] = "M11"
    assert subjects_in(layout_for(sheet, counts_for(sheet, seed))) == 9


def test_a_misspelt_group_is_no_new_group():
    sheet = course(groups=("control", "treated"))
    sheet.loc[:2, "group"] = "contorl"
    assert "'contorl' is nearly spelt like 'control'" in str(asked(sheet))
    sheet = clean()
    sheet.loc[3, "sex"] = "Femle"
    assert "'Femle' is nearly spelt like 'Female'" in str(asked(sheet, covariate="sex"))


DAYS = [("0", "7", "14"), ("-7", "0", "14"), ("-7", "0", "7"), ("1", "3", "10", "28")]
FORMS = ["{}", "Day {}", "D{}", "day_{}", "{} d", "{}d", "Day-{}", "Day\u2013{}", "d.{}"]
WORDS = [
    ("Fast", "3hr", "6hr"),
    ("seed", "leaf", "flower"),
    ("6h", "7d", "1m"),
    ("30m", "2h", "1d"),
]


@st.composite
def spelt_studies(draw):
    times = draw(st.sampled_from(DAYS + WORDS))
    sheet = clean(times)
    typed = sheet.copy()
    if times in DAYS:
        forms = [form for form in FORMS if "-7" not in times or not {"-", "\u2013"} & set(form)]
        usual, other = draw(st.sampled_from(forms)), draw(st.sampled_from(forms))
        odd_rows = draw(st.sets(st.sampled_from(list(sheet.index)), max_size=2))
        typed["time"] = [
            (other if row in odd_rows else usual).format(time)
            for row, time in sheet["time"].items()
        ]
    slips = st.tuples(
        st.sampled_from(list(sheet.index)),
        st.sampled_from(["subject", "group", "sex"]),
        st.sampled_from(RESPELLINGS),
    )
    for row, name, respell in draw(st.lists(slips, max_size=4)):
        typed.loc[row, name] = respell(sheet.loc[row, name])
    if draw(st.booleans()):
        typed["age"] = typed["age"].where(sheet["time"] == draw(st.sampled_from(times)))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    rows = draw(
        st.sampled_from(
            [
                sheet.index,
                rng.permutation(sheet.index),
                typed.sort_values("time", kind="stable").index,
                typed.sort_values(["subject", "time"]).index,
                sheet.index[np.argsort(sheet["time"].map(times.index), kind="stable")],
            ]
        )
    )
    return sheet, typed.loc[rows]


@settings(max_examples=80)
@given(spelt_studies())
def test_any_spelling_gives_the_clean_result_or_a_refusal(study):
    sheet, typed = study
    counts = counts_for(sheet)
    expected = layout_for(sheet, counts, covariate=["sex", "age"])
    try:
        layout = layout_for(typed, counts, covariate=["sex", "age"])
    except InputError:
        return
    pd.testing.assert_frame_equal(meaning(layout), meaning(expected))
    assert not layout.timed or layout.visit_times.tolist() == expected.visit_times.tolist()
