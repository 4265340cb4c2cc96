import contextlib
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kairoseq.design.estimability import rank, spans_intercept
from kairoseq.errors import InputError
from tests.design.sheets import (
    by_name,
    degrees_of_freedom,
    design_of,
    estimate,
    f_statistic,
    irregular,
    noise,
    notes,
    parallel,
    shared_baseline,
)

SHEET = parallel(times=(0, 2, 6, 24), subjects=4).drop("s2")
AGE = np.random.default_rng(2).uniform(1950, 2000, len(SHEET))
SHEET = SHEET.assign(age=AGE.astype(str), sex=np.where(SHEET["subject"].str[-1] < "2", "F", "M"))


@pytest.mark.parametrize(
    "sheet",
    [SHEET, SHEET.query("not (group == 'KO' and time == '2')"), shared_baseline(), irregular()],
)
@pytest.mark.parametrize("formula", ["~ group * time", "0 + group + group:time"])
def test_the_full_formula_repeats_the_ready_made_design(sheet, formula):
    time_model = "spline" if sheet["time"].nunique() > 10 else "auto"
    plain, values = design_of(sheet, time_model=time_model), noise(sheet)
    written = design_of(sheet, formula=formula, time_model=time_model)
    assert list(by_name(plain)) == list(by_name(written))
    for name in by_name(plain):
        assert f_statistic(written, name, values) == pytest.approx(f_statistic(plain, name, values))


@pytest.mark.parametrize(
    ("ours", "patsys"),
    [
        ("group + time + log2(age)", "group + C(time) + np.log(age)"),
        ("(group + time + sex)^2", "(group + C(time) + sex)**2"),
        ("group * (time + I(time^2))", "group * (time + I(time**2))"),
        ("group/sex + poly(time, degree=2)", "group/sex + time + I(time**2)"),
        ("group*time - group:time + sex:scale(age)", "group + C(time) + sex:standardize(age)"),
        ("0 + I(time) + `age`", "time + age"),
    ],
)
def test_formulas_span_what_patsys_do(ours, patsys):
    from patsy import dmatrix

    design = design_of(SHEET, formula=ours)
    data = SHEET.astype({"time": float, "age": float}).loc[design.layout.samples.index]
    theirs = np.asarray(dmatrix(patsys, data))
    assert rank(np.hstack([design.matrix, theirs])) == rank(theirs) == design.matrix.shape[1]
    assert np.linalg.cond(design.matrix) < 100


def test_tests_that_the_formula_rules_out_are_named():
    design = design_of(SHEET, formula="group + time")
    assert degrees_of_freedom(design) == {"group": 1, "time": 3}
    assert "no test of interaction" in notes(design)


def test_subjects_as_fixed_effects_leave_the_tests_within_subjects():
    design = design_of(SHEET, formula="subject + group * time")
    assert degrees_of_freedom(design) == {"time": 3, "interaction": 3}
    assert len(design.grid) == 8


def test_coefficients_can_be_contrasted_in_their_own_units():
    values = 0.5 * SHEET["age"].astype(float) + 3 * SHEET.eval("group == 'KO' and sex == 'M'")
    texts = ["slope=age", "sexes=group[KO]:sex[M]"]
    design = design_of(SHEET, formula="group * sex + time + age", contrast=texts)
    assert estimate(design, "slope", values) == pytest.approx(0.5)
    assert estimate(design, "sexes", values) == pytest.approx(3)


def test_a_named_covariate_is_never_ignored():
    assert design_of(SHEET, ["sex"], formula="~ group * time").summary.model.endswith("+ sex")


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("group + tim", "Did you mean 'time'"),
        ("group + print(age)", "'print' is not an allowed function"),
        ("group + np.log(age)", "not an allowed function"),
        ("group + {age + 1}", "expected a column"),
        ("group + I(age.mean())", "not an allowed function"),
        ("group + C(sex, print(1))", r"expected '\)'"),
        ("group + `print(1)`", "not a column"),
        ("time + (1 | subject)", "--subject takes care"),
        ("y ~ group", "before ~"),
        ("group + * time", "out of place"),
        ("(group + time", "out of place"),
        ("group + log(sex)", "holds labels"),
        ("group + log(time)", "undefined"),
        ("poly(time, 4)", "more than 4 different values"),
        ("*".join(f"I(age^{power})" for power in range(1, 20)), "limit of 500 terms"),
        ("(((group + time + sex + age)^3)^3)^3", "limit of 500 terms"),
        ("subject * time * sex * poly(age, 9)", "limit is 300"),
        ("group * time + batch", "'batch' is the same as 'group'"),
        ("1", "Add a --contrast"),
        ("sin(2*pi/time)", "divide by a number"),
        ("cos(time*age)", "one column"),
    ],
)
def test_a_faulty_formula_is_explained(formula, message, capsys):
    with pytest.raises(InputError, match=message):
        design_of(SHEET.assign(batch=SHEET["group"] + "b"), formula=formula)
    assert not capsys.readouterr().out


PIECES = [*"++**:/-()01", "^2", "group", "group", "time", "time", "sex", "age", "ns(time, 2)", "C("]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=7))
def test_any_formula_gives_a_sound_matrix_or_a_message(pieces):
    with contextlib.suppress(InputError):
        matrix = design_of(SHEET, formula=" ".join(pieces)).matrix
        assert np.linalg.matrix_rank(matrix) == matrix.shape[1]
        assert spans_intercept(matrix)


def test_formulaic_is_imported_only_for_a_formula():
    check = "import sys, kairoseq.design; sys.exit('formulaic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0


def test_every_written_term_has_its_type_ii_test():
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    design, values = design_of(SHEET, formula="time * age + group * sex"), noise(SHEET)
    data = SHEET.assign(y=values, age=AGE)
    theirs = anova_lm(ols("y ~ time * age + group * sex", data).fit(), typ=2)["F"]
    names = {"age": "age", "age_x_time": "time:age", "sex": "sex", "group_x_sex": "group:sex"}
    assert set(degrees_of_freedom(design)) == {"group", "time", *names}
    for ours, term in names.items():
        assert f_statistic(design, ours, values) == pytest.approx(theirs[term])
    assert estimate(design, "age", 0.5 * data["age"]) == pytest.approx(0.5)
    assert "I_time_2" in degrees_of_freedom(design_of(SHEET, formula="time + I(time^2)"))
    assert "sex" not in degrees_of_freedom(design_of(SHEET, ["sex"], formula="group * time"))


def test_columns_that_are_functions_of_time_give_each_visit_its_own_difference():
    sheet = parallel(times=range(0, 24, 4))
    angle = sheet["time"].astype(float) * np.pi / 12
    sheet = sheet.assign(sn=np.sin(angle).astype(str), cs=np.cos(angle).astype(str))
    design = design_of(sheet, formula="group * (sn + cs)")
    values = np.sin(angle) * (sheet["group"] == "KO")
    found = [estimate(design, f"KO_vs_WT_at_time{time}", values) for time in (4, 16)]
    assert found == pytest.approx([0.866, -0.866], abs=1e-3)


def test_tables_that_the_formula_makes_alike_are_written_once():
    names = [each.question.name for each in design_of(SHEET, formula="group + time").contrasts]
    assert names == ["KO_vs_WT", "time2_vs_time0", "time6_vs_time0", "time24_vs_time0"]


def test_a_coefficient_says_where_it_applies():
    design = design_of(SHEET, formula="time * age + group * age", contrast="slope=age")
    assert "(age at time 0 and group WT)" in by_name(design)["slope"].question.text
