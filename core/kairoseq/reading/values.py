"""Turn the lines of a count matrix into text columns and one array of values."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.reading.cells import MAYBE_THOUSANDS, NUMBER, is_missing
from kairoseq.reading.header import Roles
from kairoseq.reading.layout import Line, split, trimmed

_BLOCK_CELLS = 250_000
# Stands for a cell that is neither a number nor blank, until its column's problems are described.
UNREADABLE = np.inf


class MatrixParser:
    """Clean blocks of lines go through NumPy's parser; others are read cell by cell."""

    def __init__(self, lines: Sequence[Line], separator: str, width: int, roles: Roles) -> None:
        self._lines, self._separator, self._width, self._roles = lines, separator, width, roles
        self.values: Floats = np.empty((len(lines), len(roles.values)))
        self.text: dict[int, list[str]] = {place: [] for place in roles.text}
        self.ragged: list[tuple[int, int]] = []  # row number, cells
        self._comma: tuple[int, str] | None = None  # row number, cell
        self._decimal_comma = separator == ";"
        self._decimal_point = False
        self._whole_numbers = True
        # Neighbouring columns of one kind share a field of NumPy's record.
        runs = groupby(range(width), set(roles.values).__contains__)
        self._runs = [(numeric, list(run)) for numeric, run in runs]

    def parse(self, report: Callable[[float], None]) -> None:
        step = max(_BLOCK_CELLS // self._width, 1)
        padded = len(split(self._lines[0][1], self._separator)) > self._width
        for start in range(0, len(self._lines), step):
            lines, values = self._lines[start : start + step], self.values[start : start + step]
            texts = [text.rstrip(self._separator) if padded else text for _, text in lines]
            try:
                self._parse_clean(texts, values)
            except ValueError:
                self._parse_cells(lines, values)
            report(start / len(self._lines))

    def doubtful_comma(self) -> tuple[int, str] | None:
        """A cell whose comma may separate thousands, unless the file shows that it does not."""
        return None if self._decimal_comma and not self._decimal_point else self._comma

    def _parse_clean(self, lines: list[str], values: Floats) -> None:
        if self._whole_numbers:  # these parse twice as fast
            with suppress(ValueError):
                return self._load(lines, values, "i8")
            self._whole_numbers = False
        self._load(lines, values, "f8")
        self._decimal_point = self._decimal_point or bool((np.trunc(values) < values).any())

    def _load(self, lines: list[str], values: Floats, number_type: str) -> None:
        filled = self._with_nan(lines) if number_type == "f8" else lines
        record = [
            (str(run[0]), number_type if numeric else "O", (len(run),))
            for numeric, run in self._runs
        ]
        parsed = self._loaded(filled, dtype=record, ndmin=1)
        texts = [place for numeric, run in self._runs if not numeric for place in run]
        if filled is lines:
            cells = np.hstack([parsed[str(run[0])] for numeric, run in self._runs if not numeric])
        else:
            cells = self._loaded(lines, dtype="O", usecols=texts, ndmin=2)
        words = {
            place: list(map(str.strip, column.tolist()))
            for place, column in zip(texts, cells.T, strict=True)
            if place in self.text
        }
        # NumPy lets a stray quote join two lines, and keeps a quote that follows a space.
        if len(parsed) != len(lines) or any('\n"' in "\n".join(["", *w]) for w in words.values()):
            raise ValueError("irregular quotes")
        blocks = [parsed[str(run[0])] for numeric, run in self._runs if numeric]
        np.concatenate(blocks, axis=1, out=values)
        for place, column in words.items():
            self.text[place] += column

    def _loaded(self, lines: list[str], **layout: Any) -> np.ndarray:
        delimiter = None if self._separator == " " else self._separator
        return np.loadtxt(lines, delimiter=delimiter, quotechar='"', comments=None, **layout)

    def _with_nan(self, lines: list[str]) -> list[str]:
        """The usual missing values as NumPy spells them. Words after a separator may suffer."""
        mark = self._separator
        text = whole = "\n".join([*lines, ""])
        text = text.replace(f"{mark}NA", f"{mark}nan")
        for after in () if mark == " " else (mark, mark, "\n"):
            text = text.replace(mark + after, f"{mark}nan{after}")
        return lines if text == whole else text.split("\n")[:-1]

    def _parse_cells(self, lines: Sequence[Line], values: Floats) -> None:
        needed = max(*self._roles.values, self._roles.text[0]) + 1
        for (number, line), row in zip(lines, values, strict=True):
            cells = split(line, self._separator)
            if len(cells) < needed or len(trimmed(cells)) > self._width:
                self.ragged.append((number, len(cells)))
                cells = [cells[0], *["0"] * self._width]
            cells += [""] * (self._width - len(cells))
            for place, column in self.text.items():
                column.append(cells[place])
            row[:] = [self._value(cells[place], number) for place in self._roles.values]

    def _value(self, cell: str, row: int) -> float:
        if cell.isdecimal():
            return float(cell)
        if not NUMBER.fullmatch(cell):
            return np.nan if is_missing(cell) else UNREADABLE
        if "," in cell:
            self._comma = self._comma or (row, cell)
            self._decimal_comma = self._decimal_comma or not MAYBE_THOUSANDS.fullmatch(cell)
        elif "." in cell:
            self._decimal_point = True
        return float(cell.replace(",", "."))


def describe_faults(
    values: Floats, source: str, names: Sequence[str], locate: Callable[[int, int], tuple[str, str]]
) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    """For each column, the problems that any analysis has with it and those that counts add.

    `locate(row, column)` gives a cell's place and its text. Unreadable cells become NaN.
    """
    found: list[tuple[tuple[str, ...], tuple[str, ...]]] = [((), ())] * len(names)

    def describe(column: int, faulty: np.ndarray, fault: str, remedy: str) -> tuple[str, ...]:
        rows = np.flatnonzero(faulty)
        if not len(rows):
            return ()
        place, cell = locate(int(rows[0]), column)
        others = f" (and {len(rows) - 1:,} more in this column)" if len(rows) > 1 else ""
        shown = f"'{cell[:40]}'" if cell else "the cell"
        return (f"{source}, {place}, column '{names[column]}': {shown} {fault}{others}. {remedy}",)

    sound = (values.min(axis=0) >= 0) & (values.max(axis=0) < np.inf)
    for column in np.flatnonzero(~sound).tolist():
        cells = values[:, column].copy()
        unreadable = np.isinf(cells)
        found[column] = (
            describe(
                column,
                unreadable,
                "is not a number",
                "Write a plain number, without words or thousands separators.",
            ),
            describe(
                column,
                np.isnan(cells),
                "holds no count",
                "Write 0 if there were no reads, or else remove the row.",
            )
            + describe(
                column, (cells < 0) & ~unreadable, "is negative", "Give the raw read counts."
            ),
        )
        values[unreadable, column] = np.nan
    return found
