"""Shows a figure that a child process draws, again whenever its size or the theme changes."""

import re
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QScrollArea

from kairoseq_gui import dialogs, theme
from kairoseq_gui.jobs import figures
from kairoseq_gui.jobs.child import Failure
from kairoseq_gui.widgets import paper_dialog
from kairoseq_gui.widgets.pointer import PointedAt
from kairoseq_gui.worker import Job, Worker

SETTLE_MILLISECONDS = 60  # a held arrow key or a dragged window edge asks for one drawing
LEAST_HEIGHT = 130
FORMATS = "PNG image (*.png);;SVG drawing (*.svg);;PDF document (*.pdf)"


class FigureView(PointedAt):
    def __init__(self, name: str, worker: Worker) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(240, LEAST_HEIGHT)
        self.image: QImage | None = None
        self.message, self.file_stem = "", name.lower()
        self._worker = worker
        self._drawing: tuple[Any, ...] = ()
        self._job: Job | None = None
        self._stale = False
        self._scroller: QScrollArea | None = None
        self._room = (0, 0)
        self._timer = QTimer(self, singleShot=True, interval=SETTLE_MILLISECONDS)
        self._timer.timeout.connect(self._request)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for text, act in {"Save the figure…": self.export, "Copy image": self._copy}.items():
            action = QAction(text, self)
            action.triggered.connect(act)
            self.addAction(action)

    @property
    def up_to_date(self) -> bool:
        return self.image is not None and not self._stale and self._job is None

    def scrolling(self) -> QScrollArea:
        """This view, in an area that scrolls where the figure needs more height."""
        self._scroller = area = QScrollArea(widgetResizable=True)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(self)
        self.setAutoFillBackground(False)
        area.viewport().setAutoFillBackground(False)
        return area

    def display(self, draw: Callable[..., Any], *arguments: Any) -> None:
        """`draw` runs in the child, and gives a `Plot`. The last image stays meanwhile."""
        self._drawing, self.message = (draw, *arguments), "Drawing…"
        self._invalidate()

    def clear(self, message: str = "") -> None:
        self._drawing, self.image, self.message = (), None, message
        self.aim(None)
        self.setMinimumHeight(LEAST_HEIGHT)
        self._invalidate()

    def export(self) -> None:
        drawing = self._drawing
        name = re.sub(r"[^\w.+-]+", "_", self.file_stem)[:80] + ".png"
        if not drawing:
            dialogs.announce(self, self.message or "There is no figure yet.")
        elif (paper := paper_dialog.ask_paper(self)) and (
            path := dialogs.ask_save_path(self, "Save the figure", name, FORMATS)
        ):
            dialogs.write_with(self._worker, self, figures.export, path, paper, *drawing)

    def _copy(self) -> None:
        if self.image:
            QApplication.clipboard().setImage(self.image)

    def _invalidate(self) -> None:
        self._worker.cancel(self._job)
        self._job, self._stale = None, bool(self._drawing)
        self._timer.start()
        self.update()

    def _request(self) -> None:
        if self._stale and self.isVisible():
            self._room = self._size()
            size, scrolls = (*self._room, self.devicePixelRatio()), self._scroller is not None
            canvas = figures.Canvas(*size, theme.is_dark(), theme.colours().card, scrolls)
            job = Job(figures.render, (canvas, *self._drawing), self._show, self._fail)
            self._job, self._stale = self._worker.submit(job), False

    def _size(self) -> tuple[int, int]:
        return self.width(), (self._scroller or self).height()

    def _show(self, rendered: figures.Rendered) -> None:
        size = (rendered.width, rendered.height)
        self.image = QImage(rendered.rgba, *size, QImage.Format.Format_RGBA8888).copy()
        self.aim(rendered.targets)
        self.image.setDevicePixelRatio(self.devicePixelRatio())
        self._job = None
        if self._scroller:
            self.setMinimumHeight(int(rendered.height / self.devicePixelRatio()))
        self.update()

    def _fail(self, failure: Failure) -> None:
        self.clear("\n".join(failure.problems))

    def event(self, event: QEvent) -> bool:
        kind = QEvent.Type
        resized = event.type() == kind.Resize and self._size() != self._room
        if resized or event.type() in (kind.StyleChange, kind.DevicePixelRatioChange):
            self._invalidate()
        elif event.type() == kind.Show:
            self._timer.start()
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter = QPainter(self)
        if self.image:
            painter.drawImage(QPointF(0, 0), self.image)
            self.paint_pointer(painter)
        else:
            painter.setPen(QColor(theme.colours().muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(QRectF(self.rect()).adjusted(20, 0, -20, 0), flags, self.message)
