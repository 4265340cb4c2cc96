from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from kairoseq.stats.fdr import adjust, probable_changes, true_nulls


def test_bh_matches_r():
    table = pd.read_csv(Path(__file__).parents[1] / "reference/edger/adjusted.tsv", sep="\t")
    assert table["p"].isna().any()
    np.testing.assert_allclose(adjust(table["p"].to_numpy(), "bh"), table["bh"], rtol=1e-12)


def test_true_nulls_is_the_level_part_of_the_histogram():
    flat = (np.arange(800) + 0.5) / 800
    assert true_nulls(np.concatenate([flat, np.full(200, 1e-4)])) == pytest.approx(800)


def test_lps_calls(shared):
    table = pd.read_csv(shared / "expected/lps/bootstrap_p.tsv.gz", sep="\t")

    def calls(test, method):
        return int((adjust(table[f"p_{test}"].to_numpy(), method) <= 0.05).sum())

    assert (calls("group", "storey"), calls("group", "bh"), calls("time", "bh")) == (5, 4, 9091)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.floats(0, 1) | st.just(np.nan), max_size=40))
def test_q_lies_between_p_and_bh_and_keeps_the_order(values):
    p = np.array(values, float)
    q, bh = adjust(p, "storey"), adjust(p, "bh")
    tested = ~np.isnan(p)
    np.testing.assert_array_equal(np.isnan(q), ~tested)
    assert np.all(p[tested] <= q[tested])
    assert np.all(q[tested] <= bh[tested])
    assert np.all(np.diff(q[tested][np.argsort(p[tested])]) >= 0)


def test_many_weak_changes_are_counted_though_none_is_found():
    z = norm.ppf((np.arange(5000) + 0.5) / 5000)
    p = 2 * norm.sf(np.abs(np.concatenate([z, 0.6 * z + 1.6])))
    assert adjust(p, "bh").min() > 0.05
    assert 4000 <= probable_changes(np.append(p, np.nan)) <= 6000


def test_a_lean_that_correlated_genes_bring_by_chance_is_not_counted():
    z = np.random.default_rng(0).normal(size=10_000)
    assert probable_changes(2 * norm.sf(np.abs(1.2 * z))) == 0
    assert probable_changes(np.array([0.01, 0.02, 0.5])) == 0
    assert probable_changes(np.array([])) == 0
