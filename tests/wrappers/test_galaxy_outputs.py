"""What a Galaxy job makes of a result folder, without a Galaxy."""

import json
import re
import runpy
import shutil
import subprocess
import sys

import pandas as pd
import pytest

import kairoseq

TABLE = '''\
gene_id\tt\tadj.P.Val
down\t-10\t0.001
twice\t9\t0.002
heat shock\t4\t0.01
border#2\t2.5\t0.05
twice\t1\t0.5
5'end\t0.1\t0.9
"a ""b"""\t0\t1
unfitted\tNA\tNA
'''
ROLES = {"subject": "subject", "time": "time", "bootstraps": 10, "threads": 1}


@pytest.fixture
def lists(project, tmp_path):
    script = runpy.run_path(project / "galaxy_tool/enrichment_inputs.py")
    (table := tmp_path / "table.tsv").write_text(TABLE)
    return script["write_goseq"](table, 0.05), script["write_fgsea"](table)


@pytest.fixture
def study(project):
    data = project / "galaxy_tool/test-data"
    return pd.read_table(data / "counts.tsv", index_col=0), pd.read_table(data / "samples.tsv")


def arranged(project, results, *wanted):
    """Each collection's identifiers, and the start of the datasets' info."""
    command = [sys.executable, project / "galaxy_tool/arrange_outputs.py", results, *wanted]
    info = subprocess.check_output(command, cwd=results.parent, text=True)
    outputs = json.loads((results.parent / "galaxy.json").read_text())
    return {k: [each["identifier_0"] for each in v["datasets"]] for k, v in outputs.items()}, info


def test_goseq_and_fgsea_get_each_tested_gene_once(lists):
    goseq, fgsea = (path.read_text().replace("\t", "=").splitlines() for path in lists)
    assert goseq == [
        *("gene_id=significant", "down=True", "twice=True", "heat shock=True", "border#2=True"),
        *("5'end=False", '"a ""b"""=False'),
    ]
    assert fgsea == [
        *("gene_id=t", "twice=9", '"heat shock"=4', '"border#2"=2.5', '"5\'end"=0.1'),
        *(r'"a \"b\""=0', "down=-10"),
    ]


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_r_reads_every_id_as_goseq_and_fgsea_do(lists):
    ids = sorted(["down", "twice", "heat shock", "border#2", "5'end", 'a "b"'])
    for reader, path in zip(("read.delim", "read.table"), lists, strict=True):
        code = f"writeLines({reader}('{path}', header = TRUE)[[1]])"
        read = subprocess.check_output(["Rscript", "-e", code], text=True)
        assert sorted(read.splitlines()) == ids


def test_tables_are_listed_in_time_order(project, study, tmp_path):
    kairoseq.run(*study, **ROLES, group="group", report="none", out=tmp_path / "results")
    found, info = arranged(project, tmp_path / "results", "goseq", "fgsea")
    assert found["tables"][:7] == [
        *("group", "time", "interaction"),
        *(f"treated_vs_control_at_time{time}" for time in (0, 2, 6, 24)),
    ]
    assert (found["goseq"], found["fgsea"]) == (found["tables"], found["tables"][3:])
    assert {"variance", "cluster_summary"} <= {*found["details"]}
    assert not info


def test_the_info_leads_with_failed_parts_and_flagged_samples(project, study, tmp_path):
    counts, samples = study
    counts[["S01_v2", "S02_v2"]] = counts[["S02_v2", "S01_v2"]].to_numpy()
    samples["tissue"] = ["skin"] * (len(samples) - 1) + ["gut"]
    options = ROLES | {"group": "group", "split_by": "tissue", "out": tmp_path / "results"}
    kairoseq.run(counts, samples, **options)
    found, info = arranged(project, tmp_path / "results")
    assert found["part_tables"] == ["skin clusters", "skin normalised"]
    failed, flagged = info.splitlines()
    assert failed.startswith("Not analysed: 'gut'.")
    assert re.findall(r"S\d+_v\d", flagged) == ["S01_v2", "S02_v2"]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs poppler's pdftotext")
def test_the_pdf_names_no_folder_or_command(study, tmp_path, monkeypatch):
    """The study has a flagged sample and an empty list, each of which brings advice."""
    counts, samples = study
    counts["S01_v2"] = counts["S01_v2"].to_numpy()[::-1]
    counts.to_csv(tmp_path / "counts")
    samples.to_csv(tmp_path / "sheet", index=False)
    options = ROLES | {"group": "sex", "covariate": "group", "report": "pdf"}
    monkeypatch.setenv("KAIROSEQ_FRONT_END", "galaxy")
    kairoseq.run(tmp_path / "counts", tmp_path / "sheet", **options, out=tmp_path / "results")
    read = ["pdftotext", "-raw", tmp_path / "results/report.pdf", "-"]
    text = " ".join(subprocess.check_output(read, encoding="utf-8").split())
    for advice in ("Samples to check", "Why a question found nothing", "Run Job Again"):
        assert advice in text
    assert not re.findall(r"folder|command|\.tsv|\.toml|kairoseq (?:run|plot|power)", text)
