import gzip
import io

import numpy as np
import openpyxl
import pytest

from kairoseq.errors import InputError
from kairoseq.progress import Cancelled, Progress
from kairoseq.reading import limits, read_counts, values
from kairoseq.settings import StudySettings
from tests.reading.helpers import COUNTS, SHEET, VALUES, dataset, refused, study, table, write

TSV = COUNTS.replace(",", "\t")


def workbook(rows) -> bytes:
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


def quoted(text: str, separator: str) -> str:
    return "\n".join(separator.join(f'"{c}"' for c in row.split(",")) for row in text.split())


LAYOUTS = {
    "tabs": TSV,
    "semicolons": COUNTS.replace(",", ";"),
    "gzip": gzip.compress(TSV.encode()),
    "byte-order mark": "\ufeff" + COUNTS,
    "CRLF": COUNTS.replace("\n", "\r\n"),
    "CR": COUNTS.replace("\n", "\r"),
    "no last line end": COUNTS.strip(),
    "empty rows": COUNTS.replace("\ng2", "\n\n,,,,\n  \ng2") + ",,,,\n",
    "title": "Counts, second run\n\n" + COUNTS,
    "padded title": "Counts,,,,\nExported,today,,,\n" + COUNTS,
    "banner": ",early,early,late,late\n" + COUNTS,
    "spaces": COUNTS.replace(",", " , "),
    "all quoted": quoted(COUNTS, ","),
    "quoted after a space": quoted(COUNTS, ", "),
    "trailing separators": COUNTS.replace("\n", ",\n"),
    "trailing separators below the header": TSV.replace("\n", "\t\n").replace("s4\t", "s4"),
    "write.csv": COUNTS.replace("gene_id", '""'),
    "write.table": TSV.replace("gene_id\t", ""),
    "write.table with spaces": quoted(COUNTS, " ").replace('"gene_id" ', ""),
    "row numbers": "".join(f"{n or ''},{row}\n" for n, row in enumerate(COUNTS.split())),
    "write.table with row numbers": "".join(
        f"{n},{row}\n".removeprefix("0,") for n, row in enumerate(COUNTS.split())
    ),
    "an empty first column": "".join(f",{row}\n" for row in COUNTS.split()),
    "ids last": "".join(",".join(row.split(",")[::-1]) + "\n" for row in COUNTS.split()),
    "exponents": COUNTS.replace("100", "1e+02"),
    "totals": COUNTS + "Total,17,33,1273,148\n",
    "summary rows": COUNTS + "__no_feature,9,9,9,9\n",
    "GCT": "#1.2\n3\t4\n" + TSV.replace("gene_id", "Name"),
    "xlsx": workbook(
        [["Counts"], [], COUNTS.split()[0].split(",")]
        + [[f"g{n}", *row] for n, row in enumerate(VALUES, start=1)]
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_counts(tmp_path, layout):
    data = study(tmp_path, LAYOUTS[layout])
    assert data.counts.tolist() == VALUES
    assert data.genes.to_dict("list") == {"gene_id": ["g1", "g2", "g3"]}


def test_annotation_is_carried_and_never_a_sample(tmp_path):
    text = (
        '# Program:featureCounts; Command:"featureCounts" "-a"\n'
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\tnote\t/x/s1.bam\n"
        'NA\t1;1\t5;9\t7;12\t+;+\t007\t"5 prime\t3\n'
        "001\t2\t5\t7\t-\t3\tb\t4\n"
    ).replace('"5 prime', '5" end')
    read = table(write(tmp_path / "s1.txt", text))
    assert read.values.tolist() == [[3], [4]]
    assert read.genes.iloc[0].tolist() == ["NA", "1;1", "5;9", "7;12", "+;+", "007", '5" end']
    assert read.genes["gene_id"][1] == "001"


def test_annotation_may_hold_a_line_break(tmp_path):
    read = table(write(tmp_path / "c", 'gene,about,a,b\ng1,"one,\ntwo",1,2\ng2,x,3,4\ng3,y,5,6\n'))
    assert (read.genes["about"][0], read.values[:, 1].tolist()) == ("one, two", [2, 4, 6])


def test_one_workbook_can_hold_notes_the_sheet_and_the_counts(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported on Monday"])
    for title, text in (("visits", SHEET), ("reads", COUNTS)):
        page = book.create_sheet(title)
        for row in text.split():
            page.append(row.split(","))
    book.save(tmp_path / "study.xlsx")
    data = dataset(tmp_path / "study.xlsx", tmp_path / "study.xlsx")
    assert data.counts.tolist() == VALUES
    assert [note.split()[-1] for note in data.notes] == ["'reads'.", "'visits'."]


def test_numbers_can_be_gene_ids_and_sample_names(tmp_path):
    read = table(write(tmp_path / "c", "GeneID\t801\t802\n7157\t1\t2\n672\t3\t4\n"))
    assert (read.names, list(read.genes["gene_id"])) == (("801", "802"), ["7157", "672"])


def test_start_and_end_are_samples_without_a_chromosome(tmp_path):
    assert table(write(tmp_path / "c", "gene,start,end\ng,1,2\n")).names == ("start", "end")


def test_a_repeated_gene_id_keeps_its_rows(tmp_path):
    data = study(tmp_path, COUNTS.replace("g3", "g1"))
    assert data.counts.tolist() == VALUES
    assert "'g1'" in data.notes[0]


@pytest.mark.parametrize("separator", [";", "\t"])
def test_decimal_commas(tmp_path, separator):
    text = COUNTS.replace(",", separator).replace("100", "100,25")
    assert study(tmp_path, text).counts[2, 3] == 100.25


FAULTS = {
    "empty cell": (COUNTS.replace(",5,", ",,"), "c.dat, row 3 (g2), column 's2'", "Write 0"),
    "empty last cell": (COUNTS.replace(",8\ng3", ",\ng3"), "row 3 (g2), column 's4'", "no count"),
    "NA": (COUNTS.replace(",5,", ",NA,"), "column 's2'", "'NA' holds no count"),
    "negative": (COUNTS.replace(",5,", ",-5,"), "column 's2'", "'-5' is negative"),
    "word": (COUNTS.replace(",5,", ",five,"), "row 3", "'five' is not a number"),
    "infinite": (COUNTS.replace(",5,", ",inf,"), "row 3", "'inf' is not a number"),
    "absurd": (COUNTS.replace(",5,", ",1e300,"), "'s2'", "cannot be"),
    "thousands comma": (TSV.replace("1234", "1,234"), "row 3", "decimals or thousands"),
    "thousands point": (TSV.replace("1234", "1.234"), "'1.234'", "thousands"),
    "thousands space": (TSV.replace("1234", "1 234"), "row 3", "thousands"),
    "two decimal marks": (TSV.replace("1234", "1.234").replace("40", "4,5"), "row 2", "decimal"),
    "no reads": ("gene,s1,s2,s3,s4\ng1,1,0,1,1\n", "'s2' has no reads", "--exclude"),
    "blank gene": (COUNTS.replace("g2", ""), "row 3", "gene id is blank"),
    "long row": (COUNTS.replace("1234", "1,234"), "row 3", "6 cells in place of 5"),
    "truncated": (COUNTS[:-7], "row 4", "truncated"),
    "truncated gzip": (gzip.compress(COUNTS.encode())[:-12], "c.dat", "truncated"),
    "truncated xlsx": (LAYOUTS["xlsx"][:-200], "c.dat", "damaged"),
    "truncated GCT": (LAYOUTS["GCT"].replace("3\t4\n", "9\t4\n"), "9 genes", "truncated"),
    "empty": ("", "c.dat", "is empty"),
    "only a header": (COUNTS.split()[0], "c.dat", "no genes"),
    "transposed": ("id,g1,g2\ns1,1,2\ns2,3,4\ns3,5,6\ns4,7,8\n", "c.dat", "Transpose"),
    "duplicate column": (COUNTS.replace("s2", "s1"), "'s2' has no counts", "Correct the name"),
    "not UTF-8": (COUNTS.encode("utf-16"), "c.dat", "UTF-8"),
    "old Excel": (b"\xd0\xcf\x11\xe0....", "c.dat", ".xlsx"),
    "prose": ("Dear colleague\nthe counts follow\n", "c.dat", "count table"),
    "only text": ("gene,remark\ng1,A\ng2,B\n", "c.dat", "no column of numbers"),
    "a name missing": (COUNTS.replace("s2,", ""), "row 2 (and 2 more)", "5 cells in place of 4"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refused_with_its_place_and_cause(tmp_path, fault):
    content, *expected = FAULTS[fault]
    message = refused(study, tmp_path, content)
    assert all(part in message for part in expected), message


def test_all_problems_come_at_once(tmp_path):
    counts = COUNTS.replace(",5,", ",x,").replace(",7,", ",-7,")
    with pytest.raises(InputError) as caught:
        study(tmp_path, counts, SHEET.replace("s4,P2", "s9,"), subject="subject", time="tme")
    assert len(caught.value.problems) == 5


def test_faults_in_columns_that_the_sheet_leaves_out_do_not_matter(tmp_path):
    data = study(tmp_path, COUNTS.replace(",40", ",oops"), SHEET.replace("s4,P2,6,b\n", ""))
    assert data.counts.tolist() == [row[:3] for row in VALUES]
    assert data.notes == ("Left out counts that the sheet does not list: 's4'.",)


def test_normalised_values_may_be_negative_or_missing_but_not_words(tmp_path):
    text = COUNTS.replace(",5,", ",NA,").replace(",7,", ",-0.7,")
    data = study(tmp_path, text, values_are_counts=False)
    assert np.isnan(data.counts[1, 1])
    assert data.counts[2, 0] == -0.7
    message = refused(study, tmp_path, text.replace("NA", "low"), values_are_counts=False)
    assert "'low' is not a number" in message


def test_clean_and_untidy_blocks_line_up(tmp_path, monkeypatch):
    monkeypatch.setattr(values, "_BLOCK_CELLS", 5)
    data = study(tmp_path, COUNTS.replace("g2,0", 'g2, "0"'))
    assert data.counts.tolist() == VALUES
    assert list(data.genes["gene_id"]) == ["g1", "g2", "g3"]


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_ROWS", 2), ("MAX_SAMPLES", 3), ("MAX_VALUES", 11), ("MAX_LINE", 3)]
)
def test_limits(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    assert "limit" in refused(table, write(tmp_path / "c", COUNTS.strip()))


def test_reading_can_be_cancelled(tmp_path):
    def cancel(update):
        if update.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        read_counts(write(tmp_path / "c", COUNTS), StudySettings(), progress=Progress(cancel))


def test_a_missing_file_is_named(tmp_path):
    assert "absent.tsv does not exist" in refused(table, tmp_path / "absent.tsv")


@pytest.mark.parametrize("missing", ["NA", "", "NaN"])
def test_missing_values_leave_the_words_beside_them_alone(tmp_path, missing):
    text = f"id,name,a,b,c\nNA,NAT1,{missing},{missing},1.5\np2,,2.5,3,{missing}\np3,NA,1,2,3\n"
    read = table(write(tmp_path / "c", text))
    assert read.genes.to_numpy().tolist() == [["NA", "NAT1"], ["p2", ""], ["p3", "NA"]]
    np.testing.assert_array_equal(read.values, [[np.nan, np.nan, 1.5], [2.5, 3, np.nan], [1, 2, 3]])
