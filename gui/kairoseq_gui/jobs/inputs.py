"""A draft's files as the engine sees them. The counts are kept, so that choosing parses nothing."""

from pathlib import Path
from typing import TYPE_CHECKING

from kairoseq.errors import InputError
from kairoseq.progress import Callback, Progress
from kairoseq.settings import AnalysisSettings
from kairoseq.settings.validation import validated
from kairoseq_gui.state import COUNTS_OPTIONS, Draft

if TYPE_CHECKING:
    from kairoseq.dataset import Dataset
    from kairoseq.design.model import Design
    from kairoseq.layout.model import Layout
    from kairoseq.reading import CountTable, Sheet

_read: dict[object, "CountTable"] = {}


def sheet_of(draft: Draft) -> "Sheet | None":
    import pandas as pd

    from kairoseq.reading import read_sheet

    if edited := draft.edited_sheet:
        return read_sheet(pd.DataFrame(list(edited.rows), columns=list(edited.header)))
    return read_sheet(draft.samples) if draft.samples else None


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


def dataset_of(draft: Draft) -> "Dataset":
    from kairoseq.reading import join

    sheet, settings = sheet_of(draft), draft.settings()
    counts = counts_of(draft, sheet)
    sheet = sheet or counts.sheet
    assert sheet is not None
    return join(counts, sheet, settings, values_are_counts=settings.values_are_counts)


def layout_of(draft: Draft, dataset: "Dataset") -> "Layout":
    """Even if the reference or the visit order names a level that is gone: its menus mend that."""
    from kairoseq.layout import build_layout

    errors = []
    for without in ({}, {"reference": None}, {"reference": None, "time_order": ()}):
        try:
            return build_layout(dataset, draft.with_options(without).settings())
        except InputError as error:
            errors.append(error)
    raise errors[0]


def design_of(draft: Draft, dataset: "Dataset") -> "Design":
    from kairoseq.design import build_design

    return build_design(dataset, draft.settings().resolved())


def _last_change(path: Path) -> int:
    entries = (path, *path.glob("*"), *path.glob("*/*"))
    return max((entry.stat().st_mtime_ns for entry in entries if entry.exists()), default=0)
