"""Pasted lists, and tables on their way to a spreadsheet."""

from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from kairoseq.report.selection import split_names
from kairoseq.report.spreadsheet import clipboard_names, clipboard_table
from kairoseq.storage.workbook import write_table


@pytest.mark.parametrize(
    "text", ["A\nB b\r\nC\n", 'c("A", "B b", "C")', "['A', 'B b', 'C']", "“A”;B b\tC, A"]
)
def test_a_list_is_read_however_it_was_copied(text):
    assert split_names(text, ["b b"]) == ["A", "B b", "C"]


def test_every_name_is_accounted_for(result):
    found, hidden = result.table("time").index[[0, -1]]
    untested = result.untested.index[0]
    fits = result.fits.copy()
    fits.loc[[found, hidden, untested], "gene_id"] = ["ENSG00000000003.14", "SPAC1002.18", "Xist"]
    names = ["ensg00000000003.9", "SPAC1002.18", "SPAC1002.17", '"XIST.2"']
    account = replace(result, fits=fits).find(names, "time")
    assert account.rows == [found, hidden]
    assert account.sentences() == [
        "1 of 4 found.",
        "1 hidden by the filters: SPAC1002.18.",
        "1 not tested (too few reads): XIST.2.",
        "1 not in the study: SPAC1002.17.",
    ]


def test_copied_names_cannot_become_dates_or_formulas():
    names = ["SEPT2", "MARCH1", "2310009E13", "=1+1", "007", "IL6", "<b>"]
    copied = clipboard_table(pd.DataFrame({"id": names, "logFC": -1.5}))
    guarded = [f"'{name}" for name in names[:5]] + names[5:]
    assert copied.text.splitlines()[1:] == [f"{name}\t-1.5" for name in guarded]
    assert copied.html.count("mso-number-format") == len(names) + 2
    assert "<b>" not in copied.html
    assert clipboard_names(["SEPT2", "@x"]).text == "SEPT2\n'@x"


def test_a_genes_values_stand_by_visit_and_subject(result):
    row = result.table().index[0]
    table = result.values_of(row).set_index("time")
    for sample, (subject, group, time) in result.samples[["subject", "group", "time"]].iterrows():
        assert table.at[time, f"{group} {subject}"] == result.normalised.at[row, sample]
    assert table.notna().to_numpy().sum() == len(result.samples)


def test_a_workbook_holds_every_kind_of_cell(tmp_path):
    table = pd.DataFrame(
        {
            "name": ["SEPT2", " =1+1 <&> 肝", None],
            "x": [1e-300, np.nan, -np.inf],
            "n": pd.array([1, None, 3], "Int64"),
            "kept": [True, False, True],
        }
    )
    write_table(table, tmp_path / "a.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "a.xlsx")["a"].values) == [
        ("name", "x", "n", "kept"),
        ("SEPT2", 1e-300, 1, True),
        (" =1+1 <&> 肝", None, None, False),
        (None, "-Inf", 3, True),
    ]
