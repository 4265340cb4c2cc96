import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kairoseq import clustering
from kairoseq.clustering.descriptions import describe, describe_all

GRID = pd.DataFrame({"group": ["WT"] * 4 + ["KO"] * 4, "time": [0.0, 1, 2, 3] * 2})
SHAPES = {
    "rises": [0, 1, 2, 3, 0, 1, 2, 3],
    "falls": [3, 2, 1, 0, 3, 2, 1, 0],
    "rises, then falls; higher in KO": [0, 2, 2, 0, 1.5, 3.5, 3.5, 1.5],
    "flat in WT; falls in KO; higher in WT": [3, 3, 3, 3, 3, 2, 1, 0],
    "flat; higher in KO": [0, 0, 0, 0, 1, 1, 1, 1],
}


def cluster_genes(ids, curves, count=None, level=True, course=True, grid=GRID):
    flags = (np.broadcast_to(each, len(ids)) for each in (level, course))
    visits = dict(enumerate(["basal", "post", "rec", "late"]))
    genes = clustering.Profiles(ids, curves, grid, visits, clustering.Differences(*flags))
    return clustering.cluster_genes(genes, count, seed=1)


def descriptions(curves, **options):
    curves = np.repeat(np.array(curves, dtype=float), 10, axis=0)
    tables = cluster_genes(pd.Series(range(len(curves))).astype(str), curves, **options)
    return tables["cluster_summary"]["description"].tolist()


def planted(sizes, seed=0):
    rng = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    curves = np.array(list(SHAPES.values()), dtype=float)[truth]
    curves += rng.normal(0, 0.08, curves.shape)
    curves = curves * rng.uniform(0.2, 3, (len(truth), 1)) + rng.uniform(0, 10, (len(truth), 1))
    ids = pd.Series([f"g{i}" for i in range(len(truth))], index=np.arange(len(truth)) * 3)
    return ids, curves, truth


@pytest.mark.parametrize("sizes", [[40], [30, 20], [900, 500, 300, 200, 100]])
def test_planted_shapes_are_found_counted_and_described(sizes):
    ids, curves, truth = planted(sizes)
    tables = cluster_genes(ids, curves)
    assert tables["clusters"]["cluster"].tolist() == (truth + 1).tolist()
    assert tables["clusters"].index.equals(ids.index)
    assert tables["cluster_summary"]["size"].tolist() == sizes
    assert tables["cluster_summary"]["description"].tolist() == list(SHAPES)[: len(sizes)]


def test_a_given_number_is_used():
    ids, curves, _ = planted([50, 50])
    assert len(cluster_genes(ids, curves, 7)["cluster_summary"]) == 7


def test_row_order_changes_nothing():
    rng = np.random.default_rng(1)
    ids, curves = pd.Series([f"g{i}" for i in range(1500)]), rng.normal(size=(1500, 8))
    order = rng.permutation(1500)
    first = cluster_genes(ids, curves)["clusters"]
    second = cluster_genes(ids.iloc[order], curves[order])["clusters"]
    pd.testing.assert_frame_equal(first, second.sort_index())


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(st.lists(st.integers(0, 1), min_size=8, max_size=8), max_size=6),
    st.sampled_from([None, 1, 9]),
)
def test_few_equal_or_flat_genes_all_get_a_cluster(rows, count):
    curves = np.array(rows, dtype=float).reshape(-1, 8)
    ids = pd.Series(["same"] * len(rows), dtype=object)
    tables = cluster_genes(ids, curves, count)
    summary = tables["cluster_summary"]
    assert summary["size"].sum() == len(tables["clusters"]) == len(rows)
    assert summary["cluster"].tolist() == list(range(1, len(summary) + 1))


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ([0, 0.1, 0, 5, 5.1, 5], "rises"),
        ([5, 0, 5, 0, 5, 0], "oscillates"),
        ([0, 5, 0, 1.5, 0, 1.5], "rises, then falls"),
        ([5, 3, 0, 2, 4, 3.9], "falls, then rises"),
        ([1, 1, 1, 1, 1, 1], "flat"),
    ],
)
def test_one_series_in_words(values, words):
    assert describe(np.array(values), pd.DataFrame({"group": "", "time": range(6)})) == words


def test_timing_tells_apart_clusters_of_one_course():
    grid = pd.DataFrame({"group": "", "time": [0, 2, 6, 24]})
    profiles = np.array([[0, 4, 2, 0], [0, 2, 4, 0], [0, 1, 4, 2], [0, 1, 2, 3]], dtype=float)
    visits = {time: str(time) for time in grid["time"]}
    assert describe_all(list(profiles), grid, visits, [False] * 4) == [
        "rises, then falls (peak at time 2)",
        "rises, then falls (peak at time 6, ends near its start)",
        "rises, then falls (peak at time 6, ends above its start)",
        "rises",
    ]


@pytest.mark.parametrize(
    ("level", "course", "words"),
    [
        (True, True, "flat in WT; falls in KO; higher in WT"),
        (False, True, "flat in WT; falls in KO"),
        (True, False, "falls; higher in WT"),
        (False, False, "falls"),
        (np.arange(10) < 3, False, "falls"),
    ],
)
def test_only_significant_differences_are_described(level, course, words):
    profile = [3, 3, 3, 3, 3, 2, 1, 0]
    assert descriptions([profile], level=level, course=course, count=1) == [words]


def test_noise_between_groups_parts_no_clusters():
    curves = [[0, 1, 2, 3, 2, 3, 4, 5], [2, 3, 4, 5, 0, 1, 2, 3]]
    assert descriptions(curves, level=False, course=False) == ["rises"]
    assert descriptions(curves) == ["rises; higher in KO", "rises; higher in WT"]


def test_groups_at_their_own_times_are_pooled_too():
    grid = GRID.assign(time=[0, 1, 2, 3, 0.5, 1.5, 2.5, 3])
    profile = [0, 1, 2, 3, 2, 3, 4, 4.5]
    assert descriptions([profile], level=False, course=False, grid=grid) == ["rises"]


def test_visits_keep_their_own_labels():
    assert descriptions([[0, 4, 1, 0] * 2, [0, 1, 4, 0] * 2]) == [
        "rises, then falls (peak at post)",
        "rises, then falls (peak at rec)",
    ]


def test_a_small_cluster_of_peaks_is_not_called_a_rise():
    grid = pd.DataFrame({"group": "", "time": [0.0, 1, 2]})
    curves = [[0, 0, 1]] * 6 + [[1, 1, 0]] * 6 + [[0, 1, 0.4]]
    assert "rises, then falls" in descriptions(curves, grid=grid)
