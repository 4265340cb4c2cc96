"""A study as tasks of a workflow manager, which gives each task links to its inputs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import orjson

from kairoseq.api.analyses import carry_out
from kairoseq.api.parts import Parts
from kairoseq.api.request import Request, request_for
from kairoseq.api.result import Result
from kairoseq.api.splitting import part_names, proportions_of, settled_for_all
from kairoseq.errors import InputError
from kairoseq.progress import Callback, Progress
from kairoseq.reading import read_parts, read_sheet, subset_of
from kairoseq.reading.count_table import CountTable
from kairoseq.reading.stored_sums import SUFFIX, read_sums, write_sums
from kairoseq.settings.command import Analysis, flag
from kairoseq.settings.inputs import Inputs
from kairoseq.storage.analysis import path_options
from kairoseq.storage.destination import replacing_folder
from kairoseq.storage.parts_folder import PROPORTIONS

INDEX = "parts.json"


def files_named_in(samples: Path) -> list[Path]:
    """The count files that a sheet names, whether or not this task can see them."""
    sheet = read_sheet(samples.resolve())
    cells = sheet.table[sheet.file_column] if sheet.file_column else ()
    return list(dict.fromkeys(sheet.locate(cell) for cell in cells if cell))


def analyse_staged(
    analysis: Analysis,
    counts: Sequence[Path],
    *,
    samples: Path | None,
    config: Path | None,
    out: Path,
    progress: Callback | None,
    **options: Any,
) -> Result | Parts:
    """`run` or `profiles`, with a result that names the user's files and not the task's links."""
    request = _staged(analysis, counts, samples, config, out, options)
    if len(counts) == 1 and counts[0].name.endswith(SUFFIX):
        sums, cells = read_sums(counts[0])
        request = Request(cast(Any, sums), None, request.settings, replace(cells, fixed=True))
    return carry_out(request, out, progress)


def split_into_tasks(
    analysis: Analysis,
    counts: Sequence[Path],
    *,
    samples: Path | None,
    config: Path | None,
    out: Path,
    **options: Any,
) -> list[str]:
    """Write the index of the parts and, of single cells, their sums and proportions. Give notes."""
    request, progress = _staged(analysis, counts, samples, config, out, options), Progress(None)
    asked, files = request.settings.resolved(), cast(Inputs, request.files)
    if not (column := asked.split_by):
        raise InputError("Name the column to split by, with --split-by.")
    studies = read_parts(
        request.counts,
        request.samples,
        asked.model_copy(update={"annotation": None, "gene_sets": ()}),
        column,
        values_are_counts=asked.values_are_counts,
        progress=progress,
    )
    settings, notes = settled_for_all(studies, asked)
    settled = []
    if settings.subject_ids != asked.subject_ids:
        settled.append(f"{flag('subject_ids')}={settings.subject_ids}")
    proportions, left_out = proportions_of(studies, settings, progress, files)
    index = []
    with replacing_folder(out, files.paths) as new:
        for value, name in part_names(list(studies), [PROPORTIONS] if proportions else []).items():
            subset = subset_of(column, value)
            part = {"value": value, "name": name, "options": [f"--subset={subset}", *settled]}
            if sums := studies.sums.get(value):
                part["counts"] = file = name + SUFFIX
                # A cell type's own sums need no choosing; those of all tissues together do.
                chosen = sums if studies.by_sample else _with_applied(sums, subset)
                write_sums(replace(chosen, notes=(*sums.notes, *notes)), files, new / file)
            index.append(part)
        (new / INDEX).write_bytes(orjson.dumps({"parts": index, "notes": left_out}))
    if proportions:
        proportions.save(out / PROPORTIONS)
    return [*notes, *left_out]


def _with_applied(sums: CountTable, subset: str) -> CountTable:
    assert sums.summed
    return replace(sums, summed=replace(sums.summed, applied=sums.summed.applied | {subset}))


def _staged(
    analysis: Analysis,
    counts: Sequence[Path],
    samples: Path | None,
    config: Path | None,
    out: Path,
    options: Mapping[str, Any],
) -> Request:
    # Among several, a link that has another name than its file may be what names a sample.
    sources = [
        path.resolve() if len(counts) == 1 or path.resolve().name == path.name else path
        for path in counts
    ]
    request = request_for(analysis, sources, samples and samples.resolve(), config, out, options)
    settings = request.settings.model_copy(update=path_options(request.settings, Path.resolve))
    files = replace(cast(Inputs, request.files), fixed=True)
    return replace(request, settings=settings, files=files)
