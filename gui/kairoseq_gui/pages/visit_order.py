"""The order of visits that have names."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QWidget

from kairoseq_gui import theme
from kairoseq_gui.session import Session
from kairoseq_gui.widgets.basics import button, column, row, tooltip


class VisitOrder(QWidget):
    """The visits, to be dragged or moved with two buttons."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.list = QListWidget()
        self.list.setDragDropMode(QListWidget.DragDropMode.InternalMove)
        self.list.setAccessibleName("Visit order")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.model().rowsMoved.connect(self._publish)
        self.buttons: list[QWidget] = []
        for name, picture, step in (("Earlier", "up", -1), ("Later", "down", 1)):
            self.buttons.append(made := button("", partial(self.shift, step), "link"))
            made.setIcon(theme.icon(picture))
            made.setAccessibleName(name)
            made.setToolTip(tooltip(name))
        self.setLayout(row((self.list, 1), column(*self.buttons, None, spacing=2), spacing=2))

    def visits(self) -> tuple[str, ...]:
        return tuple(self.list.item(at).text() for at in range(self.list.count()))

    def display(self, visits: tuple[str, ...]) -> None:
        if visits != self.visits():
            self.list.clear()
            self.list.addItems(visits)
            self.list.setCurrentRow(0)
            height = self.list.sizeHintForRow(0) * min(max(len(visits), 2), 5) + 8
            self.setFixedHeight(height)

    def shift(self, step: int) -> None:
        position = self.list.currentRow() + step
        if 0 <= position < self.list.count():
            self.list.insertItem(position, self.list.takeItem(position - step))
            self.list.setCurrentRow(position)
            self._publish()

    def _publish(self) -> None:
        self._session.set_options(time_order=self.visits())
