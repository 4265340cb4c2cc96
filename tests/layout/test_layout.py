import numpy as np
import pandas as pd
import pytest

from kairoseq.errors import InputError
from kairoseq.layout import (
    SHARED_SERIES,
    build_layout,
    guess_columns,
    subject_visit_grid,
    tied_samples,
)
from kairoseq.settings import RunSettings
from tests.design.sheets import (
    dataset_of,
    irregular,
    layout_of,
    notes,
    parallel,
    shared_baseline,
    sheet_of,
)


@pytest.mark.parametrize(
    ("groups", "reference"),
    [
        (("case", "control"), "control"),
        (("KO", "WT"), "WT"),
        (("drug", "siCtrl"), "siCtrl"),
        (("KO_vehicle", "WT_drug", "WT_vehicle"), "WT_vehicle"),
        (("dose10", "dose2"), "dose2"),
        (("L", "H"), "H"),
    ],
)
def test_the_reference_is_the_control_whatever_the_row_order(groups, reference):
    assert layout_of(parallel(groups)).groups[0] == reference
    assert layout_of(parallel(groups[::-1])).groups[0] == reference


def test_a_chosen_reference_must_exist():
    assert layout_of(parallel(), reference="ko").groups == ("KO", "WT")
    with pytest.raises(InputError, match="Did you mean 'KO'"):
        layout_of(parallel(), reference="KOs")
    with pytest.raises(InputError, match="baseline that the groups share"):
        layout_of(shared_baseline(), reference="start")


def test_sample_order_depends_on_neither_the_sheet_nor_the_reference():
    sheet = shared_baseline()
    shuffled = sheet.sample(frac=1, random_state=0)
    layout = layout_of(shuffled, reference="act")
    pd.testing.assert_frame_equal(layout.samples, layout_of(sheet).samples)
    assert list(shuffled.index[layout.columns]) == list(layout.samples.index)


def test_a_shared_baseline_starts_every_arm():
    layout = layout_of(shared_baseline())
    assert layout.groups == ("ctr", "act")
    assert layout.series[:5].tolist() == [SHARED_SERIES, 1, 0, 1, 0]
    assert layout.observed.all()


def test_masigpros_series_columns_stand_in_for_groups():
    sheet = sheet_of([(0, 1, 1), (1, 1, 0), (1, 0, 1)] * 2, ("time", "Control", "Cold"))
    layout = build_layout(dataset_of(sheet, series=("Control", "Cold")), RunSettings())
    assert layout.groups == ("Control", "Cold")
    assert layout.membership.sum(axis=1).tolist() == [2, 1, 1] * 2


def test_pairing_within_a_time_is_no_series():
    rows = [(f"a{t}{n}", tissue, t) for t in (0, 1) for n in (1, 2) for tissue in ("gut", "lung")]
    layout = layout_of(sheet_of(rows), subject_ids="shared")
    assert layout.series.tolist() == [0, 1] * 4
    assert "one visit only" in notes(layout)


def test_ties_and_singletons_are_kept_and_named():
    sheet = parallel()
    sheet.loc["again"], sheet.loc["once"] = ("WT_0", "WT", "6"), ("WT_9", "WT", "0")
    layout = layout_of(sheet)
    assert len(layout.samples) == 20
    assert tied_samples(layout) == [["again", "s1"]]
    assert "(1 of 7) are kept" in notes(layout)


def test_independent_samples_are_said_to_be_so():
    layout = layout_of(parallel().assign(subject=lambda sheet: sheet.index))
    assert not layout.repeated
    assert "No value of 'subject' repeats" in notes(layout)


@pytest.mark.parametrize(("cell", "message"), [("NA", "no value for 's0'"), ("4O", "'4O'")])
def test_a_slip_does_not_turn_numbers_into_categories(cell, message):
    with pytest.raises(InputError, match=message):
        layout_of(parallel().assign(age=[cell, *map(str, range(17))]), ["age"])


def test_the_grid_shows_gaps_and_ties():
    sheet = parallel().drop("s1")
    sheet.loc["again"] = ("WT_0", "WT", "24")
    grid = subject_visit_grid(layout_of(sheet).samples)
    assert list(grid.columns) == ["0", "6", "24"]
    assert grid.loc["WT", "WT_0"].tolist() == [1, 0, 2]
    pooled = subject_visit_grid(layout_of(parallel().drop(columns="subject")).samples)
    assert np.array_equal(pooled, np.full((2, 3), 3))


def test_the_grid_of_irregular_times_uses_ranges():
    grid = subject_visit_grid(layout_of(irregular()).samples)
    assert grid.shape == (8, 12)
    assert (grid.sum(axis=1) == 4).all()


@pytest.mark.parametrize("headers", [("Mouse ID", "Genotype", "Day"), ("a", "b", "c")])
def test_columns_are_guessed_from_headers_or_cells(headers):
    sheet = parallel(times=("0h", "6h", "24h")).set_axis(headers, axis=1)
    guess = guess_columns(sheet.reset_index(names="sample"))
    assert (guess.subject, guess.group, guess.time) == headers
