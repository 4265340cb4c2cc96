"""One window for all tests, since its two child processes take seconds to start."""

import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEvent, QPoint, QSettings, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

from kairoseq_gui import dialogs, theme
from kairoseq_gui.app import open_window
from kairoseq_gui.state import Draft

PATIENCE = 120_000  # milliseconds; the kernels may have to compile


class Driver:
    """The window, with what a user would answer to its dialogs."""

    def __init__(self, window, qtbot):
        self.window, self.session, self.qtbot = window, window.session, qtbot
        self.paths: list[Path | None] = []  # for the next save dialogs
        self.answers: list[str | None] = []
        self.questions: list[str] = []

    def ask(self, parent, text, answers):
        self.questions.append(text)
        return self.answers.pop(0)

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        self.wait(lambda: not self.session.inspecting and self.session.viewer.idle)

    def choose_files(self, counts, samples=None):
        self.window.data.counts.dropped.emit([*counts])
        if samples:
            self.window.data.sheet.dropped.emit([samples])
        self.settle()

    def run(self):
        self.settle()
        self.window.design.run_button.click()
        self.wait(lambda: not self.session.analysis.running)
        assert self.session.analysis.state == "finished", self.session.analysis.problems
        return self.session.outcome.result

    def point(self, view, pixel):
        """Where a figure's pixel is in its widget."""
        return QPoint(*(round(each / view.devicePixelRatio()) for each in pixel))

    def hover(self, view, place):
        none = Qt.MouseButton.NoButton
        move = QMouseEvent(
            QEvent.Type.MouseMove, place, place, none, none, Qt.KeyboardModifier.NoModifier
        )
        QApplication.sendEvent(view, move)

    def told(self):
        return [box.text() for box in self.window.findChildren(QMessageBox) if box.isVisible()]


@pytest.fixture(scope="session")
def main_window(qapp, tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
    window = open_window()
    window.showNormal()
    window.resize(1280, 660)
    yield window
    window.session.close()
    window.documents.close()
    window.hide()
    qapp.clipboard().clear()  # without a display, Qt would free its contents after Python's end


@pytest.fixture
def app(main_window, qtbot, monkeypatch, tmp_path):
    driver = Driver(main_window, qtbot)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(dialogs, "ask", driver.ask)
    monkeypatch.setattr(dialogs, "ask_save_path", lambda *_: driver.paths.pop(0))
    main_window.session.load(Draft())
    main_window.go_to(main_window.data)
    yield driver
    crash = main_window.crash_dialog
    details = crash.details.toPlainText() if crash.isVisible() else ""
    for dialog in main_window.findChildren(QDialog):
        dialog.close()
    theme.apply("System")
    assert not details


@pytest.fixture
def study(app, small_study):
    """The app with a small study read, and few bootstraps."""
    app.choose_files(small_study.counts, small_study.samples)
    app.session.set_options(bootstraps=10, report="none")
    app.settle()
    return app


@pytest.fixture
def shown(app, small_study, small_result):
    """The app showing results that have not been saved."""
    from kairoseq_gui.session import Outcome

    draft = Draft.of(small_result.settings, small_study)
    app.session.load(draft, Outcome(small_result, draft))
    app.window.go_to(app.window.results)
    app.wait(lambda: app.window.results.trust.gallery.charts)
    app.settle()
    return app
