"""Several --group columns, all pairs, and randomised trials."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kairoseq
from kairoseq.errors import InputError
from tests.design.sheets import (
    by_name,
    degrees_of_freedom,
    design_of,
    estimate,
    f_statistic,
    noise,
    notes,
    parallel,
    sheet_of,
)

CELLS = product(("WT", "KO"), ("chow", "fat", "sugar"), (0, 6, 24), range(3))
SHEET = sheet_of(
    ((f"{strain}{diet}{n}", strain, diet, time) for strain, diet, time, n in CELLS),
    ("subject", "strain", "diet", "time"),
).drop(["s1", "s20", "s41"])
VALUES = noise(SHEET)
MEAN = VALUES.groupby([SHEET["strain"], SHEET["diet"], SHEET["time"]]).mean()


def crossed(sheet=SHEET, **options):
    """Through the reader, which joins the columns."""
    counts = np.random.default_rng(0).poisson(50, (30, len(sheet)))
    table = pd.DataFrame(counts, [f"g{row}" for row in range(30)], sheet.index)
    roles = {"subject": "subject", "time": "time", "group": ["strain", "diet"]}
    return kairoseq.check(table, sheet.reset_index(names="sample"), **roles | options).design


def test_every_term_has_its_type_iii_test():
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    fit = ols("y ~ C(strain, Sum) * C(diet, Sum) * C(time, Sum)", SHEET.assign(y=VALUES)).fit()
    theirs = anova_lm(fit, typ=3)["F"].iloc[1:-1]
    names = theirs.index.str.replace(r"C\((\w+), Sum\)", r"\1", regex=True).str.replace(":", "_x_")
    for design in crossed(), crossed(formula="~ strain * diet * time"), crossed(reference="KO,fat"):
        ours = {name: f_statistic(design, name, VALUES) for name in degrees_of_freedom(design)}
        assert ours == pytest.approx(dict(zip(names, theirs, strict=True)))


def test_each_factor_is_compared_within_the_levels_of_the_other():
    design = crossed(contrast=["one=fat:KO:6 - WT:fat:6", "two=KO:6 - WT:*:6", "three=fat - chow"])
    gap = MEAN["KO"] - MEAN["WT"]
    expected = {
        "strain": gap.mean(),
        "KO_vs_WT_at_time6_in_fat": gap["fat", "6"],
        "sugar_vs_chow_at_time24_in_KO": MEAN["KO", "sugar", "24"] - MEAN["KO", "chow", "24"],
        "time6_vs_time0_in_KO_vs_WT_in_fat": gap["fat", "6"] - gap["fat", "0"],
        "time6_vs_time0": (MEAN[:, :, "6"] - MEAN[:, :, "0"]).mean(),
        "one": gap["fat", "6"],
        "two": gap[:, "6"].mean(),
        "three": (MEAN[:, "fat"] - MEAN[:, "chow"]).mean(),
    }
    assert {name: estimate(design, name, VALUES) for name in expected} == pytest.approx(expected)
    assert "sugar_vs_fat_at_time0_in_KO" not in by_name(design)
    assert "sugar_vs_fat_at_time0_in_KO" in by_name(crossed(all_pairs=True))


def test_an_interaction_has_the_sign_that_its_words_say():
    sheet = SHEET.query("diet != 'sugar' and time != '24'")
    design, gap = crossed(sheet), MEAN["KO"] - MEAN["WT"]
    extra = (gap["fat"] - gap["chow"])[["0", "6"]]
    assert estimate(design, "strain_x_diet", VALUES) == pytest.approx(extra.mean())
    assert estimate(design, "strain_x_diet_x_time", VALUES) == pytest.approx(np.diff(extra)[0])
    assert by_name(design)["strain_x_diet"].question.direction == (
        "Positive logFC: higher in KO than in WT; and more so in fat than in chow."
    )


def test_a_combination_without_samples_is_explained():
    design = crossed(SHEET.query("diet == 'chow' or (diet == 'fat' and strain == 'WT')"))
    assert "no samples of KO with fat" in notes(design)
    assert "no test of strain_x_diet and strain_x_diet_x_time" in notes(design)
    in_chow = (MEAN["KO", "chow"] - MEAN["WT", "chow"]).mean()
    assert estimate(design, "strain", VALUES) == pytest.approx(in_chow)


@settings(max_examples=15)
@given(st.sets(st.sampled_from(list(MEAN.index)), max_size=5))
def test_whatever_cells_are_empty_no_term_is_mistaken_for_another(empty):
    sheet = SHEET[~pd.MultiIndex.from_frame(SHEET[["strain", "diet", "time"]]).isin(empty)]
    design = crossed(sheet, time_model="factor", as_is="time")
    diet_by_time = MEAN["WT"][list(zip(sheet["diet"], sheet["time"], strict=True))].to_numpy()
    fitted = np.linalg.lstsq(design.matrix, diet_by_time[design.layout.columns])[0]
    for test in design.tests:
        if "strain" in test.question.name:
            assert np.abs(test.components @ fitted).max() < 1e-9


def test_a_factor_with_one_subject_in_each_level_is_refused():
    with pytest.raises(InputError, match="too few to compare the levels of 'strain'"):
        crossed(SHEET.assign(subject=SHEET["strain"] + "1").iloc[::3], subject_ids="shared")


def test_all_pairs_are_compared_at_each_visit_and_in_their_changes():
    sheet = parallel("ABC")
    design, values = design_of(sheet, all_pairs=True), noise(sheet)
    mean = values.groupby([sheet["group"], sheet["time"]]).mean()
    gap = mean["C"] - mean["B"]
    assert estimate(design, "C_vs_B_at_time6", values) == pytest.approx(gap["6"])
    assert estimate(design, "time6_vs_time0_in_C_vs_B", values) == pytest.approx(
        gap["6"] - gap["0"]
    )
    assert by_name(design)["C_vs_B_at_time6"].question.against == "B"


def test_a_users_contrast_keeps_a_name_that_a_ready_made_one_has():
    sheet = parallel()
    design = design_of(sheet, contrast="time6_vs_time0=KO:6 - KO:0")
    assert by_name(design)["time6_vs_time0"].question.kind == "custom"


def test_a_randomised_trial_is_an_analysis_of_covariance():
    sheet = parallel(times=(0, 6), subjects=10)
    design, values = design_of(sheet, randomised=True), noise(sheet)
    before, after = values[design.layout.samples.index].to_numpy().reshape(-1, 2).T
    treated = design.layout.samples["group"].to_numpy()[::2] == "KO"
    _, slope, ancova = np.linalg.lstsq(np.column_stack([treated * 0 + 1, before, treated]), after)[
        0
    ]
    precision = np.kron(np.eye(20), np.linalg.inv([[1, slope], [slope, 1 + slope**2]]))
    weighted = design.matrix.T @ precision
    fitted = np.linalg.solve(weighted @ design.matrix, weighted @ np.c_[before, after].ravel())
    assert by_name(design)["KO_vs_WT_at_time6"].matrix @ fitted == pytest.approx([ancova])
    assert "KO_vs_WT_at_time0" not in by_name(design)
    with pytest.raises(InputError, match="two groups and two visits"):
        design_of(parallel(["A"]), randomised=True)


def test_groups_that_differ_at_baseline_are_pointed_out():
    sheet = parallel(subjects=5)
    means = np.full((400, len(sheet)), 200.0)

    def notes_on(means):
        counts = np.random.default_rng(0).poisson(means)
        table = pd.DataFrame(counts, [f"g{row}" for row in range(400)], sheet.index)
        options = {"subject": "subject", "time": "time", "group": "group", "randomised": True}
        return notes(kairoseq.check(table, sheet.reset_index(names="sample"), **options).design)

    assert "already differ" not in notes_on(means)
    means[:40, sheet["group"] == "KO"] *= 2
    assert "already differ" in notes_on(means)
