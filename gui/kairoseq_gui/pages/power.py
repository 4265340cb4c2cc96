"""Plan a study: power against the number of subjects."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QHeaderView

from kairoseq.errors import InputError
from kairoseq.settings.planning import PowerSettings
from kairoseq.settings.validation import validated
from kairoseq_gui import dialogs
from kairoseq_gui.jobs import analysis, figures, files
from kairoseq_gui.pages.page import Page
from kairoseq_gui.session import Outcome, Session
from kairoseq_gui.state import Table
from kairoseq_gui.task import Task
from kairoseq_gui.widgets.basics import (
    Choice,
    Fold,
    button,
    card,
    column,
    label,
    menu_button,
    panel,
    row,
    side_card,
)
from kairoseq_gui.widgets.figure_view import FigureView
from kairoseq_gui.widgets.notices import Notices
from kairoseq_gui.widgets.settings_form import SettingsForm
from kairoseq_gui.widgets.tables import TableView, TextModel
from kairoseq_gui.widgets.task_bar import TaskBar

if TYPE_CHECKING:
    import pandas as pd

PLAN = (
    "subjects",
    "groups",
    "times",
    "effect_size",
    "dropout",
    "missed",
    "cage_size",
    "randomised",
)
TYPICAL, OPEN_RESULTS, CHOOSE = "typical", "open", "choose"
ERRORS = "± is one standard error of the simulation. More simulations make it smaller."
OUTDATED = "The plan has changed since this estimate. Estimate power again to update it."
INVITATION = (
    "Describe the study that you plan, then choose Estimate power.\n"
    "kairoseq simulates it many times at each size, and analyses every one."
)


def power_table(table: "pd.DataFrame") -> Table:
    """A row for each number of subjects, and each test's power and FDR with their errors."""
    tests = list(dict.fromkeys(table["test"]))
    measures = [(name, test) for name in ("power", "fdr") for test in tests]
    titles = [f"{'Power' if name == 'power' else 'FDR'}, %\n{test}" for name, test in measures]
    rows = []
    for subjects, part in table.groupby("subjects", sort=True):
        by_test = part.set_index("test")
        cells = (
            f"{100 * by_test.at[test, name]:.1f} ± {100 * by_test.at[test, f'{name}_se']:.1f}"
            for name, test in measures
        )
        rows.append((str(subjects), *cells))
    return Table(("Subjects\nin a group", *titles), tuple(rows))


class PowerPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__("Plan a study", "How many subjects does it take to find the genes?")
        self._session = session
        self.task = Task(session.analyst)
        self.options: dict[str, Any] = {}
        self.estimate: pd.DataFrame | None = None
        self._exported: pd.DataFrame | None = None
        self._pilot: str | Path = TYPICAL
        self.source = Choice("Pilot")
        rest = [name for name in PowerSettings.model_fields if name not in PLAN]
        self.forms = (
            SettingsForm(PowerSettings, PLAN, explained=True),
            SettingsForm(PowerSettings, rest),
        )
        self.notices, self.bar = Notices(), TaskBar(self.task, "Study")
        self._progress = card(self.bar)
        self.figure = FigureView("Power", session.viewer)
        self.model = TextModel()
        self._table = TableView("Power by number of subjects", self.model)
        header = self._table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setMinimumSectionSize(self.fontMetrics().horizontalAdvance("100.0 ± 10.0") + 4)
        self.advice, self.outdated = (
            label(kind="note", wrap=True),
            label(OUTDATED, "warning", wrap=True),
        )
        self._estimated: object = None
        self._listing = panel(
            column(self._table, label(ERRORS, "help", wrap=True), self.advice, spacing=4)
        )
        self._listing.hide()
        exports = {"Export &Figure…": self.figure.export, "Export &Table…": self.export_table}
        self._export = menu_button("Export", exports)
        self.cancel_button = button("Cancel", self.task.cancel)
        self.start_button = button("Estimate power", self.start, "primary")
        sections = (
            column(label("Take the variability from", "heading"), self.source),
            column(label("The planned study", "heading"), self.forms[0]),
            Fold("Advanced options", self.forms[1]),
        )
        form = side_card(panel(column(*sections, None, spacing=16)))
        shown = card((self.figure, 1), self._listing)
        right = column(self.notices, self.outdated, self._progress, (shown, 1), spacing=12)
        buttons = [self._export, self.cancel_button, self.start_button]
        self.arrange(buttons, (row(form, (right, 1), spacing=12), 1))
        for each in self.forms:
            each.edited.connect(self.set_option)
        self.source.activated.connect(self._choose_pilot)
        self.task.changed.connect(self._show_state)
        session.outcome_changed.connect(self._take_pilot)
        self._offer_pilots()
        self._show_state()

    def set_option(self, name: str, value: Any) -> None:
        self.options[name] = value
        self._show_freshness()

    def start(self) -> None:
        try:
            settings, source = plan = self._plan()
        except InputError as error:
            self.notices.display(error.problems)
            return
        folder = source if isinstance(source, Path) else None
        pilot = source.result if isinstance(source, Outcome) else folder
        self.task.start(analysis.power, settings, pilot, then=partial(self._show, plan))

    def export_table(self, *, then: dialogs.Then = lambda: None) -> None:
        estimate, viewer = self.estimate, self._session.viewer

        def finish() -> None:
            self._exported = estimate
            then()

        if path := dialogs.ask_save_path(self, "Export table", "power.tsv", dialogs.TABLE_FORMAT):
            dialogs.write_with(viewer, self, files.write_table, path, estimate, then=finish)

    def unless_estimate_is_lost(self, then: dialogs.Then) -> None:
        if self.estimate is self._exported:
            then()
        else:
            question = "The power estimate has not been saved."
            dialogs.offer_to_save(self, question, lambda: self.export_table(then=then), then)

    def _take_pilot(self) -> None:
        """Typical values could promise what the open study has just shown to be out of reach."""
        if self._pilot == TYPICAL and self.estimate is None:
            self._pilot = OPEN_RESULTS
        self._offer_pilots()

    def _offer_pilots(self) -> None:
        choices: list[tuple[str, str | Path]] = [("Typical values", TYPICAL)]
        outcome = self._session.outcome
        if outcome and not outcome.result.settings.split_by:
            choices.append(("The open results, as a pilot", OPEN_RESULTS))
        elif self._pilot == OPEN_RESULTS:
            self._pilot = TYPICAL
        if isinstance(self._pilot, Path):
            choices.append((f"The pilot in {self._pilot.name}", self._pilot))
        self.source.offer([*choices, ("A pilot's result folder…", CHOOSE)])
        self.source.select(self._pilot)
        self._show_freshness()

    def _choose_pilot(self) -> None:
        if self.source.value != CHOOSE:
            self._pilot = self.source.value
        elif folder := dialogs.ask_folder(self, "Choose the pilot's result folder"):
            self._pilot = folder
        self._offer_pilots()

    def _show_state(self) -> None:
        running = self.task.running
        self.notices.display(self.task.problems)
        if self.estimate is None:
            self.figure.clear("" if running else INVITATION)
        self._show_freshness()
        self._progress.setVisible(running)
        self.cancel_button.setVisible(running)
        self.start_button.setEnabled(not running)
        self._export.setEnabled(self.estimate is not None)

    def _show_freshness(self) -> None:
        try:
            current = self._estimated == self._plan()
        except InputError:
            current = False
        self.outdated.setVisible(self.estimate is not None and not (current or self.task.running))
        self.advice.setVisible(current)

    def _plan(self) -> tuple[PowerSettings, str | Path | Outcome | None]:
        pilot = self._session.outcome if self._pilot == OPEN_RESULTS else self._pilot
        return validated(PowerSettings, self.options), pilot

    def _show(self, plan: tuple[PowerSettings, object], table: "pd.DataFrame") -> None:
        from kairoseq.report.power_advice import advice  # loads pandas, which start-up does not

        self.estimate, self._estimated, fdr = table, plan, plan[0].fdr
        self.advice.setText(advice(table))
        self.figure.display(figures.power, table, fdr)
        self.model.display(power_table(table), text_columns=0)
        rows = min(self.model.rowCount(), 6) + 2.6
        self._table.setFixedHeight(round(rows * self._table.verticalHeader().defaultSectionSize()))
        self._listing.show()
