"""Dates, and actual times around planned ones."""

import numpy as np
import pandas as pd
import pytest

from tests.layout.studies import answered, asked, course, layout_for, notes, times_of


def planned(sheet):
    return sheet["time"].astype(float).tolist()


def dated(sheet, seed=0, starts=200, hours=0.0):
    rng = np.random.default_rng(seed)
    who = pd.factorize(sheet["who"])[0]
    days = rng.integers(starts, size=who.max() + 1)[who] + sheet["time"].astype(float)
    clock = rng.uniform(0, hours, len(sheet)) / 24
    moments = pd.Timestamp("2024-01-15 08:00") + pd.to_timedelta(days + clock, unit="D")
    return sheet.assign(date=moments.dt.strftime("%Y-%m-%d %H:%M" if hours else "%Y-%m-%d"))


def without_baseline(sheet, *subjects):
    return sheet[~(sheet["subject"].isin(subjects) & (sheet["time"] == "0"))]


@pytest.mark.parametrize("seed", range(3))
def test_the_hour_of_each_draw_makes_no_new_visits(seed):
    sheet = dated(course((0, 1, 3, 7, 28, 90), subjects=6), seed, hours=3)
    assert times_of(layout_for(sheet, time="date"), sheet) == planned(sheet)
    assert len(layout_for(sheet, time="date", as_is="date").visits) > 40


@pytest.mark.parametrize("hours", [0, 3])
def test_uneven_intervals_show_which_visit_was_missed(hours):
    sheet = dated(course((0, 3, 10, 30), subjects=6), hours=hours)
    sheet = without_baseline(sheet, "M2", "M4").drop(index=3)
    layout = layout_for(sheet, time="date")
    assert times_of(layout, sheet) == planned(sheet)
    assert "'M2', 'M4' missed the first visit" in notes(layout)


@pytest.mark.parametrize("missing", [("M2",), ("M2", "M4", "M6", "M8")])
def test_a_common_calendar_shows_it_too(missing):
    sheet = without_baseline(dated(course((0, 7, 14, 21)), starts=1), *missing)
    assert times_of(layout_for(sheet, time="date"), sheet) == planned(sheet)


def test_with_even_intervals_a_missed_baseline_looks_like_a_dropout():
    sheet = without_baseline(dated(course((0, 7, 14, 21))), "M2", "M4")
    assert "missed by 'M2', 'M4':" in str(asked(sheet, time="date"))
    assert times_of(answered(sheet, time="date"), sheet) == planned(sheet)
    assert answered(sheet, time="date", choice=-1).samples["time"]["s17"] == 0


def test_a_column_of_visits_shows_a_missed_baseline_when_nobody_is_complete():
    sheet = dated(course((0, 7, 14, 21)))
    sheet = sheet[sheet["time"] != np.repeat(["0", "21"] * 4, 4)]
    assert "missed by 'M1', 'M5', 'M2', 'M6':" in str(asked(sheet, time="date"))


def test_a_gap_in_the_middle_raises_no_question():
    sheet = dated(course((0, 7, 14, 21))).drop(index=[1, 6])
    assert times_of(layout_for(sheet, time="date"), sheet) == planned(sheet)


def test_renumbered_subjects_each_have_their_own_start():
    sheet = dated(course((0, 7, 14)))
    sheet["subject"] = np.tile(np.repeat(list("1234"), 3), 2)
    assert times_of(layout_for(sheet, time="date"), sheet) == planned(sheet)


def test_subjects_seen_once_are_placed_by_the_calendar():
    sheet = dated(course((0, 7, 14)), starts=1, hours=2)
    sheet = sheet.assign(subject=sheet.index, who=sheet.index)
    assert times_of(layout_for(sheet, time="date"), sheet) == planned(sheet)


@pytest.mark.parametrize("seed", range(3))
def test_actual_days_around_planned_visits_are_those_visits(seed):
    sheet = course((0, 7, 28, 90), subjects=8)
    window = sheet["time"].map({"0": 0, "7": 1, "28": 3, "90": 10}).to_numpy()
    late = np.random.default_rng(seed).integers(-window, window + 1)
    sheet = sheet.assign(day=sheet["time"].astype(int) + late).drop(index=[2, 7, 20])
    layout = layout_for(sheet, time="day")
    visit = pd.Series(layout.visit, layout.samples.index)[[f"s{n}" for n in sheet.index]]
    assert visit.tolist() == pd.factorize(np.array(planned(sheet)), sort=True)[0].tolist()


def test_times_that_follow_no_plan_stay_as_they_are():
    sheet = course(range(4), subjects=6)
    sheet["time"] = np.random.default_rng(0).uniform(10, 40, len(sheet)).round(2).astype(str)
    assert times_of(layout_for(sheet), sheet) == planned(sheet)


def test_groups_that_were_planned_at_different_times_keep_them():
    sheet = course((0, 6, 24))
    sheet.loc[(sheet["group"] == "drug") & (sheet["time"] == "6"), "time"] = "7"
    assert layout_for(sheet).visits == ("0", "6", "7", "24")
