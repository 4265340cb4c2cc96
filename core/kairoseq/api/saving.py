"""Everything that goes into a result folder: tables, settings, reports and the manifest."""

from pathlib import Path
from typing import Any

import pandas as pd

from kairoseq.api.provenance import recorded_inputs
from kairoseq.parts import PartResults
from kairoseq.progress import Progress
from kairoseq.report.lookup import count_significant
from kairoseq.results import Results
from kairoseq.stats.fdr import probable_changes
from kairoseq.storage.analysis import analysis_text
from kairoseq.storage.folder import table_files, write_results
from kairoseq.storage.manifest import ANALYSIS_FILE, write_manifest
from kairoseq.storage.tsv import write_tsv


def summary_of(results: Results) -> pd.DataFrame:
    rows = []
    for name, table in (results.tests | results.contrasts).items():
        question, tally = results.questions[name], count_significant(results, name)
        probable = 0 if tally.total else probable_changes(table["P.Value"].to_numpy())
        rows.append(
            (name, question.kind, question.text, *tally, question.direction, probable or None)
        )
    columns = ["name", "kind", "question", "significant", "up", "down", "direction", "probable"]
    return pd.DataFrame(rows, columns=columns).astype({"probable": "Int64"})


def fill_folder(results: Results, new: Path, destination: Path, progress: Progress) -> None:
    """Write into `new`, which is going to become `destination`."""
    settings, tables = results.settings, len(table_files(results))
    with progress.stage("Writing the tables", tables) as stage:
        record = write_results(results, new, stage.advance)
        write_tsv(summary_of(results), new / "summary.tsv")
    if settings.xlsx:
        from kairoseq.storage.workbook import write_workbook

        with progress.stage("Writing the workbook", tables) as stage:
            write_workbook(results, new / "results.xlsx", stage.advance)
    if settings.report != "none":
        from kairoseq.report import write_reports

        write_reports(results, new, progress)
    finish_folder(results, record, new, destination, progress)


def finish_folder(
    results: Results | PartResults,
    record: dict[str, Any],
    new: Path,
    destination: Path,
    progress: Progress,
) -> None:
    """Add what repeats the analysis, and then the manifest."""
    provenance = results.provenance
    # Settings alone would repeat another analysis than the one with given matrices.
    if not provenance.get("given_design"):
        text = analysis_text(results.settings, recorded_inputs(provenance), destination)
        (new / ANALYSIS_FILE).write_text(text, encoding="utf-8")
    timings = provenance.get("timings", {}) | progress.timings
    rounded = {name: round(seconds, 3) for name, seconds in timings.items()}
    write_manifest(new, provenance | {"timings": rounded} | record)
