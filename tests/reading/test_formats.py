"""Which cells are genes, samples and ids, in the forms that tools and archives write."""

import gzip

import numpy as np
import pandas as pd
import pytest

from kairoseq.errors import InputError
from kairoseq.reading import read_sheet
from tests.reading.helpers import dataset, refused, table, write
from tests.reading.studies import ROLES, libraries, sequenced

SHEET, MEANS = libraries(genes=80, subjects=2)
COUNTS = sequenced(MEANS)
GENES = list(COUNTS.index)
NAMES = [f"NAME{row}" for row in range(80)]
ENTREZ = np.random.default_rng(0).choice(10**5, 80, replace=False).astype(str).tolist()


def assert_whole(data, genes=GENES):
    assert list(data.genes["gene_id"]) == genes
    assert np.array_equal(data.counts, COUNTS)


def arranged(before, after=None):
    sides = [pd.DataFrame(side, COUNTS.index) for side in (before, after)]
    return pd.concat([sides[0], COUNTS, sides[1]], axis=1).reset_index(drop=True)


ARRANGEMENTS = {
    "last": (arranged({}, {"Gen-Kennung": GENES}), GENES),
    "last, after a class": (arranged({}, {"kind": ["x", "y"] * 40, "tag": GENES}), GENES),
    "after row numbers": (arranged({"No": range(1, 81), "tag": GENES}), GENES),
    "after filtered row numbers": (arranged({"X": range(3, 243, 3), "gene_id": GENES}), GENES),
    "after the chromosome": (arranged({"chr": ["1", "X"] * 40, "tag": GENES}), GENES),
    "after a class": (arranged({"kind": ["x", "y"] * 40, "tag": GENES}), GENES),
    "numbers": (arranged({"Nummer": ENTREZ}), ENTREZ),
    "numbers, with remarks last": (arranged({"Nummer": ENTREZ}, {"about": NAMES}), ENTREZ),
    "numbers last": (arranged({}, {"entrez_id": ENTREZ}), ENTREZ),
}


@pytest.mark.parametrize("saved", [True, False])
@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
def test_the_ids_are_found_wherever_they_stand(tmp_path, arrangement, saved):
    counts, genes = ARRANGEMENTS[arrangement]
    if saved:
        counts = write(tmp_path / "c", counts.to_csv(index=False))
    elif arrangement == "numbers":
        counts = counts.set_index("Nummer")
    assert_whole(dataset(counts, SHEET), genes)


@pytest.mark.parametrize("saved", [True, False])
@pytest.mark.parametrize(("typed", "genes"), [("Nummer", ENTREZ), ("2", NAMES)])
def test_the_option_names_the_ids(tmp_path, saved, typed, genes):
    counts = arranged({"tag": GENES, "about": NAMES}, {"Nummer": ENTREZ})
    if saved:
        counts = write(tmp_path / "c", counts.to_csv(index=False))
    data = dataset(counts, SHEET, gene_id_column=typed)
    assert_whole(data, genes)
    assert list(data.genes["tag"]) == GENES
    assert "Did you mean 'Nummer'" in refused(table, counts, gene_id_column="Numer")


def test_a_samples_counts_never_become_the_ids(tmp_path):
    path = write(tmp_path / "c", COUNTS.to_csv(index=False))
    assert "no column of gene ids" in refused(dataset, path, SHEET[1:])


@pytest.mark.parametrize(
    ("name", "row", "is_gene"),
    [
        ("Gesamt", COUNTS.sum(), False),
        ("SUM", COUNTS.iloc[0], True),
        ("Total", COUNTS.max(), False),
    ],
)
def test_a_total_is_told_from_a_gene_by_its_values(tmp_path, name, row, is_gene):
    text = pd.concat([COUNTS, row.to_frame(name).T]).to_csv()
    assert len(table(write(tmp_path / "c", text)).genes) == 80 + is_gene


def test_a_row_of_times_is_no_gene():
    times = SHEET.set_index("sample")[["time"]].astype(int).T
    assert "'time' of the counts is no gene" in refused(dataset, pd.concat([times, COUNTS]), SHEET)


