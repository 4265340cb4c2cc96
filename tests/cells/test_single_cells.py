import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kairoseq
from kairoseq.engines.variance_components import Blocks, fit_mixed
from kairoseq.report import write_html
from kairoseq.report.glossary import glossary
from kairoseq.report.lookup import change_label

pytest.importorskip("anndata")
from benchmarks.single_cells import OPTIONS, cell_numbers, proportion_tests, simulate_cells

QUIET = {"threads": 1, "report": "none"}


def random_intercepts(values, matrix, subject, known=0.01):
    blocks = Blocks(subject)
    levels = (np.arange(len(subject)), subject)
    patterns = np.array([blocks.distances(level) == 0 for level in levels], float)
    known = blocks.diagonal(np.full(len(subject), known))
    return fit_mixed(blocks.of(values), blocks.of(matrix), patterns, known)


def test_a_balanced_study_gives_the_exact_tests():
    rng = np.random.default_rng(0)
    values = rng.normal(0, 2, (8, 1)) + rng.normal(size=(8, 2))
    subject, visit = np.divmod(np.arange(16), 2)
    exact = stats.ttest_rel(values[:, 1], values[:, 0])
    between = stats.ttest_ind(values[1::2].mean(axis=1), values[::2].mean(axis=1))
    model = random_intercepts(values.ravel(), np.c_[np.ones(16), visit, subject % 2], subject)
    for column, expected in ((1, exact), (2, between)):
        t = model.coefficients[column] / np.sqrt(model.covariance[column, column])
        assert t == pytest.approx(expected.statistic, rel=1e-5)
        assert model.freedom(np.eye(3)[[column]]) == pytest.approx(expected.df, rel=1e-5)


def test_an_unbalanced_study_agrees_with_statsmodels():
    api = pytest.importorskip("statsmodels.api")
    rng = np.random.default_rng(1)
    subject = np.sort(rng.integers(0, 12, 45))
    matrix = np.c_[np.ones(45), rng.normal(size=45), subject % 2]
    values = rng.normal(size=12)[subject] + rng.normal(size=45)
    theirs = api.MixedLM(values, matrix, subject).fit(gtol=1e-9)
    ours = random_intercepts(values, matrix, subject)
    np.testing.assert_allclose(ours.coefficients, theirs.fe_params, atol=1e-4)
    np.testing.assert_allclose(
        ours.variances, [theirs.scale - 0.01, theirs.cov_re[0, 0]], rtol=1e-3
    )


def test_proportions_that_change_are_found_and_cell_numbers_alone_are_no_change():
    assert "type1" in set(proportion_tests(cell_numbers(0, doubling=True))["time"]["gene_id"][:2])
    tables = [proportion_tests(cell_numbers(seed, later_sizes=0.25)) for seed in range(8)]
    p_values = pd.concat(table["P.Value"] for tests in tables for table in tests.values())
    assert 0.01 < (p_values < 0.05).mean() < 0.09


def test_cell_types_and_their_proportions_are_saved_and_repeated(tmp_path):
    cells = simulate_cells(0, genes=200, cells=100)
    cells.data.write_h5ad(tmp_path / "cells.h5ad")
    kairoseq.run(
        tmp_path / "cells.h5ad", split_by="cell_type", out=tmp_path / "out", **OPTIONS, **QUIET
    )
    parts = kairoseq.load(tmp_path / "out")
    found = set(parts["type0"].significant("time")["gene_id"])
    assert len(found & cells.changed["time"]) > max(15, 0.8 * len(found))
    assert parts.proportions.questions["time"].text.startswith("Does the share change")
    numbers = parts.proportions.tables["cell_numbers"].set_index("gene_id")
    of_sample = cells.data.obs.query("subject == 'D0' and time == 0")["cell_type"].value_counts()
    assert numbers["D0_0_control"].to_dict() == of_sample.to_dict()
    again = kairoseq.run(config=tmp_path / "out/parts/type1/analysis.toml")
    np.testing.assert_allclose(
        again.tests["time"]["P.Value"], parts["type1"].tests["time"]["P.Value"]
    )


def test_interferon_in_real_monocytes(shared):
    cells = shared / "data/kang_ifnb_cells/cells.h5ad"
    roles = {"subject": "donor", "group": "condition", "subset": "cell_type=CD14 Mono,NK"}
    parts = kairoseq.run(cells, pseudobulk=True, split_by="cell_type", **roles, **QUIET)
    table = parts["CD14 Mono"].contrasts["stim_vs_ctrl"]
    assert {"ISG15", "IFIT1"} <= set(
        table.nlargest(12, "logFC").query("`adj.P.Val` < 1e-5")["gene_id"]
    )
    assert parts["NK"].settings.subject_ids == "shared"  # too few NK cells to tell by themselves


def test_the_tutorial(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/single-cells.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(page.partition("```python")[2].partition("```")[0], names := {})
    assert set(map(str, range(20))) <= set(
        names["parts"]["monocyte"].significant("time")["gene_id"]
    )
    assert all(Path(path).exists() for path in re.findall(r"`(results/.*?)`", page))


@pytest.mark.parametrize(("asked", "figure"), [("trait", "trait"), ("period", "rhythms")])
def test_proportions_answer_the_other_questions_in_their_own_words(asked, figure, tmp_path):
    data = simulate_cells(0, genes=60, cells=100).data
    data.obs["titre"] = pd.factorize(data.obs["subject"])[0] ** 2 % 7 + 0.5
    options = {"trait": "titre"} if asked == "trait" else {"period": 2.7, "as_is": "titre"}
    quick = {"split_by": "cell_type", "bootstraps": 10}
    shares = kairoseq.run(data, **OPTIONS | QUIET | quick | options).proportions
    assert figure in shares.plots
    write_html(shares, tmp_path / "report.html")
    assert "cell types tested" in repr(shares)
    assert change_label(shares, "treated_vs_control_at_time1") == "log2 odds ratio"
    assert dict(glossary(shares))["logFC"].startswith("The log2 odds ratio")
    with pytest.raises(kairoseq.InputError, match="proportions"):
        kairoseq.power(shares)
