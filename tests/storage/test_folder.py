import json
from dataclasses import replace
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import kairoseq
from kairoseq.storage.analysis import read_analysis
from tests.storage.comparing import assert_same_tables

AWKWARD = ["NA", "001", "SEPT2", "=1+1", "twice", "twice", "null", 'say "a"']
# Each was written once by its release. Never write them again: add a folder for a new format.
FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.fixture(scope="module", params=[kairoseq.run, kairoseq.profiles])
def awkward(request, small_options):
    study = kairoseq.simulate(genes=80, subjects=3, times="0,2,6", effect_size=3, depth=2000)
    counts = study.counts.copy()
    counts.index = [*AWKWARD, *counts.index[len(AWKWARD) :]]
    counts.iloc[-2] = 0
    counts.columns = ["NA", "007", *counts.columns[2:]]
    samples = study.samples.assign(sample=counts.columns)
    return request.param(counts, samples, **small_options, xlsx=True)


@pytest.fixture(scope="module")
def saved(awkward, tmp_path_factory):
    return awkward.save(tmp_path_factory.mktemp("saved"))


def test_load_gives_back_everything(awkward, saved):
    loaded = kairoseq.load(saved)
    assert_same_tables(loaded, awkward)
    assert loaded.fits["gene_id"].tolist()[: len(AWKWARD)] == AWKWARD
    assert vars(loaded.settings) == vars(awkward.settings)
    for part in ("design", "questions", "time_positions", "warnings"):
        assert getattr(loaded, part) == getattr(awkward, part)
    assert loaded.estimates.keys() == awkward.estimates.keys()


def test_missing_text_is_told_from_the_text_na(small_result, tmp_path):
    names = pd.DataFrame({"name": ["NA", None, ""]}, index=[7, 7, 2], dtype=object)
    replace(small_result, tables={"names": names}).save(tmp_path)
    assert kairoseq.load(tmp_path).tables["names"]["name"].fillna("?").tolist() == ["NA", "?", ""]


def test_the_workbook_keeps_text_as_text(awkward, saved):
    workbook = openpyxl.load_workbook(saved / "results.xlsx")
    cells = workbook["fits"]["A"][1 : len(AWKWARD) + 1]
    assert [(c.value, c.data_type, c.number_format) for c in cells] == [
        (name, "s", "@") for name in AWKWARD
    ]
    sheets = {file: sheet for sheet, file, *_ in workbook["contents"].values}
    for name, table in awkward.tests.items():
        written = [cell.value for cell in workbook[sheets[f"tests/{name}.tsv"]]["E"][1:]]
        assert written == pytest.approx(table["P.Value"].tolist(), rel=1e-14)


def test_long_names_get_sheets_of_their_own(small_result, tmp_path):
    tables = {f"{'long' * 10}{end}": pd.DataFrame({"end": [end]}) for end in "ab"}
    settings = small_result.settings.model_copy(update={"xlsx": True})
    replace(small_result, settings=settings, tables=tables).save(tmp_path)
    sheets = [s for s in openpyxl.load_workbook(tmp_path / "results.xlsx") if "long" in s.title]
    assert [sheet["A2"].value for sheet in sheets] == ["a", "b"]


def test_the_folder_has_the_documented_names(small_result, tmp_path):
    small_result.save(tmp_path)
    header = "gene_id logFC AveExpr F P.Value adj.P.Val"
    for name in ("group", "time", "interaction"):
        assert (tmp_path / f"tests/{name}.tsv").read_text().split()[:6] == header.split()
    record = json.loads((tmp_path / "run.json").read_text())
    assert record["format_version"] == 2
    assert record["settings"]["normalise"] == "tmm"
    assert record["inputs"].keys() == {"counts.tsv", "samples.tsv"}
    assert record.keys() >= {"versions", "design", "time_positions", "warnings", "timings"}


def test_a_changed_table_is_refused_not_misread(small_result, tmp_path):
    table = small_result.save(tmp_path) / "tests/time.tsv"
    header, *rows = table.read_text().splitlines(keepends=True)
    table.write_text("".join([header, *sorted(rows)]))
    with pytest.raises(kairoseq.InputError, match=r"changed.*tests/time\.tsv"):
        kairoseq.load(tmp_path)


def test_other_folders_are_refused(tmp_path):
    with pytest.raises(kairoseq.InputError, match="not a result folder"):
        kairoseq.load(tmp_path)


@pytest.mark.parametrize("analysis", ["run", "profiles"])
def test_a_format_1_folder_still_opens(analysis, tmp_path):
    folder = FORMAT_1 / analysis
    result = kairoseq.load(folder)
    for name, table in result.tests.items():
        stored = pd.read_csv(folder / f"tests/{name}.tsv", sep="\t", dtype=str)
        assert table["adj.P.Val"].tolist() == list(map(float, stored["adj.P.Val"]))
        assert table["gene_id"].equals(result.fits.loc[table.index, "gene_id"])
    assert result.design.visits == ("0", "2", "6")
    assert result.plot_genes(result.table()["gene_id"].iloc[0]).axes
    assert result.fits["gene_id"].tolist()[:4] == ["NA", "001", "twice", "twice"]
    repeatable = read_analysis(folder)
    assert vars(repeatable.settings) == vars(result.settings)
    assert [path.exists() for path in repeatable.inputs.paths] == [True, True]
    assert_same_tables(kairoseq.load(result.save(tmp_path)), result)


@pytest.mark.parametrize(
    "analysis, words", [("run", "parametric bootstrap"), ("profiles", "backward elimination")]
)
def test_a_format_1_folder_keeps_its_methods(analysis, words, tmp_path):
    methods = kairoseq.load(FORMAT_1 / analysis).methods
    assert words in methods["fit"] and "TMM" in methods["assay"]
    assert kairoseq.load(kairoseq.load(FORMAT_1 / analysis).save(tmp_path)).methods == methods


def test_changed_line_ends_are_named(small_result, tmp_path):
    for table in small_result.save(tmp_path).rglob("*.tsv"):
        table.write_bytes(table.read_bytes().replace(b"\n", b"\r\n"))
    with pytest.raises(kairoseq.InputError, match="line ends"):
        kairoseq.load(tmp_path)


def test_the_attribute_files_of_macos_do_not_block_a_rerun(small_result, tmp_path):
    small_result.save(tmp_path)
    for name in ("._run.json", "._tests", "tests/._time.tsv"):
        (tmp_path / name).write_bytes(b"\x00\x05\x16\x07")
    assert_same_tables(kairoseq.load(small_result.save(tmp_path)), small_result)


def test_a_format_2_folder_still_opens(tmp_path):
    folder = FORMAT_1.with_name("format-2") / "split"
    split = kairoseq.load(folder)
    again = kairoseq.load(split.save(tmp_path))
    for value, part in split.parts.items():
        for name, table in {"": part.table("time"), "sets/": part.set_table("time")}.items():
            path = folder / split.folders[value] / f"{name}tests/time.tsv"
            stored = pd.read_csv(path, sep="\t", dtype=str)
            assert table["P.Value"].tolist() == list(map(float, stored["P.Value"]))
        assert "bootstrap" in part.methods["fit"]
        assert part.plot_sets("set0").axes
        assert_same_tables(again[value], part)
    assert list(split.parts) == ["control", "treated"]
    assert read_analysis(folder).settings.gene_sets[0].exists()
