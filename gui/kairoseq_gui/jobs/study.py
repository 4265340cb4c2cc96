"""Read the user's files and try their design, without fitting anything."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from kairoseq.errors import Choice, InputError, Source
from kairoseq.progress import Callback
from kairoseq.settings import StudySettings
from kairoseq.settings.command import flag
from kairoseq_gui.jobs.inputs import Reading, counts_of, sheet_of, some_cells
from kairoseq_gui.state import COLUMN_OPTIONS, LISTS, ROLES, ROW_OPTIONS, Draft, Table

if TYPE_CHECKING:
    from kairoseq.questions import DesignSummary, Question
    from kairoseq.reading import CountTable, Sheet

PREVIEW_GENES, MOST_LEVELS = 100, 40
Cell = tuple[str | None, str | None]  # a group and a visit; None is the average over all


@dataclass(frozen=True)
class CountsPreview:
    kind: str
    genes: int
    names: tuple[str, ...]
    table: Table  # the first genes: their ids and annotation, then a column for each name
    notes: tuple[str, ...]


@dataclass
class Study:
    """As much as could be worked out, and what stood in the way of the rest."""

    counts: CountsPreview | None = None
    sheet: Table | None = None
    sheet_rows: tuple[int, ...] = ()  # as the engine's messages number them
    cell_columns: tuple[str, ...] = ()  # of single cells
    id_column: str = ""
    lacking: tuple[str, ...] = ()  # samples of the counts that have no row
    rows: dict[int, bool] = field(default_factory=dict)  # the subset's positions → not left out
    levels: dict[str, dict[str, bool]] = field(
        default_factory=dict
    )  # column, value → in the subset
    roles: dict[str, Any] = field(default_factory=dict)  # guessed, or as the header spells them
    groups: tuple[str, ...] = ()
    visits: tuple[str, ...] = ()
    timed: bool = False  # the visits are numbers, which have their own order
    covariates: dict[str, str] = field(default_factory=dict)  # → numeric or categorical
    parts: tuple[str, ...] = ()  # of a split study
    part: str = ""  # the one that is described here
    analysed: tuple[str, ...] = ()  # the samples, in the design's order
    colours: tuple[str, ...] = ()  # what they differ in
    subjects: int = 0
    summary: "DesignSummary | None" = None
    tests: tuple["Question", ...] = ()
    contrasts: tuple["Question", ...] = ()
    problems: dict[Source, tuple[str, ...]] = field(default_factory=dict)
    choices: dict[Source, tuple[Choice, ...]] = field(default_factory=dict)  # that mend them
    notes: dict[Source, tuple[str, ...]] = field(default_factory=dict)

    @property
    def all_problems(self) -> list[str]:
        return [problem for each in self.problems.values() for problem in each]

    @property
    def all_choices(self) -> list[Choice]:
        return [choice for each in self.choices.values() for choice in each]

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            known = self.problems.get(error.source, ())
            self.problems[error.source] = tuple(dict.fromkeys(known + error.problems))
            if error.choices:
                self.choices[error.source] = error.choices


def inspect(draft: Draft, progress: Callback | None = None) -> Study:
    study = Study()
    counts = sheet = cells = None
    with study.noting_problems():
        sheet, cells = sheet_of(draft), some_cells(draft)
        if cells:
            study.cell_columns = tuple(cells.table.columns)
            if not sheet:
                draft = replace(draft.with_options(_roles(draft, cells)), roles_chosen=True)
    if draft.counts or (sheet and sheet.file_column):
        with study.noting_problems():
            counts = counts_of(draft, sheet, progress)
            study.counts = _preview(counts)
            sheet = sheet or counts.sheet
    sheet = sheet or cells
    if sheet is None:
        return study
    rows = sheet.table.itertuples(index=False, name=None)
    study.sheet = Table(tuple(sheet.table.columns), tuple(rows))
    study.sheet_rows = tuple(sheet.table.index.tolist())
    if counts:
        with suppress(InputError):  # which is noted below, among the rest
            _match(study, draft, counts, sheet)
    with study.noting_problems():
        study.roles = _roles(draft, sheet)
        draft = draft.with_options(study.roles)
        if counts:
            _describe_design(study, draft, counts)
    if counts and study.id_column:
        with suppress(InputError):
            _choose_rows(study, draft, counts, sheet)
    _offer_to_order(study, draft, sheet)
    return study


def compose_contrast(
    draft: Draft, name: str, first: Cell, second: Cell, start: str | None
) -> tuple[str, "Question"]:
    """The option that compares two cells or, given a `start`, two groups' changes from it."""
    from kairoseq.design import write_contrast, write_difference_of_changes

    if start is None:
        option = write_contrast(name, [first], [second])
    else:
        (group, end), (other, _) = first, second
        assert group and other and end
        option = write_difference_of_changes(name, (group, other), (end, start))
    options = {"contrast": (*draft.options.get("contrast", ()), option)}
    design = Reading(draft.with_options(options)).design
    return option, design.contrasts[-1].question


