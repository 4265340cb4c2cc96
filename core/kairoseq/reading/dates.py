"""Visit dates, as days since the earliest."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pandas as pd

from kairoseq.errors import InputError
from kairoseq.reading.cells import as_text

# Separators are made spaces first. These orders leave no doubt; the others are tried in turn.
_PLAIN = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%d%b%Y")
_DAY_FIRST, _MONTH_FIRST = ("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y")
_YEAR_FIRST = ("%y %m %d",)
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_DATE = re.compile(
    r"(\d{1,4}([-/.])\d{1,2}\2\d{1,4}|\d{1,2}[- ]?[a-z]{3,9}\.?[- ]?\d{4}|\d{1,2}-[a-z]{3}-\d\d"
    r"|[a-z]{3,9}\.? \d{1,2},? \d{4}|(19|20)\d\d[01]\d[0-3]\d)([ t].*)?",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"[2-5]\d{4}(\.\d+)?")  # a spreadsheet's days since 1900, for 1954 to 2064


def calendar_days(cells: pd.Series, subjects: pd.Series | None, source: str) -> pd.Series | None:
    """None if the cells are not dates. Day and month may be in doubt where no interval is."""
    if "date" in str(cells.name).casefold() and cells.str.fullmatch(_SERIAL).all():
        readings = [cells.map(lambda cell: datetime(1899, 12, 30) + timedelta(float(cell)))]
    elif 2 * sum(bool(_DATE.fullmatch(cell)) for cell in cells) >= len(cells):
        readings = _readings(cells, source)
    else:
        return None
    owners = subjects if subjects is not None else pd.Series("", index=cells.index)
    days = [(d - d.groupby(owners).transform("min")) / pd.Timedelta(days=1) for d in readings]
    for dates, other in zip(readings[1:], days[1:], strict=True):
        if not other.equals(days[0]):
            row = (dates != readings[0]).idxmax()
            raise InputError(
                f"{source}, row {row}, column '{cells.name}': the date '{cells[row]}' is "
                f"ambiguous: {readings[0][row]:%d %B %Y} or {dates[row]:%d %B %Y}. Write dates as "
                "year-month-day, such as 2024-01-31.",
                source="samples",
            )
    return ((readings[0] - readings[0].min()) / pd.Timedelta(days=1)).round(6).map(as_text)


def _readings(cells: pd.Series, source: str) -> list[pd.Series]:
    """The dates under each order of day, month and year that fits every cell."""
    orders: list[tuple[str, ...]] = [_DAY_FIRST]
    if not cells.str.match(r"\d+\.\d+\.").all():  # 03.01.2024 is 3 January wherever it is written
        orders.append(_MONTH_FIRST)
    if cells.str.match(r"\d\d-\d\d-\d\d\b").all():
        orders.append(_YEAR_FIRST)
    tried = [
        pd.to_datetime(
            cells.map({cell: _parse(cell, order) for cell in set(cells)}), errors="coerce"
        )
        for order in orders
    ]
    if fitting := [dates for dates in tried if dates.notna().all()]:
        return fitting
    unread = min((dates.isna() for dates in tried), key=sum)
    row = unread.idxmax()
    raise InputError(
        f"{source}, row {row}, column '{cells.name}': '{cells[row]}' is not a date like the others "
        f"({unread.sum():,} in all). Write dates as year-month-day, such as 2024-01-31.",
        source="samples",
    )


def _parse(cell: str, order: tuple[str, ...]) -> datetime | None:
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(cell)
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    spaced = re.sub(r"[-/.,\s]+", " ", cell)
    for form in _PLAIN + order:
        for clock in _CLOCKS if ":" in cell else _CLOCKS[:1]:
            with suppress(ValueError):
                return datetime.strptime(spaced, form + clock)
    return None
