import numpy as np
import pandas as pd
import pytest

import kairoseq
from kairoseq.design.estimability import rank
from kairoseq.layout import guess_columns
from tests.design.sheets import design_of, notes


def read_sheet(shared, study):
    return pd.read_csv(shared / "data" / study / "samples.tsv", sep="\t", dtype=str, index_col=0)


@pytest.mark.parametrize(
    ("study", "groups", "visits"),
    [
        ("lps", ("H", "L"), 4),
        ("muscle_exercise_t2d", ("NGT", "T2D"), 3),
        ("pregnancy_blood", ("TIL", "TNL"), 25),
        ("cardiogenic_shock", ("CS",), 3),
        ("tcell_activation", ("ctr", "act"), 6),
        ("fission_stress", ("wt", "mut"), 6),
        ("fly_imd_dense", (), 21),
    ],
)
def test_real_studies_need_only_their_columns_named(shared, study, groups, visits):
    sheet = read_sheet(shared, study)
    design = design_of(sheet)
    assert (design.summary.groups, len(design.summary.visits)) == (groups, visits)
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
