"""Visit labels that could be read in several ways."""

import pandas as pd
import pytest

from tests.layout.studies import answered, asked, course, layout_for, notes

READ = {
    ("Day 0", "Day-7", "Day-14"): [0, 7, 14],
    ("Day 0", "Day\u20133", "Day\u20137"): [0, 3, 7],
    ("wk0", "wk2", "wk-4", "wk8"): [0, 2, 4, 8],
    ("day-1", "day-7", "day-14"): [1, 7, 14],
    ("Day - 0", "Day - 7"): [0, 7],
    ("D-7", "D0", "D7"): [-7, 0, 7],
    ("D-3", "D7", "D14"): [-3, 7, 14],
    ("1st", "2nd", "3rd"): [1, 2, 3],
    ("D\u20137", "D0", "D14"): [-7, 0, 14],
    ("D\u22123", "D0", "D7"): [-3, 0, 7],
    ("Day -14", "Day -7", "Day 0"): [-14, -7, 0],
    ("Day-14", "Day-7", "Day0", "Day7"): [-14, -7, 0, 7],
    ("\u20132", "0", "4"): [-2, 0, 4],
    ("day minus 1", "day 0", "day 3"): [-1, 0, 3],
    ("Day.0", "Day.5", "Day.10"): [0, 5, 10],
    ("15m", "30m", "1h"): [15, 30, 60],
    ("0h", "30m", "12h", "48h"): [0, 0.5, 12, 48],
    ("1h", "1h30m", "2h"): [1, 1.5, 2],
    ("6h", "24h", "7d", "1m", "3m"): None,
    ("2h", "6h", "1m"): None,
    ("1w", "2w", "1m", "6m"): None,
    ("Fast", "3hr", "6hr"): None,
    ("P30", "6mo", "17mo"): None,
    ("vorher", "mitte", "nachher"): None,
    ("D-7", "baseline", "D7"): None,
    ("pre-op", "intra-op", "post-op"): None,
    ("A", "B", "C"): None,
    ("phase I", "phase II", "phase III"): None,
}


@pytest.mark.parametrize("subject", ["subject", None])
@pytest.mark.parametrize("labels", READ, ids=",".join)
def test_rows_in_the_order_of_time_give_that_order(labels, subject):
    sheet = course(labels)
    if subject is None:
        sheet = sheet.drop(columns="subject").assign(who=sheet.index)
    layout = layout_for(sheet)
    assert layout.visits == labels
    assert READ[labels] in (None, layout.visit_times.tolist())


@pytest.mark.parametrize(
    "labels",
    [
        ("17mo", "6mo", "P30"),
        ("3hr", "6hr", "Fast"),
        ("adult", "egg", "larva"),
        ("Day 0", "Day-14", "Day-7"),
        ("h24", "hm5"),
        ("1m", "6h", "24h"),
        ("20:00", "00:00", "04:00"),
        ("Day 0", "Day -7", "Day -14"),
    ],
    ids=",".join,
)
def test_rows_that_are_sorted_or_at_odds_with_the_labels_settle_nothing(labels):
    refusal = asked(course(labels))
    assert "--time-order" in str(refusal)
    assert answered(course(labels)).visits == refusal.choices[0].options["time_order"]


def test_sorting_does_not_turn_minutes_into_months():
    assert layout_for(course(("1h", "2h", "30m"))).visits == ("30m", "1h", "2h")


def test_a_stated_order_says_what_the_hyphen_is():
    sheet = course(("Day 0", "Day-14", "Day-7"))
    assert layout_for(sheet, time_order="Day 0,Day-7,Day-14").visit_times.tolist() == [0, 7, 14]
    assert layout_for(sheet, time_order="Day-14,Day-7,Day 0").visit_times.tolist() == [-14, -7, 0]


def test_subjects_with_both_spellings_show_a_minus_sign_in_shuffled_rows():
    sheet = course(("D-7", "D0", "D7")).sample(frac=1, random_state=1)
    assert layout_for(sheet).visit_times.tolist() == [-7, 0, 7]


@pytest.mark.parametrize("slip", ["Day-7", "day7", "7", "1 week", "D 7."])
def test_one_visit_spelt_otherwise_is_the_same_visit(slip):
    sheet = course(("Day 0", "Day 7", "Day 14"))
    sheet.loc[4, "time"] = slip
    assert layout_for(sheet).visits == ("Day 0", "Day 7", "Day 14")


def test_a_misspelt_word_is_no_new_visit():
    sheet = course(("seed", "leaf", "flower"))
    sheet.loc[4, "time"] = "laef"
    assert "'laef'" in str(asked(sheet))


def test_ordered_categories_are_the_order_of_visits_and_groups():
    sheet = course(("adult", "egg", "larva"), ("high", "low", "control"))
    sheet["time"] = pd.Categorical(sheet["time"], ["egg", "larva", "pupa", "adult"], ordered=True)
    sheet["group"] = pd.Categorical(sheet["group"], ["low", "high", "control"], ordered=True)
    layout = layout_for(sheet)
    assert layout.visits == ("egg", "larva", "adult")
    assert layout.groups == ("low", "high", "control")


def test_categories_that_are_only_sorted_as_text_do_not_upset_times():
    sheet = course(("0h", "2h", "12h"))
    sheet["time"] = pd.Categorical(sheet["time"], ordered=True)
    assert layout_for(sheet).visits == ("0h", "2h", "12h")


def test_two_words_only_set_a_sign_so_their_order_is_stated():
    assert "order 'acute', 'chronic'" in notes(layout_for(course(("acute", "chronic"))))
