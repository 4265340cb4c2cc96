"""The engine's problems, warnings and notes, and a button for each answer that it offers."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QPushButton, QScrollArea, QSizePolicy, QWidget

from kairoseq.errors import Choice
from kairoseq_gui.session import Session
from kairoseq_gui.widgets.basics import Line, button, clear, column, label, panel, row
from kairoseq_gui.wording import without_flags

TALLEST_QUESTION = 340  # its answers should not have to be scrolled to


def _answer_button(text: str, act: Callable[[], object]) -> QPushButton:
    """Its text wraps, which that of Qt's own buttons does not."""
    made = button("", act, "answer")
    made.setAccessibleName(text)
    inside = column(label(text, wrap=True))
    inside.setContentsMargins(12, 7, 12, 7)
    made.setLayout(inside)
    made.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
    return made


class Answers(QWidget):
    """What the user has answered so far, to be taken back."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.text = session, Line(kind="muted")
        self.undo_button = button("Ask again", session.take_answers_back, "link")
        self.setLayout(row((self.text, 1), self.undo_button))
        session.changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        labels = [answer.label for answer in self._session.draft.answers]
        self.text.setText("You answered: " + "  ·  ".join(labels))
        self.setVisible(bool(labels))


class Notices(QScrollArea):
    """Problems, warnings and notes in the engine's words. Takes no room while there are none."""

    answered = Signal(object)  # a Choice

    def __init__(self, tallest: int = 130) -> None:
        super().__init__(widgetResizable=True)
        self._list, self._tallest = column(spacing=5), tallest
        self._content = panel(self._list)
        self.messages: list[tuple[str, str]] = []
        self.choices: tuple[Choice, ...] = ()
        self.buttons: list[QPushButton] = []
        self.setWidget(self._content)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        policy = QSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)
        self.hide()

    def display(
        self,
        problems: Sequence[str] = (),
        warnings: Sequence[str] = (),
        notes: Sequence[str] = (),
        choices: Sequence[Choice] = (),
    ) -> None:
        kinds = {"question" if choices else "problem": problems, "warning": warnings, "note": notes}
        messages = [(text, kind) for kind, texts in kinds.items() for text in texts]
        if (messages, tuple(choices)) == (self.messages, self.choices):
            return
        self.messages, self.choices = messages, tuple(choices)
        clear(self._list)
        for text, kind in messages:
            notice = label(without_flags(text), kind, wrap=True)
            notice.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._list.addWidget(notice)
            notice.show()
        self.buttons = [
            _answer_button(choice.label, partial(self.answered.emit, choice)) for choice in choices
        ]
        for position, each in enumerate(self.buttons, len(problems)):
            self._list.insertWidget(position, each)
            each.show()
        self.setVisible(bool(messages) or self.minimumHeight() > 0)
        self.updateGeometry()

    def hold_room(self, held: bool) -> None:
        """While held it may grow but never shrinks, so that what is being typed into stays put."""
        self.setMinimumHeight(self.height() if held and self.isVisible() else 0)
        self.setVisible(bool(self.messages) or self.minimumHeight() > 0)

    def heightForWidth(self, width: int) -> int:
        tallest = TALLEST_QUESTION if self.choices else self._tallest
        return min(self._list.heightForWidth(width), tallest)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, 0)
