"""A draft's files as the engine sees them. The counts are kept, so that choosing parses nothing."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from kairoseq.errors import InputError
from kairoseq.progress import Callback, Progress
from kairoseq.settings import AnalysisSettings
from kairoseq.settings.validation import validated
from kairoseq_gui.state import COUNTS_OPTIONS, Draft

if TYPE_CHECKING:
    import pandas as pd

    from kairoseq.assay import Assay
    from kairoseq.dataset import Dataset
    from kairoseq.design.model import Design
    from kairoseq.layout.model import Layout
    from kairoseq.reading import CountTable, Sheet

WITHOUT_GENE_FILES = {"annotation": None, "gene_sets": ()}
_read: dict[object, "CountTable"] = {}
_gene_notes: dict[object, tuple[str, ...]] = {}


def sheet_of(draft: Draft) -> "Sheet | None":
    from kairoseq.reading import read_sheet

    source = _sheet_input(draft)
    return None if source is None else read_sheet(source)


def counts_of(
    draft: Draft, sheet: "Sheet | None", progress: Callback | None = None
) -> "CountTable":
    from kairoseq.reading import read_counts

    options = {name: value for name, value in draft.options.items() if name in COUNTS_OPTIONS}
    settings = validated(AnalysisSettings, options)
    files = [*draft.counts, settings.tx2gene] if draft.counts else [draft.samples, settings.tx2gene]
    key = (tuple(files), tuple(map(_last_change, filter(None, files))), settings)
    if key not in _read:
        _read.clear()
        _read[key] = read_counts(
            draft.counts or None,
            settings,
            progress=Progress(progress),
            sheet=sheet,
            values_are_counts=settings.values_are_counts,
        )
    return _read[key]


class Reading:
    """The steps up to the fit, each taken once, and only when it is asked for."""

    _last: ClassVar["Reading | None"] = None

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        Reading._last = self

    @classmethod
    def of(cls, draft: Draft) -> "Reading":
        """The last one, if it is of this draft: a figure is drawn again at every change of size."""
        return cls._last if cls._last and cls._last.draft == draft else cls(draft)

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
        files = [path for path in (settings.annotation, *settings.gene_sets) if path]
        if not files:
            return ()
        key = (*_read, *files, *map(_last_change, files))
        if key not in _gene_notes:
            part = _parts(self.draft)[self.part]
            if isinstance(part, InputError):
                raise part
            _gene_notes[key] = tuple(note for note in part.notes if note not in self.dataset.notes)
        return _gene_notes[key]


def _parts(draft: Draft) -> "dict[str, Dataset | InputError]":
    from kairoseq.reading import read_dataset, read_parts

    settings = draft.settings()
    inputs = (counts_of(draft, sheet_of(draft)), _sheet_input(draft), settings)
    how: dict[str, Any] = {
        "values_are_counts": settings.values_are_counts,
        "progress": Progress(None),
    }
    if settings.split_by:
        return read_parts(*inputs, settings.split_by, **how)
    return {"": read_dataset(*inputs, **how)}


def _sheet_input(draft: Draft) -> "pd.DataFrame | Path | None":
    import pandas as pd

    edited = draft.edited_sheet
    return pd.DataFrame(list(edited.rows), columns=list(edited.header)) if edited else draft.samples


def _last_change(path: Path) -> int:
    entries = (path, *path.glob("*"), *path.glob("*/*"))
    return max((entry.stat().st_mtime_ns for entry in entries if entry.exists()), default=0)
