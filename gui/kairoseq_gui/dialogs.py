"""Every question and message that needs a window of its own, in plain text."""

import platform
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QDir, QSettings, Qt
from PySide6.QtGui import QFontDatabase, QStatusTipEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFileDialog,
    QMessageBox,
    QPlainTextEdit,
    QWidget,
)

from kairoseq.version import __version__
from kairoseq_gui.jobs.child import Failure
from kairoseq_gui.widgets.basics import button, column, label, row
from kairoseq_gui.wording import without_flags
from kairoseq_gui.worker import Job, Worker

TABLE_FORMAT = "Tab-separated table (*.tsv)"
Then = Callable[[], object]


def announce(source: QWidget, text: str) -> None:
    """Confirm an action in passing."""
    QApplication.sendEvent(source.window(), QStatusTipEvent(text))


def _box(parent: QWidget, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "kairoseq", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


def tell(parent: QWidget, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    box = _box(parent, text, icon)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def tell_failure(parent: QWidget, failure: Failure) -> None:
    if not failure.details:  # which has its own dialog
        tell(parent, without_flags("\n\n".join(failure.problems)))


def ask(parent: QWidget, text: str, answers: Sequence[str]) -> str | None:
    """One of `answers`, of which the first is the safe one, or None for Cancel."""
    box = _box(parent, text, QMessageBox.Icon.Question)
    role = QMessageBox.ButtonRole
    roles = [role.AcceptRole] + [role.DestructiveRole] * (len(answers) - 1)
    buttons = {box.addButton(*pair): pair[0] for pair in zip(answers, roles, strict=True)}
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(next(iter(buttons)))
    box.exec()
    box.deleteLater()
    return next((text for each, text in buttons.items() if each is box.clickedButton()), None)


def offer_to_save(parent: QWidget, text: str, save: Then, discard: Then) -> None:
    if answer := ask(parent, text, ["Save…", "Discard"]):
        (discard if answer == "Discard" else save)()


def last_folder() -> Path:
    return Path(str(QSettings().value("folder", QDir.homePath())))


def remember_folder(path: Path) -> None:
    QSettings().setValue("folder", str(path.parent))


def ask_open_paths(parent: QWidget, title: str, formats: str = "", *, many: bool) -> list[Path]:
    arguments = (parent, title, str(last_folder()), formats)
    if many:
        names = QFileDialog.getOpenFileNames(*arguments)[0]
    else:
        names = [QFileDialog.getOpenFileName(*arguments)[0]]
    return [Path(name) for name in names if name]


def ask_folder(parent: QWidget, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(last_folder()))
    return Path(name) if name else None


def ask_save_path(parent: QWidget, title: str, name: str | Path, formats: str = "") -> Path | None:
    """The dialog itself adds the chosen format's suffix, and so warns of the right file."""
    suggested = last_folder() / name
    dialog = QFileDialog(parent, title, str(suggested.parent), formats)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggested.suffix)
    dialog.filterSelected.connect(lambda text: dialog.setDefaultSuffix(text[:-1].split("*")[-1]))
    dialog.selectFile(suggested.name)
    dialog.deleteLater()
    if not dialog.exec():
        return None
    path = Path(dialog.selectedFiles()[0])
    remember_folder(path)
    return path


def write_with(
    worker: Worker,
    parent: QWidget,
    write: Callable[..., Sequence[str] | None],
    path: Path,
    *arguments: Any,
    then: Then = lambda: None,
) -> None:
    """Have `write(path, *arguments)` done, and say how it went, with any warnings it returns."""

    def finish(warnings: Sequence[str] | None) -> None:
        announce(parent, f"Saved {path.name}")
        if warnings:
            tell(parent, "\n\n".join(warnings))
        then()

    fail = partial(tell_failure, parent)
    worker.submit(Job(write, (path, *arguments), finish, fail, writes=True))


class CrashDialog(QDialog):
    """An error that is the program's fault. The app carries on behind it."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Unexpected error")
        self.details = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.details.setAccessibleName("Details")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        advice = (
            "Your files, choices and results are as they were, and you can carry on. "
            "Please copy these details into a bug report."
        )
        copy = button("Copy details", self.copy)
        layout = column(
            label("Something went wrong in kairoseq", "heading"),
            label(advice, "muted", wrap=True),
            self.details,
            row(None, copy, button("Close", self.accept, "primary")),
            spacing=10,
        )
        layout.setContentsMargins(18, 16, 18, 16)
        self.setLayout(layout)
        self.resize(680, 420)

    def report(self, traceback: str) -> None:
        if not self.isVisible():  # the first of a series of errors is the one that matters
            about = f"kairoseq {__version__}, Python {platform.python_version()}"
            self.details.setPlainText(f"{about}, {platform.platform()}\n\n{traceback}")
            self.open()

    def copy(self) -> None:
        QApplication.clipboard().setText(self.details.toPlainText())
