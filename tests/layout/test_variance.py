"""Shares of variance, and the principal components against the sheet."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

import kairoseq
from kairoseq.stats.components import explained, principal_scores
from tests.layout.studies import course

GENES = 400
TRUE = {"group": 0.1, "time": 0.2, "dose": 0.1, "litter": 0.15, "subject": 0.2, "residual": 0.25}


@pytest.fixture(scope="module")
def result():
    """Log values with known variances, and a plate that the model is not told of."""
    rng, sheet = np.random.default_rng(0), course((0, 1, 2, 3), subjects=18).drop(columns="who")
    subject = pd.factorize(sheet["subject"])[0]
    sheet = sheet.assign(
        litter=subject // 3, dose=rng.normal(size=len(sheet)), residual=sheet.index
    )
    values = np.zeros((GENES, len(sheet)))
    for name, share in TRUE.items():
        level = pd.factorize(sheet[name])[0]
        part = rng.normal(size=(GENES, level.max() + 1))[:, level]
        if name == "dose":
            part = np.outer(rng.choice([-1, 1], GENES), sheet[name])
        if name in ("group", "time", "dose"):
            part /= part.std(axis=1, keepdims=True)
        values += np.sqrt(share) * part
    sheet = sheet.drop(columns="residual").assign(plate=rng.permutation(len(sheet)) % 2 + 1)
    values[:8] += 4 * np.outer([1, -1] * 4, sheet["plate"])
    ids = [f"s{n}" for n in sheet.index]
    return kairoseq.run(
        pd.DataFrame(values + 8, [f"g{n}" for n in range(GENES)], ids),
        sheet.assign(sample=ids),
        **{role: role for role in ("subject", "time", "group")},
        nested_in="litter",
        covariate="dose",
        family="gaussian",
        bootstraps=10,
        threads=1,
    )


def test_shares_recover_the_variances_that_were_put_in(result):
    shares = result.tables["variance"].drop(columns="gene_id")
    assert np.allclose(shares.sum(axis=1), 1)
    means = shares[8:].mean()
    assert means.pop("interaction") < 0.01
    assert means.to_dict() == pytest.approx(TRUE, abs=0.03)


def test_a_forgotten_plate_shows_in_a_component(result):
    table = result.diagnostics["components"].set_index("column")
    assert table.loc["plate", "role"] == "not in the model"
    assert table.loc["plate"][1:].max() > 0.5
    assert table.loc["time", "role"] == "in the model"


def test_both_figures_survive_saving(result, tmp_path):
    result.save(tmp_path / "out")
    loaded = kairoseq.load(tmp_path / "out")
    for name, label in (("variance", "litter"), ("components", "plate (not in the model)")):
        assert label in [text.get_text() for text in loaded.plot(name).findobj(Text)]


@pytest.mark.parametrize("shape", [(50, 12), (12, 50)])
def test_scores_are_those_of_the_singular_value_decomposition(shape):
    values = np.random.default_rng(0).normal(size=shape)
    _, sizes, directions = np.linalg.svd(values - values.mean(axis=1, keepdims=True))
    scores, shares = principal_scores(values, 3)
    assert np.allclose(np.abs(scores), np.abs(directions[:3].T * sizes[:3]))
    assert np.allclose(shares, sizes[:3] ** 2 / np.sum(sizes**2))


def test_explained_is_the_adjusted_r_squared_of_a_regression():
    ols = pytest.importorskip("statsmodels.formula.api").ols
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=20), "label": list("abcd") * 5})
    table["y"] = table["x"] + 2 * (table["label"] == "a") + rng.normal(size=20)
    for name in ("x", "label"):
        ours = explained(table[["y"]].to_numpy(), table[name])
        assert ours[0] == pytest.approx(ols(f"y ~ {name}", table).fit().rsquared_adj)