def one_file_each(folder, pattern, above, row):
    for number, (sample, counts) in enumerate(COUNTS.items()):
        rows = [row.format(*cells) for cells in zip(GENES, ["", *NAMES[1:]], counts, strict=True)]
        name = pattern.format(sample=sample, number=number)
        write(folder / name, above.format(sample=sample) + "".join(rows))
    return folder


GDC = (
    "# gene-model: GENCODE v36\ngene_id\tgene_name\tgene_type\tunstranded\tstranded_first\t"
    "stranded_second\ttpm_unstranded\nN_unmapped\t\t\t9\t9\t9\t\nN_noFeature\t\t\t9\t9\t9\t\n"
)


@pytest.mark.parametrize(
    ("pattern", "above", "row"),
    [
        ("{sample}.txt", "", "{0}\t{1}\t{2}\n"),
        ("{sample}.txt", "", "{0}\t{1}\tcoding\t{2}\n"),
        ("{number}.txt", "\t\t{sample}.bam\n", "{0}\t{1}\t{2}\n"),
        (
            "u{number}/{sample}.rna_seq.augmented_star_gene_counts.tsv",
            GDC,
            "{0}\t{1}\tx\t{2}\t5\t5\t.5\n",
        ),
    ],
)
def test_files_that_name_their_genes(tmp_path, pattern, above, row):
    data = dataset(one_file_each(tmp_path, pattern, above, row), SHEET)
    assert_whole(data)
    assert list(data.genes["gene_name"])[1:] == NAMES[1:]


def test_htseq_with_several_samples_and_a_header(tmp_path):
    counts = arranged({"a": GENES, "b": NAMES}).to_csv(sep="\t", index=False)
    assert_whole(dataset(write(tmp_path / "c", counts.replace("a\tb", "\t", 1)), SHEET))


@pytest.mark.parametrize(
    "pattern",
    ["{sample}.bam", "{sample}.fastq.gz", "{sample}_1.fq.gz", "{sample}_S3_L001_R1_001.fastq.gz"],
)
def test_counts_may_be_named_after_their_reads(tmp_path, pattern):
    one_file_each(tmp_path, pattern, "", "{0}\t{2}\n")
    write(tmp_path / "real.fastq", "@read\nACGT\n+\nFFFF\n")
    write(tmp_path / "real.bam", gzip.compress(b"BAM\x01\0\0"))
    data = dataset(tmp_path, SHEET)
    assert_whole(data)
    assert not any("real" in note for note in data.notes)
    files = SHEET.assign(file=[str(tmp_path / pattern.format(sample=s)) for s in COUNTS])
    assert_whole(dataset(None, files))


def test_a_missing_file_matters_only_where_its_row_is_used(tmp_path):
    one_file_each(tmp_path, "{sample}", "", "{0}\t{2}\n")
    sheet = SHEET.assign(file=[str(tmp_path / sample) for sample in COUNTS])
    (tmp_path / "P1t6").unlink()
    assert "row 5, column 'file': there is no file" in refused(dataset, None, sheet)
    assert np.array_equal(dataset(None, sheet, subset="group=a").counts, COUNTS.iloc[:, :3])


def test_gct_with_rows_that_describe_the_samples(tmp_path):
    lines = arranged({"id": GENES, "tss": ENTREZ}).to_csv(sep="\t", index=False).splitlines()
    about = ["\t".join([name, "na", *SHEET[name]]) for name in ROLES]
    path = write(tmp_path / "c", "\n".join(["#1.3", "80\t6\t1\t3", lines[0], *about, *lines[1:]]))
    assert table(path).names == tuple(COUNTS)
    data = dataset(path, None, **ROLES)
    assert_whole(data)
    assert data.samples.to_numpy().tolist() == SHEET.to_numpy().tolist()


ACCESSIONS = [f"GSM{number}" for number in range(100, 106)]


@pytest.mark.parametrize("as_files", [True, False])
def test_geo_counts_with_a_run_table(tmp_path, as_files):
    runs = pd.concat([SHEET.assign(sample=ACCESSIONS)] * 2, ignore_index=True)[:9]
    runs = runs.rename(columns={"sample": "Sample Name"}).rename("SRR{}".format).rename_axis("Run")
    counts = COUNTS.set_axis(ACCESSIONS, axis=1)
    if as_files:
        counts = one_file_each(tmp_path, "GSM10{number}_{sample}_counts.txt", "", "{0}\t{2}\n")
        assert_whole(dataset(counts, SHEET))
    data = dataset(counts, runs, **ROLES)
    assert_whole(data)
    assert list(data.samples.index) == ACCESSIONS


