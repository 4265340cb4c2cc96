"""What a single cell of text says."""

import datetime
import re

import numpy as np
import pandas as pd

from kairoseq.words import MISSING

NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|[.,]\d+)([eE][+-]?\d+)?")
# 1,234 is a little over one in Berlin and over a thousand in Boston.
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
GROUPED = re.compile(r"[+-]?\d{1,3}([,.'\s]\d{3})+([.,]\d+)?")


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def is_number(cell: str) -> bool:
    """Whether the cell is meant as a number, in any country's spelling."""
    return bool(NUMBER.fullmatch(cell) or GROUPED.fullmatch(cell))


def header_key(name: str) -> str:
    """A column name without its case and punctuation, to compare with well-known names."""
    return re.sub(r"[\W_]+", "", name.casefold())


def as_text(value: object) -> str:
    """A value from a data frame or workbook, as it would be typed."""
    if isinstance(value, str):
        return value.strip()
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return ""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, datetime.timedelta):
        return f"{as_text(value.total_seconds() / 3600)} h"
    return str(value)
