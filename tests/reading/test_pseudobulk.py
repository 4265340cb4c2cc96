import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from kairoseq.errors import InputError
from kairoseq.progress import Progress
from kairoseq.reading import cell_sums, read_parts
from kairoseq.settings import StudySettings
from tests.reading.helpers import dataset, refused, write

anndata = pytest.importorskip("anndata")
h5py = pytest.importorskip("h5py")

OPTIONS = {"subject": "donor", "time": "day", "pseudobulk": True}


def cells(count=600, genes=40, kind=sparse.csr_matrix, dtype=np.float32, mean=0.4):
    rng = np.random.default_rng(0)
    obs = pd.DataFrame(
        {
            "donor": pd.Categorical(rng.choice(["A", "B", "C"], count)),
            "day": rng.choice([0, 7], count),
            "type": pd.Categorical(rng.choice(["T", "B", "NK"], count, p=[0.58, 0.3, 0.12])),
            "mito": rng.random(count),
        },
        [f"c{number}" for number in range(count)],
    )
    obs["sex"] = np.where(obs["donor"] == "A", "F", "M")
    counts = rng.poisson(mean, (count, genes)).astype(dtype)
    return anndata.AnnData(kind(counts), obs, pd.DataFrame(index=[f"g{n}" for n in range(genes)]))


def assert_sums(read, data, kept=slice(None)):
    """Against pandas."""
    frame, obs = data.to_df().astype(float)[kept], data.obs[kept]
    groups = frame.groupby([obs["donor"].astype(str), obs["day"].astype(str)])
    samples = list(zip(read.samples["donor"], read.samples["day"], strict=True))
    assert np.array_equal(read.counts.T, groups.sum().loc[samples])
    assert list(read.cells) == list(groups.size().loc[samples])


def parts(data, column="type", sheet=None, **options):
    return read_parts(data, sheet, StudySettings(**OPTIONS | options), column, progress=Progress())


@pytest.mark.parametrize("held", ["memory", "file", "backed"])
@pytest.mark.parametrize(
    ("kind", "dtype"),
    [(sparse.csr_matrix, np.float32), (sparse.csc_matrix, np.float32), (np.array, np.uint16)],
)
def test_cells_are_added_up_in_chunks(tmp_path, monkeypatch, kind, dtype, held):
    monkeypatch.setattr(cell_sums, "_CHUNK_VALUES", 997)
    given = data = cells(kind=kind, dtype=dtype)
    if held != "memory":
        data.write_h5ad(given := tmp_path / "cells.h5ad", compression="gzip")
        given = anndata.read_h5ad(given, backed="r") if held == "backed" else given
    read = dataset(given, None, **OPTIONS)
    assert len(read.samples) == 6
    assert_sums(read, data)
    assert read.samples.loc["A_7", "sex"] == "F"
    assert "vary within a sample: 'type', 'mito'" in read.notes[1]


def test_cells_with_few_genes_each_among_many_samples(monkeypatch):
    monkeypatch.setattr(cell_sums, "_CHUNK_VALUES", 50)
    data = cells(genes=400, mean=0.02)
    assert_sums(dataset(data, None, **OPTIONS), data)