def test_a_series_matrix_is_a_sheet_and_may_hold_the_values(tmp_path):
    def row(name, cells):
        return "\t".join([name, *(f'"{cell}"' for cell in cells)]) + "\n"

    times, subjects = ([f"{name}: {cell}" for cell in SHEET[name]] for name in ("time", "subject"))
    sexes = ["sex: F"] * 6
    sexes[2], times[2] = times[2], ""  # GEO closes up a missing characteristic
    text = (
        row("!Series_title", ["A, B"])
        + row("!Series_summary", ["Words"]) * 70
        + row("!Sample_geo_accession", ACCESSIONS)
        + "".join(row("!Sample_characteristics_ch1", cells) for cells in (subjects, sexes, times))
        + "!series_matrix_table_begin\n"
        + COUNTS.set_axis(ACCESSIONS, axis=1).rename_axis("ID_REF").to_csv(sep="\t")
        + "!series_matrix_table_end\n"
    )
    path = write(tmp_path / "series", gzip.compress(text.encode()))
    sheet = read_sheet(path).table
    assert sheet[["subject", "time"]].to_numpy().tolist() == SHEET.iloc[:, 1:3].to_numpy().tolist()
    assert list(sheet["sex"]) == ["F", "F", "", "F", "F", "F"]
    assert_whole(dataset(path, None, time="time"))


@pytest.mark.parametrize("header", ["", "X", "No.", "ID"])
def test_row_numbers_are_not_sample_ids(tmp_path, header):
    counts = COUNTS.set_axis(range(1, 7), axis=1)
    sheet = SHEET.set_axis(range(1, 7)).rename_axis(header)
    assert "number the rows" in refused(
        dataset,
        counts,
        sheet.assign(turn=[3, 1, 2, 6, 5, 4])
        .rename(columns={"sample": "tube"})
        .reset_index(drop=True),
    )
    path = write(tmp_path / "s", sheet.to_csv())
    with pytest.raises(InputError, match="may just number the rows") as caught:
        dataset(counts, path)
    assert_whole(dataset(counts, path, **caught.value.choices[0].options))


@pytest.mark.parametrize("again", ["{}.{}", "{}_{}", "{}...{}"])
def test_columns_named_by_their_group_are_not_samples(again):
    sheet = SHEET.assign(label="day" + SHEET["time"])
    names = [*sheet["label"][:3], *(again.format(label, 1) for label in sheet["label"][3:])]
    message = refused(dataset, COUNTS.set_axis(names, axis=1), sheet, time="time")
    assert "are not the sample ids" in message


def test_an_annotation_among_the_counts_names_the_genes(tmp_path):
    names = pd.DataFrame({"gene_id": GENES, "gene_name": NAMES})
    paths = write(tmp_path / "c", COUNTS.to_csv()), write(tmp_path / "a", names.to_csv(index=False))
    data = dataset(paths, SHEET)
    assert_whole(data)
    assert NAMES in data.genes.T.to_numpy().tolist()


@pytest.mark.parametrize(
    ("counts", "sheet"),
    [
        *((name, "samples.csv") for name in ("htseq-attributes", "htseq-header", "geo-files")),
        *((f"{name}-1.3.gct", "samples.csv") for name in ("metadata", "plain")),
        *((name, "SraRunTable.csv") for name in ("geo-files", "geo-counts.tsv")),
        ("geo-counts.tsv", "series_matrix.txt"),
        ("gdc", "gdc-samples.csv"),
        (None, "gdc-samples.csv"),
    ],
)
def test_reported_forms(shared, counts, sheet):
    folder = shared / "cases/formats"
    expected = pd.read_csv(folder / "geo-counts.tsv", sep="\t", index_col=0)
    data = dataset(counts and folder / counts, folder / sheet, time="time")
    assert np.array_equal(data.counts, expected)
    assert counts == "geo-counts.tsv" or data.genes["gene_id"][0] == "ENSG00000000000.1"
