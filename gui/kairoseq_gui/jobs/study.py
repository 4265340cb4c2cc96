"""Read the user's files and try their design, without fitting anything."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kairoseq.errors import Choice, InputError, Source
from kairoseq.progress import Callback, Progress
from kairoseq.settings import RunSettings, StudySettings
from kairoseq.settings.validation import validated
from kairoseq_gui.state import COUNTS_OPTIONS, ROLES, Draft, Table

if TYPE_CHECKING:
    from kairoseq.dataset import Dataset
    from kairoseq.design.model import Design
    from kairoseq.layout.model import Layout
    from kairoseq.reading import CountTable, Sheet
    from kairoseq.results import DesignSummary, Question

PREVIEW_GENES = 100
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
    id_column: str = ""
    lacking: tuple[str, ...] = ()  # samples of the counts that have no row
    roles: dict[str, Any] = field(default_factory=dict)  # guessed, or as the header spells them
    groups: tuple[str, ...] = ()
    visits: tuple[str, ...] = ()
    timed: bool = False  # the visits are numbers, which have their own order
    id_columns: tuple[str, ...] = ()
    covariates: dict[str, str] = field(default_factory=dict)  # → numeric or categorical
    samples: int = 0
    subjects: int = 0
    summary: "DesignSummary | None" = None
    tests: tuple["Question", ...] = ()
    contrasts: tuple["Question", ...] = ()
    problems: dict[Source, tuple[str, ...]] = field(default_factory=dict)
    choices: dict[Source, tuple[Choice, ...]] = field(default_factory=dict)  # that mend them
    notes: dict[Source, tuple[str, ...]] = field(default_factory=dict)

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            known = self.problems.get(error.source, ())
            self.problems[error.source] = tuple(dict.fromkeys(known + error.problems))
            if error.choices:
                self.choices[error.source] = error.choices


_read: dict[object, "CountTable"] = {}  # the last counts, so that choosing columns parses nothing


def inspect(draft: Draft, progress: Callback | None = None) -> Study:
    study = Study()
    counts = sheet = None
    with study.noting_problems():
        sheet = _sheet(draft)
    if draft.counts or (sheet and sheet.file_column):
        with study.noting_problems():
            counts = _counts(draft, sheet, progress)
            study.counts = _preview(counts)
            sheet = sheet or counts.sheet
    if sheet is None:
        return study
    rows = sheet.table.itertuples(index=False, name=None)
    study.sheet = Table(tuple(sheet.table.columns), tuple(rows))
    study.sheet_rows = tuple(sheet.table.index.tolist())
    if counts:
        with suppress(InputError):  # told below, with the rest
            _match(study, draft, counts, sheet)
    with study.noting_problems():
        study.roles = _roles(draft, sheet)
        if counts:
            _describe_design(study, draft.with_options(study.roles), counts, sheet)
    return study


def layout_of(draft: Draft) -> "Layout":
    return _layout(draft, _read_dataset(draft))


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
    design = _design(draft.with_options(options), _read_dataset(draft))
    return option, design.contrasts[-1].question


def _sheet(draft: Draft) -> "Sheet | None":
    import pandas as pd

    from kairoseq.reading import read_sheet

    if edited := draft.edited_sheet:
        return read_sheet(pd.DataFrame(list(edited.rows), columns=list(edited.header)))
    return read_sheet(draft.samples) if draft.samples else None


def _counts(draft: Draft, sheet: "Sheet | None", progress: Callback | None = None) -> "CountTable":
    from kairoseq.reading import read_counts

    options = {name: value for name, value in draft.options.items() if name in COUNTS_OPTIONS}
    settings = validated(StudySettings, options)
    files = [*draft.counts, settings.tx2gene] if draft.counts else [draft.samples, settings.tx2gene]
    key = (tuple(files), tuple(map(_last_change, filter(None, files))), settings)
    if key not in _read:
        _read.clear()
        _read[key] = read_counts(
            draft.counts or None, settings, progress=Progress(progress), sheet=sheet
        )
    return _read[key]


def _last_change(path: Path) -> int:
    entries = (path, *path.glob("*"), *path.glob("*/*"))
    return max((entry.stat().st_mtime_ns for entry in entries if entry.exists()), default=0)


def _preview(counts: "CountTable") -> CountsPreview:
    genes = counts.genes.head(PREVIEW_GENES).fillna("").itertuples(index=False, name=None)
    rows = (
        (*gene, *(f"{value:.10g}" for value in values))
        for gene, values in zip(genes, counts.values[:PREVIEW_GENES].tolist(), strict=True)
    )
    table = Table((*counts.genes.columns, *counts.names), tuple(rows))
    return CountsPreview(counts.kind, len(counts.genes), counts.names, table, counts.notes)


def _match(study: Study, draft: Draft, counts: "CountTable", sheet: "Sheet") -> None:
    from kairoseq.reading.matching import match_samples

    named = draft.options.get("sample_column")
    match = match_samples(counts, sheet, named and sheet.column(named))
    used = set(match.used.values())
    study.id_column = match.id_column
    if used:  # or else the sheet is another study's, or its ids are spelt otherwise
        study.lacking = tuple(name for at, name in enumerate(counts.names) if at not in used)


def _roles(draft: Draft, sheet: "Sheet") -> dict[str, Any]:
    from kairoseq.layout import guess_columns

    if not draft.roles_chosen:
        guess = guess_columns(sheet.table)
        return {role: getattr(guess, role) for role in ROLES}
    options = draft.options
    single = {role: options.get(role) and sheet.column(options[role]) for role in ROLES}
    return single | {
        role: tuple(map(sheet.column, options.get(role, ())))
        for role in ("covariate", "categorical")
    }


def _dataset(draft: Draft, counts: "CountTable", sheet: "Sheet | None") -> "Dataset":
    from kairoseq.reading import join

    assert sheet is not None
    settings = draft.settings()
    are_counts = isinstance(settings, RunSettings) or settings.values_are_counts
    return join(counts, sheet, settings, values_are_counts=are_counts)


def _read_dataset(draft: Draft) -> "Dataset":
    sheet = _sheet(draft)
    counts = _counts(draft, sheet)
    return _dataset(draft, counts, sheet or counts.sheet)


def _layout(draft: Draft, dataset: "Dataset") -> "Layout":
    """Even if the reference or the visit order names a level that is gone: its menus mend that."""
    from kairoseq.layout import build_layout

    try:
        return build_layout(dataset, draft.settings())
    except InputError:
        unordered = draft.with_options({"reference": None, "time_order": ()})
        return build_layout(dataset, unordered.settings())


def _design(draft: Draft, dataset: "Dataset") -> "Design":
    settings = draft.settings().resolved()
    if isinstance(settings, RunSettings):
        from kairoseq.design import build_design

        return build_design(dataset, settings)
    from kairoseq.design.curves import build_curve_design

    return build_curve_design(dataset, settings)


def _describe_design(study: Study, draft: Draft, counts: "CountTable", sheet: "Sheet") -> None:
    from kairoseq.layout.covariates import covariate_types

    dataset = _dataset(draft, counts, sheet)
    study.notes["samples"] = tuple(note for note in dataset.notes if note not in counts.notes)
    ids = dataset.samples.index
    study.id_columns = tuple(name for name, cells in dataset.samples.items() if all(cells == ids))
    layout = _layout(draft, dataset)
    study.groups, study.visits, study.timed = layout.groups, layout.visits, layout.timed
    study.covariates = dict(covariate_types(layout.covariates))
    study.samples, study.subjects = len(layout.subject), int(layout.subject[-1]) + 1
    design = _design(draft, dataset)
    study.summary, study.notes["design"] = design.summary, design.notes
    study.tests = tuple(test.question for test in design.tests)
    study.contrasts = tuple(contrast.question for contrast in design.contrasts)
