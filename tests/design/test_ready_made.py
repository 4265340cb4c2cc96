import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kairoseq.design.basis import spline_basis, spline_knots
from kairoseq.design.naming import file_stem
from kairoseq.errors import InputError
from tests.design.sheets import (
    by_name,
    coefficients,
    degrees_of_freedom,
    design_of,
    estimate,
    f_statistic,
    irregular,
    noise,
    notes,
    parallel,
    shared_baseline,
    sheet_of,
)


def test_joint_tests_are_type_iii_anova():
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    sheet = parallel("ABC", (0, 2, 6, 24)).drop(["s1", "s5", "s30"])
    values, weight = noise(sheet), np.sin(np.arange(len(sheet)))
    design = design_of(sheet.assign(weight=weight.astype(str)), ["weight"])
    fit = ols("y ~ C(group, Sum) * C(time, Sum) + w", sheet.assign(y=values, w=weight)).fit()
    ours = [f_statistic(design, name, values) for name in ("group", "time", "interaction")]
    assert ours == pytest.approx(anova_lm(fit, typ=3)["F"].iloc[1:4].tolist())


@pytest.mark.parametrize(
    "sheet",
    [
        parallel("ABC").drop("s4"),
        parallel("ABC").query("not (group == 'A' and time == '6')"),
        shared_baseline("ABC"),
        irregular(),
    ],
)
def test_joint_tests_do_not_depend_on_the_reference(sheet):
    first, second = design_of(sheet, reference="A"), design_of(sheet, reference="B")
    for name in ("group", "time", "interaction"):
        values = noise(sheet)
        assert f_statistic(first, name, values) == pytest.approx(f_statistic(second, name, values))


def test_contrasts_have_the_sign_that_their_words_say():
    sheet = parallel()
    values = noise(sheet)
    mean = values.groupby([sheet["group"], sheet["time"]]).mean()
    gap = mean["KO"] - mean["WT"]
    design = design_of(sheet, consecutive=True)
    expected = {
        "group": gap.mean(),
        "KO_vs_WT_at_time6": gap["6"],
        "time24_vs_time0_in_KO": mean["KO", "24"] - mean["KO", "0"],
        "time24_vs_time0": (mean[:, "24"] - mean[:, "0"]).mean(),
        "time24_vs_time6_in_WT": mean["WT", "24"] - mean["WT", "6"],
        "time6_vs_time0_in_KO_vs_WT": gap["6"] - gap["0"],
        "time24_vs_time6_in_KO_vs_WT": gap["24"] - gap["6"],
    }
    assert {name: estimate(design, name, values) for name in expected} == pytest.approx(expected)
    question = by_name(design)["KO_vs_WT_at_time6"].question
    assert question.direction == "Positive logFC: higher in KO than in WT at time 6."
    assert len(design.contrasts) == len(design_of(sheet).contrasts) + 4


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        (parallel(times=("pre", "post")), {"group": 1, "time": 1, "interaction": 1}),
        (parallel("ABCD"), {"group": 3, "time": 2, "interaction": 6}),
        (parallel("A"), {"time": 2}),
        (parallel("A").drop(columns="group"), {"time": 2}),
        (parallel(times=[0]), {"group": 1}),
        (parallel().drop(columns="subject"), {"group": 1, "time": 2, "interaction": 2}),
        (shared_baseline(), {"group": 1, "time": 2, "interaction": 2}),
        (shared_baseline(arms=["treated"]), {"time": 2}),
        (parallel(times=range(40)), {"group": 1, "time": 39, "interaction": 39}),
    ],
)
def test_each_design_gets_the_tests_that_it_allows(sheet, expected):
    assert degrees_of_freedom(design_of(sheet)) == expected


def test_factor_time_is_coded_as_cell_means():
    design = design_of(parallel())
    assert np.array_equal(design.matrix.sum(axis=1), np.count_nonzero(design.matrix, axis=1))
    assert np.linalg.cond(design.matrix) == pytest.approx(1)


def test_a_shared_baseline_is_one_mean_and_no_part_of_the_group_effect():
    sheet = shared_baseline()
    values = noise(sheet)
    mean = values.groupby(sheet["group"]).mean()
    design = design_of(sheet)
    assert design.matrix.shape[1] == 5
    assert estimate(design, "group", values) == pytest.approx(mean["act"] - mean["ctr"])
    assert "act_vs_ctr_at_time0" not in by_name(design)


def test_curves_from_a_shared_baseline_start_together():
    design = design_of(shared_baseline(times=(1, 2, 4, 8, 16)), time_model="spline")
    first, second = design.grid_matrix[design.grid["time"] == 0]
    assert np.array_equal(first, second)


def test_an_empty_cell_is_named_and_the_rest_is_tested():
    sheet = parallel().query("not (group == 'KO' and time == '0')")
    values = noise(sheet)
    mean = values.groupby([sheet["group"], sheet["time"]]).mean()
    design = design_of(sheet)
    assert "no samples of KO at time 0" in notes(design)
    assert degrees_of_freedom(design) == {"group": 1, "time": 2, "interaction": 1}
    assert estimate(design, "group", values) == pytest.approx((mean["KO"] - mean["WT"]).mean())
    assert "time24_vs_time6_in_KO_vs_WT" in by_name(design)


