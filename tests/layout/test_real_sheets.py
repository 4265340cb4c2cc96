import numpy as np
import pandas as pd
import pytest

import kairoseq
from kairoseq.design.estimability import rank
from kairoseq.layout import guess_columns
from tests.design.sheets import degrees_of_freedom, design_of, notes


def read_sheet(shared, study):
    return pd.read_csv(shared / "data" / study / "samples.tsv", sep="\t", dtype=str, index_col=0)


@pytest.mark.parametrize(
    ("study", "groups", "time_model", "degrees"),
    [
        ("lps", ("H", "L"), "factor", [1, 3, 3]),
        ("muscle_exercise_t2d", ("NGT", "T2D"), "factor", [1, 2, 2]),
        ("pregnancy_blood", ("TIL", "TNL"), "spline", [1, 3, 3]),
        ("cardiogenic_shock", ("CS",), "factor", [2]),
        ("tcell_activation", ("ctr", "act"), "factor", [1, 5, 5]),
        ("fission_stress", ("wt", "mut"), "factor", [1, 5, 5]),
        ("fly_imd_dense", (), "spline", [3]),
    ],
)
def test_real_studies_need_only_their_columns_named(shared, study, groups, time_model, degrees):
    sheet = read_sheet(shared, study)
    design = design_of(sheet)
    assert (design.summary.groups, design.summary.time_model) == (groups, time_model)
    assert list(degrees_of_freedom(design).values()) == degrees
    assert np.linalg.cond(design.matrix) < 10
    guess = guess_columns(sheet.reset_index())
    assert (guess.subject, guess.time, guess.group) == (
        "subject" if "subject" in sheet else None,
        "time",
        "group" if len(groups) > 1 else None,
    )


def test_the_lps_model_is_the_authors(shared):
    design = design_of(read_sheet(shared, "lps"))
    theirs = pd.read_csv(shared / "expected/lps/design.tsv", sep="\t", index_col=0)
    assert rank(np.hstack([design.matrix, theirs.loc[design.layout.samples.index]])) == 8


def test_storage_time_is_nearly_the_group_in_the_pregnancy_study(shared):
    design = design_of(read_sheet(shared, "pregnancy_blood"), ["storage_months"])
    assert "'storage_months' is nearly determined by 'group'" in notes(design)


@pytest.mark.parametrize(
    ("study", "options", "subjects"),
    [
        ("coral_heat_2x2", {"subject": "subject", "group": ["population", "treatment"]}, 9),
        ("fission_stress", {"group": "group"}, 36),
        ("liver_circadian_hfd", {"group": "diet"}, 36),
        ("parathyroid_techreps", {"subject": "subject", "group": "treatment"}, 4),
    ],
)
def test_real_counts_raise_no_question(shared, study, options, subjects):
    files = (shared / "data" / study / name for name in ("counts.tsv.gz", "samples.tsv"))
    layout = kairoseq.check(*files, time="time", **options).design.layout
    assert layout.subject.max() + 1 == subjects
