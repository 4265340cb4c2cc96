"""Sheets as laboratories write them, each beside a twin that must be left alone."""

import numpy as np
import pandas as pd
import pytest

import kairoseq
from kairoseq.errors import InputError
from tests.layout.studies import (
    answered,
    asked,
    counts_for,
    course,
    layout_for,
    subjects_in,
    times_of,
)


@pytest.mark.parametrize(
    "labels",
    [
        ("0", "7", "14", "EOS"),
        ("D1", "D3", "Terminal"),
        ("0h", "2h", "12h", "reoxygenated"),
        ("7d pre", "1d pre", "3d post"),
        ("1d pre", "1d post", "8d pre", "8d post"),
        ("ZT2", "ZT6", "ZT18", "ZT22"),
    ],
    ids=",".join,
)
def test_rows_in_the_order_of_time_are_followed(labels):
    assert layout_for(course(labels)).visits == labels


@pytest.mark.parametrize("labels", [("0", "7", "14", "Sham"), ("3h", "6h", "12h", "Unfed")])
def test_a_word_that_sorting_may_have_put_last_is_asked_about(labels):
    assert "--time-order" in str(asked(course(labels)))


def test_noon_comes_before_the_afternoon():
    sheet = course(("8 AM", "12pm", "2:30 p.m.", "4pm")).sample(frac=1, random_state=0)
    assert layout_for(sheet).visit_times.tolist() == [8, 12, 14.5, 16]


@pytest.mark.parametrize(
    "labels",
    [
        ("ZT18", "ZT22", "ZT2", "ZT6"),
        ("8pm", "12am", "4am"),
        ("16", "20", "0", "4"),
        ("7d pre", "3d pre", "1d pre"),
    ],
    ids=",".join,
)
def test_times_that_pass_midnight_or_count_down_are_not_silently_sorted(labels):
    offered = [choice.options["time_order"] for choice in asked(course(labels)).choices]
    assert answered(course(labels), choice=offered.index(labels)).visits == labels


def test_a_baseline_listed_last_is_still_the_baseline():
    assert layout_for(course(("2h", "6h", "0h"))).visits == ("0h", "2h", "6h")


def test_hyphenated_categories_sorted_as_text_give_way_to_the_times():
    sheet = course(("D-1", "D-7", "D-14"))
    sheet["time"] = pd.Categorical(sheet["time"], ordered=True)
    assert layout_for(sheet).visit_times.tolist() == [1, 7, 14]


@pytest.mark.parametrize("form", ["%y%m%d", "%m%d%Y", "%d%m%Y", "%Y_%m_%d", "serial", "number"])
def test_dates_that_look_like_numbers_are_dates(form):
    sheet = course((0, 7, 28, 56)).drop(index=4)
    days = 11 * pd.factorize(sheet["who"])[0] + sheet["time"].astype(int)
    dates = pd.Timestamp("2021-11-18") + pd.to_timedelta(days, unit="D")
    cells = {"serial": days + 44518, "number": dates.dt.strftime("%m%d%Y").astype(int)}
    sheet["drawn"] = cells[form] if form in cells else dates.dt.strftime(form)
    assert times_of(layout_for(sheet, time="drawn"), sheet) == sheet["time"].astype(int).tolist()


def test_a_thousands_separator_before_a_unit_is_no_decimal_comma():
    assert "thousands separator" in str(asked(course(("0 min", "60 min", "1,440 min"))))
    assert layout_for(course(("0 h", "0,5 h", "1,25 h"))).visit_times.tolist() == [0, 0.5, 1.25]


def test_seconds_are_not_dates():
    times = [21600, 43200, 86400, 172800]
    assert layout_for(course(times)).visit_times.tolist() == times


@pytest.mark.parametrize("mark", ["-", ".", '"'])
def test_a_mark_below_a_subjects_age_repeats_it(mark):
    sheet = course()
    ages = pd.factorize(sheet["who"])[0] * 3 + 31
    sheet["age"] = np.where(sheet["time"] == "0", ages.astype(str), mark)
    assert set(layout_for(sheet, covariate="age").covariates["age"]) == set(ages)


def test_a_dash_among_numbers_is_not_advised_to_become_a_category():
    sheet = course().assign(weight=[*map(str, range(50, 73)), "-"])
    assert "stands where a number should" in str(asked(sheet, covariate="weight"))


def test_a_few_batches_with_decimal_names_are_categories():
    sheet = course().assign(round=np.random.default_rng(0).choice([1.1, 1.2, 2.1], 24))
    assert layout_for(sheet, covariate="round").covariates["round"].dtype == "category"


@pytest.mark.parametrize(
    "roles",
    [{"time": "group", "group": "time"}, {"time": "sex"}, {"time": "rep"}, {"group": "sample"}],
    ids=str,
)
def test_the_advice_on_a_misplaced_column_gives_the_clean_study(roles):
    sheet = course()
    number = pd.factorize(sheet["who"])[0]
    sheet = sheet.assign(sex=np.where(number % 2, "F", "M"), rep=number % 4 + 1)
    layout = answered(sheet, **roles)
    assert (layout.visits, layout.groups) == (("0", "2", "6"), ("ctrl", "drug"))


def independent(replicates):
    sheet = course(subjects=replicates).drop(columns="subject")
    return sheet.assign(who=sheet.index)


@pytest.mark.parametrize("replicates", [2, 3])
def test_unlabelled_preparations_of_one_sample_are_no_replicates(replicates):
    sheet = pd.concat([independent(replicates)] * 2, ignore_index=True)
    counts = counts_for(sheet, who=0.8)
    assert "give it as --subject" in str(asked(sheet, counts))
    numbered = sheet.assign(rep=sheet["who"] // 3 % replicates + 1)
    assert "sets, such as" in str(asked(numbered, counts))
    assert subjects_in(layout_for(sheet.assign(subject=sheet["who"]), counts)) == len(sheet) / 2
    assert subjects_in(answered(sheet, counts)) == len(sheet)


def test_a_hidden_batch_is_not_taken_for_preparations():
    sheet = independent(4)
    counts = counts_for(sheet.assign(batch=sheet.index // 3 % 2), batch=1.5)
    assert subjects_in(layout_for(sheet, counts)) == len(sheet)


def as_given(sheet):
    return sheet.drop(columns="who").set_axis([f"s{number}" for number in sheet.index])


def test_genes_without_a_symbol_are_not_advised_away():
    sheet, roles = course(), {"subject": "subject", "time": "time", "group": "group"}
    counts = counts_for(sheet).reset_index(names="accession")
    counts.insert(0, "symbol", [f"Abc{n}" if n % 9 else "" for n in counts.index])
    with pytest.raises(InputError, match="--gene-id-column='accession'"):
        kairoseq.check(counts, as_given(sheet), **roles)
    checked = kairoseq.check(counts, as_given(sheet), gene_id_column="accession", **roles)
    assert checked.dataset.genes["gene_id"].tolist() == counts["accession"].tolist()


def test_check_shows_each_part_and_why_one_cannot_be_analysed():
    parts = {"liver": course(), "lung": course((0, 2)), "skin": course()[:1]}
    sheet = pd.concat([own.assign(tissue=name) for name, own in parts.items()], ignore_index=True)
    roles = {"subject": "subject", "time": "time", "group": "group"}
    checked = kairoseq.check(counts_for(sheet), as_given(sheet), split_by="tissue", **roles)
    assert {name: part.grid.shape for name, part in checked.parts.items()} == {
        "liver": (8, 3),
        "lung": (8, 2),
    }
    assert "== skin ==\nCannot be analysed." in repr(checked)
