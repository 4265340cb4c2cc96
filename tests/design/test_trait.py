import numpy as np
import pandas as pd
import pytest

import kairoseq
from kairoseq.design import build_design
from kairoseq.errors import InputError
from kairoseq.report.marks import Line, Points
from kairoseq.report.plots import describe
from kairoseq.settings import RunSettings
from tests.design.sheets import (
    by_name,
    dataset_of,
    degrees_of_freedom,
    estimate,
    f_statistic,
    irregular,
    noise,
    notes,
    parallel,
)
from tests.profiles.studies import copies, counts

SHEET = parallel(subjects=6)
TITRE = noise(SHEET).groupby(SHEET["subject"]).transform("first") * 30 + 100
TIME = SHEET["time"].astype(float)


def with_trait(values, sheet=SHEET, **options):
    dataset = dataset_of(sheet.assign(titre=values.astype(str)), trait="titre")
    return build_design(dataset, RunSettings(trait="titre", **options))


def test_slopes_are_in_the_traits_units_at_each_visit_and_for_each_change():
    design, values = with_trait(TITRE), TITRE * (0.01 + 0.001 * TIME) + (SHEET["group"] == "KO")
    expected = {
        "titre": 0.02,
        "titre_at_time0": 0.01,
        "titre_at_time24": 0.034,
        "titre_time6_vs_time0": 0.006,
        "KO_vs_WT_at_time24": 1,
    }
    assert {name: estimate(design, name, values) for name in expected} == pytest.approx(expected)


def test_the_tests_are_those_of_a_linear_model():
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    design, values = with_trait(TITRE), noise(SHEET) ** 2
    data = SHEET.assign(y=values, x=TITRE - TITRE.mean())
    theirs = anova_lm(ols("y ~ (C(group, Sum) + x) * C(time, Sum)", data).fit(), typ=3)["F"]
    ours = [f_statistic(design, name, values) for name in ("titre", "titre_x_time", "group")]
    assert ours == pytest.approx(theirs[["x", "x:C(time, Sum)", "C(group, Sum)"]].tolist())


def test_changes_within_subjects_are_kept_apart_from_differences_between_them():
    varying = TITRE + 10 * np.sin(np.arange(len(SHEET)) ** 2)
    mean = varying.groupby(SHEET["subject"]).transform("mean")
    design, values = with_trait(varying), 0.5 * mean - 2 * (varying - mean)
    assert estimate(design, "titre_between_subjects", values) == pytest.approx(0.5)
    assert estimate(design, "titre_within_subjects", values) == pytest.approx(-2)
    assert degrees_of_freedom(design)["titre"] == 2


def test_doses_that_all_subjects_get_in_turn_have_only_a_slope_within_subjects():
    dose = pd.Series([(row + row // 3) % 3 for row in range(len(SHEET))], SHEET.index)
    design = with_trait(dose)
    assert [name for name in by_name(design) if "titre" in name] == [
        "titre",
        "titre_within_subjects",
    ]
    assert estimate(design, "titre", 3 * dose) == pytest.approx(3)


def test_a_trait_needs_neither_times_nor_groups_and_follows_a_curve():
    alone = SHEET.query("time == '0'")[["subject"]]
    assert degrees_of_freedom(with_trait(TITRE[alone.index], alone)) == {"titre": 1}
    sheet = irregular(subjects=12)
    titre = noise(sheet).groupby(sheet["subject"]).transform("first")
    design, values = with_trait(titre, sheet), titre * sheet["time"].astype(float)
    slopes = [each.question for each in design.contrasts if each.question.kind == "slope_at_visit"]
    assert [estimate(design, q.name, values) for q in slopes] == pytest.approx(
        [float(q.visit) for q in slopes]
    )


@pytest.mark.parametrize(
    ("values", "rows", "message"),
    [
        (5.0 * (SHEET["group"] == "KO"), slice(None), "determined by 'group'"),
        (TITRE * (TIME > 0), slice(None), "Write one value for each subject"),
        (TITRE, slice(12, 21), "needs more subjects"),
    ],
)
def test_a_trait_that_cannot_be_tested_is_refused(values, rows, message):
    with pytest.raises(InputError, match=message):
        with_trait(values[rows], SHEET[rows])


def test_one_extreme_value_is_pointed_out():
    assert "logarithms" not in notes(with_trait(TITRE))
    assert "'KO_2'" in notes(with_trait(TITRE.mask(SHEET["subject"] == "KO_2", 5000)))


def test_planted_slopes_are_found_and_drawn(tmp_path):
    samples = SHEET.assign(titre=TITRE, sample=SHEET.index).reset_index(drop=True)
    response = 0.02 * (TITRE - 100) * (TIME == 24)
    table = counts(samples, copies(response, 10), copies(-response, 10), dispersion=0.02)
    roles = {name: name for name in ("subject", "time", "group")}
    kairoseq.run(
        table, samples, **roles, trait="titre", bootstraps=20, threads=1, out=tmp_path / "r"
    )
    result = kairoseq.load(tmp_path / "r")
    found = result.significant_rows("titre_x_time")
    assert (found < 20).sum() >= 19 and len(found) <= 24
    slopes = result.contrasts["titre_time24_vs_time0"].loc[range(10), "logFC"]
    assert slopes.mean() == pytest.approx(0.02 / np.log(2), rel=0.1)
    points, line = describe(result, "trait", genes=["g0"]).panels[0].marks
    assert isinstance(points, Points) and isinstance(line, Line) and len(points.x) == 12
    drawn = np.diff(line.y) / np.diff(line.x)
    assert np.polyfit(points.x, points.y, 1)[0] == pytest.approx(drawn[0], rel=0.15)


@pytest.mark.parametrize("kind", ["visits", "irregular", "independent"])
def test_every_slope_can_be_drawn(kind):
    sheet = irregular(subjects=10) if kind == "irregular" else SHEET
    samples = sheet.assign(score=noise(sheet), sample=sheet.index).reset_index(drop=True)
    roles = {"time": "time", "group": "group", "trait": "score", "subject": "subject"}
    if kind == "independent":
        samples, roles = samples.drop(columns="subject"), roles | {"subject": None}
    table = counts(samples, flat=40)
    result = kairoseq.run(table, samples, **roles, consecutive=True, bootstraps=10, threads=1)
    slopes = [name for name in result.questions if name.startswith("score")]
    assert len(slopes) > 6
    for name in slopes:
        points, line = describe(result, "trait", genes=["g0"], question=name).panels[0].marks
        assert len(points.x) >= 3 and np.isfinite([*points.y, *line.y]).all(), name
