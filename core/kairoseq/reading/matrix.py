"""Read one file of genes in rows: a count matrix, or the output of a counting tool."""

from collections.abc import Callable
from itertools import chain, islice
from statistics import median_low
from typing import NamedTuple

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Mask
from kairoseq.errors import InputError, listing
from kairoseq.reading import limits
from kairoseq.reading.cells import header_key, is_missing, is_number
from kairoseq.reading.count_table import CountColumn, CountTable
from kairoseq.reading.geo import series_samples
from kairoseq.reading.header import (
    Roles,
    assign_roles,
    blank_id_remedy,
    find_gene_ids,
    gene_frame,
    holds_text,
    names_genes,
)
from kairoseq.reading.layout import GCT_VERSIONS, HEAD, Line, Table, open_table, split, trimmed
from kairoseq.reading.names import stems
from kairoseq.reading.refusal import once
from kairoseq.reading.sheet import sheet_from_frame
from kairoseq.reading.text import InputFile
from kairoseq.reading.values import MatrixParser, describe_faults

MATRIX, STAR = "count matrix", "STAR gene counts"
STRANDS = ("unstranded", "forward", "reverse")
_GDC_STRANDS = ("unstranded", "strandedfirst", "strandedsecond")
_STAR_ROWS = frozenset(["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"])
_HTSEQ_ROWS = frozenset(
    prefix + name
    for prefix in ("", "__")
    for name in ("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique")
)
_TOTALS = ("total", "totals", "grand total", "sum")


