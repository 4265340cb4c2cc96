import gzip
from itertools import pairwise

import pytest

from tests.reading.helpers import refused, study, write

NAMES = ["TP53", "MYC", "JUN", "FOS", "EGR1", "IL6"]
COUNTS = "gene_id,gene_name,s1,s2,s3,s4\n" + "".join(
    f"ENSG0000000000{n}.2,{name},{n + 1},20,30,{40 + n}\n" for n, name in enumerate(NAMES)
)
GMT = "first set\tna\tTP53\tMYC\tJUN\tABSENT\nsecond\thttp://x\tJUN\tFOS\tIL6\n"
SETS = {"first set": [0, 1, 2], "second": [2, 3, 5]}
PAIRS = [(name, NAMES[row]) for name, rows in SETS.items() for row in rows]


def long(header, row):
    return header + "".join(row.format(*pair) for pair in PAIRS)


def members(folder, *contents, **options):
    files = [write(folder / f"{n}.dat", content) for n, content in enumerate(contents)]
    sets = study(folder, COUNTS, gene_sets=files, **options).gene_sets
    rows = (sorted(sets.genes[start:stop]) for start, stop in pairwise(sets.starts))
    return dict(zip(sets.table["set"], rows, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        GMT,
        gzip.compress(GMT.encode()),
        GMT.replace("\n", "\t\t\r\n\r\n"),
        GMT.replace("\t", ","),
        GMT.replace("TP53", "Tp53\ttp53 ").replace("MYC", "ENSG00000000001.9"),
        GMT.replace("\tna", "").replace("\thttp://x", ""),
        GMT.replace("JUN", "JUN,1.0").replace("\tna", "\t"),
        long("set\tgene\n", "{}\t{}\n"),
        long("", "{},{}\n"),
        long("", "{},{}\n").replace("second,FOS", "Second,FOS"),
        long("", "{1}\t{0}\n"),
        long("Gene;Pathway\n", "{1};{0}\n"),
        long("gs_cat,gs_name,gene_symbol\n", "H,{},{}\n"),
        long("source,target,weight\n", "{},{},1\n"),
        "set\tgenes\nfirst set\tTP53, MYC, JUN\nsecond\tJUN;FOS;IL6\n",
        "first set,second\nTP53,JUN\nMYC,FOS\nJUN,IL6\n",
    ],
)
def test_every_form_gives_the_same_sets(tmp_path, content):
    assert members(tmp_path, content) == SETS


def test_a_name_in_two_files_is_one_set_only_with_the_same_genes(tmp_path):
    found = members(tmp_path, GMT, GMT.replace("IL6", "EGR1"))
    assert found == SETS | {"second (2)": [2, 3, 4]}


def test_an_annotation_translates_other_ids(tmp_path):
    table = "ensembl_gene_id,entrez_id,symbol\n" + "".join(
        f"ENSG0000000000{n % 6},{100 + n},{NAMES[n % 6]}\n" for n in range(8)
    )
    annotation = write(tmp_path / "a.csv", table)
    found = members(tmp_path, "s\tna\t100\t106\t107\t104\n", annotation=annotation)
    assert found == {"s": [0, 1, 4]}


def test_the_matches_are_counted(tmp_path):
    notes = study(tmp_path, COUNTS, gene_sets=write(tmp_path / "h.gmt", GMT)).notes
    assert "h.gmt: 5 of its 6 genes are in the study." in notes


def test_other_ids_are_refused_with_an_example_of_each(tmp_path):
    message = refused(members, tmp_path, "s\tna\tFBgn01\tFBgn02\tFBgn03\n")
    assert all(part in message for part in ("FBgn01", "ENSG00000000000.2", "TP53", "--annotation"))


@pytest.mark.parametrize("content", ["", "TP53\nMYC\n", "set,gene\n", '{"a": 1}'])
def test_a_file_without_sets_is_refused(tmp_path, content):
    assert "0.dat" in refused(members, tmp_path, content)
