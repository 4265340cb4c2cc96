"""Find a table in lines of text: its separator, and its header below any title."""

import csv
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, takewhile
from statistics import median_low

from kairoseq.reading.cells import is_number
from kairoseq.reading.text import InputFile

HEAD = 60  # lines that are enough to tell the layout
GCT_VERSIONS = ("#1.2", "#1.3")
_BLANK = ' \t,;"\xa0'

Line = tuple[int, str]  # the row number that an editor shows, and the text


@dataclass(frozen=True)
class Table:
    separator: str
    preamble: list[list[str]]  # rows above the table
    head: list[list[str]]  # its first rows, from the header on
    lines: Iterator[Line]  # all of its rows that are not blank, from the header on


def open_table(file: InputFile) -> Table:
    numbered = enumerate(chain.from_iterable(file.line_batches()), start=1)
    lines: Iterator[Line] = (line for line in numbered if line[1].strip(_BLANK))
    first = list(islice(lines, HEAD))
    if not first:
        raise file.error("is empty. Export or copy it again.")
    if first[0][1].lstrip('"').startswith("!Series_"):
        return _series_matrix(chain(first, lines))
    separator = _separator([text for _, text in first])
    lines = _whole_rows(chain(first, lines), separator, file)
    first = list(islice(lines, HEAD))
    rows = [split(text, separator) for _, text in first]
    start = _first_row(rows)
    return Table(separator, rows[:start], rows[start:], chain(first[start:], lines))


def _series_matrix(lines: Iterator[Line]) -> Table:
    """GEO describes the samples in rows that begin with `!`, above its table of values."""
    above = list(takewhile(lambda line: "!series_matrix_table_begin" not in line[1], lines))
    separator = _separator([text for _, text in above if "!Sample_" in text] or [""])
    lines = (line for line in lines if "!series_matrix_table_end" not in line[1])
    first = list(islice(lines, HEAD)) or [(0, "ID_REF")]
    preamble, head = ([split(text, separator) for _, text in part] for part in (above, first))
    return Table(separator, preamble, head, chain(first, lines))


def split(line: str, separator: str) -> list[str]:
    if '"' in line:
        with suppress(csv.Error):  # a cell too long to be one; its row will not fit the table
            return [cell.strip() for cell in _cells(line, separator)]
    return [cell.strip() for cell in line.split(None if separator == " " else separator)]


def _cells(text: str, separator: str) -> list[str]:
    return next(csv.reader([text], delimiter=separator, skipinitialspace=True))


def _whole_rows(lines: Iterator[Line], separator: str, file: InputFile) -> Iterator[Line]:
    """Join the lines of a row in which a quoted cell holds a line break."""

    def quote_is_open(text: str) -> bool:
        with suppress(csv.Error):
            return text.count('"') % 2 == 1 and _cells(text + "\n", separator)[-1].endswith("\n")
        return False

    for number, text in lines:
        if '"' in text and quote_is_open(text):
            for _, more in islice(lines, HEAD):
                text += " " + more
                if not quote_is_open(text):
                    break
            cells = split(text, separator)
            swallowed = separator != " " and any(
                c.count(separator) >= len(cells) - 1 for c in cells
            )
            if quote_is_open(text) or swallowed:
                raise file.error(f"has a quote that is never closed, in row {number}. Remove it.")
        yield number, text


def trimmed(row: list[str]) -> list[str]:
    """The row without its empty cells at the end."""
    return row[: max((place + 1 for place, cell in enumerate(row) if cell), default=0)]


def _separator(lines: list[str]) -> str:
    if 2 * sum("\t" in line for line in lines) > len(lines):
        return "\t"

    def regular_rows(separator: str) -> int:
        widths = Counter(len(split(line, separator)) for line in lines if separator in line)
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    def numbers(separator: str) -> int:
        return sum(map(is_number, split(lines[-1], separator)))

    best = max("\t;,", key=lambda separator: (regular_rows(separator), numbers(separator)))
    # Spaces, which R's write.table uses, count only where nothing else separates most rows.
    spaced = 2 * regular_rows(best) < len(lines) and regular_rows(" ") > regular_rows(best)
    return " " if spaced else best


def _first_row(rows: list[list[str]]) -> int:
    """Titles and comments fill fewer cells than the rows of a table do."""
    if rows[0][0] in GCT_VERSIONS and len(rows) > 2:
        return 2
    filled = [sum(map(bool, row)) for row in rows]
    typical = median_low(filled[len(rows) // 2 :])
    start = next(place for place, cells in enumerate(filled) if cells >= typical)
    # The header itself may have gaps, such as an empty corner.
    while start and _holds_data(rows[start], rows[start + 1 :]):
        above = rows[start - 1]
        # htseq-count names none of the columns that describe a gene.
        names = trimmed(above)[-filled[start - 1] :]
        cornered = not above[0] and all(names) and len(trimmed(above)) == len(trimmed(rows[start]))
        if 2 * filled[start - 1] <= typical and not cornered:
            break
        start -= 1
    if start + 2 < len(rows) and _is_banner(rows[start]):
        return start + (not _holds_data(rows[start + 1], rows[start + 2 :]))
    return start


def _holds_data(row: list[str], below: list[list[str]]) -> bool:
    repeated = (a and a == b for other in below for a, b in zip(row, other, strict=False))
    return any(map(is_number, row)) or any(repeated)


def _is_banner(row: list[str]) -> bool:
    """Group names above the column names repeat themselves."""
    names = [cell for cell in row if cell]
    return len(set(names)) < len(names)
