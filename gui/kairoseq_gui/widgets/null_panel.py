"""One joint test while the bootstrap runs: its null distribution, and the count settling."""

from collections.abc import Sequence
from math import sqrt

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QFrame, QWidget

from kairoseq.progress import NullPreview
from kairoseq_gui import theme
from kairoseq_gui.widgets.basics import Line, card, label, row

Align = Qt.AlignmentFlag


def _axis(painter: QPainter, area: QRectF, texts: tuple[str, str, str], line_height: int) -> QRectF:
    """Draw a base line with texts at its start, middle and end. Return the room above it."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QColor(theme.colours().muted))
    for text, side in zip(
        texts, (Align.AlignLeft, Align.AlignHCenter, Align.AlignRight), strict=True
    ):
        painter.drawText(area, Align.AlignBottom | side, text)
    plot = area.adjusted(0, 4, 0, -line_height - 5)
    painter.fillRect(QRectF(0, plot.bottom(), plot.width(), 1), QColor(theme.colours().outline))
    return plot


class Histogram(QWidget):
    preview: NullPreview | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (preview := self.preview):
            return
        painter, colours = QPainter(self), theme.colours()
        texts = (f"{preview.edges[0]:.3g}", "F statistic", f"{preview.edges[-1]:.3g}")
        plot = _axis(painter, QRectF(self.contentsRect()), texts, self.fontMetrics().height())
        tallest = max(*preview.null, *preview.observed) or 1
        step = plot.width() / len(preview.null)

        def top(share: float) -> float:  # on a square-root scale, or the tail would not show
            return plot.bottom() - plot.height() * sqrt(share / tallest)

        for index, share in enumerate(preview.observed):
            bar = QRectF(index * step + 0.5, top(share), step - 1, plot.bottom() - top(share))
            painter.fillRect(bar, QColor(colours.outline))
        painter.setPen(QPen(QColor(colours.link), 2))
        painter.drawPolyline(
            [QPointF((index + 0.5) * step, top(share)) for index, share in enumerate(preview.null)]
        )


class Trace(QWidget):
    points: Sequence[tuple[int, int]] = ()  # replicates done, genes significant
    total = 1

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.points:
            return
        painter, colours = QPainter(self), theme.colours()
        texts = ("0", "Count by replicate", f"{self.total:,}")
        plot = _axis(painter, QRectF(self.rect()), texts, self.fontMetrics().height())
        most = max(count for _, count in self.points) or 1
        line = [
            QPointF(
                4 + (plot.width() - 8) * done / self.total,
                plot.bottom() - 4 - (plot.height() - 4) * count / most,
            )
            for done, count in self.points
        ]
        painter.setPen(QPen(QColor(colours.good), 2))
        painter.setBrush(QColor(colours.good))
        painter.drawPolyline(line)
        painter.drawEllipse(line[-1], 2.5, 2.5)


class NullPanel(QFrame):
    def __init__(self, title: str, question: str) -> None:
        super().__init__()
        self.count = label(kind="number")
        self._histogram, self._trace = Histogram(), Trace()
        self._trace.setMinimumHeight(56)
        self._histogram.setContentsMargins(0, 12, 0, 0)
        asked = label(question, "muted", wrap=True)
        asked.setAlignment(Align.AlignTop)
        asked.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        counted = row(self.count, (Line("significant", "muted"), 1))
        parts = (Line(title, "heading"), asked, counted, (self._trace, 1), (self._histogram, 3))
        card(*parts, into=self)

    def display(self, preview: NullPreview, done: int, total: int) -> None:
        self.count.setText(f"{preview.significant:,}")
        self._histogram.preview = preview
        self._trace.points = [*self._trace.points, (done, preview.significant)]
        self._trace.total = total
        self.update()
