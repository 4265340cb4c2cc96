"""`run` and `profiles` share their assay, and every engine answers as one `Fit`."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import kairoseq
from kairoseq.analyses import engine_for, output_size
from kairoseq.assay import build_assay
from kairoseq.progress import Progress
from kairoseq.settings import ProfileSettings

QUICK = {"time": "time", "group": "group", "bootstraps": 10, "threads": 1}


def independent_study(genes=300, seed=1):
    rng = np.random.default_rng(seed)
    cells = [(g, t) for g in "AB" for t in (0, 2, 4, 8) for _ in range(3)]
    sheet = pd.DataFrame(cells, columns=["group", "time"]).assign(
        sample=[f"s{n}" for n in range(24)], rin=rng.normal(7, 1, 24).round(2)
    )
    means = rng.lognormal(5, 1, (genes, 1)) * np.ones(24)
    means[genes // 2 :] *= np.exp(rng.normal(0.3, 0.2, (genes // 2, 1)) * (sheet.rin - 7).values)
    means[:20] = np.where((sheet.group == "B") & (sheet.time == 2), 300, 0.2)
    counts = rng.negative_binomial(30, 30 / (30 + means))
    return pd.DataFrame(counts, [f"g{n}" for n in range(genes)], sheet["sample"]), sheet


def test_transient_genes_survive_the_loss_of_an_unrelated_sample():
    counts, sheet = independent_study()
    result = kairoseq.profiles(counts.iloc[:, 1:], sheet[1:], **QUICK)
    assert set(result.fits["status"][:20]) == {"ok"}


def test_both_analyses_fit_the_same_values():
    counts, sheet = independent_study()
    run, profiles = (
        analysis(counts, sheet, covariate="rin", **QUICK)
        for analysis in (kairoseq.run, kairoseq.profiles)
    )
    pd.testing.assert_frame_equal(run.normalised, profiles.normalised)


@pytest.fixture(scope="module")
def least_squares():
    counts, sheet = independent_study()
    values = np.log2(counts[20:] + 0.5)
    options = {"family": "gaussian", "method": "masigpro", "degree": 2, "time": "time"}
    checked = kairoseq.check(values, sheet, group="group", **options)
    settings = ProfileSettings(**options).resolved()
    assay = build_assay(checked.dataset, checked.design, settings)
    fit = engine_for(checked.design, settings).fit(assay, checked.design, Progress())
    return fit, [sm.OLS(row, checked.design.matrix).fit() for row in assay.values[:10]]


@pytest.mark.parametrize("rows", [1, 3])
def test_independent_samples_test_any_hypothesis(least_squares, rows):
    fit, references = least_squares
    matrix = np.random.default_rng(rows).normal(size=(rows, fit.design.matrix.shape[1]))
    expected = [float(reference.f_test(matrix).pvalue) for reference in references]
    assert fit.test(matrix).p_value[:10] == pytest.approx(expected, rel=1e-6)
    covariances = [reference.cov_params(matrix) for reference in references]
    np.testing.assert_allclose(fit.covariance(matrix)[:10], covariances, rtol=1e-6)


def test_long_annotation_is_not_repeated_in_every_table(monkeypatch):
    monkeypatch.setattr(output_size, "_FREE_BYTES", 0)
    counts, sheet = independent_study()
    named = counts.reset_index(names="gene_id")
    named.insert(1, "symbol", named["gene_id"].str.upper())
    named.insert(2, "description", "a long story " * 40)
    result = kairoseq.run(named, sheet, **QUICK)
    assert {"symbol", "description"} <= set(result.fits)
    assert {"symbol", "description"} & set(result.table("time")) == {"symbol"}
    assert any("'description' is in fits.tsv only" in note for note in result.warnings)


def test_too_many_rows_are_refused_before_fitting(monkeypatch):
    monkeypatch.setattr(output_size, "MOST_TABLE_ROWS", 1000)
    stages = set()
    with pytest.raises(kairoseq.InputError, match="fewer groups or visits"):
        kairoseq.run(*independent_study(), progress=lambda u: stages.add(u.stage), **QUICK)
    assert "Bootstrap" not in stages


def test_filtered_genes_keep_their_values(tmp_path):
    counts, sheet = independent_study()
    counts.iloc[30] = [1, 0, 3] * 8
    result = kairoseq.load(kairoseq.run(counts, sheet, report="none", **QUICK).save(tmp_path))
    reads = counts[result.samples.index].iloc[[30, 31]].to_numpy()
    tested = result.normalised.loc[31].iloc[1:].to_numpy(float)
    expected = tested + np.log2((reads[0] + 0.5) / (reads[1] + 0.5))
    assert result.untested.loc[30].to_numpy() == pytest.approx(expected, abs=1e-5)


def test_submodels_of_repeated_samples_equal_restricted_least_squares(small_study):
    options = {"subject": "subject", **QUICK}
    checked = kairoseq.check(small_study.counts, small_study.samples, degree=2, **options)
    settings = ProfileSettings(**options).resolved()
    assay = build_assay(checked.dataset, checked.design, settings)
    fit = engine_for(checked.design, settings).fit(assay, checked.design, Progress())
    precisions = np.linalg.inv(fit.covariance(np.eye(fit.coefficients.shape[1])))
    rng = np.random.default_rng(0)
    for _ in range(3):  # each starts from the models before it
        included = ~fit.design.free | (rng.random(fit.coefficients.shape) < 0.5)
        coefficients = fit.submodels(included).coefficients
        for precision, full, kept, ours in zip(
            precisions, fit.coefficients, included, coefficients, strict=True
        ):
            expected = np.linalg.solve(precision[np.ix_(kept, kept)], (precision @ full)[kept])
            assert ours[kept] == pytest.approx(expected) and not ours[~kept].any()


def test_columns_that_identify_people_are_not_passed_on(tmp_path):
    study = kairoseq.simulate(genes=100, subjects=5, times="0,2,6", covariates=0)
    number = study.samples.groupby("subject").ngroup()
    sheet = study.samples.assign(
        name=[f"Person {chr(65 + n)}" for n in number],
        born=[f"19{60 + n}-03-04" for n in number],
        record=7654321 + 17 * number,
        age=30 + number,
        operator=np.resize(["x", "y"], len(number)),
    )
    kairoseq.run(study.counts, sheet, subject="subject", out=tmp_path, **QUICK)
    assert list(kairoseq.load(tmp_path).diagnostics["sheet"]) == ["age", "operator"]
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*.*"))
    assert not [each for each in (b"Person A", b"1960-03", b"7654321\t") if each in written]
