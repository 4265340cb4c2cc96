"""Opening, saving and exporting, and asking before unsaved work is lost."""

from collections.abc import Callable
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QSettings, QStandardPaths, Qt, QTemporaryDir, Signal
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from kairoseq.errors import InputError
from kairoseq.settings.command import command_line
from kairoseq.storage.analysis import write_analysis
from kairoseq.storage.destination import replacing_file
from kairoseq.storage.manifest import MANIFEST
from kairoseq_gui import dialogs
from kairoseq_gui.browser import browse
from kairoseq_gui.dialogs import Then
from kairoseq_gui.jobs import files
from kairoseq_gui.jobs.child import Failure, Resident, Tick
from kairoseq_gui.session import Outcome, Session
from kairoseq_gui.state import Draft, tab_separated
from kairoseq_gui.widgets.basics import label
from kairoseq_gui.worker import Job

MOST_RECENT = 10
ANALYSIS_FORMAT = "kairoseq analysis (*.toml)"


def recent_paths() -> list[Path]:
    names: Any = QSettings().value("recent", [], list)
    return [Path(name) for name in names]


def _remember(path: Path) -> None:
    paths = list(dict.fromkeys([path.absolute(), *recent_paths()]))[:MOST_RECENT]
    QSettings().setValue("recent", [str(each) for each in paths])


