"""The workflow on whichever Nextflow is on the PATH."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kairoseq

pytestmark = pytest.mark.skipif(not shutil.which("nextflow"), reason="needs Nextflow")

STUDY = ["--counts=counts.tsv", "--samples=samples.tsv", "--subject=subject", "--time=time"]
QUICK = "--args=--report=none"


@pytest.fixture
def nextflow(project, tmp_path, monkeypatch):
    """Runs a copy of the workflow, in a folder that holds the test study."""
    shutil.copytree(project / "nextflow", tmp_path / "nextflow", symlinks=True)
    shutil.copytree(tmp_path / "nextflow/tests/data", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    path = [tmp_path / "bin", Path(sys.executable).parent, os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, path)))
    Path("nextflow.config").write_text("process.resourceLimits = [cpus: 1, memory: 2.GB]")

    def run(*arguments, status=0, script="./nextflow"):
        command = ["nextflow", "run", script, "-ansi-log", "false", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, timeout=900)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


def table(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False, dtype=str)


def statuses():
    summary = table("results/summary.tsv").drop_duplicates(["study", "part"])
    return list(summary[["part", "status"]].itertuples(index=False, name=None))


def assert_repeats_without_work(name):
    shutil.rmtree("work", ignore_errors=True)
    folder = Path("results/kairoseq", name)
    again = kairoseq.run(config=folder)
    pd.testing.assert_frame_equal(kairoseq.load(folder).tests["time"], again.tests["time"])
    return again


def test_what_is_published_is_the_last_runs(nextflow):
    for fdr in (0.05, 0.2, 0.05):
        log = nextflow(*STUDY, f"{QUICK} --fdr={fdr}", "-resume")
    assert "Cached process" in log
    result = kairoseq.load("results/kairoseq/study")
    assert result.settings.fdr == 0.05
    found = table("results/summary.tsv")["significant"].astype(int)
    assert list(found) == list(result.summary()["significant"])

    log = nextflow(*STUDY, "--group=gruop", "-resume", status=1)
    assert "Did you mean 'group'?" in log
    assert statuses() == [("", "failed")]
    assert not Path("results/kairoseq/study").exists()
    assert kairoseq.load("results/outdated/study").settings.fdr == 0.05


def test_columns_that_look_like_numbers_are_taken_as_typed(nextflow):
    sheet = table("samples.tsv").rename(columns={"subject": "01", "group": "0", "sex": "false"})
    sheet["false"] = np.where(sheet["01"].isin(["S01", "S02", "S06", "S07"]), "x", "y")
    sheet.to_csv("samples.tsv", sep="\t", index=False)
    roles = ["--subject", "01", "--group", "0", "--group", "false", "--time=time"]
    nextflow(*STUDY[:2], *roles, "--id", "007", QUICK)
    settings = kairoseq.load("results/kairoseq/007").settings
    assert (settings.subject, settings.group) == ("01", ("0", "false"))


def test_a_failed_part_cites_the_users_sheet_and_loses_no_other(nextflow):
    sheet = table("samples.tsv")
    sheet.loc[30, "time"] = ""
    sheet.to_csv("samples.tsv", sep="\t", index=False)
    log = nextflow("-profile", "test", "--samples=samples.tsv", QUICK, status=1)
    assert "samples.tsv, row 32" in log
    assert statuses() == [("control", "ok"), ("treated", "failed")]
    assert assert_repeats_without_work("study.control").settings.subset == ("group=control",)


def test_a_sheet_of_files_with_a_gtf_and_gene_sets(nextflow):
    sheet, counts = table("samples.tsv"), table("counts.tsv")
    sheet["file"] = [f"library {number}/counts.txt" for number in range(len(sheet))]
    for sample, name in zip(sheet["sample"], sheet["file"], strict=True):
        Path(name).parent.mkdir()
        counts[["gene_id", sample]].to_csv(name, sep="\t", header=False, index=False)
    sheet.to_csv("samples.tsv", sep="\t", index=False)
    line = '1\ttest\tgene\t1\t9\t.\t+\t.\tgene_id "{0}"; gene_name "N{0}";\n'
    Path("genes.gtf").write_text("".join(map(line.format, counts["gene_id"])))
    for name, genes in (("one", counts["gene_id"][:20]), ("two", counts["gene_id"][20:40])):
        Path(name).mkdir()
        Path(name, "sets.gmt").write_text("\t".join([name, "", *("N" + genes)]))
    files = ["--annotation=genes.gtf", "--gene_sets=one/sets.gmt", "--gene_sets=two/sets.gmt"]
    arguments = [*STUDY[1:], *files, "--split_by=group", QUICK, "-resume"]
    nextflow(*arguments)
    folder = Path("results/kairoseq/study.control")
    assert set(table(folder / "sets/tests/time.tsv")["set"]) == {"one", "two"}

    before = table(folder / "samples.tsv")
    counts["double"] = 2 * counts[sheet["sample"][0]].astype(int)
    counts[["gene_id", "double"]].to_csv(sheet["file"][0], sep="\t", header=False, index=False)
    nextflow(*arguments)
    assert not table(folder / "samples.tsv").equals(before)
    assert_repeats_without_work("study.control")


def test_each_cell_type_is_a_task(nextflow):
    anndata = pytest.importorskip("anndata")
    rng, size = np.random.default_rng(1), 2000
    obs = {"donor": rng.integers(6, size=size), "day": rng.choice([0, 1, 7], size)}
    obs = pd.DataFrame(obs | {"type": rng.choice(["CD4+ T", "B"], size)}).rename(str)
    anndata.AnnData(rng.poisson(rng.lognormal(0, 1, 120), (size, 120)), obs).write_h5ad("c.h5ad")
    roles = ["--subject=donor", "--time=day", "--split_by=type"]
    nextflow("--counts=c.h5ad", *roles, f"{QUICK} --pseudobulk")
    assert statuses() == [("B", "ok"), ("CD4+ T", "ok"), ("proportions", "ok")]
    assert len(table("results/pipeline_info/trace.tsv")) == 3
    assert_repeats_without_work("study.CD4plus_T")
    assert len(kairoseq.load("results/kairoseq/study.proportions").tests["time"]) == 2


def test_the_engine_may_split_within_one_task(nextflow):
    nextflow(*STUDY, f"{QUICK} --split-by=group")
    assert statuses() == [("control", "ok"), ("treated", "ok")]


def test_running_out_of_memory_and_being_stopped_are_tried_again(nextflow, tmp_path):
    from kairoseq.cli.process import OUT_OF_MEMORY

    (program := Path("bin/kairoseq")).parent.mkdir()
    program.write_text(
        f"#!/bin/sh\nmkdir {tmp_path}/first && exit {OUT_OF_MEMORY}\n"
        f'mkdir {tmp_path}/second && exit 143\nexec {sys.executable} -m kairoseq "$@"\n'
    )
    program.chmod(0o755)
    nextflow(*STUDY, "--analysis=profiles", QUICK)
    assert list(table("results/pipeline_info/trace.tsv")["exit"]) == ["137", "143", "0"]


def test_the_manuals_pipeline_reads_the_versions_topic(nextflow, project):
    manual = (project / "docs/nextflow.md").read_text(encoding="utf-8")
    code = next(block for block in manual.split("```groovy") if "include {" in block)
    if "version 24." in subprocess.check_output(["nextflow", "-v"], text=True):
        code = "nextflow.preview.topic = true\n" + code
    shutil.copytree("nextflow/modules", "modules")
    table("samples.tsv").set_axis(["sample", "mouse", "diet", "day", "sex"], axis=1).to_csv(
        "samples.csv", index=False
    )
    Path("own.nf").write_text(code.partition("```")[0])
    assert f"[KAIROSEQ_RUN, kairoseq, {kairoseq.__version__}]" in nextflow(script="own.nf")
