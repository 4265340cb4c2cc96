"""Sample names such as WT_m1_0h, taken apart into the columns of a sheet. No Qt here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from kairoseq_gui.state import ROLES, Cells, Table

# The least eager first, so that the hyphen of Day-7 and the point of 0.5h stay where they can.
_BREAKS = (r"[_\s]+", r"[_\s]+|(?<!\d)\.|\.(?!\d)", r"[_\s.-]+", r"(?<=\d)(?=[A-Za-z]+\d)")
_UNIT = r"h|hr|hrs|hours?|min|d|days?|w|wk|weeks?|mo|months?|dpi|hpi"
_TIME = re.compile(
    rf"(?i)-?[\d.]+({_UNIT})|({_UNIT}|t|tp|v|visit|zt|ct)-?[\d.]+|pre|post|baseline|before|after"
)
_REPLICATE = re.compile(r"(?i)(r|rep|replicate)?-?\d+")


@dataclass(frozen=True)
class Part:
    values: Cells  # one for each sample
    heading: str  # a suggestion, which the user confirms; empty for a part to leave out


def parts_of(names: Sequence[str]) -> list[Part]:
    """The parts in which the names differ; none if they do not come apart."""
    ways = [_columns(names, pattern) for pattern in _BREAKS]
    columns = next((way for way in ways if len(way) > 1), [])
    parts: list[Part] = []
    for values in columns:
        kind = _kind(values)
        again = kind not in ("", "group") and kind in [part.heading for part in parts]
        parts.append(Part(values, "other" if again else kind))
    return parts


def sheet_of(names: Sequence[str], parts: Sequence[Part]) -> Table:
    """Parts of the subject, or of the time, are joined. With no part, the roles are blank."""
    columns: dict[str, Sequence[str]] = {}
    for number, part in enumerate(parts, 1):
        heading = f"part {number}" if part.heading == "other" else part.heading
        if heading == "group" and heading in columns:
            heading = f"group {sum(name.startswith('group') for name in columns) + 1}"
        if heading in columns:
            columns[heading] = list(map("_".join, zip(columns[heading], part.values, strict=True)))
        elif heading:
            columns[heading] = part.values
    columns = columns or {role: [""] * len(names) for role in ROLES}
    return Table(("sample", *columns), tuple(zip(names, *columns.values(), strict=True)))


def row_for(name: str, table: Table, id_column: int) -> Cells:
    """A new sample's row. A column is filled only if it follows one part of every other name."""
    parts = parts_of([*(cells[id_column] for cells in table.rows), name])

    def value(column: int) -> str:
        cells = [each[column] for each in table.rows]
        for part in parts:
            *known, new = part.values
            if known == cells:
                return new
        return ""

    return tuple(name if at == id_column else value(at) for at in range(len(table.header)))


def _columns(names: Sequence[str], pattern: str) -> list[Cells]:
    """A name with more parts than the others, such as KO_het_m1_0h, keeps them in its first."""
    split = [[piece for piece in re.split(pattern, name) if piece] or [name] for name in names]
    fewest = min(map(len, split), default=0)
    rows = [
        ["_".join(each[: len(each) - fewest + 1]), *each[len(each) - fewest + 1 :]]
        for each in split
    ]
    return [values for values in zip(*rows, strict=True) if len(set(values)) > 1]


def _kind(values: Cells) -> str:
    levels = set(values)
    if len(levels) == len(values):
        return ""  # a running number
    if all(map(_TIME.fullmatch, levels)):
        return "time"
    if all(map(_REPLICATE.fullmatch, levels)):
        return "replicate"
    stems = {re.sub(r"\d+", "#", level) for level in levels}
    return "subject" if all("#" in stem for stem in stems) and len(stems) < len(levels) else "group"
