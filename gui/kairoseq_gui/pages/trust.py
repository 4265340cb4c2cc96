"""Can I trust it? The answer in words, then the figures that it rests on."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from kairoseq.words import counted
from kairoseq_gui.jobs.figures import Overview
from kairoseq_gui.pages.gallery import Gallery
from kairoseq_gui.widgets.basics import button, card, column, label, row
from kairoseq_gui.widgets.notices import Notices
from kairoseq_gui.wording import without_flags
from kairoseq_gui.worker import Worker


class TrustTab(QWidget):
    doubted = Signal(object)  # samples to leave out

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.verdict = label(wrap=True)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.notices, self.gallery = Notices(2000), Gallery("Diagnostics", worker)
        self.notes_button = button("", self._turn, "link")
        self.notes_button.setCheckable(True)
        self._flagged: tuple[str, ...] = ()
        self.leave_button = button("", lambda: self.doubted.emit(self._flagged), "link")
        self._notes = card(self.notices, None)
        answer = card(
            row((self.verdict, 1), column(self.notes_button, self.leave_button, None, spacing=0))
        )
        self.setLayout(column(answer, (self.gallery, 1), (self._notes, 1), spacing=10))

    def display(self, overview: Overview | None, notes: Sequence[str] = ()) -> None:
        self.verdict.setText(without_flags(" ".join(overview.verdict)) if overview else "Checking…")
        self.notices.display(warnings=overview.flags if overview else (), notes=notes)
        self.notes_button.setVisible(bool(self.notices.messages))
        self.notes_button.setChecked(False)
        self._flagged = overview.flagged if overview else ()
        self.leave_button.setText(f"Untick {counted(len(self._flagged), 'sample')}…")
        self.leave_button.setVisible(bool(self._flagged))
        self._turn()

    def _turn(self) -> None:
        reading = self.notes_button.isChecked()
        self.gallery.setVisible(not reading)
        self._notes.setVisible(reading)
        self.notes_button.setText(
            "Figures" if reading else counted(len(self.notices.messages), "note")
        )
