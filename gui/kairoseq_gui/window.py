"""The main window: the pages, the way from one to the next, and what closing it must ask."""

from functools import cached_property
from traceback import format_exception
from types import TracebackType
from typing import Any

from PySide6.QtCore import QEvent, QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QStatusTipEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QWidget

from kairoseq.errors import InputError
from kairoseq_gui import dialogs, theme
from kairoseq_gui.documents import Documents
from kairoseq_gui.jobs.child import Failure
from kairoseq_gui.manual import Manual
from kairoseq_gui.pages.data import DataPage
from kairoseq_gui.pages.design import DesignPage
from kairoseq_gui.pages.power import PowerPage
from kairoseq_gui.pages.results import ResultsPage
from kairoseq_gui.pages.run import RunPage
from kairoseq_gui.pages.samples import SamplesPage
from kairoseq_gui.session import Session
from kairoseq_gui.widgets.basics import panel, row
from kairoseq_gui.widgets.sidebar import Sidebar
from kairoseq_gui.widgets.toast import Toast

STEPS = ("Data", "Design", "Samples", "Run", "Results")
PLANNING = "Plan a study"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowIcon(theme.icon("icon"))
        self.session = session = Session(self)
        self.documents = Documents(self, session)
        self.data = DataPage(session, self.documents, lambda: self.go_to(self.design))
        self.design = DesignPage(session, self.run, lambda: self.go_to(self.samples))
        self.samples = SamplesPage(session, self.run)
        self.running = RunPage(session, self.run)
        self.results = ResultsPage(session, self.documents)
        self.power = PowerPage(session)
        self.sidebar, self.pages = Sidebar(STEPS, PLANNING), QStackedWidget()
        self.all_pages = (
            self.data,
            self.design,
            self.samples,
            self.running,
            self.results,
            self.power,
        )
        for page in self.all_pages:
            self.pages.addWidget(page)
        self.setCentralWidget(panel(row(self.sidebar, (self.pages, 1), spacing=0)))
        self.toast, self.crash_dialog = Toast(self), dialogs.CrashDialog(self)
        self._may_close = False
        self.sidebar.entries.currentRowChanged.connect(self.pages.setCurrentIndex)
        self.results.trust.doubted.connect(self._leave_out)
        self.pages.currentChanged.connect(self._show_progress)
        self.documents.opened.connect(self._show_opened)
        session.engine_status.connect(self.sidebar.status.setText)
        session.analysis.changed.connect(self._follow_analysis)
        for signal in (session.changed, session.outcome_changed, session.analysis.changed):
            signal.connect(self._show_progress)
        for worker in (session.viewer, session.analyst):
            worker.crashed.connect(self.crash_dialog.report)
        self.go_to(self.data)
        self._show_progress()
        self._restore_geometry()

    def go_to(self, page: QWidget) -> None:
        self.sidebar.entries.setCurrentRow(self.pages.indexOf(page))
        page.setFocus()

    def run(self) -> None:
        if typing_in := QApplication.focusWidget():
            typing_in.clearFocus()  # a half-edited cell counts
        if self.session.runnable:
            self.documents.run()

    @cached_property
    def manual(self) -> Manual:
        return Manual(self)

    def show_manual(self) -> None:
        self.manual.turn_to()

    def cancel(self) -> None:
        on_power_page = self.pages.currentWidget() is self.power
        (self.power.task if on_power_page else self.session.analysis).cancel()

    def report_error(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        """Stands in for `sys.excepthook`, which receives whatever a slot raises."""
        if isinstance(error, InputError):
            dialogs.tell_failure(self, Failure(error.problems))
        elif isinstance(error, KeyboardInterrupt):
            self.close()
        else:
            self.crash_dialog.report("".join(format_exception(kind, error, trace)))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QStatusTipEvent) and event.tip():
            self.toast.say(event.tip())
        elif event.type() == QEvent.Type.WindowActivate and self.session.draft.inputs.paths:
            self.session.refresh()
        return super().event(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        if self.session.viewer.writing:
            QTimer.singleShot(100, self, self.close)
        elif self._may_close:
            QSettings().setValue("geometry", self.saveGeometry())
            self.session.close()
            self.documents.close()
            event.accept()
        else:
            self.documents.unless_work_is_lost(
                lambda: self.power.unless_estimate_is_lost(self._close_soon)
            )

    def _close_soon(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)

    def _restore_geometry(self) -> None:
        saved: Any = QSettings().value("geometry")
        if not (saved and self.restoreGeometry(saved)):
            room = self.screen().availableSize()
            self.resize(min(room.width(), 1280), min(room.height(), 800))
            if room.width() <= 1366:
                self.setWindowState(Qt.WindowState.WindowMaximized)

    def _leave_out(self, samples: tuple[str, ...]) -> None:
        earlier = self.session.draft.columns("exclude")
        self.session.set_options(exclude=dict.fromkeys([*earlier, *samples]))
        self.go_to(self.samples)

    def _show_opened(self) -> None:
        self.go_to(self.results if self.session.outcome else self.data)

    def _follow_analysis(self) -> None:
        task = self.session.analysis
        if task.running:
            self.go_to(self.running)
        elif task.state == "finished" and self.pages.currentWidget() is self.running:
            self.go_to(self.results)

    def _show_progress(self) -> None:
        session, study = self.session, self.session.study
        current = session.outcome_is_current
        saved_as = session.outcome.folder if session.outcome else None
        self.sidebar.mark_done(
            [
                bool(
                    study.counts
                    and any(study.roles.values())
                    and not {"counts", "samples"} & {*study.problems}
                ),
                study.summary is not None,
                current or (study.summary is not None and self.samples.seen),
                current,
                current and saved_as is not None,
            ]
        )
        named = session.path or saved_as
        self.setWindowTitle(f"{named.name if named else 'Untitled'}[*] – kairoseq")
        self.setWindowModified(session.modified or session.outcome_is_unsaved)
