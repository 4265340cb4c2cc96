"""The genes of a GTF or GFF3 file.

The libraries parse every exon into memory or a database, and only one line in fifty is wanted.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from urllib.parse import unquote

import pandas as pd

from kairoseq.reading import limits
from kairoseq.reading.text import InputFile

_FEATURE = re.compile(r"[^\t#][^\t]*\t[^\t]*\t[^\t]+\t\d+\t\d+\t[^\t]*\t[-+.?]\t[012.]\t")
_GTF_ID = re.compile(r'(?<![^\t; ])gene_id +"?[^";]*"?;?')
_GTF_PAIR = re.compile(r'(\w+) +(?:"([^"]*)"|([^";\s]+))')
_ENTREZ = re.compile(r"GeneID:(\d+)")
_MOST_CHARACTERS = 10_000_000_000  # GENCODE has several billion, and none of them is kept
_COLUMNS = {
    "gene_id": ("gene_id",),
    "ID": ("ID",),
    "locus_tag": ("locus_tag",),
    "symbol": ("gene_name", "gene_symbol", "ref_gene_name", "symbol", "gene", "Name"),
    "biotype": ("gene_biotype", "gene_type", "biotype"),
    "description": ("description",),
}


def holds_features(file: InputFile) -> bool:
    lines = chain.from_iterable(file.line_batches())
    first = next((line for line in lines if line.strip() and not line.startswith("#")), "")
    return bool(_FEATURE.match(first))


def read_features(file: InputFile) -> pd.DataFrame:
    """A row for each gene, with whatever may identify it."""
    file.most_characters = _MOST_CHARACTERS
    lines = chain.from_iterable(file.line_batches())
    first = next(line for line in lines if _FEATURE.match(line))
    is_gff3 = re.match(r"\s*[\w.-]+=", first.split("\t")[8])
    genes: dict[tuple[str, ...], None] = {}
    for attributes, text in (_gff3_genes if is_gff3 else _gtf_genes)(chain([first], lines)):
        entrez = _ENTREZ.search(text)
        row = [
            next((attributes[key] for key in keys if key in attributes), "")
            for keys in _COLUMNS.values()
        ]
        genes[*row, entrez[1] if entrez else ""] = None
        if len(genes) > limits.MAX_ROWS:
            raise file.error(f"has more than the limit of {limits.MAX_ROWS:,} genes.")
    if not genes:
        raise file.error(
            "lists no genes. A GTF names them with gene_id, and a GFF3 has lines of the type gene."
        )
    return pd.DataFrame(list(genes), columns=[*_COLUMNS, "entrez_id"], dtype=object)


def _gtf_genes(lines: Iterable[str]) -> Iterator[tuple[dict[str, str], str]]:
    """Each gene's first line, of any type: UCSC's and assemblers' files have no gene lines."""
    current, seen = "\n", set()
    for line in lines:
        if current in line or line.startswith("#") or not (found := _GTF_ID.search(line)):
            continue
        current = found[0] if found[0].endswith(('"', ";")) else "\n"
        if found[0] not in seen:
            seen.add(found[0])
            text = line.rpartition("\t")[2]
            yield {key: quoted or bare for key, quoted, bare in _GTF_PAIR.findall(text)}, text


def _gff3_genes(lines: Iterable[str]) -> Iterator[tuple[dict[str, str], str]]:
    for line in lines:
        if "gene\t" in line and len(cells := line.split("\t")) > 8 and cells[2].endswith("gene"):
            pairs = (pair.strip().partition("=") for pair in cells[8].split(";"))
            yield {key: unquote(value) for key, _, value in pairs}, cells[8]
