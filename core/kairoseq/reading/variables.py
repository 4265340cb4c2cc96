"""Check and tidy the sheet's subjects, times, groups and covariates."""

import re
import unicodedata

import pandas as pd

from kairoseq.reading.cells import GROUPED, MAYBE_THOUSANDS, NUMBER, is_missing, is_number
from kairoseq.reading.sheet import Sheet

BLANK_MARKS = ("-", "--", "\u2013", "\u2014", ".", "?", '"', "''", "\u3003")
# A number with a decimal comma, and perhaps a unit on either side: 0,5 or 0,5 h or day 0,5.
_WITH_COMMA = re.compile(r"([^\d,]*)(\d+,\d+(?:[eE][+-]?\d+)?)([^\d,]*)")


def rows_text(rows: pd.Index) -> str:
    more = f" and {len(rows) - 8:,} more" if len(rows) > 8 else ""
    return f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:8]))}{more}"


def place(sheet: Sheet, cells: pd.Series) -> str:
    return f"{sheet.source}, {rows_text(cells.index)}, column '{cells.name}'"


def label_problems(sheet: Sheet, name: str, *, ids: bool = False) -> list[str]:
    """Blank cells, and those that mark a missing value. An id may be `NA`."""
    cells = sheet.table[name]
    problems = []
    if len(blank := cells[cells == ""]):
        problems.append(
            f"{place(sheet, blank)}: the value is blank. Fill it in, or remove the sample's row."
        )
    if not ids and len(missing := cells[cells.map(is_missing) & (cells != "")]):
        problems.append(
            f"{place(sheet, missing)}: '{missing.iloc[0]}' marks a missing value. Fill it in or "
            "remove the sample's row; if it is a real level, give it another name."
        )
    return problems


def holds_numbers(cells: pd.Series) -> bool:
    return all(is_number(_plain_digits(cell)) or is_missing(cell) for cell in cells.unique())


def number_problems(sheet: Sheet, name: str, *, may_be_labels: bool) -> list[str]:
    """Numbers that could be misread, or that a stray word would turn into labels."""
    cells = sheet.table[name]
    cells = cells[~cells.map(is_missing)].map(_plain_digits)
    numeric = cells.map(is_number).astype(bool)
    numbers, words = cells[numeric], cells[~numeric]
    commas = numbers[numbers.str.contains(",")]
    doubtful = numbers[[bool(GROUPED.fullmatch(c) and not NUMBER.fullmatch(c)) for c in numbers]]
    if doubtful.empty and not commas.empty:
        thousands = not sheet.decimal_comma and all(map(MAYBE_THOUSANDS.fullmatch, commas))
        points = numbers[numbers.str.fullmatch(r"[+-]?[1-9]\d{0,2}\.\d{3}")]
        doubtful = commas if thousands else points
    if doubtful.empty and may_be_labels and not sheet.decimal_comma:
        doubtful = words[words.map(_has_thousands_and_unit).astype(bool)]
    if not doubtful.empty:
        return [
            f"{place(sheet, doubtful)}: '{doubtful.iloc[0]}' may hold a thousands separator. Write "
            "numbers without one, and with a decimal point."
        ]
    if not may_be_labels and numbers.nunique() > 1 and len(words) and words.isin(BLANK_MARKS).all():
        return [
            f"{place(sheet, words)}: '{words.iloc[0]}' stands where a number should. Fill it in, "
            "with 0 if it means none, or remove the sample's row."
        ]
    if not may_be_labels and len(words) and numbers.nunique() > max(words.nunique(), 2):
        return [
            f"{place(sheet, words)}: '{words.iloc[0]}' is not a number, as the other values are. "
            f"Correct it or, if the values are labels, give --categorical='{name}'."
        ]
    return []


def with_decimal_points(cells: pd.Series, *, units: bool) -> pd.Series:
    """A column of numbers as Python reads them; any other column is left as it is."""
    plain = cells.map(_plain_digits)
    if all(NUMBER.fullmatch(cell) or is_missing(cell) for cell in plain):
        return plain.str.replace(",", ".")
    if units:
        return cells.map(lambda c: c.replace(",", ".") if _WITH_COMMA.fullmatch(c) else c)
    return cells


def _has_thousands_and_unit(cell: str) -> bool:
    return bool((match := _WITH_COMMA.fullmatch(cell)) and MAYBE_THOUSANDS.fullmatch(match[2]))


def _plain_digits(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-")
