"""`masigpro` against what maSigPro 1.63.1 computes."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import kairoseq
from tests.profiles.studies import gene_list

CASES = ["nbdata", "single_series", "shared_start", "abiotic"]
STEPS = ["backward", "forward", "two.ways.backward", "two.ways.forward"]
RUNS = [(c, s) for c in CASES for s in STEPS if c != "abiotic" or s.endswith("backward")]


class Case:
    def __init__(self, shared, name):
        self.folder = shared / "expected/masigpro" / name
        self.settings = json.loads((self.folder / "settings.json").read_text())

    def expected(self, name):
        """The table and its tolerance. R stops iterating early unless the file says otherwise."""
        converged = self.folder / f"{name}_converged.tsv"
        tolerance = 1e-4 if converged.exists() else 0.03 if self.settings["counts"] else 1e-8
        path = converged if converged.exists() else self.folder / f"{name}.tsv"
        return pd.read_csv(path, sep="\t", index_col="gene"), tolerance

    def run(self, step="backward", sheet="edesign.tsv", **options):
        counts = self.settings["counts"]
        return kairoseq.profiles(
            self.folder / ("counts.tsv" if counts else "values.tsv"),
            self.folder / sheet,
            method="masigpro",
            family="negative-binomial" if counts else "gaussian",
            normalise="none",
            filter="none",
            min_obs=None if counts else self.settings["min_obs"],
            step=step.replace(".", "-"),
            **options,
        )


@pytest.mark.parametrize("name", CASES)
def test_screening(shared, name):
    case = Case(shared, name)
    expected, tolerance = case.expected("step1")
    result = case.run()
    table = result.tables["profiles"].set_index("gene_id")
    assert result.estimates["terms"][1:] == case.settings["design_columns"]
    assert (table["status"] == "ok").tolist() == expected["p"].notna().tolist()
    assert_allclose(table[["P.Value", "adj.P.Val"]], expected, rtol=tolerance)


@pytest.mark.parametrize(("name", "step"), RUNS)
def test_term_selection(shared, name, step):
    case = Case(shared, name)
    expected, tolerance = case.expected(f"step2_{step}")
    result = case.run(step)
    table = result.tables["profiles"].set_index("gene_id").dropna(subset="r2")
    assert table.index.tolist() == expected.index.tolist()
    for term in case.settings["design_columns"]:
        for column in (f"beta_{term}", f"p_{term}"):
            assert_allclose(table[column], expected[column], rtol=tolerance, err_msg=column)
    assert_allclose(table["beta_Intercept"], expected["intercept_fitted"], rtol=tolerance)
    significant = table["p_Intercept"].where(table["p_Intercept"] < 0.05)
    assert_allclose(significant, expected["p_Intercept"], rtol=tolerance)
    assert_allclose(table["r2"], expected["r2"].fillna(0), atol=1e-6)
    assert_allclose(np.log(table["model_p"]), np.log(expected["p_model"]), rtol=tolerance)

    flagged = result.tables["influential_samples"]
    named = expected["influential_samples"].dropna()
    assert set(zip(flagged["gene_id"], flagged["sample"], strict=True)) == {
        (gene, sample) for gene, samples in named.items() for sample in samples.split(",")
    }


@pytest.mark.parametrize(("name", "step"), RUNS)
def test_gene_lists(shared, name, step):
    case = Case(shared, name)
    by_cut = json.loads((case.folder / "siggenes.json").read_text())[step]
    for cut, intercept in [(0.7, "dummy"), (0.5, "all"), (0.5, "none")]:
        expected = by_cut[f"rsq_{cut}"]
        result = case.run(step, rsq=cut, significant_intercept=intercept)
        assert gene_list(result, "all", "all") == expected["all"]
        for term, genes in expected["each"].items():
            assert gene_list(result, "term", term.replace("independ", "Intercept")) == genes
        groups = expected["groups"][intercept]
        if "reference_error" in groups:
            groups = expected["groups"]["dummy"]
        for group, genes in groups.items():
            assert gene_list(result, "group", group) == genes


@pytest.mark.parametrize("name", CASES)
def test_clusters_and_series_coefficients(shared, name):
    case = Case(shared, name)
    tables = case.run().tables
    clusters = tables["clusters"].set_index("gene_id")["cluster"]
    assert clusters.to_dict() == case.expected("clusters")[0]["cluster"].to_dict()

    expected, tolerance = case.expected("group_coeffs_backward")
    fits = case.expected("step2_backward")[0].loc[expected.index]
    lost_intercept = fits["intercept_fitted"].where(fits["beta_Intercept"].isna(), 0)  # F6
    for group, ours in tables["series_coefficients"].groupby("group"):
        theirs = expected[[f"{group}_beta{order}" for order in range(3)]].to_numpy(copy=True)
        theirs[:, 0] += lost_intercept
        ours = ours.set_index("gene_id").loc[expected.index, ["beta0", "beta1", "beta2"]]
        known = ~np.isnan(theirs)
        assert_allclose(ours.to_numpy()[known], theirs[known], rtol=tolerance, atol=1e-9)


def test_a_sheet_of_labels_gives_what_the_edesign_gives(shared):
    case = Case(shared, "shared_start")
    labelled = case.run(sheet="samples.tsv", time="time", group="group")
    assert_allclose(
        labelled.tables["profiles"][["P.Value", "r2"]],
        case.run().tables["profiles"][["P.Value", "r2"]],
        rtol=1e-8,
    )
