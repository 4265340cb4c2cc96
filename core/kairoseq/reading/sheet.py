"""A sample sheet as text, before any column has a role."""

import os
import re
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from kairoseq.dataset import find_column
from kairoseq.errors import InputError
from kairoseq.reading import limits
from kairoseq.reading.cells import as_text, header_key
from kairoseq.reading.folders import holds_reads, names_reads
from kairoseq.reading.geo import series_samples
from kairoseq.reading.layout import open_table, split, trimmed
from kairoseq.reading.refusal import once, refusal
from kairoseq.reading.text import InputFile

PathLike: TypeAlias = str | os.PathLike[str]

_FILE_HEADER = re.compile(r"(counts?|quant)?(files?|filenames?|path|filepath)|counts|quant")


@dataclass(frozen=True)
class Sheet:
    table: pd.DataFrame  # stripped text; the index is the row number that an editor shows
    source: str
    path: Path | None = None
    notes: tuple[str, ...] = ()
    checksums: dict[str, str] = field(default_factory=dict)
    decimal_comma: bool = False  # semicolons separate the cells, so a comma marks decimals
    orders: dict[str, tuple[str, ...]] = field(default_factory=dict)  # ordered categories

    def column(self, typed: str) -> str:
        """The column with this name, in any case, or with this 1-based number."""
        return find_column(typed, list(self.table.columns), self.source)

    @cached_property
    def file_column(self) -> str | None:
        """The column that names each sample's count file, if there is one."""

        def evidence(name: str) -> tuple[bool, bool]:
            cells = [cell for cell in self.table[name].head(3) if cell]
            paths = [path for path in map(self.locate, cells) if os.path.exists(path)]  # noqa: PTH110
            exists = bool(paths)
            if not cells or any(map(holds_reads, paths)) or (names_reads(cells[0]) and not exists):
                return False, False
            return exists, bool(_FILE_HEADER.fullmatch(header_key(name)))

        best = max(self.table.columns, key=evidence)
        return best if any(evidence(best)) else None

    def files(self) -> list[Path]:
        """Each row's count file."""
        if problems := self.missing_files():
            raise refusal(once(problems.values()), "samples")
        return [self.locate(cell) for cell in self.table[self.file_column]]

    def missing_files(self) -> dict[str, str]:
        """What to say of each cell that names no file."""
        cells = self.table[self.file_column]
        return {
            cell: f"{self.source}, row {row}, column '{cells.name}': there is no file '{cell}'. "
            "Give its path from the sheet's folder."
            for row, cell in cells.items()
            if not (cell and os.path.exists(self.locate(cell)))  # noqa: PTH110 (never raises)
        }

    def locate(self, cell: str) -> Path:
        path = Path(cell.replace("\\", "/"))
        return self.path.parent / path if self.path else path


SheetInput: TypeAlias = PathLike | pd.DataFrame | Sheet


def read_sheet(samples: SheetInput) -> Sheet:
    if isinstance(samples, Sheet):
        return samples
    if isinstance(samples, pd.DataFrame):
        return sheet_from_frame(samples, "The sample sheet")
    if not isinstance(samples, str | os.PathLike):
        raise InputError("The sample sheet must be a path or a data frame.", source="samples")
    file = InputFile(Path(samples), "samples")
    table = open_table(file)
    if (series := series_samples(table.preamble)) is not None:
        return replace(
            sheet_from_frame(series, file.label), path=file.path, checksums=file.checksum()
        )
    width = len(table.head[0])
    lines = list(islice(table.lines, min(limits.MAX_SAMPLES, limits.MAX_SHEET_CELLS // width) + 2))
    _check_size(file.label, len(lines) - 1, width)
    rows = {number: split(text, table.separator) for number, text in lines}
    header = trimmed(rows.pop(min(rows)))
    widths = {len(trimmed(row)) for row in rows.values()}
    if widths == {width + 1} and width == len(header):
        header, width = _one_name_short(file, header, list(rows.values())), width + 1
    # In a CSV file, an unquoted comma shifts the cells that follow it.
    if shifted := [row for row in rows if len(trimmed(rows[row])) > width]:
        raise refusal(
            (
                f"{file.label}, row {row}: there are more cells than column names. Name every "
                "column, and quote text or numbers that hold a separator."
                for row in shifted
            ),
            "samples",
        )
    frame = _frame(header, rows, file.label)
    return Sheet(
        frame, file.label, file.path, tuple(file.notes), file.checksum(), table.separator == ";"
    )


def sheet_from_frame(frame: pd.DataFrame, source: str) -> Sheet:
    """An index becomes the first column, unless it only numbers the rows or repeats a column."""
    _check_size(source, *frame.shape)
    header = [as_text(name) for name in frame.columns]
    columns = [[as_text(cell) for cell in column.tolist()] for _, column in frame.items()]
    types = list(frame.dtypes)
    for level in reversed(range(frame.index.nlevels)):
        index = frame.index.get_level_values(level)
        cells = [as_text(cell) for cell in index.tolist()]
        numbering = index.name is None and pd.api.types.is_integer_dtype(index)
        if not numbering and cells not in columns:
            name = as_text(index.name) or "sample"
            header, columns = ["" if name in header else name, *header], [cells, *columns]
            types = [index.dtype, *types]
    rows = {row: list(cells) for row, cells in enumerate(zip(*columns, strict=True), start=1)}
    table = _frame(header, {n: row for n, row in rows.items() if any(row)}, source)
    orders = {
        name: tuple(map(as_text, kind.categories))
        for name, kind in zip(table.columns, types, strict=True)
        if isinstance(kind, pd.CategoricalDtype) and kind.ordered
    }
    return Sheet(table, source, orders=orders)


def _one_name_short(file: InputFile, header: list[str], rows: list[list[str]]) -> list[str]:
    """R's write.table gives the row names no header."""
    first = [row[0] for row in rows]
    named_first = header_key(header[0]) in ("sample", "sampleid") and not first[0].isdecimal()
    if len(set(first)) < len(first) or (named_first and any(row[0] != row[1] for row in rows)):
        raise file.error(
            "has one cell more in each row than in its header. Name every column, and quote text "
            "or numbers that hold a separator."
        )
    return ["", *header]


def _frame(header: list[str], rows: dict[int, list[str]], source: str) -> pd.DataFrame:
    if not rows:
        raise InputError(
            f"{source} lists no samples. It needs a header, then a row for each sample.",
            source="samples",
        )
    width = max(len(header), *(len(trimmed(row)) for row in rows.values()))
    header = header + [""] * (width - len(header))
    uses = Counter(header)
    names = [
        f"column {number}" if not name else f"{name} ({number})" if uses[name] > 1 else name
        for number, name in enumerate(header, start=1)
    ]
    cells = [(row + [""] * width)[:width] for row in rows.values()]
    return pd.DataFrame(cells, index=list(rows), columns=names, dtype=object)


def _check_size(source: str, rows: int, columns: int) -> None:
    if rows > limits.MAX_SAMPLES or rows * columns > limits.MAX_SHEET_CELLS:
        raise InputError(
            f"{source} is past the limit of {limits.MAX_SAMPLES:,} rows or "
            f"{limits.MAX_SHEET_CELLS:,} cells for a sample sheet. Check that the counts and the "
            "sheet are not swapped.",
            source="samples",
        )
