"""What the mouse does over a figure: hovering names a mark, a click picks it, a drag selects."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from kairoseq_gui import theme
from kairoseq_gui.widgets.basics import tooltip

if TYPE_CHECKING:
    from kairoseq.report.targets import Hit, Targets


class PointedAt(QWidget):
    picked = Signal(object)  # a Hit
    enclosed = Signal(list)  # genes' rows

    def __init__(self) -> None:
        super().__init__(mouseTracking=True)
        self.targets: Targets | None = None
        self.selects = False  # whether a drag does
        self.hovered: Hit | None = None
        self._pressed: QPointF | None = None
        self._band: QRectF | None = None

    def aim(self, targets: "Targets | None") -> None:
        self.targets, self.hovered = targets, None

    def paint_pointer(self, painter: QPainter) -> None:
        colours = theme.colours()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._band:
            tint = QColor(colours.accent)
            painter.setPen(tint)
            tint.setAlpha(40)
            painter.setBrush(tint)
            painter.drawRect(self._band)
        elif self.hovered:
            painter.setPen(QPen(QColor(colours.text), 1.8))
            for line in self.hovered.trace:
                points = [QPointF(x, y) / self.devicePixelRatio() for x, y in line]
                painter.drawPolyline(QPolygonF(points))
                for point in points:
                    painter.drawEllipse(point, 3.5, 3.5)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = event.position()
        if self._pressed is not None and event.buttons() & Qt.MouseButton.LeftButton:
            far = (place - self._pressed).manhattanLength() > QApplication.startDragDistance()
            if far and self.targets and self.selects:
                self._band = QRectF(self._pressed, place).normalized()
        else:
            hit = self.hovered = self._hit(place)
            QToolTip.showText(
                event.globalPosition().toPoint(), tooltip(hit.text if hit else ""), self
            )
            leads_on = hit and (hit.gene is not None or hit.link)
            self.setCursor(
                Qt.CursorShape.PointingHandCursor if leads_on else Qt.CursorShape.ArrowCursor
            )
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        band, pressed, self._band, self._pressed = self._band, self._pressed, None, None
        self.update()
        if band and self.targets:
            edges = (band.left(), band.top(), band.right(), band.bottom())
            corners = (self.devicePixelRatio() * each for each in edges)
            if len(rows := self.targets.within(*corners)):
                self.enclosed.emit(list(map(int, rows)))
        elif pressed is not None and (hit := self._hit(event.position())):
            self.picked.emit(hit)

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered = None
        self.update()

    def _hit(self, place: QPointF) -> "Hit | None":
        pixel = place * self.devicePixelRatio()
        return self.targets.at(pixel.x(), pixel.y()) if self.targets else None