def test_a_sparse_file_is_never_held_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(cell_sums, "_CHUNK_VALUES", 20_000)
    data = cells(2000, 2000, mean=0.5)
    data.write_h5ad(tmp_path / "cells.h5ad")
    dataset(cells(), None, **OPTIONS)  # loads the kernel
    tracemalloc.start()
    dataset(tmp_path / "cells.h5ad", None, **OPTIONS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < data.X.data.nbytes / 2


def test_each_type_is_a_subset_and_small_samples_are_listed():
    data = cells()
    found = parts(data)
    for name, part in found.items():
        assert_sums(part, data, (data.obs["type"] == name).to_numpy())
        alone = dataset(data, None, **OPTIONS, subset=f"type={name}")
        assert np.array_equal(
            part.counts, alone.counts[:, alone.samples.index.get_indexer(part.samples.index)]
        )
    numbers = pd.crosstab(
        data.obs["type"], data.obs["donor"].astype(str) + "_" + data.obs["day"].astype(str)
    )
    small = numbers.loc["NK"][numbers.loc["NK"] < 10]
    assert len(small) == 6 - len(found["NK"].samples) > 0
    assert all(f"{name} ({count})" in " ".join(found["NK"].notes) for name, count in small.items())
    table = found.proportions
    assert np.array_equal(table.counts, numbers.loc[table.genes["gene_id"], table.samples.index])
    assert "--min-cells" in str(parts(data, min_cells=30)["NK"])


def test_a_column_of_whole_samples_splits_them_and_has_no_proportions():
    found = parts(cells(), "sex")
    assert {name: len(part.samples) for name, part in found.items()} == {"F": 2, "M": 4}
    assert found.proportions is None


def test_cells_and_samples_can_be_left_out():
    data = cells()
    data.obs.loc[data.obs.index[:50], "donor"] = np.nan
    read = dataset(data, None, **OPTIONS, exclude=["type=NK", "A_0", "B"])
    assert sorted(read.samples.index) == ["A_7", "C_0", "C_7"]
    assert_sums(read, data, (data.obs["type"] != "NK").to_numpy())
    assert "cells that lack a value" in " ".join(read.notes)


def test_columns_keep_their_numbers_and_categories_their_order():
    data = cells()
    data.obs["visit"] = pd.Categorical(data.obs["day"].map({0: "z", 7: "a"}), ["z", "a"], True)
    read = dataset(data, None, subject="1", time="6", pseudobulk=True)
    assert (read.columns.time, read.orders["visit"]) == ("visit", ("z", "a"))


def test_what_varies_within_a_sample_is_named_if_the_model_needs_it():
    assert "'mito' varies" in refused(dataset, cells(), None, **OPTIONS, covariate="mito")
    assert "'day' varies" in refused(
        dataset, cells(), None, **OPTIONS, sample_column="sex", subset="donor=A"
    )


def test_a_sample_column_is_used_unless_it_pools_donors():
    data = cells()
    data.obs["sample"] = "pool" + data.obs["day"].astype(str)
    assert_sums(dataset(data, None, **OPTIONS), data)
    data.obs["sample"] += data.obs["donor"].astype(str)
    assert dataset(data, None, time="day", pseudobulk=True).samples.index[0].startswith("pool")
    data.obs = data.obs.rename(columns={"sample": "tube"})
    with pytest.raises(InputError, match="--sample-column") as caught:
        dataset(data, None, time="day", pseudobulk=True)
    (choice,) = caught.value.choices
    assert_sums(dataset(data, None, time="day", pseudobulk=True, **choice.options), data)


def test_the_samples_may_have_a_sheet_of_their_own():
    data = cells()
    data.obs["tube"] = data.obs["donor"].astype(str) + data.obs["day"].astype(str)
    sheet = data.obs[["tube", "donor", "day"]].drop_duplicates().rename(columns={"tube": "id"})
    bare = anndata.AnnData(data.X, data.obs[["type", "tube"]], data.var)
    assert_sums(dataset(bare, sheet.reset_index(drop=True), **OPTIONS), data)
    found = parts(bare, sheet=sheet.reset_index(drop=True))
    assert_sums(found["NK"], data, (data.obs["type"] == "NK").to_numpy())


def test_a_table_of_cells_with_a_row_for_each(tmp_path):
    data = cells()
    paths = write(tmp_path / "c", data.to_df().T.to_csv()), write(tmp_path / "s", data.obs.to_csv())
    with pytest.raises(InputError, match="single cells") as caught:
        dataset(*paths, subject="donor", time="day")
    assert_sums(
        dataset(*paths, subject="donor", time="day", **caught.value.choices[0].options), data
    )


@pytest.mark.parametrize(
    ("count", "mean", "roles"),
    [
        (6000, 3, {}),
        (1500, 0.3, {"time": "day"}),
        (200, 0.3, {"time": "day"}),
        (200, 3000, {"subject": "donor", "time": "day"}),
    ],
)
def test_cells_are_never_taken_for_samples(count, mean, roles):
    assert "--pseudobulk" in refused(dataset, cells(count, mean=mean), None, **roles)


def test_normalised_cells_are_not_added_up():
    data = cells()
    data.layers["umis"] = data.layers["other"] = data.X
    data.X = data.X.log1p()
    assert "most are fractions" in refused(dataset, data, None, **OPTIONS, layer="X")
    assert dataset(data, None, **OPTIONS, layer="umis").counts.sum() == cells().X.sum()
    assert "gaussian" in refused(dataset, data, None, values_are_counts=False, **OPTIONS)


@pytest.mark.parametrize(("name", "value"), [("indices", 40), ("indices", -1), ("indptr", 10**6)])
def test_a_damaged_matrix_is_refused(tmp_path, name, value):
    cells().write_h5ad(tmp_path / "c")
    with h5py.File(tmp_path / "c", "a") as store:
        store["X"][name][-1] = value
    assert "damaged" in refused(dataset, tmp_path / "c", None, **OPTIONS)
