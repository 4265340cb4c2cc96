"""Values that came normalised, with gaps."""

import numpy as np
import pytest

import kairoseq
from kairoseq.report.methods import methods_text

OPTIONS = {"subject": "subject", "time": "time", "group": "group", "family": "gaussian"}


@pytest.fixture(scope="module")
def panel():
    study = kairoseq.simulate(genes=60, subjects=5, times="0,2,6", covariates=0, depth=3000)
    values, sheet = np.log2(study.counts + 0.5), study.samples.set_index("sample", drop=False)
    values.loc[values.index[0], (sheet["group"] == "treated") & (sheet["time"] == 6)] = np.nan
    values.iloc[1, 3:] = np.nan
    return values, study.samples


def test_a_feature_says_which_questions_it_cannot_answer(panel, tmp_path):
    result = kairoseq.load(kairoseq.run(*panel, **OPTIONS).save(tmp_path))
    rows = {name: table.loc[0] for name, table in result.contrasts.items()}
    lost = {name for name, row in rows.items() if row["status"] != "ok"}
    of_the_cell = {name for name in rows if "time6" in name and "treated" in name}
    assert lost == of_the_cell | {"time6_vs_time0"}
    assert all(np.isnan(row["P.Value"]) == (name in lost) for name, row in rows.items())
    assert all(result.contrasts[name].index[-1] == 0 for name in lost)
    assert result.fits["status"][1] == "too few observed values"
    assert result.normalised.loc[0].isna().sum() == panel[0].iloc[0].isna().sum()


@pytest.mark.parametrize("analysis", [kairoseq.run, kairoseq.profiles])
def test_the_words_follow_the_data(panel, analysis, tmp_path):
    (tmp_path / "sets.gmt").write_text("\t".join(["first", "ten", *panel[0].index[:10]]))
    threshold = {"min_lfc": 0.1} if analysis is kairoseq.run else {}
    result = analysis(*panel, **OPTIONS, **threshold, gene_sets=tmp_path / "sets.gmt")
    notes = [note for note in result.warnings if not note.startswith("sets.gmt")]
    words = " ".join([methods_text(result), *result.summary()["question"], *notes])
    words = words.replace("gene set", "set")
    assert "log2 fold change" not in words
    unfit = {"gene", "genes", "gene's", "cpm", "counts", "expression", "voom"}
    assert not unfit & set(words.lower().replace(",", " ").replace(".", " ").split())


@pytest.mark.parametrize("subject", ["subject", None])
@pytest.mark.parametrize("analysis", [kairoseq.run, kairoseq.profiles])
def test_an_empty_cell_has_no_mean_and_leaves_the_others_right(panel, analysis, subject):
    values, sheet = panel[0].copy(), panel[1]
    course = 8 + (sheet["time"] * (1 + (sheet["group"] == "treated"))).to_numpy()
    empty = ((sheet["group"] == "treated") & (sheet["time"] == 0)).to_numpy()
    noise = np.random.default_rng(0).normal(0, 0.2, len(sheet))
    values.iloc[2] = np.where(empty, np.nan, course + noise)
    options = OPTIONS | {"subject": subject, "as_is": "subject", "threads": 1}
    result = analysis(values, sheet, **options)
    grid, mean = result.curves.grid, result.curves.mean[result.normalised.index.get_loc(2)]
    visits = grid["time"].isin([0, 2, 6]).to_numpy()
    np.testing.assert_allclose(mean[visits], [8, 10, 14, np.nan, 12, 20], atol=0.4)
    assert 2 not in result.tables["clusters"].index
    assert np.isnan(result.tables["variance"].at[2, "time"])
    result.plot("variance")
