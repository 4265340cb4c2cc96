import gzip

import pandas as pd
import pytest

from kairoseq.reading.gene_ids import gene_key
from tests.reading.helpers import SHEET, dataset, refused, study, write

IDS = ["ENSG00000000001.7", "ENSG00000000002.1", "ENSG00000000003.2"]
TABLE = "gene_id\tsymbol\nENSG00000000002\tB2\nENSG00000000001\tA1\n"
PLACE = "1\tsource\t{}\t1\t9\t.\t+\t.\t"
GENE, EXON = PLACE.format("gene"), PLACE.format("exon")


def counts(ids=IDS):
    rows = (f"{name},{n + 1},20,30,{40 + n}\n" for n, name in enumerate(ids))
    return "gene_id,s1,s2,s3,s4\n" + "".join(rows)


def genes(folder, annotation, ids=IDS):
    return study(folder, counts(ids), annotation=write(folder / "a.dat", annotation)).genes


@pytest.mark.parametrize(
    "annotation",
    [
        TABLE,
        gzip.compress(TABLE.encode()),
        TABLE.lower().replace("b2", "B2").replace("a1", "A1"),
        "ENSG00000000002\tB2\tGene Expression\nENSG00000000001\tA1\tGene Expression\n",
        "Gene name,Gene stable ID version\nB2,ENSG00000000002.9\nA1,ENSG00000000001.9\n",
        '"SYMBOL" "ENTREZID"\n"ENSG00000000002" "B2" 2\n"ENSG00000000001" "A1" NA\n',
        '"","GENENAME","SYMBOL"\n"ENSG00000000002","b two","B2"\n"ENSG00000000001","a","A1"\n',
        "id;what\nENSG00000000002;B2\nENSG00000000001;A1\nENSG00000000003;NA\n",
        f'#!build\n{GENE}gene_id "ENSG00000000001.3"; gene_name "A1"; level 2;\n'
        f'{EXON}gene_id "ENSG00000000001.3"; gene_name "A1";\n'
        f'{EXON}transcript_id "T"; gene_id "ENSG00000000002"; gene_name "B2";\n',
        f"##gff-version 3\n{GENE}ID=gene:ENSG00000000001;Name=A1\n{EXON}Parent=x;Name=wrong\n"
        f"{PLACE.format('ncRNA_gene')}ID=gene:ENSG00000000002;Name=%422\n##FASTA\n>1\nACGT\n",
    ],
)
def test_every_form_gives_the_same_names(tmp_path, annotation):
    named = genes(tmp_path, annotation)
    assert named["gene_id"].tolist() == IDS
    assert named["symbol"].tolist() == ["A1", "B2", ""]


@pytest.mark.parametrize("step", [1, -1])
def test_many_to_many_ids_keep_one_row_each(tmp_path, step):
    pairs = [(1, "LOC9"), (1, "ABCD1"), (1, ""), (1, "ABCD1-X"), (2, "B2"), (3, "B2")][::step]
    table = "id,symbol\n" + "".join(f"ENSG0000000000{n},{name}\n" for n, name in pairs)
    assert genes(tmp_path, table)["symbol"].tolist() == ["ABCD1", "B2", "B2"]


def test_numbers_match_ids_and_never_positions(tmp_path):
    table = "start,entrez_id,symbol\n1,3.0,C\n2,1.0,A\n3,,B\n"
    assert genes(tmp_path, table, ["1", "2", "3"])["symbol"].tolist() == ["A", "", "C"]


def test_a_suffix_is_a_version_only_where_it_parts_no_genes(tmp_path):
    table = "id,symbol\ng1,A\ng2,B\ng3,C\n"
    assert genes(tmp_path, table, ["g1.4", "g2.1", "g3.1"])["symbol"].tolist() == ["A", "B", "C"]
    table = "id,symbol\nZK637.1,svop-1\nZK637.3,tag-256\n"
    named = genes(tmp_path, table, ["ZK637.1", "ZK637.2", "ZK637.3"])
    assert named["symbol"].tolist() == ["svop-1", "", "tag-256"]
    assert gene_key("ensg00000182378.14_PAR_Y") == gene_key("ENSG00000182378|PLCXD1")


def test_another_species_is_refused_with_both_kinds_of_id(tmp_path):
    message = refused(genes, tmp_path, TABLE.replace("ENSG", "ENSMUSG"))
    assert "ENSG0000000000" in message and "ENSMUSG0000000000" in message


@pytest.mark.parametrize("in_folder", [False, True])
def test_an_annotation_among_the_counts_is_used(tmp_path, in_folder):
    table = "Gene stable ID\tGene name\tGene start (bp)\nENSG00000000001\tA1\t577\n"
    files = [write(tmp_path / "in/c.csv", counts()), write(tmp_path / "in/mart.txt", table)]
    sheet = write(tmp_path / "s.csv", SHEET)
    read = dataset(tmp_path / "in" if in_folder else files, sheet)
    assert read.genes["symbol"].tolist() == ["A1", "", ""]
    assert "mart.txt" in read.checksums
    assert "--annotation" in refused(dataset, files[1], sheet)


@pytest.mark.parametrize(
    ("file", "gene", "symbol"),
    [
        ("biomart_export.txt", "ENSG00000210049", "MT-TF"),
        ("biomart_export_old_header.txt", "ENSG00000252303", "RNU6-280P"),
        ("ensembl_grch37.gtf", "ENSG00000223972.5", "DDX11L1"),
        ("gencode_v19.gtf", "ENSG00000223972", "DDX11L1"),
        ("gencode_v32_10x.gtf", "ENSG00000251562.8", "MALAT1"),
        ("ncbi_grch38.gff3", "100287102", "DDX11L1"),
        ("ncbi_grch38.gff3", "gene-DDX11L1", "DDX11L1"),
        ("human_gene_ids.tsv.gz", "7105", "TSPAN6"),
    ],
)
def test_real_files(shared, tmp_path, file, gene, symbol):
    frame = pd.DataFrame([[1, 2, 3, 4], [5, 6, 7, 9]], [gene, "other"], ["s1", "s2", "s3", "s4"])
    sheet = write(tmp_path / "s.csv", SHEET)
    read = dataset(frame, sheet, annotation=shared / "data" / "annotation" / file)
    assert read.genes["symbol"].tolist() == [symbol, ""]
