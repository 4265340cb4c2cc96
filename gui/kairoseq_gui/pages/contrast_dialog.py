"""Builds a further comparison from menus. The engine writes its expression and checks it."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from kairoseq_gui.jobs.child import Failure
from kairoseq_gui.jobs.study import compose_contrast
from kairoseq_gui.session import Session
from kairoseq_gui.widgets.basics import Choice, button, column, label, panel, row
from kairoseq_gui.widgets.notices import Notices
from kairoseq_gui.widgets.settings_form import form_layout
from kairoseq_gui.worker import Job

if TYPE_CHECKING:
    from kairoseq.questions import Question


class ContrastDialog(QDialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add a comparison")
        self._session = session
        self._job: Job | None = None
        self._option = ""
        study = session.study
        self._has_groups, self._has_visits = len(study.groups) > 1, len(study.visits) > 1
        kinds = [("Two groups or visits", False), ("Two groups' changes between visits", True)]
        self.kind = Choice("Kind", kinds if self._has_groups and self._has_visits else kinds[:1])
        self.groups = (Choice("Group"), Choice("Group to compare with"))
        self.visits = (Choice("Visit"), Choice("Visit to compare with"))
        self.name = QLineEdit(placeholderText=self._unused_name())
        self.notices = Notices()
        self._joints = (label("at"), label("at"))
        self.start, self.end = Choice("From visit"), Choice("To visit")
        self._span = panel(row((self.start, 1), label("to"), (self.end, 1)))
        self._rows = form_layout()
        self._rows.addRow(label("Compare"), self.kind)
        for side, title in enumerate(("This", "Minus")):
            parts = ((self.groups[side], 1), self._joints[side], (self.visits[side], 1))
            self._rows.addRow(label(title), row(*parts))
        self._rows.addRow(label("Change from"), self._span)
        self._rows.addRow(label("Name"), self.name)
        self.add_button = button("Add", self._add, "primary")
        self.add_button.setDefault(True)
        buttons = row(None, button("Cancel", self.reject), self.add_button)
        layout = column(self._rows, self.notices, None, buttons, spacing=12)
        layout.setContentsMargins(18, 18, 18, 16)
        self.setLayout(layout)
        self.resize(560, 320)
        self.kind.activated.connect(self._offer)
        self.name.textChanged.connect(self._check)
        for menu in (*self.groups, *self.visits, self.start, self.end):
            menu.activated.connect(self._check)
        self._offer()

    def done(self, result: int) -> None:
        self._session.viewer.cancel(self._job)
        super().done(result)

    def _unused_name(self) -> str:
        study = self._session.study
        taken = {question.name for question in (*study.tests, *study.contrasts)}
        names = (f"comparison_{number}" for number in range(1, len(taken) + 2))
        return next(name for name in names if name not in taken)

    def _offer(self) -> None:
        study, of_changes = self._session.study, self.kind.value
        groups = [(group, group) for group in study.groups if self._has_groups]
        visits = [(visit, visit) for visit in study.visits if self._has_visits]
        for menu in self.groups:
            menu.offer(groups if of_changes else [*groups, ("All groups, averaged", None)])
            menu.setVisible(self._has_groups)
        for menu, joint in zip(self.visits, self._joints, strict=True):
            menu.offer([*visits, ("All visits, averaged", None)])
            menu.setVisible(self._has_visits and not of_changes)
            joint.setVisible(self._has_visits and self._has_groups and not of_changes)
        self.start.offer(visits)
        self.end.offer(visits)
        self._rows.setRowVisible(self._span, of_changes)
        self.groups[0].setCurrentIndex(1 if self._has_groups else 0)
        for menu in (*self.visits[: 1 + self._has_groups], self.end):
            menu.setCurrentIndex(max(len(visits) - 1, 0))
        self._check()

    def _check(self) -> None:
        viewer, of_changes = self._session.viewer, self.kind.value
        first, second = (
            (group.value, (self.end if of_changes else visit).value)
            for group, visit in zip(self.groups, self.visits, strict=True)
        )
        name = self.name.text().strip() or self.name.placeholderText()
        start = self.start.value if of_changes else None
        self.add_button.setEnabled(False)
        viewer.cancel(self._job)
        arguments = (self._session.draft, name, first, second, start)
        self._job = viewer.submit(Job(compose_contrast, arguments, self._approve, self._refuse))

    def _approve(self, composed: tuple[str, "Question"]) -> None:
        self._option, question = composed
        self.notices.display(notes=[f"{question.text}\n{question.direction}"])
        self.add_button.setEnabled(True)

    def _refuse(self, failure: Failure) -> None:
        self.notices.display(failure.problems)

    def _add(self) -> None:
        earlier = self._session.draft.options.get("contrast", ())
        self._session.set_options(contrast=(*earlier, self._option))
        self.accept()
