"""Read counts from whatever the user has: files, a folder, a data frame or an AnnData."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from kairoseq.errors import Choice, InputError, listing
from kairoseq.progress import Progress, Stage
from kairoseq.reading import frames
from kairoseq.reading.annotated import is_anndata, open_annotated
from kairoseq.reading.count_table import CountColumn, CountTable
from kairoseq.reading.folders import file_labels, files_in, sample_names
from kairoseq.reading.gene_knowledge import set_aside_annotation
from kairoseq.reading.id_column import ids_beside_files
from kairoseq.reading.limits import check_size
from kairoseq.reading.matrix import STAR, read_matrix
from kairoseq.reading.merging import merge, misfits
from kairoseq.reading.pseudobulk import Pseudobulk, cells_in_table
from kairoseq.reading.refusal import once, refusal
from kairoseq.reading.selection import select_rows
from kairoseq.reading.sheet import PathLike, Sheet
from kairoseq.reading.text import HDF5, InputFile
from kairoseq.reading.tools import pick_counts, pick_strand
from kairoseq.reading.transcripts import GeneMap
from kairoseq.settings import StudySettings

if TYPE_CHECKING:
    from anndata import AnnData

CountsInput: TypeAlias = "PathLike | Iterable[PathLike] | pd.DataFrame | AnnData | None"

_SEVERAL = "The set of count files"
_STEPS = 100  # of progress, for each file


def read_counts(
    counts: CountsInput,
    settings: StudySettings,
    *,
    progress: Progress,
    sheet: Sheet | None = None,
    values_are_counts: bool = True,
) -> CountTable:
    """Read every column of the counts; without `counts`, from the files that `sheet` names.

    Only what is unreadable is refused here. `join` judges the values that an analysis uses.
    """
    if settings.pseudobulk:
        with open_cells(counts, sheet, settings, values_are_counts, progress) as cells:
            return cells.whole(progress)
    if isinstance(counts, pd.DataFrame):
        return frames.from_frame(counts, settings.gene_id_column)
    if is_anndata(counts):
        return _read_annotated(counts, settings, values_are_counts)
    given = _paths(counts)
    absent: dict[str, str] = {}
    by_sheet = not given
    if by_sheet:
        given, absent = _named_in(sheet, settings)
    excluded = {path.resolve() for path in (settings.tx2gene, sheet and sheet.path) if path}
    named = {path for path in given if not os.path.isdir(path)}  # noqa: PTH112 (never raises)
    by_transcript = settings.tx2gene is not None
    found = (files_in(path, by_transcript, excluded) for path in given if path not in named)
    paths = sorted(named.union(*found))  # so that the order of the arguments changes nothing
    check_size(_SEVERAL, 0, len(paths))
    paths, annotation = set_aside_annotation(paths, settings)
    with progress.stage("Reading counts", _STEPS * len(paths)) as stage:
        # A file that the sheet names is missed only by an analysis that uses its row.
        table = _read_files(paths, set() if by_sheet else named, settings, values_are_counts, stage)
    unread = (CountColumn(cell, cell, (cell,), (problem,)) for cell, problem in absent.items())
    return replace(table, unread=(*table.unread, *unread), annotation=annotation)


@contextmanager
def open_cells(
    counts: CountsInput,
    sheet: Sheet | None,
    settings: StudySettings,
    values_are_counts: bool,
    progress: Progress,
) -> Iterator[Pseudobulk]:
    """The cells of an AnnData, or of a table whose sheet has a row for each cell."""
    if not values_are_counts:
        raise InputError("--pseudobulk adds up read counts. Leave out --family=gaussian.")
    data: Any = counts
    if not (is_anndata(counts) or isinstance(counts, pd.DataFrame)):
        counts = _paths(counts)
        files = [InputFile(path, "counts") for path in counts[:2] if os.path.isfile(path)]  # noqa: PTH113
        data = next((file for file in files if file.magic == HDF5), None)
        if data and len(counts) > 1:
            raise data.error("is one of several files. Join the cells with anndata.concat first.")
    if is_anndata(data) or isinstance(data, InputFile):
        with open_annotated(data, settings, values_are_counts) as cells:
            yield Pseudobulk(cells, sheet, settings)
        return
    plain = settings.model_copy(update={"pseudobulk": False})
    table = read_counts(counts, plain, progress=progress, sheet=sheet)
    yield Pseudobulk(cells_in_table(table, sheet), None, settings)


def _paths(counts: Any) -> list[Path]:
    several = isinstance(counts, Iterable) and not isinstance(counts, str)
    items = list(counts) if several else [counts] if counts else []
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise InputError(
            "Counts must be paths, a data frame of genes × samples, or an AnnData.", source="counts"
        )
    return [Path(item) for item in items]


def _named_in(sheet: Sheet | None, settings: StudySettings) -> tuple[list[Path], dict[str, str]]:
    """The files of the chosen rows, and what to say of each cell that names none."""
    if sheet is None or sheet.file_column is None:
        raise InputError(
            "No counts were given. Give a count matrix, per-sample files or their folder, or name "
            "each sample's file in a 'file' column of the sample sheet.",
            source="counts",
        )
    ids = (
        sheet.column(settings.sample_column) if settings.sample_column else ids_beside_files(sheet)
    )
    sheet, _ = select_rows(sheet, settings, ids)
    absent = sheet.missing_files()
    present = [sheet.locate(cell) for cell in sheet.table[sheet.file_column] if cell not in absent]
    return present or sheet.files(), absent


def _read_files(
    paths: list[Path],
    named: set[Path],
    settings: StudySettings,
    values_are_counts: bool,
    stage: Stage,
) -> CountTable:
    gene_map = GeneMap(settings.tx2gene) if settings.tx2gene else None
    labels = dict(zip(file_labels(paths), paths, strict=True))
    tables: list[CountTable] = []
    failures: dict[str, tuple[str, ...]] = {}
    choices: tuple[Choice, ...] = ()
    samples = 0
    for number, (label, path) in enumerate(labels.items()):

        def report(share: float, start: int = number) -> None:
            stage.advance(int(_STEPS * (start + share)) - stage.done)

        try:
            table = _read_file(
                InputFile(path, "counts", label), gene_map, settings, values_are_counts, report
            )
        except InputError as error:
            failures[label], choices = error.problems, error.choices
            continue
        if tables and table.genes.equals(tables[-1].genes):
            table = replace(table, genes=tables[-1].genes)  # one copy serves thousands of files
        tables.append(table)
        samples += 1 if table.kind == STAR else len(table.columns)
        check_size(_SEVERAL, len(table.genes), samples)
        report(1)

    if len(tables) > 1:
        failures |= {label: (problem,) for label, problem in misfits(tables).items()}
        tables = [table for table in tables if table.source not in failures]
    # A folder may hold other things; its files are missed only if the sheet asks for them.
    fatal = [
        p for label in failures if not tables or labels[label] in named for p in failures[label]
    ]
    if fatal:
        raise refusal(once(fatal), "counts", choices)

    names = dict(zip(labels, sample_names(paths), strict=True))
    tables = [
        _named_by_file(table, names[table.source], labels[table.source])
        for table in pick_strand(tables, settings.strand)
    ]
    merged = merge(tables, _SEVERAL)
    notes = list(merged.notes)
    if failures:
        notes.append(f"Left out files without matching counts: {listing(failures)}.")
    if gene_map and not merged.abundance:
        notes.append(f"{gene_map.file.label} was not used: these are not transcript estimates.")
    return replace(
        merged,
        notes=tuple(notes),
        checksums=merged.checksums | (gene_map.file.checksum() if gene_map else {}),
        unread=tuple(
            CountColumn(names[label], label, (str(labels[label].absolute()),), problems)
            for label, problems in failures.items()
        ),
    )


def _read_file(
    file: InputFile,
    gene_map: GeneMap | None,
    settings: StudySettings,
    values_are_counts: bool,
    report: Callable[[float], None],
) -> CountTable:
    if file.magic == HDF5:
        table = _read_annotated(file, settings, values_are_counts)
        return replace(table, checksums=file.checksum())
    return pick_counts(read_matrix(file, report, settings.gene_id_column), gene_map)


def _read_annotated(data: Any, settings: StudySettings, values_are_counts: bool) -> CountTable:
    with open_annotated(data, settings, values_are_counts) as annotated:
        return annotated.as_samples()


def _named_by_file(table: CountTable, name: str, path: Path) -> CountTable:
    if len(table.columns) > 1:
        return table
    (column,) = table.columns
    aliases = tuple(filter(None, (str(path.absolute()), column.name)))
    return replace(table, columns=(replace(column, name=name, aliases=aliases),))
