import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairoseq.errors import InputError
from kairoseq.layout.visits import order_visits


def visits_of(labels, order=()):
    return order_visits(labels, [""] * len(labels), order)


@pytest.mark.parametrize(
    ("labels", "times"),
    [
        (["0", "2", "6", "24"], [0, 2, 6, 24]),
        (["-7", "0", "1.5", "1e1"], [-7, 0, 1.5, 10]),
        (["2h", "6 h", "24hrs"], [2, 6, 24]),
        (["day 2", "Day7", "day_14"], [2, 7, 14]),
        (["T1", "T2", "T10"], [1, 2, 10]),
        (["0", "30min", "2h", "6h", "1d"], [0, 0.5, 2, 6, 24]),
        (["baseline", "week 4", "week 12"], [0, 4, 12]),
        (["1h", "1h30min", "2h"], [1, 1.5, 2]),
        (["0,5h", "1h"], [0.5, 1]),
        (["15m", "45m", "1h"], [15, 45, 60]),
        (["E9.5", "E12.5"], [9.5, 12.5]),
    ],
)
def test_labels_with_a_value_sort_by_it(labels, times):
    visits = visits_of(labels[::-1])
    assert visits.timed
    assert visits.labels == tuple(labels)
    assert visits.times.tolist() == times


@pytest.mark.parametrize(
    ("in_sheet", "ordered"),
    [
        (["egg", "larva", "adult"], ["egg", "larva", "adult"]),
        (["post", "pre"], ["pre", "post"]),
        (["late", "early", "mid"], ["early", "mid", "late"]),
        (
            ["follow-up", "week 8", "week 2", "Baseline"],
            ["Baseline", "week 2", "week 8", "follow-up"],
        ),
        (["E18", "P0", "P7"], ["E18", "P0", "P7"]),
        (["E12", "E18", "P0"], ["E12", "E18", "P0"]),
        (["C2D1", "C1D15", "C1D8"], ["C1D8", "C1D15", "C2D1"]),
        (["pre 0", "post 0"], ["pre 0", "post 0"]),
        (["0h", "pre", "2h"], ["pre", "0h", "2h"]),
    ],
)
def test_other_labels_keep_the_sheets_order_unless_their_meaning_is_plain(in_sheet, ordered):
    visits = visits_of(in_sheet)
    assert not visits.timed
    assert visits.labels == tuple(ordered)
    assert "--time-order" in visits.notes[0]


def test_a_first_subject_who_missed_a_visit_does_not_upset_the_order():
    visits = order_visits(["egg", "adult", "egg", "larva", "adult"], "aabbb", ())
    assert visits.labels == ("egg", "larva", "adult")


def test_two_spellings_of_one_time_are_one_visit():
    visits = visits_of(["6h", "24h", "1d", "12h"])
    assert visits.index.tolist() == [0, 2, 2, 1]
    assert "'1d', '24h'" in visits.notes[0]


def test_a_stated_order_wins_and_keeps_the_times_only_if_it_agrees():
    assert visits_of(["0", "2", "6"], ["0", "2", "6"]).times.tolist() == [0, 2, 6]
    reversed_visits = visits_of(["0", "2", "6"], ["6", "2", "0"])
    assert reversed_visits.labels == ("6", "2", "0")
    assert not reversed_visits.timed


@pytest.mark.parametrize(
    ("order", "message"),
    [
        (["pre", "psot"], "Did you mean 'post'"),
        (["pre"], "leaves out 'post'"),
        (["pre"] * 2, "once"),
    ],
)
def test_a_faulty_order_is_explained(order, message):
    with pytest.raises(InputError, match=message):
        visits_of(["pre", "post"], order)


@given(st.lists(st.text("0123456789.,-e hdT", min_size=1, max_size=6), min_size=1, max_size=6))
def test_any_labels_give_increasing_times(labels):
    try:
        visits = visits_of(labels)
    except InputError as refusal:
        visits = visits_of(labels, refusal.choices[0].options["time_order"])
    assert (visits.times[1:] > visits.times[:-1]).all()
    assert set(visits.index) == set(range(len(visits.labels)))
