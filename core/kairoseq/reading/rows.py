"""Which rows of the sheet an analysis uses, and the count columns of each."""

from dataclasses import dataclass, replace

from kairoseq.errors import InputError
from kairoseq.reading.count_table import CountTable, SummedCells
from kairoseq.reading.id_column import IdColumns, find_id_columns
from kairoseq.reading.matching import Match, match_samples
from kairoseq.reading.name_index import NameIndex
from kairoseq.reading.refusal import refusal
from kairoseq.reading.roles import ColumnFinder
from kairoseq.reading.selection import select_rows
from kairoseq.reading.sheet import Sheet
from kairoseq.settings import StudySettings
from kairoseq.words import in_words


@dataclass(frozen=True)
class Rows:
    sheet: Sheet
    ids: str
    ids_were_guessed: bool
    match: Match
    notes: list[str]

    def by_count_column(self) -> dict[int, list[int]]:
        """The positions of each count column's rows, in the order of the sheet."""
        positions: dict[int, list[int]] = {}
        for position, row in enumerate(self.sheet.table.index):
            for number in self.match.used.get(row, ()):
                positions.setdefault(number, []).append(position)
        return positions


def choose_rows(counts: CountTable, sheet: Sheet, settings: StudySettings) -> Rows:
    index, summed = NameIndex(counts.columns + counts.unread), counts.summed
    if summed:
        names, guessed = IdColumns(summed.id_column, summed.id_column), False
        left = {
            option: tuple(
                typed for typed in getattr(settings, option) if typed not in summed.applied
            )
            for option in ("subset", "exclude")
        }
        chosen, notes = select_rows(sheet, settings.model_copy(update=left), names.ids)
        chosen, too_small = _with_enough_cells(chosen, summed, settings.min_cells)
        notes += too_small
    else:
        finder = ColumnFinder(sheet)
        given = finder.one("sample-column", settings.sample_column)
        if finder.problems:
            raise refusal(finder.problems, "samples")
        names, guessed = find_id_columns(counts, sheet, index, given), not given
        chosen, notes = select_rows(sheet, settings, names.ids)
    match = match_samples(counts, chosen, names, index, sheet.table.drop(chosen.table.index))
    notes += match.notes
    if guessed and names.ids != sheet.table.columns[0]:
        notes.append(f"Took the sample ids from the column '{names.ids}'.")
    return Rows(chosen, names.ids, guessed, match, notes)


def _with_enough_cells(sheet: Sheet, summed: SummedCells, fewest: int) -> tuple[Sheet, list[str]]:
    ids = sheet.table[summed.id_column]
    # An id that no cell has is a slip, unless its cells may just not have been chosen.
    numbers = ids.map(lambda name: summed.numbers.get(name, 0 if summed.applied else fewest))
    small = numbers < fewest
    if not small.any():
        return sheet, []
    if small.all():
        raise InputError(
            f"No sample has the {fewest:,} cells that --min-cells asks for; the most is "
            f"{numbers.max():,}.",
            source="counts",
        )
    listed = (f"{name} ({cells})" for name, cells in zip(ids[small], numbers[small], strict=True))
    return replace(sheet, table=sheet.table[~small]), [
        f"Left out {small.sum():,} of {len(small):,} samples for having fewer than {fewest:,} "
        f"cells (--min-cells): {in_words(listed, 200)}."
    ]
