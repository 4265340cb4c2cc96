"""`--staged` and `kairoseq workflow`, used as a workflow manager uses them."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kairoseq
from kairoseq.cli import execute

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")

OPTIONS = ["--subject=subject", "--time=time", "--report=none", "--threads=1", "--quiet"]


@pytest.fixture
def stage(tmp_path, monkeypatch):
    """Enters a task's folder, and gives a function that links a file into it."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def link(path, name=None):
        Path(name or path.name).symlink_to(path)
        return name or path.name

    return link


def published(name, monkeypatch):
    """The result, once the task's folder has gone."""
    work = Path.cwd()
    folder = shutil.move(name, work.parent / "published")
    monkeypatch.chdir(work.parent)
    shutil.rmtree(work)
    return folder


def assert_same_tests(one, other):
    assert one.tests.keys() == other.tests.keys()
    for name, table in one.tests.items():
        pd.testing.assert_frame_equal(table, other.tests[name][table.columns], check_exact=True)


def parts_in(folder):
    return json.loads(Path(folder, "parts.json").read_text())["parts"]


def test_a_staged_result_repeats_without_its_task(small_study, stage, tmp_path, monkeypatch):
    genes = pd.read_csv(small_study.counts[0], sep="\t")["gene_id"]
    (sets := tmp_path / "sets.gmt").write_text("first\t\t" + "\t".join(genes[:20]))
    files = [stage(*small_study.counts), "--samples", stage(small_study.samples)]
    files += ["--gene-sets", stage(sets)]
    assert execute(["run", *files, *OPTIONS, "--staged", "--out=out"]) == 0
    folder = published("out", monkeypatch)
    assert str(tmp_path / "work") not in (folder / "analysis.toml").read_text()
    assert_same_tests(kairoseq.load(folder), kairoseq.run(config=folder))


def test_a_link_that_names_a_sample_keeps_its_name(small_study, stage, tmp_path):
    counts = pd.read_csv(small_study.counts[0], sep="\t", index_col=0)
    for number, sample in enumerate(counts):
        counts[sample].to_csv(tmp_path / f"{number}.dat", sep="\t", header=False)
    links = [stage(tmp_path / f"{n}.dat", f"{sample}.tsv") for n, sample in enumerate(counts)]
    files = [*links, f"--samples={small_study.samples}"]
    assert execute(["run", *files, *OPTIONS, "--staged", "--out=out"]) == 0


def test_a_sheets_files_are_listed_from_where_it_really_lies(stage, tmp_path, capsys):
    (sheet := tmp_path / "s.csv").write_text("sample,File\na,x/a.tsv\nb,/far/b.tsv\nb,/far/b.tsv\n")
    assert execute(["workflow", "files", stage(sheet)]) == 0
    assert capsys.readouterr().out.split() == [f"{tmp_path}/x/a.tsv", "/far/b.tsv"]


def test_parts_have_safe_names_and_options_that_choose_them(small_study, stage, tmp_path):
    values = ["CD4+", "a/b", "a b", '../up, "x"']
    sheet = pd.read_csv(small_study.samples, sep="\t")
    sheet["kind"] = np.array(values)[pd.factorize(sheet["subject"])[0] // 2]
    sheet.to_csv(tmp_path / "s.csv", index=False)
    study = [str(small_study.counts[0]), f"--samples={tmp_path}/s.csv", *OPTIONS]
    assert execute(["workflow", "split", "run", *study, "--split-by=Kind", "--out=parts"]) == 0
    parts = parts_in("parts")
    assert [part["value"] for part in parts] == values
    assert [part["name"] for part in parts] == ["CD4plus", "a_b", "a_b_2", "up_x"]
    assert execute(["run", *study, *parts[-1]["options"], "--out=out"]) == 0
    assert list(kairoseq.load("out").samples.index) == list(sheet["sample"][-6:])


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    anndata = pytest.importorskip("anndata")
    rng, size = np.random.default_rng(1), 3000
    donor = rng.integers(8, size=size)
    obs = {
        "subject": donor,
        "time": rng.choice([0, 1, 7], size),
        "type": rng.choice(["T", "proportions"], size),
        "site": np.array(["north", "south"])[donor % 2],
    }
    means = rng.lognormal(0, 1, 120) * rng.lognormal(0, 0.3, (8, 120))[donor]
    path = tmp_path_factory.mktemp("cells") / "cells.h5ad"
    anndata.AnnData(rng.poisson(means), pd.DataFrame(obs).rename(str)).write_h5ad(path)
    return path


@pytest.mark.parametrize("column", ["type", "site"])
def test_cells_are_added_up_once_for_the_same_results(cells, stage, monkeypatch, column):
    options = [*OPTIONS, "--pseudobulk"]
    assert execute(["run", str(cells), *options, f"--split-by={column}", "--out=whole"]) == 0
    whole = kairoseq.load("whole")
    split = ["workflow", "split", "run", stage(cells), *options, f"--split-by={column}"]
    assert execute([*split, "--out=parts"]) == 0
    parts = parts_in("parts")
    if column == "type":
        assert_same_tests(kairoseq.load("parts/proportions"), whole.proportions)
        assert {part["name"] for part in parts} == {"T", "proportions_2"}

    with monkeypatch.context() as patch:
        patch.delattr("kairoseq.reading.pseudobulk.sum_cells")
        for part in parts:
            own = [f"parts/{part['counts']}", *part["options"]]
            assert execute(["run", *own, *options, "--staged", "--out=out"]) == 0
            assert_same_tests(kairoseq.load("out"), whole[part["value"]])
    folder = published("out", monkeypatch)
    assert tomllib.loads((folder / "analysis.toml").read_text())["counts"] == [str(cells)]
    assert_same_tests(kairoseq.load(folder), kairoseq.run(config=folder))


def test_damaged_sums_are_refused(stage, capsys):
    Path("T.sums.npz").write_bytes(b"PK\x03\x04")
    assert execute(["run", "T.sums.npz", *OPTIONS, "--staged", "--out=out"]) == 2
    assert "Split the study again" in capsys.readouterr().err
