"""Which samples belong together, as the counts show it."""

import numpy as np
import pandas as pd
import pytest

import kairoseq
from tests.layout.studies import (
    answered,
    asked,
    counts_for,
    course,
    layout_for,
    notes,
    subjects_in,
)

SEEDS = range(3)


def renumbered(sheet):
    numbers = sheet.groupby("group")["subject"].transform(lambda ids: pd.factorize(ids)[0] + 1)
    return sheet.assign(subject=numbers.astype(str))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("groups", [("WT", "KO"), ("placebo", "drug"), ("a", "b", "c")])
def test_the_counts_and_not_the_names_say_whether_an_id_is_one_individual(groups, seed):
    strangers = renumbered(course(groups=groups))
    donors = strangers.assign(who=strangers["subject"])
    assert subjects_in(layout_for(strangers, counts_for(strangers, seed))) == 4 * len(groups)
    paired = layout_for(donors, counts_for(donors, seed))
    assert (subjects_in(paired), paired.groups_within) == (4, True)


def test_without_subject_effects_ids_are_not_paired_unless_the_user_says_so():
    sheet = renumbered(course(subjects=6))
    counts = counts_for(sheet, who=0)
    assert subjects_in(layout_for(sheet, counts)) == 12
    assert subjects_in(layout_for(sheet, counts, subject_ids="shared")) == 6


def test_too_few_ids_to_judge_raise_a_question():
    sheet = renumbered(course(subjects=2))
    assert [subjects_in(answered(sheet, choice=choice)) for choice in (0, 1)] == [2, 4]


def test_one_row_in_the_wrong_group_is_named():
    sheet = course()
    sheet.loc[1, "group"] = "drug"
    assert "('M1')" in str(asked(sheet))


@pytest.mark.parametrize("header", ["PatientID", "code", "Tier", "replicate"])
@pytest.mark.parametrize("restarts", [False, True])
def test_a_forgotten_subject_column_is_asked_about_whatever_its_name(header, restarts):
    sheet = (renumbered(course()) if restarts else course()).rename(columns={"subject": header})
    assert f"--subject={header}" in str(asked(sheet))
    assert subjects_in(answered(sheet)) == 8
    assert subjects_in(answered(sheet, choice=1)) == 24


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("header", ["donor", "replicate"])
def test_a_column_that_makes_no_difference_raises_no_question(header, seed):
    sheet = renumbered(course()).rename(columns={"subject": header})
    assert not layout_for(sheet, counts_for(sheet, seed, who=0)).repeated


def test_two_libraries_of_one_sample_are_not_two_samples():
    once = course().drop(columns="subject").assign(who=lambda sheet: sheet.index.astype(str))
    sheet = pd.concat([once, once], ignore_index=True).assign(specimen=lambda sheet: sheet["who"])
    assert subjects_in(answered(sheet)) == 24


def two_of_each(column, labels, **shape):
    parts = [course(**shape).assign(**{column: label}) for label in labels]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("named", [(), ("organ",)])
@pytest.mark.parametrize("labels", [("leaf", "root"), ("1", "2", "3")])
def test_each_tissue_is_a_series_of_its_subject(labels, named):
    sheet = two_of_each("organ", labels)
    layout = layout_for(sheet, counts_for(sheet, organ=1), covariate=named)
    assert (subjects_in(layout), layout.series_labels) == (8, labels)
    assert list(layout.covariates.columns) == ["organ"]
    assert not layout.groups_within


@pytest.mark.parametrize("visit", [0.5, 1.6])
def test_two_extractions_are_repeats_of_a_visit_and_add_no_false_genes(visit):
    sheet = two_of_each("extraction", "AB")
    sheet["visit"] = sheet["subject"] + sheet["time"]
    counts = counts_for(sheet, visit=visit)
    table = sheet.drop(columns=["who", "visit"]).set_axis(counts.columns)
    options = {"subject": "subject", "time": "time", "group": "group", "threads": 1}
    result = kairoseq.run(counts, table.reset_index(names="sample"), bootstraps=20, **options)
    p_values = pd.concat([test["P.Value"] for test in result.tests.values()])
    assert 0.02 < (p_values < 0.05).mean() < 0.08


def caged(subjects=6, restarts=False):
    sheet = course(subjects=subjects)
    number = pd.factorize(sheet["subject"])[0] // 2
    return sheet.assign(true_cage=number, box=number % (subjects // 2) if restarts else number)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("restarts", [False, True])
def test_a_cage_that_matters_is_asked_about(restarts, seed):
    sheet = caged(8, restarts)
    counts, sheet = counts_for(sheet, seed, true_cage=0.2), sheet.drop(columns="true_cage")
    assert "--nested-in=box" in str(asked(sheet, counts))
    layout = answered(sheet, counts)
    assert np.bincount(layout.cage).tolist() == [6] * 8
    assert np.all(np.diff(layout.subject) >= 0) and np.all(np.diff(layout.cage) >= 0)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_cage_without_effect_or_a_sex_raises_no_question(seed):
    sheet = caged().drop(columns="true_cage")
    sheet["sex"] = np.array(["F", "M"])[pd.factorize(sheet["subject"])[0] % 2]
    sheet["both"] = sheet["group"] + sheet["sex"]
    assert layout_for(sheet, counts_for(sheet, seed, sex=0.4)).cage is None


def test_few_cages_must_disprove_their_effect():
    sheet = caged(4).drop(columns="box").rename(columns={"true_cage": "litter"})
    assert "--nested-in=litter" in str(asked(sheet, counts_for(sheet, litter=0.1)))


def test_a_site_may_hold_every_group():
    sheet = caged(8, restarts=True).drop(columns="true_cage")
    assert len(layout_for(sheet, counts_for(sheet, box=0.3), nested_in="box").cage_labels) == 4


def test_mice_may_be_numbered_within_their_cages():
    sheet = caged()
    sheet["subject"] = (pd.factorize(sheet["subject"])[0] % 2 + 1).astype(str)
    assert subjects_in(layout_for(sheet, nested_in="box")) == 12


def test_cages_that_cannot_be_modelled_are_explained():
    assert "only one 'box'" in str(
        asked(course().assign(box=lambda s: s["group"]), nested_in="box")
    )
    sheet = caged()
    sheet.loc[1, "box"] = 2
    assert "'M1' did not" in str(asked(sheet, nested_in="box"))
    alone = layout_for(course().assign(box=lambda s: s["subject"]), nested_in="box")
    assert alone.cage is None and "holds one subject" in notes(alone)


def test_factors_may_lie_between_subjects_or_within():
    between = renumbered(course(groups=("KO", "WT")))
    sheet = pd.concat([between.assign(diet=diet) for diet in ("fat", "control")], ignore_index=True)
    layout = layout_for(sheet, group=["group", "diet"])
    assert layout.groups == ("WT_control", "WT_fat", "KO_control", "KO_fat")
    described = [(f.name, f.levels, f.of_group.tolist(), f.within) for f in layout.factors]
    assert described == [
        ("group", ("WT", "KO"), [0, 0, 1, 1], False),
        ("diet", ("control", "fat"), [0, 1, 0, 1], True),
    ]
    assert (subjects_in(layout), layout.series_labels) == (8, ("control", "fat"))
    for reference in ("KO,fat", "fat, ko", "KO_fat", "diet=fat,group=KO"):
        assert layout_for(sheet, group=["group", "diet"], reference=reference).groups[0] == "KO_fat"
