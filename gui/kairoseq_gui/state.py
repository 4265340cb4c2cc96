"""The analysis that the user is putting together. No Qt here."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from kairoseq.errors import Choice
from kairoseq.settings import AnalysisSettings, ProfileSettings, RunSettings
from kairoseq.settings.command import MODELS, analysis_of
from kairoseq.settings.files import FileSettings
from kairoseq.settings.inputs import Inputs
from kairoseq.settings.roles import RoleSettings
from kairoseq.settings.validation import validated

ROLES = ("subject", "time", "group")
COLUMN_OPTIONS = (*ROLES, "trait", "nested_in", "covariate", "categorical", "numeric")
LISTS = ("group", "covariate", "categorical", "numeric", "as_is", "subset", "exclude")
SHEET_OPTIONS = ("sample_column", "sum_runs_by")
ROW_OPTIONS = ("subset", "exclude")
COUNTS_OPTIONS = (
    "family",
    *(name for name in FileSettings.model_fields if name not in SHEET_OPTIONS + ROW_OPTIONS),
)
# Options that name the sheet's columns or values, and so do not outlive it.
ABOUT_THE_SHEET = (
    *RoleSettings.model_fields,
    *SHEET_OPTIONS,
    *ROW_OPTIONS,
    *("contrast", "formula", "time_positions", "split_by"),
)
Cells = tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """Cells as text: a preview, or a sample sheet that is being edited."""

    header: Cells = ()
    rows: tuple[Cells, ...] = ()

    def pasted(self, block: Sequence[Sequence[str]], top: int, left: int) -> "Table":
        """With `block` written from a cell on, and as many more rows and columns as it needs."""
        table = self
        while len(table.header) < left + max(map(len, block), default=0):
            table = table.with_column(f"column {len(table.header) + 1}")
        rows = [list(cells) for cells in table.rows]
        rows += [[""] * len(table.header) for _ in range(top + len(block) - len(rows))]
        for position, cells in enumerate(block, top):
            rows[position][left : left + len(cells)] = [cell.strip() for cell in cells]
        return Table(table.header, tuple(map(tuple, rows)))

    def filled(self, cells: Iterable[tuple[int, int]], text: str) -> "Table":
        rows = [list(each) for each in self.rows]
        for row, column in cells:
            rows[row][column] = text.strip()
        return Table(self.header, tuple(map(tuple, rows)))

    def with_column(self, name: str) -> "Table":
        return Table((*self.header, name), tuple((*cells, "") for cells in self.rows))

    def renamed(self, column: int, name: str) -> "Table":
        return Table((*self.header[:column], name, *self.header[column + 1 :]), self.rows)

    def without(self, rows: Iterable[int] = (), columns: Iterable[int] = ()) -> "Table":
        gone_rows, gone_columns = set(rows), set(columns)

        def kept(cells: Cells) -> Cells:
            return tuple(cell for index, cell in enumerate(cells) if index not in gone_columns)

        left = (kept(cells) for index, cells in enumerate(self.rows) if index not in gone_rows)
        return Table(kept(self.header), tuple(left))


def tab_separated(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, dialect="excel-tab", lineterminator="\n").writerows(rows)
    return text.getvalue()


def clipboard_cells(text: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO(text, newline=""), dialect="excel-tab"))


def _listed(value: Any) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value or ())


@dataclass(frozen=True)
class Answer:
    """What the user said to one of the engine's questions, and how to take it back."""

    label: str
    options: Mapping[str, Any]
    before: Mapping[str, Any]


@dataclass(frozen=True)
class Draft:
    counts: tuple[Path, ...] = ()
    samples: Path | None = None
    edited_sheet: Table | None = None  # stands in for `samples` until it is saved
    analysis: str = "run"  # a key of MODELS
    # Only what was chosen, by analysis; under "" what the analyses share.
    chosen: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    roles_chosen: bool = False  # until then, subject, time and group follow the engine's guesses
    answers: tuple[Answer, ...] = ()
    part: str | None = None  # of a split study, the one that is previewed

    @classmethod
    def of(cls, settings: RunSettings | ProfileSettings, inputs: Inputs) -> Self:
        # What a method filled in is left unset, so that it follows a change of method.
        filled_in = settings.method_defaults().items()
        options = settings.model_dump(exclude_defaults=True)
        draft = cls(inputs.counts, inputs.samples, None, analysis_of(settings), roles_chosen=True)
        return draft.with_options(
            {name: value for name, value in options.items() if (name, value) not in filled_in}
        )

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.counts, self.samples)

    @property
    def options(self) -> dict[str, Any]:
        return {**self.chosen.get("", {}), **self.chosen.get(self.analysis, {})}

    def columns(self, option: str) -> tuple[str, ...]:
        """Those that an option names, be it one or several."""
        return _listed(self.options.get(option))

    def settings(self) -> RunSettings | ProfileSettings:
        return validated(MODELS[self.analysis], self.options)

    def with_options(self, options: Mapping[str, Any]) -> Self:
        chosen = {scope: dict(values) for scope, values in self.chosen.items()}
        options = {
            name: _listed(value) if name in LISTS else value for name, value in options.items()
        }
        for name, value in options.items():
            scope = "" if name in AnalysisSettings.model_fields else self.analysis
            chosen.setdefault(scope, {})[name] = value
        # An answer that a control has overruled is no longer true.
        answers = tuple(
            answer
            for answer in self.answers
            if all(options.get(name, value) == value for name, value in answer.options.items())
        )
        return replace(self, chosen=chosen, answers=answers)

    def with_answer(self, choice: Choice) -> Self:
        fields, options = MODELS[self.analysis].model_fields, self.options
        before = {name: options.get(name, fields[name].default) for name in choice.options}
        draft = self.with_options(choice.options)
        after = {name: draft.options[name] for name in before}
        answers = (*self.answers, Answer(choice.label, after, before))
        chosen = self.roles_chosen or any(map(options.get, ROLES))
        return replace(draft, answers=answers, roles_chosen=chosen)

    def without_answers(self) -> Self:
        draft = replace(self, answers=())
        for answer in reversed(self.answers):
            draft = draft.with_options(answer.before)
        return draft

    def with_counts(self, paths: Iterable[Path]) -> Self:
        """With other counts. Choosing the same files again keeps what was said about them."""
        if (counts := tuple(paths)) == self.counts:
            return self
        # An AnnData brings its own sheet, which goes with it.
        draft = self if self.samples or self.edited_sheet else self.with_sheet(None)
        return replace(draft.without_answers(), counts=counts)

    def with_sheet(self, samples: Path | None, edited: Table | None = None) -> Self:
        """With another sheet. Choosing the same file again keeps the design."""
        if samples and samples == self.samples:
            return replace(self, edited_sheet=None)
        draft = self.without_answers()
        chosen = {
            scope: {name: value for name, value in values.items() if name not in ABOUT_THE_SHEET}
            for scope, values in draft.chosen.items()
        }
        return replace(
            draft, samples=samples, edited_sheet=edited, chosen=chosen, roles_chosen=False
        )