def _preview(counts: "CountTable") -> CountsPreview:
    genes = counts.genes.head(PREVIEW_GENES).fillna("").itertuples(index=False, name=None)
    rows = (
        (*gene, *(f"{value:.10g}" for value in values))
        for gene, values in zip(genes, counts.values[:PREVIEW_GENES].tolist(), strict=True)
    )
    table = Table((*counts.genes.columns, *counts.names), tuple(rows))
    return CountsPreview(counts.kind, len(counts.genes), counts.names, table, counts.notes)


def _match(study: Study, draft: Draft, counts: "CountTable", sheet: "Sheet") -> None:
    from kairoseq.reading.rows import choose_rows

    named = draft.options.get("sample_column")
    rows = choose_rows(counts, sheet, StudySettings(sample_column=named, min_cells=1))
    study.id_column, used = rows.ids, rows.by_count_column()
    if not sheet.file_column:
        study.lacking = tuple(name for at, name in enumerate(counts.names) if at not in used)


def _choose_rows(study: Study, draft: Draft, counts: "CountTable", sheet: "Sheet") -> None:
    from kairoseq.reading.selection import column_of, kept_by, level_codes, select_rows

    on_cells = counts.summed.applied if counts.summed else ()
    on_rows = {
        name: [each for each in draft.columns(name) if each not in on_cells] for name in ROW_OPTIONS
    }
    settings, table = draft.with_options(on_rows).settings(), sheet.table
    subsets = [(column_of(typed, table.columns), typed) for typed in settings.subset]
    for name, cells in table.items():
        if 1 < cells.nunique() <= MOST_LEVELS and not cells.is_unique:
            own = [typed for found, typed in subsets if found and found[0] == name]
            kept = kept_by(own, table, sheet.source)
            codes, levels = level_codes(cells)
            study.levels[name] = {level: any(kept[codes == at]) for at, level in enumerate(levels)}
    in_subset = kept_by(settings.subset, table, sheet.source)
    study.rows = dict.fromkeys(in_subset.nonzero()[0].tolist(), False)
    chosen = select_rows(sheet, settings, study.id_column)[0].table.index
    study.rows |= dict.fromkeys(table.index.get_indexer(chosen).tolist(), True)


def _roles(draft: Draft, sheet: "Sheet") -> dict[str, Any]:
    from kairoseq.layout import guess_columns

    if not draft.roles_chosen:
        guess = guess_columns(sheet.table)
        return {role: getattr(guess, role) for role in ROLES}
    named = {role: tuple(map(sheet.column, draft.columns(role))) for role in COLUMN_OPTIONS}
    given = {role: names if role in LISTS else names[0] for role, names in named.items() if names}
    return dict.fromkeys(ROLES) | given


def _describe_design(study: Study, draft: Draft, counts: "CountTable") -> None:
    from kairoseq.layout.covariates import covariate_types

    reading = Reading(draft)
    if draft.options.get("split_by"):
        study.parts, study.part = tuple(reading.parts), reading.part
    notes = reading.dataset.notes
    study.notes["samples"] = tuple(note for note in notes if note not in counts.notes)
    layout, facts = reading.layout, reading.sample_facts.drop(columns="time")
    study.analysed = tuple(facts.index)
    study.colours = tuple(
        name for name in facts if name != study.id_column and facts[name].nunique() > 1
    )
    study.groups, study.visits, study.timed = layout.groups, layout.visits, layout.timed
    study.covariates = dict(covariate_types(layout.covariates))
    study.subjects = int(layout.subject[-1]) + 1
    design = reading.design
    study.summary, study.notes["design"] = design.summary, (*design.notes, *reading.gene_notes())
    study.tests = tuple(test.question for test in design.tests)
    study.contrasts = tuple(contrast.question for contrast in design.contrasts)


def _offer_to_order(study: Study, draft: Draft, sheet: "Sheet") -> None:
    """Visits whose order the engine asks for, to be dragged into it."""
    asked = any(flag("time_order") in text for texts in study.problems.values() for text in texts)
    if asked and not study.visits and (time := draft.options.get("time")) in sheet.table:
        labels = [label for label in sheet.table[time].unique() if label]
        study.visits = tuple(labels) if len(labels) <= MOST_LEVELS else ()
