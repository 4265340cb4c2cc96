"""Step 4: watch the analysis, and above all its bootstrap."""

from collections.abc import Callable

from PySide6.QtCore import Qt

from kairoseq.errors import Choice
from kairoseq_gui.jobs.child import Tick
from kairoseq_gui.pages.page import Page
from kairoseq_gui.session import Session
from kairoseq_gui.widgets.basics import button, card, clear, label, panel, row
from kairoseq_gui.widgets.notices import Notices
from kairoseq_gui.widgets.null_panel import NullPanel
from kairoseq_gui.widgets.task_bar import TaskBar

MOST_PANELS = 4
WITHOUT_PANELS = {
    "idle": "Choose the data and the design, then Run analysis.",
    "running": "The null distributions appear here once a bootstrap starts.",
    "finished": "This analysis needed no bootstrap. See the Results page.",
    "cancelled": "Your choices and any earlier results are as they were.",
    "failed": "Your choices and any earlier results are as they were.",
}
LEGEND = (
    "The bars are your data, and the line is what chance alone gives. Bars above it at the right "
    "point to real effects. Heights are on a square-root scale."
)


class RunPage(Page):
    def __init__(self, session: Session, run: Callable[[], None]) -> None:
        super().__init__("Run", "The bootstrap learns what chance alone would give in your study.")
        self._session, self._task = session, session.analysis
        self.bar = TaskBar(self._task, "Replicate")
        self.notices = Notices(240)
        self.panels: dict[str, NullPanel] = {}
        self._stages: list[str] = []
        self._trail = label(kind="muted", wrap=True)
        self._row = row(spacing=12)
        self._holder = panel(self._row)
        self._legend = label(kind="muted", wrap=True)
        self._waiting = label(kind="muted", wrap=True)
        self._waiting.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.cancel_button = button("Cancel", self._task.cancel)
        self.run_button = button("Run analysis", run, "primary")
        self.arrange(
            [self.cancel_button, self.run_button],
            card(self.bar, self._trail),
            self.notices,
            (self._waiting, 1),
            (self._holder, 1),
            self._legend,
        )
        self.notices.answered.connect(self._go_on)
        self._task.changed.connect(self._show_state)
        self._task.progressed.connect(self._show_tick)
        session.changed.connect(self._show_buttons)
        self._show_state()

    def _go_on(self, choice: Choice) -> None:
        self._session.answer(choice)
        self._session.run()

    def _show_buttons(self) -> None:
        self.cancel_button.setEnabled(self._task.running)
        self.run_button.setEnabled(self._session.runnable)

    def _show_state(self) -> None:
        task = self._task
        self._show_buttons()
        self.notices.display(task.problems, choices=task.choices)
        if task.state != "finished":
            clear(self._row)
            self.panels, self._stages = {}, []
        self._waiting.setText(WITHOUT_PANELS[task.state])
        self._show_trail(self._stages)

    def _show_trail(self, finished: list[str]) -> None:
        texts = ("✓ " + stage for stage in finished)
        self._trail.setText("     ".join(text.replace(" ", "\N{NO-BREAK SPACE}") for text in texts))
        self._waiting.setVisible(not self.panels)
        self._legend.setText(LEGEND if self.panels else "")
        self._holder.setVisible(bool(self.panels))

    def _show_tick(self, tick: Tick) -> None:
        if tick.stage not in self._stages:
            self._stages.append(tick.stage)
        questions = {question.name: question.text for question in self._session.study.tests}
        for name, preview in list((tick.previews or {}).items())[:MOST_PANELS]:
            if name not in self.panels:
                title = name[:1].upper() + name[1:].replace("_", " ")
                self.panels[name] = NullPanel(title, questions.get(name, ""))
                self._row.addWidget(self.panels[name], 1)
            self.panels[name].display(preview, tick.done, tick.total)
        self._show_trail(self._stages[:-1])
