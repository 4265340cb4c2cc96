from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from kairoseq.errors import InputError
from kairoseq.stats.filtering import expressed, samples_needed
from kairoseq.stats.normalise import effective_sizes, tmm_factors

EDGER = Path(__file__).parents[1] / "reference" / "edger"
TABLES = ["deep", "shallow", "sparse"]


def reference(name):
    return pd.read_csv(EDGER / f"{name}.tsv", sep="\t")


def matrix(name):
    return reference(name).to_numpy(float)


@pytest.mark.parametrize("table", TABLES)
def test_tmm_matches_edger(table):
    expected = reference(f"{table}_factors")["tmm"]
    np.testing.assert_allclose(tmm_factors(matrix(f"{table}_counts")), expected, rtol=1e-10)


@pytest.mark.parametrize("table", ["deep", "shallow"])
def test_median_ratio_is_proportional_to_edgers_rle(table):
    counts = matrix(f"{table}_counts")
    expected = reference(f"{table}_factors")["rle"] * counts.sum(axis=0)
    ratio = effective_sizes(counts, "median-ratio") / expected
    np.testing.assert_allclose(ratio, ratio[0], rtol=1e-10)
    assert ratio[0] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("design", ["large_groups", "small_groups", "covariate"])
def test_filter_matches_edger(table, design):
    kept = expressed(matrix(f"{table}_counts"), samples_needed(matrix(f"design_{design}")), 10, 15)
    np.testing.assert_array_equal(kept, reference(f"{table}_kept")[design] == 1)


def test_lps_library_sizes(shared):
    expected = pd.read_csv(shared / "expected/lps/library_sizes.tsv", sep="\t", index_col=0)
    table = pd.read_csv(shared / "data/lps/counts.tsv.gz", sep="\t", index_col=0)
    counts = table[expected.index].to_numpy(float)
    np.testing.assert_allclose(tmm_factors(counts), expected["tmm_factor"], rtol=1e-10)
    np.testing.assert_allclose(
        effective_sizes(counts, "upper-quartile"), expected["upper_quartile"]
    )


def test_none_gives_every_sample_one_size():
    assert list(effective_sizes(np.array([[1.0, 5.0], [3.0, 7.0]]), "none")) == [8, 8]


@pytest.mark.parametrize(
    ("counts", "method", "message"),
    [
        ([[1, 0], [2, 0]], "tmm", "no reads"),
        ([[1, 0], [0, 2]], "median-ratio", "every sample"),
        ([[1, 1]] + [[0, 0]] * 9, "upper-quartile", "upper quartile is 0"),
    ],
)
def test_impossible_normalisations_are_refused(counts, method, message):
    with pytest.raises(InputError, match=message):
        effective_sizes(np.array(counts, float), method)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(arrays(np.int64, st.tuples(st.integers(1, 12), st.just(4)), elements=st.integers(0, 5)))
def test_tmm_is_finite_on_tiny_tied_tables(counts):
    counts[0] += counts.sum(axis=0) == 0
    factors = tmm_factors(counts.astype(float))
    assert np.all(factors > 0)
    assert factors.prod() == pytest.approx(1)
