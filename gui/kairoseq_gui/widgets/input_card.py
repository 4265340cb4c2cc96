"""A card on which files are dropped, and which then previews them."""

from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QFrame, QPushButton, QStackedWidget, QWidget

from kairoseq_gui import theme
from kairoseq_gui.widgets.basics import (
    Fold,
    Line,
    card,
    column,
    label,
    row,
    scrolling,
    styled,
)
from kairoseq_gui.widgets.notices import Notices
from kairoseq_gui.widgets.settings_form import SettingsForm


def dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class InputCard(QFrame):
    """An invitation to drop files, which gives way to their preview."""

    dropped = Signal(list)

    def __init__(
        self,
        title: str,
        invitation: QWidget,
        preview: QWidget,
        change: QPushButton,
        form: SettingsForm,
    ) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.source, self.notices, self.form = Line(kind="muted"), Notices(170), form
        self._change = change
        self._body = QStackedWidget()
        self._body.addWidget(scrolling(column(invitation)))
        self._body.addWidget(preview)
        self.options = Fold("Reading options", form)
        heading = row(label(title, "heading"), (self.source, 1), change, spacing=10)
        # Notices come and go beneath the table, where they move none of its cells.
        card(heading, (self._body, 1), self.notices, self.options, into=self)

    def display(self, source: str, previewing: bool) -> None:
        self.source.setText(source)
        self._change.setVisible(previewing)
        self.options.setVisible(bool(source))
        self._body.setCurrentIndex(previewing)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self._highlight(True)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._highlight(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self._highlight(False)
        self.dropped.emit(dropped_paths(event.mimeData()))

    def _highlight(self, on: bool) -> None:
        self.setProperty("dropping", on)
        self.style().polish(self)


def drop_zone(picture: str, title: str, detail: str, *buttons: QPushButton) -> QFrame:
    zone = styled(QFrame(), "drop")
    image = label()
    image.setPixmap(theme.icon(picture).pixmap(84, 84))
    texts = (image, label(title, "heading"), label(detail, "muted", wrap=True))
    for text in texts:
        text.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    texts[-1].setMinimumHeight(4 * zone.fontMetrics().lineSpacing())
    layout = column(None, *texts, row(None, column(*buttons), None), None, spacing=10)
    layout.setContentsMargins(20, 12, 20, 24)
    zone.setLayout(layout)
    return zone
