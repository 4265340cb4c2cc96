import io

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from kairoseq.reading import join, read_sheet
from kairoseq.settings import StudySettings
from tests.reading.helpers import COUNTS, ROLES, SHEET, VALUES, dataset, refused, table, write


def frame(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


@pytest.mark.parametrize("options", [{}, {"index_col": 0}, {"dtype": str}])
def test_ids_may_be_the_index_or_a_column(options):
    data = dataset(frame(COUNTS, **options), frame(SHEET, **options), **ROLES)
    assert data.counts.tolist() == VALUES
    assert list(data.genes["gene_id"]) == ["g1", "g2", "g3"]
    assert data.samples.loc["s2"].tolist() == ["s2", "P1", "6", "a"]


def test_an_index_of_numbers_holds_the_gene_ids_unless_a_column_does():
    counts = pd.DataFrame(VALUES, [7157, 672, 1], ["s1", "s2", "s3", "s4"])
    assert list(table(counts).genes["gene_id"]) == ["7157", "672", "1"]
    counts.insert(0, "gene_id", ["a", "b", "c"])
    assert table(counts).genes.to_dict("list") == {"gene_id": ["a", "b", "c"]}


def test_a_filtered_frame_keeps_its_id_column():
    counts = pd.DataFrame({"my ids": ["a", "b"], "s1": [1, 2], "s2": [3, 4]}, [500, 900])
    assert table(counts).genes.to_dict("list") == {"gene_id": ["a", "b"]}
    assert "row 2: the gene id is blank" in refused(table, counts.replace({"b": None}))


def test_the_users_frames_are_left_alone():
    counts, sheet = frame(COUNTS, index_col=0).astype(float), frame(SHEET)
    dataset(counts, sheet).counts[:] = 0
    assert counts.to_numpy().tolist() == VALUES
    assert sheet.equals(frame(SHEET))


def test_faults_in_frames_are_named():
    counts = frame(COUNTS.replace(",5,", ",,").replace(",9,", ",x,"))
    message = refused(dataset, counts, frame(SHEET.replace("s3,P2", "s3,")), **ROLES)
    assert "gene 'g2', column 's2': the cell holds no count" in message
    assert "gene 'g3', column 's3': 'x' is not a number" in message
    assert "row 3, column 'subject': the value is blank" in message
    assert "Transpose" in refused(dataset, frame(COUNTS, index_col=0).T, frame(SHEET))
    assert "data frame" in refused(dataset, np.array(VALUES), frame(SHEET))


def test_counts_and_a_sheet_join_without_their_files(tmp_path):
    paths = write(tmp_path / "c", COUNTS), write(tmp_path / "s", SHEET)
    counts, sheet = table(paths[0]), read_sheet(paths[1])
    for path in paths:
        path.unlink()
    assert join(counts, sheet, StudySettings(**ROLES)).counts.tolist() == VALUES
    edited = dataset(counts, sheet.table.iloc[[3, 0]], **ROLES)
    assert edited.counts.tolist() == [[row[3], row[0]] for row in VALUES]
    assert dataset(counts, edited.samples, **ROLES).samples.equals(edited.samples)


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("layered", [False, True])
def test_anndata_brings_its_own_sheet(tmp_path, saved, layered):
    anndata = pytest.importorskip("anndata")
    counts = sparse.csr_matrix(np.array(VALUES, np.float32).T)
    data = anndata.AnnData(
        counts.log1p() if layered else counts,
        obs=frame(SHEET, index_col=0).rename_axis(None),
        var=pd.DataFrame({"symbol": ["A", "B", "C"]}, ["g1", "g2", "g3"]),
        layers={"counts": counts} if layered else None,
    )
    if saved:
        data.write_h5ad(tmp_path / "study.h5ad")
        data = (tmp_path / "study.h5ad").rename(tmp_path / "study.dat")
    read = dataset(data, None, **ROLES)
    assert read.counts.tolist() == VALUES
    assert read.genes.iloc[1].tolist() == ["g2", "B"]
    assert read.samples["time"].to_dict() == {"s1": "0", "s2": "6", "s3": "0", "s4": "6"}


def test_a_damaged_h5ad_is_refused(tmp_path):
    pytest.importorskip("anndata")
    assert "damaged" in refused(table, write(tmp_path / "c", b"\x89HDF\r\n\x1a\n"))


@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_counts_are_found_in_raw_which_has_more_genes(tmp_path, saved, kind):
    anndata = pytest.importorskip("anndata")
    counts = np.array(VALUES, np.float32).T
    var = pd.DataFrame({"ensembl": ["e1", "e2", "e3"]}, ["g1", "g2", "g3"])
    whole = anndata.AnnData(kind(counts), frame(SHEET, index_col=0), var)
    data = anndata.AnnData(np.log1p(counts[:, :2]), whole.obs, var[:2])
    data.raw = whole
    if saved:
        data.write_h5ad(tmp_path / "c.h5ad")
        data = tmp_path / "c.h5ad"
    read = dataset(data, None, gene_id_column="ensembl")
    assert (read.counts.tolist(), list(read.genes["gene_id"])) == (VALUES, ["e1", "e2", "e3"])
    assert dataset(data, None, values_are_counts=False).counts.shape == (2, 4)


def test_layers_that_could_be_the_counts_are_a_question():
    anndata = pytest.importorskip("anndata")
    counts = np.array(VALUES, float).T
    layers = {"spliced": counts, "unspliced": counts + 1}
    data = anndata.AnnData(np.log1p(counts), frame(SHEET, index_col=0), layers=layers)
    assert "--layer=spliced" in refused(dataset, data, None)
    assert dataset(data, None, layer="spliced").counts.tolist() == VALUES


def test_ordered_categories_are_kept():
    sheet = frame(SHEET).astype({"group": pd.CategoricalDtype(["b", "a"], ordered=True)})
    sheet = sheet.astype({"subject": "category"})
    assert dataset(frame(COUNTS), sheet).orders == {"group": ("b", "a")}
