"""Step 2: say what the columns mean, and see what will be tested."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from kairoseq.words import counted
from kairoseq_gui.jobs import previews
from kairoseq_gui.pages.contrast_dialog import ContrastDialog
from kairoseq_gui.pages.design_form import DesignForm
from kairoseq_gui.pages.page import Page
from kairoseq_gui.pages.part_menu import PartMenu
from kairoseq_gui.session import Session
from kairoseq_gui.widgets.basics import (
    Fold,
    Line,
    button,
    card,
    clear,
    column,
    label,
    panel,
    row,
    scrolling,
    side_card,
)
from kairoseq_gui.widgets.figure_view import FigureView
from kairoseq_gui.widgets.notices import Answers, Notices


class DesignPage(Page):
    def __init__(
        self, session: Session, run: Callable[[], None], go_on: Callable[[], None]
    ) -> None:
        super().__init__("Design")
        self._session = session
        self._shown: object = None
        self.form = DesignForm(session)
        self.notices = Notices()
        self.grid = FigureView("Sampling", session.viewer)
        self._model = label(kind="help", wrap=True)
        self._tests, self._own = column(spacing=5), column(spacing=2)
        self._ready_made = label(kind="muted", wrap=True)
        self._ready_made_fold = Fold("Ready-made comparisons", self._ready_made)
        self.add_button = button("Add a comparison…", self.add_contrast, "link")
        self.run_button = button("Run analysis", run)
        self.next_button = button("Check the samples", go_on, "primary")
        questions = card(
            row((Line("Questions to be tested", "heading"), 1), self.add_button),
            (
                scrolling(column(self._tests, self._own, self._ready_made_fold, self._model, None)),
                1,
            ),
        )
        sampling = card(label("Who was sampled when", "heading"), (self.grid.scrolling(), 1))
        right = column(self.notices, Answers(session), (sampling, 3), (questions, 2), spacing=12)
        self.arrange(
            [PartMenu(session), self.run_button, self.next_button],
            (row(side_card(self.form), (right, 1), spacing=12), 1),
        )
        self.notices.answered.connect(session.answer)
        session.changed.connect(self._refresh)
        session.analysis.changed.connect(self._refresh)
        self._refresh()

    def add_contrast(self) -> None:
        dialog = ContrastDialog(self._session, self)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.open()

    def _remove_contrast(self, option: str) -> None:
        options = self._session.draft.options["contrast"]
        self._session.set_options(contrast=tuple(each for each in options if each != option))

    def _refresh(self) -> None:
        session, study = self._session, self._session.study
        self.form.refresh()
        self.form.setEnabled(study.sheet is not None)
        self.run_button.setEnabled(session.runnable)
        self.next_button.setEnabled(bool(study.rows) and not study.choices)
        self.add_button.setVisible(session.draft.analysis == "run")
        self.add_button.setEnabled(study.summary is not None)
        if session.inspecting and study.summary:
            return
        problems, choices = study.all_problems, study.all_choices
        self.notices.display(problems, notes=study.notes.get("design", ()), choices=choices)
        self.subtitle.setText(self._description())
        if (shown := (study, session.draft.options.get("contrast"))) == self._shown:
            return
        self._shown = shown
        self._show_questions()
        if study.analysed:
            self.grid.display(previews.sampling, session.draft)
        else:
            missing = "Choose the counts and a sample sheet first."
            step = "Answer the question" if choices else "Mend the problem"
            self.grid.clear(f"{step} above to see the samples." if problems else missing)

    def _description(self) -> str:
        study = self._session.study
        if not study.analysed:
            return "Say what the sheet's columns mean. No formula is needed."
        sizes = {
            "sample": len(study.analysed),
            "subject": study.subjects if study.subjects < len(study.analysed) else 0,
            "group": len(study.groups),
            "visit": len(study.visits) if any(study.visits) else 0,
        }
        return "  ·  ".join(counted(size, noun) for noun, size in sizes.items() if size)

    def _mark(self, text: str) -> QLabel:
        mark = label(text, "muted")
        mark.setFixedWidth(self.fontMetrics().horizontalAdvance("00"))
        return mark

    def _show_questions(self) -> None:
        study = self._session.study
        clear(self._tests)
        clear(self._own)
        self._model.setText(f"Model: {study.summary.model}" if study.summary else "")
        for number, test in enumerate(study.tests, 1):
            parts = row(self._mark(f"{number}."), (label(test.text, wrap=True), 1))
            self._tests.addWidget(panel(parts))
        for option in self._session.draft.options.get("contrast", ()):
            remove = button("Remove", partial(self._remove_contrast, option), "link")
            parts = row(self._mark("+"), (Line(option.replace("=", ":  ", 1)), 1), remove)
            self._own.addWidget(panel(parts))
        texts = [question.text for question in study.contrasts if question.kind != "custom"]
        self._ready_made.setText("\n".join(texts))
        self._ready_made_fold.setVisible(bool(texts))
