"""`kairoseq --self-test`: use each part of the bundle, since only use shows a missed import."""

import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from PySide6.QtWidgets import QApplication

from kairoseq.settings.planning import PowerSettings
from kairoseq_gui.app import open_window
from kairoseq_gui.jobs import analysis, figures, files
from kairoseq_gui.jobs.child import Failure
from kairoseq_gui.state import Draft
from kairoseq_gui.window import MainWindow
from kairoseq_gui.worker import Job, Worker

PATIENCE_SECONDS = 300
ANALYSES: list[tuple[str, dict[str, Any]]] = [
    ("run", {"formula": "~ group * time", "method": "rmrnaseq", "report": "none"}),
    ("run", {"split_by": "group", "group": ()}),
    ("profiles", {"cluster_method": "mclust", "report": "none"}),
    ("profiles", {"method": "masigpro", "subject": None, "covariate": (), "bootstraps": 100}),
]


def wait_for(condition: Callable[[], object]) -> None:
    deadline = monotonic() + PATIENCE_SECONDS
    while not condition():
        if monotonic() > deadline:
            sys.exit("The self-test waited too long.")
        QApplication.processEvents()
        sleep(0.01)


def call(
    worker: Worker, function: Callable[..., Any], *arguments: Any, reports: bool = False
) -> Any:
    answers: list[Any] = []
    on_progress = (lambda _: None) if reports else None
    worker.submit(Job(function, arguments, answers.append, answers.append, on_progress))
    wait_for(lambda: answers)
    if isinstance(answer := answers[0], Failure):
        sys.exit(answer.details or "\n".join(answer.problems))
    return answer


def analyse(window: MainWindow, draft: Draft, folder: Path) -> None:
    """From the files to results that are drawn, saved and opened again."""
    session, viewer = window.session, window.session.viewer
    session.load(draft)
    wait_for(lambda: not session.inspecting)
    window.go_to(window.samples)
    wait_for(lambda: window.samples.figure.up_to_date or not session.runnable)
    window.run()
    wait_for(lambda: not session.analysis.running)
    if not session.outcome:
        sys.exit(f"{draft.options}: {session.study.problems} {session.analysis.problems}")
    window.results.turn_to(window.results.genes)
    wait_for(lambda: window.results.genes.overview.up_to_date and window.results.found.charts)
    call(viewer, files.save_results, folder, session.outcome.result, reports=True)
    call(viewer, files.open_path, folder)


def export(window: MainWindow, folder: Path) -> None:
    viewer, genes = window.session.viewer, window.results.genes
    for suffix in ("png", "svg", "pdf"):
        volcano = (figures.chart, genes.list.results, "volcano", {})
        call(viewer, figures.export, folder / f"plot.{suffix}", figures.Paper(None, 100), *volcano)
    call(viewer, files.write_table, folder / "shown.xlsx", genes.list.model.as_shown())
    genes.copy_values()


def gene_files(folder: Path) -> dict[str, Any]:
    ids = [f"gene{number:04}" for number in range(1, 61)]
    names, sets = folder / "names.tsv", folder / "sets.gmt"
    rows = "".join(f"{each}\t{each.upper()}X\n" for each in ids)
    names.write_text(f"gene_id\tsymbol\n{rows}", encoding="utf-8")
    lines = ("\t".join([f"set{first}", "", *ids[first::3]]) for first in range(3))
    sets.write_text("\n".join(lines), encoding="utf-8")
    return {"annotation": names, "gene_sets": (sets,)}


def as_cells(example: Draft, folder: Path) -> Draft:
    """Each of the example's samples as ten cells."""
    import anndata
    import pandas as pd

    assert example.samples
    sheet = pd.read_csv(example.samples, sep="\t", dtype=str)
    counts = pd.read_csv(example.counts[0], sep="\t", index_col=0)
    obs = sheet.loc[sheet.index.repeat(10)].reset_index(drop=True).rename(index=str)
    cells = counts[obs["sample"]].to_numpy().T // 10
    anndata.AnnData(cells, obs, counts[[]]).write_h5ad(path := folder / "cells.h5ad")
    return replace(example, counts=(path,), samples=None).with_options({"pseudobulk": True})


def exercise(window: MainWindow, folder: Path) -> None:
    session = window.session
    example = call(session.viewer, files.write_example, folder).with_options({"bootstraps": 10})
    everything = {"xlsx": True, "report": "both", **gene_files(folder)}
    drafts = [replace(example, analysis=kind).with_options(options) for kind, options in ANALYSES]
    drafts += [as_cells(example, folder), example.with_options(everything)]
    for number, draft in enumerate(drafts):
        analyse(window, draft, folder / str(number))
    export(window, folder)
    plan = PowerSettings(subjects=("3",), simulations=2, genes=200)
    call(session.analyst, analysis.power, plan, None, reports=True)
    window.show_manual()
    if not window.manual.text.toPlainText():
        sys.exit("The manual is missing.")


def main() -> int:
    app = QApplication(["kairoseq"])
    window = open_window()
    sys.excepthook = window.report_error
    try:
        with tempfile.TemporaryDirectory() as folder:
            exercise(window, Path(folder))
    finally:
        sys.excepthook = sys.__excepthook__
        window.session.close()
        app.clipboard().clear()  # without a display, Qt would free its contents after Python's end
        app.quit()
    if window.crash_dialog.isVisible():
        sys.exit(window.crash_dialog.details.toPlainText())
    print("The self-test passed.")
    return 0
