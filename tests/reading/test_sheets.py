import datetime
import io

import openpyxl
import pytest

from kairoseq.dataset import Columns
from kairoseq.reading import read_sheet
from tests.reading.helpers import COUNTS, ROLES, SHEET, VALUES, refused, sheet_with, study, write

TSV = SHEET.replace(",", "\t")
TYPED = {
    "semicolons": SHEET.replace(",", ";"),
    "byte-order mark": "\ufeff" + SHEET,
    "CR": SHEET.replace("\n", "\r"),
    "title and empty rows": "Study 7, visits\n\n" + SHEET.replace("\ns3", "\n,,,\n\ns3") + ",,,\n",
    "details above": "Exported,2024-01-31\nBy,lab\n\n" + SHEET,
    "separator hint": "sep=;\n" + SHEET.replace(",", ";"),
    "stray spaces": SHEET.replace(",", " ,\xa0"),
    "capitals": SHEET.replace("subject,time", "SUBJECT,Time"),
    "ids last": "".join(",".join(row.split(",")[::-1]) + "\n" for row in SHEET.split()),
    "write.csv": SHEET.replace("sample", '""'),
    "write.table": TSV.replace("sample\t", ""),
    "a remark in an unnamed column": SHEET.replace("\n", ",\n").replace("0,b,", "0,b,redo"),
    "a remark of two lines": sheet_with("remark", ["", '"one\ntwo"', "", ""], ","),
    "ragged remarks": TSV.replace("group", "group\tremark").replace("0\tb", "0\tb\tredo"),
}


@pytest.mark.parametrize("form", TYPED)
def test_a_sheet_as_people_type_it(tmp_path, form):
    data = study(tmp_path, sheet=TYPED[form], **ROLES)
    roles = [data.columns.subject, data.columns.time, data.columns.group]
    assert list(data.samples.index) == ["s1", "s2", "s3", "s4"]
    assert data.samples[roles].to_numpy().tolist() == [r.split(",")[1:] for r in SHEET.split()[1:]]
    assert data.counts.tolist() == VALUES


def test_columns_by_number(tmp_path):
    data = study(tmp_path, subject="2", time=3, categorical="4")
    assert data.columns == Columns("subject", "time", None, ("group",))


def test_ids_stay_verbatim(tmp_path):
    counts = "gene,001,NA,S17-D1,1\ng,1,2,3,4\n"
    data = study(tmp_path, counts, "sample,who\n1,007\nS17-D1,NA\nNA,7\n001,1e3\n", subject="who")
    assert data.counts.tolist() == [[4, 3, 2, 1]]
    assert data.samples["who"].to_dict() == {"1": "007", "S17-D1": "NA", "NA": "7", "001": "1e3"}


def test_a_workbook_keeps_padded_ids_and_dates(tmp_path):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["sample", "seen", "dose"])
    book.active.append([1, datetime.date(2024, 1, 3), 0.5])
    book.active["A2"].number_format = "000"
    book.save(stream)
    sheet = read_sheet(write(tmp_path / "s.dat", stream.getvalue()))
    assert sheet.table.loc[2].tolist() == ["001", "2024-01-03", "0.5"]


@pytest.mark.parametrize(
    ("separator", "cells", "expected"),
    [
        (";", ["1,5", "2", "1,234", "−3"], ["1.5", "2", "1.234", "-3"]),
        ("\t", ["0,5 h", "2 h", "0,5 h", "1 day"], ["0.5 h", "2 h", "0.5 h", "1 day"]),
    ],
)
def test_decimal_commas(tmp_path, separator, cells, expected):
    data = study(tmp_path, sheet=sheet_with("x", cells, separator), time="x")
    assert list(data.samples["x"]) == expected


@pytest.mark.parametrize(
    "dates",
    [
        ["2024-01-03", "2024-01-23", "2024-02-25", "2024-03-01"],
        ["2024/1/3", "2024/1/23", "2024/2/25", "2024/3/1"],
        ["03/01/2024", "23/01/2024", "25/02/2024", "01/03/2024"],
        ["1/3/24", "1/23/24", "2/25/24", "3/1/24"],
        ["03.01.2024", "23.01.2024", "02.02.2024", "07.02.2024"],
        ["3 Jan 2024", "January 23, 2024", "25-Feb-24", "01MAR2024"],
        ["20240103", "20240123", "20240225", "20240301"],
        ["45294", "45314", "45347", "45352"],
        ["2024-01-03 09:00", "23/01/2024 09:00", "2024-02-25T10:00+01:00", "2024-03-01T09:00Z"],
    ],
)
def test_dates_in_any_spelling_give_the_same_intervals(tmp_path, dates):
    data = study(tmp_path, sheet=sheet_with("date", dates), subject="subject", time="date")
    assert data.samples["date"].astype(float).diff().tolist()[1::2] == [20, 5]
    assert data.columns.dated


