"""What the app opens and writes."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from kairoseq.errors import InputError
from kairoseq.progress import Callback, Progress
from kairoseq.storage.analysis import read_analysis
from kairoseq.storage.destination import replacing_file
from kairoseq.storage.manifest import ANALYSIS_FILE, MANIFEST
from kairoseq_gui.state import Draft

if TYPE_CHECKING:
    import pandas as pd

    from kairoseq import Parts, Result
    from kairoseq.results import Results


@dataclass(frozen=True)
class Opened:
    draft: Draft
    as_run: Draft  # differs from `draft` if the user went on after the run
    path: Path | None = None  # to which Save may write
    result: "Result | Parts | None" = None
    folder: Path | None = None
    problem: str = ""


def results_beside(analysis: Path) -> Path:
    return analysis.with_name(f"{analysis.stem}-results")


def open_path(path: Path) -> Opened:
    """A saved analysis with the results beside it, or a result folder by itself."""
    if not path.exists():
        raise InputError(f"'{path}' has been moved or deleted.")
    if path.is_dir():
        return _open_results(path)
    if path.name in (ANALYSIS_FILE, MANIFEST) and (path.parent / MANIFEST).exists():
        return _open_results(path.parent)
    draft, folder = _draft_in(path), results_beside(path)
    if not folder.exists():
        return Opened(draft, draft, path)
    try:
        return replace(_open_results(folder), draft=draft, path=path)
    except InputError as error:
        return Opened(draft, draft, path, problem=f"Opened without its results. {error}")


def _draft_in(path: Path) -> Draft:
    saved = read_analysis(path)
    return Draft.of(saved.settings, saved.inputs)


def _open_results(folder: Path) -> Opened:
    import kairoseq

    result = kairoseq.load(folder)
    # Results made in Python from given matrices have no analysis that would repeat them.
    draft = _draft_in(folder) if (folder / ANALYSIS_FILE).exists() else Draft()
    return Opened(draft, draft, result=result, folder=folder)


def write_example(folder: Path) -> Draft:
    """The demo study, as files, so that its command can be copied and its analysis saved."""
    from kairoseq.api import save_study, simulate

    study = simulate()
    inputs = save_study(study, folder)
    return Draft(inputs.counts, inputs.samples, roles_chosen=True).with_options(study.options)


def save_results(folder: Path, result: "Result | Parts", progress: Callback) -> Path:
    result.save(folder, progress)
    return folder


def write_table(path: Path, table: "pd.DataFrame") -> None:
    from kairoseq.storage import workbook
    from kairoseq.storage.tsv import write_tsv

    write = workbook.write_table if path.suffix.lower() == ".xlsx" else write_tsv
    with replacing_file(path) as temporary:
        write(table, temporary)


def write_workbook(path: Path, result: "Results", progress: Callback) -> Path:
    from kairoseq.storage import workbook
    from kairoseq.storage.folder import table_files

    writing = Progress(progress).stage("Writing the workbook", len(table_files(result)))
    with replacing_file(path) as temporary, writing as stage:
        workbook.write_workbook(result, temporary, stage.advance)
    return path


def write_report(path: Path, result: "Result | Parts", progress: Callback) -> Path:
    from kairoseq.report import write_html, write_pdf

    write = write_pdf if path.suffix.lower() == ".pdf" else write_html
    with replacing_file(path) as temporary:
        write(result, temporary, Progress(progress))
    return path
