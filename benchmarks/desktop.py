"""Time the desktop app: its start, and an analysis through it beside the same one as a command.

    python benchmarks/desktop.py [--genes=60000]

It needs a display, or QT_QPA_PLATFORM=offscreen.
"""

import argparse
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from time import perf_counter

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication

from kairoseq.settings.command import command_line
from kairoseq_gui.app import open_window
from kairoseq_gui.window import MainWindow

SHOW_WINDOW = """
from PySide6.QtWidgets import QApplication
from kairoseq_gui.app import open_window
app = QApplication([])
window = open_window()
window.grab()
print(flush=True)
"""
SHOW_BARE_QT = """
from PySide6.QtWidgets import QApplication, QLabel
app = QApplication([])
window = QLabel("Qt")
window.show()
window.grab()
print(flush=True)
"""


def seconds_to_window(script: str) -> float:
    started = perf_counter()
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as process:
        assert process.stdout and process.stdout.readline()
        return perf_counter() - started


def step(title: str, act: Callable[[], object], done: Callable[[], object] = lambda: True) -> float:
    """Print how long it takes from `act` until `done`, and the window's longest pause meanwhile."""
    loop, timer, beats = QEventLoop(), QTimer(interval=5), [perf_counter()]

    def beat() -> None:
        beats.append(perf_counter())
        if done():
            loop.quit()

    timer.timeout.connect(beat)
    act()
    timer.start()
    loop.exec()
    timer.stop()
    pause = max(later - earlier for earlier, later in pairwise(beats))
    print(f"{title:<34}{beats[-1] - beats[0]:8.2f} s   longest pause {pause * 1000:5.0f} ms")
    return beats[-1] - beats[0]


def use(window: MainWindow, study: Path) -> float:
    session, tab = window.session, window.results.genes
    genes = tab.list

    def choose_files() -> None:
        session.set_counts([study / "counts.tsv"])
        session.set_sheet(study / "samples.tsv")

    def scroll() -> None:
        for position in range(50):
            genes.table.verticalScrollBar().setValue(position * genes.model.rowCount() // 50)
            genes.table.viewport().repaint()

    def plotted() -> bool:
        return tab.overview.up_to_date and tab.trajectory.up_to_date

    step("Read the files", choose_files, lambda: session.runnable)
    session.set_options(filter="none", report="none")
    step("Wait for the engine", session.refresh, lambda: session.analyst.idle)
    analysis = step("Run, until the table shows", window.run, lambda: not session.analysis.running)
    step("Draw the first plots", lambda: None, plotted)
    step("Choose the next gene", lambda: genes.table.selectRow(1), plotted)
    step("Sort by name", lambda: genes.table.sortByColumn(0, Qt.SortOrder.DescendingOrder))
    step("Scroll through 50 screens", scroll)
    step("Select every gene", genes.table.selectAll)
    ids = genes.model.rows()["gene_id"].tolist()
    step("Search", lambda: genes.search.setText("123"))
    step("Paste 500 names", lambda: genes.search.setText(" ".join(ids[:: len(ids) // 500])))
    step("Move a cut-off", lambda: genes.subset.choose("up"))
    step("Run for a moment", session.run, lambda: session.analysis.seconds > 0.5)
    step("Cancel, until the work stops", session.analysis.cancel, lambda: session.analyst.idle)
    return analysis


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=60_000)
    arguments = parser.parse_args()
    ours, bare = (
        statistics.median(seconds_to_window(script) for _ in range(5))
        for script in (SHOW_WINDOW, SHOW_BARE_QT)
    )
    print(f"Window shown in {ours:.2f} s, {ours / bare:.1f}× an empty Qt window ({bare:.2f} s)")
    command = [sys.executable, "-m", "kairoseq"]
    with tempfile.TemporaryDirectory() as name:
        study = Path(name, "study")
        simulate = ["simulate", f"--genes={arguments.genes}", f"--out={study}"]
        subprocess.run([*command, *simulate], check=True, capture_output=True)
        app = QApplication([])
        window = open_window()
        through_app = use(window, study)
        draft = window.session.draft
        window.session.close()
        app.quit()
        words = shlex.split(command_line(draft.settings(), draft.inputs, Path(name, "results")))
        started = perf_counter()
        subprocess.run([*command, *words[1:]], check=True, capture_output=True)
        as_command = perf_counter() - started
    print(f"The app takes {through_app / as_command:.2f}× the command's {as_command:.2f} s")


if __name__ == "__main__":
    main()
