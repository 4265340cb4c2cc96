"""Labels, buttons and layouts in the app's style. Text given to them is always shown as typed."""

import html
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from kairoseq_gui import theme

Box = TypeVar("Box", bound=QBoxLayout)
Styled = TypeVar("Styled", bound=QWidget)
# In `row` and `column`, None is empty space that stretches, and a pair gives a part its share.
Part = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def styled(widget: Styled, kind: str) -> Styled:
    widget.setProperty("kind", kind)
    return widget


def label(text: str = "", kind: str = "", *, wrap: bool = False) -> QLabel:
    made = styled(QLabel(text, textFormat=Qt.TextFormat.PlainText), kind)
    made.setWordWrap(wrap)
    if wrap:  # a long path or gene list must not widen the window
        made.setMinimumWidth(1)
    return made


def tooltip(text: str) -> str:
    """Qt guesses whether a tooltip is rich text, so say that it is, and escape it."""
    return f"<p style='white-space: pre-wrap'>{html.escape(text)}</p>" if text else ""


def without_mnemonic(text: str) -> str:
    return text.replace("&", "&&")


def button(text: str, action: Callable[[], object], kind: str = "") -> QPushButton:
    made = styled(QPushButton(text), kind)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.setAutoDefault(True)  # so that Enter presses it
    made.clicked.connect(lambda: action())
    return made


def menu_button(text: str, entries: Mapping[str, Callable[[], object]]) -> QPushButton:
    made = styled(QPushButton(text), "menu")
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    menu = QMenu(made)
    for entry, action in entries.items():
        menu.addAction(entry, partial(action))
    made.setMenu(menu)
    return made


def _filled(box: Box, parts: Iterable[Part], spacing: int) -> Box:
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(spacing)
    for part in parts:
        item, share = part if isinstance(part, tuple) else (part, 0)
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item, share)
        else:
            box.addWidget(item, share)
    return box


def row(*parts: Part, spacing: int = 8) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing)


def column(*parts: Part, spacing: int = 8) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing)


def panel(layout: QLayout) -> QWidget:
    made = styled(QWidget(), "clear")
    made.setLayout(layout)
    return made


def card(*parts: Part, into: QFrame | None = None, margin: int = 14) -> QFrame:
    made = styled(into or QFrame(), "card")
    layout = column(*parts)
    layout.setContentsMargins(margin, margin - 2, margin, margin - 2)
    made.setLayout(layout)
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(panel(layout))
    return area


def side_card(form: QWidget) -> QFrame:
    """A form at the left of a page, which scrolls when it is longer than the window."""
    layout = column(form)
    layout.setContentsMargins(14, 12, 12, 12)
    made = card(scrolling(layout), margin=2)
    made.setFixedWidth(max(320, form.fontMetrics().horizontalAdvance("n") * 42))
    return made


def index_list(name: str) -> QListWidget:
    """A narrow list that chooses what is shown beside it."""
    made = styled(QListWidget(), "index")
    made.setAccessibleName(name)
    made.setWordWrap(True)
    made.setTextElideMode(Qt.TextElideMode.ElideNone)
    made.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    made.setFixedWidth(made.fontMetrics().horizontalAdvance("n") * 31)
    return made


def tab_bar(name: str, titles: Iterable[str]) -> QTabBar:
    made = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
    made.setAccessibleName(name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for title in titles:
        made.addTab(title)
    return made


def clear(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


class Fold(QWidget):
    """`content`, hidden behind a heading that opens it."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._title, self._content = title, content
        self.toggle = button(title, self._show, "fold")
        self.toggle.setCheckable(True)
        self.setLayout(column(self.toggle, content))
        self._show()

    def open(self) -> None:
        self.toggle.setChecked(True)
        self._show()

    def count(self, choices: int) -> None:
        """So that nothing that was chosen is out of sight unawares."""
        self.toggle.setText(f"{self._title}  ({choices} set)" if choices else self._title)

    def _show(self) -> None:
        self._content.setVisible(self.toggle.isChecked())
        self.toggle.setIcon(theme.icon("down" if self.toggle.isChecked() else "right"))


class Line(QLabel):
    """One line that is cut short when it does not fit, and shown whole as a tooltip."""

    def __init__(self, text: str = "", kind: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        styled(self, kind)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setText(text)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(tooltip(text))

    def paintEvent(self, event: QPaintEvent) -> None:
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, self.width()
        )
        QPainter(self).drawText(self.rect(), self.alignment(), shown)


class Choice(QComboBox):
    """A menu of (text, value) pairs. Its `activated` signal tells of the user's own choices."""

    def __init__(self, name: str, choices: Iterable[tuple[str, Any]] = ()) -> None:
        super().__init__(maxVisibleItems=20, minimumContentsLength=6)
        self.setAccessibleName(name)
        self.setItemDelegate(QStyledItemDelegate(self))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._choices: list[tuple[str, Any]] = []
        self.offer(choices)

    @property
    def value(self) -> Any:
        return self._choices[self.currentIndex()][1] if self.currentIndex() >= 0 else None

    def offer(self, choices: Iterable[tuple[str, Any]]) -> None:
        if (offered := list(choices)) != self._choices:
            self._choices = offered
            with QSignalBlocker(self):
                self.clear()
                self.addItems([text for text, _ in offered])

    def select(self, value: Any) -> None:
        values = [each for _, each in self._choices]
        self.setCurrentIndex(values.index(value) if value in values else -1)

    def choose(self, value: Any) -> None:
        """Select as the user does."""
        self.select(value)
        self.activated.emit(self.currentIndex())

    def showPopup(self) -> None:
        widest = self.view().sizeHintForColumn(0) + 30
        self.view().setMinimumWidth(min(widest, self.window().width()))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling a form must not change its values
