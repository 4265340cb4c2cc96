"""Recast a table as the two columns that Galaxy's goseq and fgsea tools read."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path


def tested_genes(table: Path) -> list[dict[str, str]]:
    """Both tools refuse a repeated id, so its first row, the most significant, stands for it."""
    genes: dict[str, dict[str, str]] = {}
    with table.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["adj.P.Val"] != "NA":
                genes.setdefault(row["gene_id"], row)
    return list(genes.values())


def write_goseq(table: Path, fdr: float) -> Path:
    """For R's read.delim."""
    rows = (
        (_quoted(gene["gene_id"], r'[\t\r\n"]', '""'), float(gene["adj.P.Val"]) <= fdr)
        for gene in tested_genes(table)
    )
    return _write(table.with_suffix(".goseq.tabular"), "significant", rows)


def write_fgsea(table: Path) -> Path:
    """For R's read.table, which splits at any space and takes # for a comment and ' for a quote."""
    genes = sorted(tested_genes(table), key=lambda gene: -float(gene["t"]))
    rows = ((_quoted(gene["gene_id"], r"""[\s#'"]""", '\\"'), gene["t"]) for gene in genes)
    return _write(table.with_suffix(".fgsea.tabular"), "t", rows)


def _quoted(gene: str, special: str, escaped_quote: str) -> str:
    return '"' + gene.replace('"', escaped_quote) + '"' if re.search(special, gene) else gene


def _write(path: Path, column: str, rows: Iterable[tuple[str, object]]) -> Path:
    lines = (f"{gene}\t{value}\n" for gene, value in [("gene_id", column), *rows])
    path.write_text("".join(lines), encoding="utf-8")
    return path
