"""A draft's files as the engine sees them. The counts are kept, so that choosing parses nothing."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from kairoseq.errors import InputError
from kairoseq.progress import Callback, Progress
from kairoseq.settings import AnalysisSettings, StudySettings
from kairoseq.settings.validation import validated
from kairoseq_gui.state import COUNTS_OPTIONS, ROLES, ROW_OPTIONS, Draft

if TYPE_CHECKING:
    import pandas as pd

    from kairoseq.assay import Assay
    from kairoseq.dataset import Dataset
    from kairoseq.design.model import Design
    from kairoseq.layout.model import Layout
    from kairoseq.reading import CountTable, Sheet

WITHOUT_GENE_FILES = {"annotation": None, "gene_sets": ()}
CELL_OPTIONS = (*ROLES, *ROW_OPTIONS, "sample_column")  # which decide what cells are added up
CELLS_SHOWN = 500
Kept = TypeVar("Kept")
_last: dict[str, tuple[object, Any]] = {}


def _kept(what: str, key: object, make: Callable[[], Kept]) -> Kept:
    """The last of each kind, until what it was made from changes."""
    if what not in _last or _last[what][0] != key:
        _last.pop(what, None)
        _last[what] = key, make()
    return _last[what][1]


def sheet_of(draft: Draft) -> "Sheet | None":
    from kairoseq.reading import read_sheet

    source = _sheet_input(draft)
    return None if source is None else read_sheet(source)


def counts_of(
    draft: Draft, sheet: "Sheet | None", progress: Callback | None = None
) -> "CountTable":
    from kairoseq.reading import read_counts

    of_cells = draft.options.get("pseudobulk")
    names = COUNTS_OPTIONS + (CELL_OPTIONS if of_cells else ())
    options = {name: value for name, value in draft.options.items() if name in names}
    settings = validated(AnalysisSettings, options)
    by_sheet = (
        (_stamps([draft.samples]), draft.edited_sheet) if of_cells or not draft.counts else ()
    )
    return _kept(
        "counts",
        (_stamps([*draft.counts, settings.tx2gene]), by_sheet, settings),
        lambda: read_counts(
            draft.counts or None,
            settings,
            progress=Progress(progress),
            sheet=sheet,
            values_are_counts=settings.values_are_counts,
        ),
    )


def some_cells(draft: Draft) -> "Sheet | None":
    """Rows of an AnnData's obs: their columns must have roles before the cells can be added up."""
    from kairoseq.reading.annotated import open_annotated
    from kairoseq.reading.sheet import sheet_from_frame
    from kairoseq.reading.text import HDF5, InputFile

    def read() -> "Sheet | None":
        path = draft.counts[0]
        if not path.is_file() or (file := InputFile(path, "counts")).magic != HDF5:
            return None
        with open_annotated(file, settings, True) as cells:
            rows = cells.obs[:: len(cells.obs) // CELLS_SHOWN + 1].reset_index(drop=True)
            return sheet_from_frame(rows, cells.source)

    if not (draft.options.get("pseudobulk") and draft.counts):
        return None
    settings = validated(
        AnalysisSettings, {"pseudobulk": True, "layer": draft.options.get("layer")}
    )
    return _kept("cells", (_stamps(draft.counts), settings), read)


class Reading:
    """The steps up to the fit, each taken once, and only when it is asked for."""

    _latest: ClassVar["Reading | None"] = None

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        Reading._latest = self

    @classmethod
    def of(cls, draft: Draft) -> "Reading":
        """The last one, if it is of this draft: a figure is drawn again at every change of size."""
        return cls._latest if cls._latest and cls._latest.draft == draft else cls(draft)

    @cached_property
    def parts(self) -> "dict[str, Dataset | InputError]":
        """A study that is not split has one, without a name."""
        return _parts(self.draft.with_options(WITHOUT_GENE_FILES))

    @cached_property
    def part(self) -> str:
        """The one that the user looks at, or else the first that could be read."""
        read = (name for name, part in self.parts.items() if not isinstance(part, InputError))
        return (
            self.draft.part if self.draft.part in self.parts else next(read, next(iter(self.parts)))
        )

    @cached_property
    def dataset(self) -> "Dataset":
        from kairoseq.assay.libraries import without_failed_libraries

        if isinstance(part := self.parts[self.part], InputError):
            raise part
        return without_failed_libraries(part, self.draft.settings())

    @cached_property
    def layout(self) -> "Layout":
        """Even if the reference or the visit order names a level that is gone: menus mend that."""
        from kairoseq.layout import build_layout

        errors, dataset = [], self.dataset
        for without in ({}, {"reference": None}, {"reference": None, "time_order": ()}):
            try:
                return build_layout(dataset, self.draft.with_options(without).settings())
            except InputError as error:
                errors.append(error)
        raise errors[0]

    @cached_property
    def design(self) -> "Design":
        from kairoseq.design import build_design

        return build_design(self.dataset, self.draft.settings().resolved())

    @cached_property
    def assay(self) -> "Assay":
        from kairoseq.assay import build_assay

        return build_assay(self.dataset, self.design, self.draft.settings().resolved())

    @cached_property
    def sample_facts(self) -> "pd.DataFrame":
        """What could colour the samples, in the design's order."""
        samples, roles = self.layout.samples, self.dataset.columns
        own = samples[["group", "visit", "subject", "time"]]
        told = [roles.subject, roles.time, roles.group, *own]
        return own.join(self.dataset.samples.drop(columns=told, errors="ignore"))

    def gene_notes(self) -> tuple[str, ...]:
        """How the annotation and the gene sets matched. A GTF takes seconds, so this is kept."""
        settings = self.draft.settings()
        files = _stamps([settings.annotation, *settings.gene_sets])

        def read() -> tuple[str, ...]:
            if isinstance(part := _parts(self.draft)[self.part], InputError):
                raise part
            return tuple(note for note in part.notes if note not in self.dataset.notes)

        return _kept("gene notes", (files, _last["counts"][0]), read) if files else ()


def _parts(draft: Draft) -> "dict[str, Dataset | InputError]":
    from kairoseq.reading import read_dataset, read_parts

    settings, sheet = draft.settings(), _sheet_input(draft)
    counts = counts_of(draft, sheet_of(draft))
    how: dict[str, Any] = {"values_are_counts": settings.values_are_counts, "progress": Progress()}
    if not (column := settings.split_by):
        return {"": read_dataset(counts, sheet, settings, **how)}
    if not settings.pseudobulk:
        return read_parts(counts, sheet, settings, column, **how)
    key = (_last["counts"][0], column, settings.model_dump(include={*StudySettings.model_fields}))
    return _kept("types", key, lambda: read_parts(draft.counts, sheet, settings, column, **how))


def _sheet_input(draft: Draft) -> "pd.DataFrame | Path | None":
    import pandas as pd

    edited = draft.edited_sheet
    return pd.DataFrame(list(edited.rows), columns=list(edited.header)) if edited else draft.samples


def _stamps(paths: Iterable[Path | None]) -> list[tuple[Path, int]]:
    def last_change(path: Path) -> int:
        entries = (path, *path.glob("*"), *path.glob("*/*"))
        return max((entry.stat().st_mtime_ns for entry in entries if entry.exists()), default=0)

    return [(path, last_change(path)) for path in paths if path]