class Documents(QObject):
    opened = Signal()

    def __init__(self, window: QWidget, session: Session) -> None:
        super().__init__(window)
        self._window, self._session = window, session
        self._reports = QTemporaryDir()

    def unless_work_is_lost(self, then: Then) -> None:
        session, again = self._session, partial(self.unless_work_is_lost, then)
        offer = partial(dialogs.offer_to_save, self._window, discard=then)
        if session.analysis.running:
            if dialogs.ask(self._window, "An analysis is running. Stop it?", ["Stop"]):
                session.analysis.cancel()
                again()
        elif session.outcome_is_unsaved:
            offer("The results have not been saved.", partial(self.save, again))
        elif session.modified and (session.draft.inputs.paths or session.draft.edited_sheet):
            offer("The analysis has unsaved changes.", partial(self.save, again))
        else:
            then()

    def close(self) -> None:
        self._reports.remove()

    def new(self) -> None:
        self.unless_work_is_lost(lambda: self._load(Draft()))

    def open_example(self) -> None:
        data = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
        arguments = (Path(data, "example"),)
        self.unless_work_is_lost(
            lambda: self._wait("Opening the example", files.write_example, arguments, self._load)
        )

    def choose(self) -> None:
        title = "Open an analysis, or the analysis.toml of a result folder"
        formats = "kairoseq analysis (*.toml run.json)"
        for path in dialogs.ask_open_paths(self._window, title, formats, many=False):
            self.open(path)

    def open(self, path: Path) -> None:
        path = path.absolute()

        def finish(opened: files.Opened) -> None:
            _remember(path)
            dialogs.remember_folder(opened.path or opened.folder or path)
            result = opened.result
            outcome = Outcome(result, opened.as_run, opened.folder) if result else None
            self._load(opened.draft, outcome, opened.path)
            if opened.problem:
                dialogs.tell(self._window, opened.problem)

        self.unless_work_is_lost(
            lambda: self._wait(f"Opening {path.name}", files.open_path, (path,), finish)
        )

    def save(self, then: Then = lambda: None, *, elsewhere: bool = False) -> None:
        """The analysis as NAME.toml, and beside it its results and an edited sheet."""
        session, outcome = self._session, self._session.outcome
        settings = session.draft.settings()
        path = session.path if session.path and not elsewhere else self._ask_name()
        if not path:
            return
        folder = files.results_beside(path)

        def finish(_: object = None) -> None:
            if session.draft.edited_sheet:
                self._write_sheet(_sheet_beside(path))
            write_analysis(path, settings, session.draft.inputs)
            _remember(path)
            session.mark_saved(path, folder)
            also = f", and its results in {folder.name}" if outcome else ""
            dialogs.announce(self._window, f"Saved {path.name}{also}")
            then()

        if outcome and not (outcome.folder == folder and folder.exists()):
            self._write(files.save_results, folder, finish)
        else:
            finish()

    def save_sheet(self) -> bool:
        """An edited sheet goes to a file, so that the analysis can be repeated."""
        draft = self._session.draft
        if not draft.edited_sheet:
            return True
        if draft.samples:
            stem = draft.samples.name.split(".")[0].removesuffix("-edited")
            name = draft.samples.with_name(f"{stem}-edited.tsv")
        else:
            name = _unused(dialogs.last_folder(), "samples", ".tsv")
        title = "Save the edited sample sheet"
        if path := dialogs.ask_save_path(self._window, title, name, dialogs.TABLE_FORMAT):
            self._write_sheet(path)
        return path is not None

    def open_report(self) -> None:
        remedy = "Export > Report saves it where you like, as a PDF or a web page."
        show = partial(browse, parent=self._window, remedy=remedy)
        folder = self._outcome().folder
        if folder and (folder / "report.html").exists():
            show(folder / "report.html")
        else:
            self._write(files.write_report, Path(self._reports.filePath("report.html")), show)

    def export_report(self) -> None:
        formats = "PDF document (*.pdf);;Web page (*.html)"
        self._export(files.write_report, "Export the report", "report.pdf", formats)

    def export_workbook(self) -> None:
        formats = "Excel workbook (*.xlsx)"
        self._export(files.write_workbook, "Export all tables", "results.xlsx", formats)

    def run(self) -> None:
        def start() -> None:
            if self.save_sheet():
                self._session.run()

        if self._session.outcome_is_unsaved:
            question = "A new run replaces the results, which have not been saved."
            dialogs.offer_to_save(self._window, question, partial(self.save, start), start)
        else:
            start()

    def copy_command(self, *, of_results: bool = False) -> None:
        if of_results or self.save_sheet():
            draft = self._outcome().draft if of_results else self._session.draft
            QApplication.clipboard().setText(command_line(draft.settings(), draft.inputs))
            dialogs.announce(self._window, "Copied the command")

    def _ask_name(self) -> Path | None:
        session = self._session
        name = session.path or _unused(dialogs.last_folder(), "analysis", ".toml")
        path = dialogs.ask_save_path(self._window, "Save", name, ANALYSIS_FORMAT)
        if not path or path == session.path:
            return path
        if (path.parent / MANIFEST).exists():
            raise InputError(f"'{path.parent.name}' is a result folder. Save outside it.")
        if (folder := files.results_beside(path)).exists():
            taken = f"'{folder.name}', where this analysis would keep its results, exists already."
            if not session.outcome:
                raise InputError(f"{taken} Choose another name.")
            return path if dialogs.ask(self._window, taken, ["Replace"]) else None
        return path

    def _write_sheet(self, path: Path) -> None:
        table = self._session.draft.edited_sheet
        assert table is not None
        with replacing_file(path) as temporary:
            text = tab_separated([table.header, *table.rows])
            temporary.write_text(text, encoding="utf-8", newline="")
        self._session.sheet_was_saved(path)

    def _outcome(self) -> Outcome:
        if not self._session.outcome:
            raise InputError("There are no results yet. Run the analysis first.")
        return self._session.outcome

    def _load(self, draft: Draft, outcome: Outcome | None = None, path: Path | None = None) -> None:
        self._session.load(draft, outcome, path)
        self.opened.emit()

    def _export(self, write: Callable[..., Path], title: str, name: str, formats: str) -> None:
        if path := dialogs.ask_save_path(self._window, title, name, formats):
            self._write(write, path, lambda _: dialogs.announce(self._window, f"Saved {path.name}"))

    def _write(
        self, write: Callable[..., Path], path: Path, then: Callable[[Path], object]
    ) -> None:
        outcome = self._outcome()
        arguments = (
            path,
            Resident(outcome.viewed if write is files.write_workbook else outcome.result),
        )
        self._wait(f"Writing {path.name}", write, arguments, then, writes=True)

    def _wait(
        self,
        text: str,
        function: Callable[..., Any],
        arguments: tuple[Any, ...],
        then: Callable[[Any], object],
        writes: bool = False,
    ) -> None:
        """Run a job behind a dialog that can cancel it."""
        dialog = QProgressDialog(self._window, minimum=0, maximum=0)
        dialog.setMinimumWidth(360)
        dialog.setWindowTitle("kairoseq")
        dialog.setWindowModality(Qt.WindowModality.WindowModal)
        dialog.setLabel(label(f"{text}…"))

        def end(act: Callable[[Any], object], value: Any) -> None:
            dialog.reset()
            dialog.deleteLater()
            act(value)

        def fail(failure: Failure) -> None:
            end(partial(dialogs.tell_failure, self._window), failure)

        def progress(tick: Tick) -> None:
            dialog.setLabelText(f"{tick.stage}…")

        job = Job(function, arguments, partial(end, then), fail, writes=writes)
        job.on_progress = progress if writes else None
        dialog.canceled.connect(lambda: end(self._session.viewer.cancel, job))
        self._session.viewer.submit(job)
        dialog.show()


def _sheet_beside(analysis: Path) -> Path:
    """Always a new file, since saved results may rest on the last."""
    return _unused(analysis.parent, f"{analysis.stem}-samples", ".tsv")


def _unused(folder: Path, stem: str, suffix: str) -> Path:
    """A name that replaces nothing."""
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    paths = (folder / f"{name}{suffix}" for name in names)
    return next(path for path in paths if not path.exists())