def test_disjoint_labels_leave_only_the_test_of_time():
    rows = [*parallel("A", ("egg", "larva")).values, *parallel("B", ("pupa", "adult")).values]
    design = design_of(sheet_of(rows))
    assert degrees_of_freedom(design) == {"time": 2}
    assert "no test of group and interaction" in notes(design)
    assert len(design.tests[0].components) == 2, "no change is read from one group to the other"


def test_interleaved_visits_are_compared_only_when_curves_are_asked_for():
    sheet = sheet_of([*parallel("A", (0, 2, 4, 6)).values, *parallel("B", (1, 3, 5, 7)).values])
    design, curves = (
        design_of(sheet, as_is="time"),
        design_of(sheet, time_model="spline", as_is="time"),
    )
    assert set(degrees_of_freedom(design)) == {"time"}
    assert "--time-model=spline compares the groups" in notes(design)
    assert set(degrees_of_freedom(curves)) == {"group", "time", "interaction"}


def test_a_control_sampled_only_at_the_ends_does_not_force_a_straight_line():
    rows = [*parallel(["mock"], (0, 48)).values, *parallel(["virus"], (0, 2, 6, 12, 48)).values]
    design = design_of(sheet_of(rows))
    assert degrees_of_freedom(design) == {"group": 1, "time": 4, "interaction": 1}


def test_several_visits_before_the_arms_part_are_all_shared():
    sheet = shared_baseline()
    design = design_of(
        sheet_of([*sheet.values, *sheet.query("time == '0'").assign(time=-7).values])
    )
    assert design.summary.groups == ("ctr", "act")
    assert degrees_of_freedom(design) == {"group": 1, "time": 3, "interaction": 2}


def test_the_spline_is_scipys_natural_cubic():
    from scipy.interpolate import CubicSpline

    times = np.random.default_rng(0).exponential(size=50)
    for df in (1, 2, 3, 7):
        knots = spline_knots(times, df)
        expected = CubicSpline(knots, np.eye(df + 1), bc_type="natural")(times)
        np.testing.assert_allclose(spline_basis(times, knots), expected, atol=1e-10)


def test_irregular_times_are_contrasted_at_stated_round_times():
    sheet = irregular()
    design = design_of(sheet)
    assert not design.layout.shared_schedule
    values = sheet["time"].astype(float) * (sheet["group"] == "B")
    stated = [c.question for c in design.contrasts if c.question.kind == "groups_at_visit"]
    assert len(stated) == 5
    for question in stated:
        assert estimate(design, question.name, values) == pytest.approx(int(question.visit))
        assert f"time {question.visit}" in notes(design)


def test_an_unreplicated_series_gets_a_curve_if_it_can():
    def series(length):
        return sheet_of(([time] for time in range(length)), ["time"])

    assert degrees_of_freedom(design_of(series(10))) == {"time": 3}
    assert degrees_of_freedom(design_of(series(5))) == {"time": 2}
    with pytest.raises(InputError, match="too little replication"):
        design_of(series(2))
    with pytest.raises(InputError, match="No group has two samples at the same visit"):
        design_of(series(10), time_model="factor")


def test_a_spline_is_checked_against_the_times():
    assert "2 of the 3 degrees" in notes(design_of(parallel(), time_model="spline"))
    with pytest.raises(InputError, match="at least three"):
        design_of(parallel(times=(0, 1)), time_model="spline")
    with pytest.raises(InputError, match="labels without times"):
        design_of(parallel(times=("egg", "larva", "adult")), time_model="spline")


def test_fitted_means_are_adjusted_for_covariates():
    sheet = parallel()
    weight, male = noise(sheet) + 70, sheet["subject"].isin(["WT_0", "KO_0", "KO_1"])
    values = 3 * weight + 2 * male + sheet["time"].astype(float)
    design = design_of(sheet.assign(kg=weight.astype(str), male=male.astype(str)), ["kg", "male"])
    expected = 3 * weight.mean() + 2 * male.mean() + design.grid["time"]
    np.testing.assert_allclose(design.grid_matrix @ coefficients(design, values), expected)
    assert design.summary.covariates == {"kg": "numeric", "male": "categorical"}


def test_awkward_levels_give_distinct_file_stems():
    design = design_of(parallel(("a/b", "a b", "a:b", "CD4+", "CD4-", "IFNγ", "対照", "処理")))
    names = [name.casefold() for name in by_name(design)]
    assert len(set(names)) == len(design.tests) + len(design.contrasts)
    assert "ifngamma_vs_a_b_at_time0" in names


@given(st.text())
def test_file_stems_are_safe(text):
    stem = file_stem(text)
    assert 0 < len(stem.encode()) <= 210 and stem[0] not in "._-" and ".." not in stem
    assert all(each in "._-" or unicodedata.category(each)[0] in "LMN" for each in stem)


@pytest.mark.parametrize(
    ("reference", "other", "name"),
    [
        ("对照", "处理", "处理_vs_对照"),
        ("контроль", "больной", "больной_vs_контроль"),
        ("+/+", "-/-", "minus_minus_vs_plus_plus"),
        ("+/+", "Il10+/-", "Il10plus_minus_vs_plus_plus"),
        ("+", "-", "minus_vs_plus"),
        ("Témoin", "KO-1", "KO-1_vs_Temoin"),
    ],
)
def test_table_names_keep_the_labels(reference, other, name):
    assert f"{name}_at_time0" in by_name(
        design_of(parallel((reference, other)), reference=reference)
    )