def read_matrix(
    file: InputFile, report: Callable[[float], None], id_column: str | None = None
) -> CountTable:
    table = open_table(file)
    names, has_header = _column_names(table.head, file.path.name)
    gct = _gct_shape(table)
    # GCT 1.3 describes the samples in rows between the header and the genes.
    above = list(islice(table.lines, has_header + gct.sample_rows))
    head = list(islice(table.lines, HEAD))
    rows = [split(text, table.separator) for _, text in head]
    roles = _roles(file, names, rows, id_column, range(gct.gene_columns))
    samples = len(roles.values)
    limits.check_size(file.label, 0, samples)
    most = min(limits.MAX_ROWS, limits.MAX_VALUES // samples) + 1
    lines = list(islice(chain(head, table.lines), most))
    limits.check_size(file.label, len(lines), samples)

    parser = MatrixParser(lines, table.separator, len(names), roles)
    parser.parse(report)
    genes = gene_frame([names[place] for place in parser.text], list(parser.text.values()))
    ids, values = genes["gene_id"], parser.values
    problems = _structural_problems(file.label, gct.genes, len(names), lines, parser)
    summary = ids.isin(_STAR_ROWS | _HTSEQ_ROWS).to_numpy(copy=True)
    for row in (0, -1):
        summary[row] |= _is_total(ids.iloc[row], values, row, summary)
    notes = list(file.notes)
    if summary.any():
        notes.append(f"Left out summary rows, which are not genes: {listing(ids[summary])}.")
        genes, values = genes[~summary].reset_index(drop=True), values[~summary]
        lines = [line for line, left_out in zip(lines, summary, strict=True) if not left_out]
    if genes.empty:
        raise file.error("has summary rows but no genes. Give the file with the counts.")
    if nameless := [lines[row][0] for row in np.flatnonzero(genes["gene_id"] == "")]:
        problems.append(
            f"{file.label}, row {nameless[0]}: the gene id is blank ({len(nameless):,} in all). "
            f"{blank_id_remedy(genes)}"
        )

    def locate(row: int, column: int) -> tuple[str, str]:
        number, text = lines[row]
        place = f"row {number} ({genes['gene_id'].iat[row]})"
        return place, split(text, table.separator)[roles.values[column]]

    value_names = [names[place] for place in roles.values]
    shown = [names[place] or str(place + 1) for place in roles.values]
    columns = tuple(
        CountColumn(name, file.label, (), *faults)
        for name, faults in zip(
            value_names, describe_faults(values, file.label, shown, locate), strict=True
        )
    )
    if problems:
        problems += once(p for column in columns for p in column.problems + column.count_problems)
        raise InputError(*problems, source="counts")
    kind = MATRIX
    keys = [header_key(name) for name in value_names]
    for strands in (STRANDS, _GDC_STRANDS):
        if set(strands) <= set(keys):
            places = [keys.index(name) for name in strands]
            kind, values, columns = STAR, values[:, places], tuple(columns[n] for n in places)
    described = series_samples(table.preamble)
    if gct.sample_rows:
        cells = [split(text, table.separator) + [""] * len(names) for _, text in above]
        described = pd.DataFrame({row[0]: [row[n] for n in roles.values] for row in cells})
    sheet = None if described is None else sheet_from_frame(described, file.label)
    return CountTable(
        values, genes, columns, kind, file.label, tuple(notes), file.checksum(), sheet=sheet
    )


class _Gct(NamedTuple):
    genes: int | None = None
    gene_columns: int = 0
    sample_rows: int = 0


def _gct_shape(table: Table) -> _Gct:
    if len(table.preamble) != 2 or table.preamble[0][0] not in GCT_VERSIONS:
        return _Gct()
    sizes = [int(size) for cell in table.preamble[1] for size in cell.split() if size.isdecimal()]
    match sizes:
        case [genes, _, gene_columns, sample_rows]:
            return _Gct(genes, 1 + gene_columns, sample_rows)
        case [genes, *_]:
            return _Gct(genes)
    return _Gct()


def _is_total(name: str, values: Floats, row: int, summary: Mask) -> bool:
    """A total may be named in any language, and may count genes that were filtered out since."""
    if name.casefold().rstrip(":") in _TOTALS:
        return not (values[row] < np.fmax.reduce(values[~summary], initial=0)).any()
    if len(values) < 20 or not values[row, 0] > 0 or 2 * values[row, 0] != values[:, 0].sum():
        return False
    return bool(np.allclose(2 * values[row], values.sum(axis=0)))


def _column_names(head: list[list[str]], file_name: str) -> tuple[list[str], bool]:
    """A name for each cell of a row, and whether the first row gave them."""
    first = trimmed(head[0])
    rows = head[1:] or head
    width = median_low(len(trimmed(row)) for row in rows)
    if len(first) == width > 1 and _is_a_gene(first, rows, file_name):
        attributes = ["gene_name", *["annotation"] * width][: width - 2]
        return ["gene_id", *attributes, ""], False
    if width == 4 and first[0] in _STAR_ROWS:
        return ["gene_id", *STRANDS], False
    if len(first) == width - 1 and first[0]:
        # R's write.table gives the row names no header. Gene ids may follow them as a column.
        second, last = ([row[n] for row in rows if len(row) >= width] for n in (1, width - 1))
        if not holds_text(last) and (holds_text(second) or not names_genes(first[0])):
            return ["", *first], True
    # htseq-count leaves the ids and their attribute unnamed.
    if len(first) > 2 and not any(first[:2]) and rows[0][0] and holds_text(rows[-1][1:2]):
        return ["", "gene_name", *head[0][2:]], True
    return head[0], True


def _is_a_gene(first: list[str], rows: list[list[str]], file_name: str) -> bool:
    """One sample's file may have no header: an id, perhaps some words, and the count."""
    count = first[-1]
    named_by_number = len(count) > 2 and count in stems(file_name)
    if not first[0] or names_genes(first[0]) or named_by_number:
        return False
    between = ([row[n] for row in rows if n < len(row)] for n in range(1, len(first) - 1))
    words = all(holds_text(cells) or not any(cells) for cells in between)
    return words and (is_number(count) or is_missing(count))


def _roles(
    file: InputFile,
    names: list[str],
    rows: list[list[str]],
    id_column: str | None,
    stated: range,
) -> Roles:
    if not rows:
        raise file.error("has no genes below its header. Check that it is the whole count table.")
    limits.check_size(file.label, 0, len(names) // 2)  # spares a transposed file the work below
    cells = [[row[place] for row in rows if place < len(row)] for place in range(len(names))]
    present = [place for place, name in enumerate(names) if name or any(cells[place])]
    if id_column:  # its number counts the empty columns too
        ids = find_gene_ids(id_column, names, file.label)
        present = sorted({*present, ids})
    roles = assign_roles(
        [names[place] for place in present],
        [cells[place] for place in present],
        file.label,
        present.index(ids) if id_column else None,
        stated,
    )
    if not roles.values:
        raise file.error(
            "has no column of numbers. Counts need the gene ids in the first column and a column "
            "for each sample, separated by tabs, commas or semicolons."
        )
    return Roles([present[n] for n in roles.text], [present[n] for n in roles.values])


def _structural_problems(
    label: str, stated: int | None, width: int, lines: list[Line], parser: MatrixParser
) -> list[str]:
    problems = []
    if parser.ragged:
        row, cells = parser.ragged[0]
        others = f" (and {len(parser.ragged) - 1:,} more)" if len(parser.ragged) > 1 else ""
        remedy = (
            "The file looks truncated: export or copy it again."
            if row == lines[-1][0] and cells < width
            else "Give every row one cell for each column, and quote text that holds a separator."
        )
        problems.append(f"{label}, row {row}{others}: {cells} cells in place of {width}. {remedy}")
    if comma := parser.doubtful_comma():
        problems.append(
            f"{label}, row {comma[0]}: the comma in '{comma[1]}' could mark decimals or thousands. "
            "Save the numbers without thousands separators, and with one kind of decimal mark."
        )
    if stated not in (None, len(lines)):
        problems.append(
            f"{label}, row 2: the GCT file states {stated} genes but has {len(lines)}. If it is "
            "truncated, copy it again; if you removed genes, correct that number."
        )
    return problems
