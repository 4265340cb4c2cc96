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
    r"(\d{1,4}([-/._])\d{1,2}\2\d{1,4}|\d{1,2}[- ]?[a-z]{3,9}\.?[- ]?\d{4}|\d{1,2}-[a-z]{3}-\d\d"
    r"|[a-z]{3,9}\.? \d{1,2},? \d{4}|(19|20)\d\d[01]\d[0-3]\d)([ t].*)?",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"[2-5]\d{4}(\.\d+)?")  # a spreadsheet's days since 1900, for 1954 to 2064
_RECENT_SERIALS = (36_526, 51_136)  # 2000 to 2039
_COMPACT = {6: ("%y%m%d", "%d%m%y", "%m%d%y"), 8: ("%d%m%Y", "%m%d%Y")}


def calendar_days(cells: pd.Series, subjects: pd.Series | None, source: str) -> pd.Series | None:
    """None if the cells are not dates. Day and month may be in doubt where no interval is."""
    if _are_serials(cells):
        readings = [cells.map(lambda cell: datetime(1899, 12, 30) + timedelta(float(cell)))]
    elif 2 * sum(bool(_DATE.fullmatch(cell)) for cell in cells) >= len(cells):
        readings = _readings(cells, source)
    elif not (readings := _compact_readings(cells)):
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


def _are_serials(cells: pd.Series) -> bool:
    """Times since a start would begin near zero, and not all lie within these few years."""
    if not cells.str.fullmatch(_SERIAL).all():
        return False
    recent = cells.astype(float).between(*_RECENT_SERIALS).all()
    return bool(recent or "date" in str(cells.name).casefold())


def _compact_readings(cells: pd.Series) -> list[pd.Series]:
    """Dates without separators, `210118` or `01182021`, which may have lost a leading zero."""
    if not cells.str.fullmatch(r"[0-9]{5,8}").all():
        return []
    width = cells.str.len().max()
    width += width % 2
    tried = (
        pd.to_datetime(cells.str.zfill(width), format=form, errors="coerce")
        for form in _COMPACT[width]
    )
    fitting = [dates for dates in tried if dates.dt.year.between(1970, 2069).all()]
    # Days taken for years spread a study over decades.
    brief = [dates for dates in fitting if dates.dt.year.max() - dates.dt.year.min() < 10]
    return brief or fitting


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
    spaced = re.sub(r"[-/._,\s]+", " ", cell)
    for form in _PLAIN + order:
        for clock in _CLOCKS if ":" in cell else _CLOCKS[:1]:
            with suppress(ValueError):
                return datetime.strptime(spaced, form + clock)
    return None