def test_without_subjects_dates_count_from_the_earliest(tmp_path):
    dates = ["2024-01-03", "2024-01-02", "2024-01-04", "2024-01-02 12:00"]
    data = study(tmp_path, sheet=sheet_with("date", dates), time="date")
    assert list(data.samples["date"]) == ["1", "0", "2", "0.5"]


def test_labels_are_not_dates_because_one_looks_so(tmp_path):
    labels = ["start", "1.1.1", "start", "end"]
    assert list(study(tmp_path, sheet=sheet_with("x", labels), time="x").samples["x"]) == labels


def time(*cells):
    return sheet_with("x", list(cells)), {"time": "x"}


def covariate(*cells):
    return sheet_with("x", list(cells)), {"covariate": "x"}


FAULTS = {
    "blank subject": (SHEET.replace("s3,P2", "s3,"), {}, "s.dat, row 4, column 'subject'", "blank"),
    "blank time": (SHEET.replace(",6,", ",,"), {}, "rows 3, 5, column 'time'", "blank"),
    "blank covariate": (*covariate("1", "", "2", "3"), "row 3, column 'x'", "blank"),
    "missing covariate": (*covariate("1", "NA", "2", "3"), "row 3", "missing"),
    "word among numbers": (*covariate("1", "about 4", "2", "3"), "'about 4'", "--categorical"),
    "thousands": (*covariate("1,200", "900", "2", "3"), "'1,200'", "thousands"),
    "grouped": (*covariate("1,200.5", "900", "2", "3"), "'1,200.5'", "thousands"),
    "blank id": (SHEET.replace("s2", ""), {}, "row 3", "id is blank"),
    "duplicate": (SHEET.replace("s2", "s1"), {}, "rows 2, 3", "more than once"),
    "no counts": (SHEET.replace("s4", "ss4"), {}, "row 5", "Did you mean 's4'?"),
    "no match": (SHEET.replace("\ns", "\nz"), {}, "'z1'", "'s1'"),
    "misspelt column": (SHEET, {"group": "gruop"}, "--group", "Did you mean 'group'?"),
    "column number": (SHEET, {"group": "9"}, "--group", "no column '9'"),
    "two roles": (SHEET, {"group": "time"}, "--time and --group"),
    "two columns of a name": (sheet_with("time", list("1234")), {}, "'time (3)'"),
    "day or month": (*time("01/02/2024", "02/03/2024", "01/02/2024", "03/04/2024"), "ambiguous"),
    "no such date": (*time("2024-02-30", *["2024-01-01"] * 3), "row 2", "not a date"),
    "shifted cells": (SHEET.replace(",6,a", ",6,5,a"), {}, "row 3", "more cells"),
    "all shifted": (SHEET.replace(",a", ",5,a").replace(",b", ",5,b"), {}, "one cell more"),
    "open quote": (SHEET.replace("0,a", '0,"a'), {}, "row 2", "never closed"),
    "two stray quotes": (SHEET.replace(",a", ',"a'), {}, "row 2", "never closed"),
    "transposed": ("sample,s1,s2,s3,s4\ntime,0,6,0,6\n", {}, "Transpose"),
    "the counts again": (COUNTS, {}, "s.dat is given both"),
    "too long": (SHEET + "s,P,0,a\n" * 5000, {}, "limit of 5,000 rows"),
    "empty": ("\n", {}, "s.dat is empty"),
    "only a header": (SHEET.split()[0], {}, "lists no samples"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused_with_its_place_and_cause(tmp_path, fault):
    sheet, options, *expected = FAULTS[fault]
    message = refused(study, tmp_path, COUNTS, sheet, **ROLES | options)
    assert all(part in message for part in expected), message


EDESIGN = ",Time,Replicate,Control,Cold\ns1,0,1,1,1\ns2,0,1,1,1\ns3,6,2,1,0\ns4,6,3,0,1\n"


def test_a_masigpro_design_gives_series(tmp_path):
    assert study(tmp_path, sheet=EDESIGN).columns == Columns(
        time="Time", series=("Control", "Cold")
    )


def test_other_zero_one_columns_are_no_series(tmp_path):
    assert not study(tmp_path, sheet=EDESIGN, group="Cold").columns.series
    assert not study(tmp_path, sheet=EDESIGN.replace("3,0,1", "3,0,0")).columns.series
