"""Step 3: look at the samples before anything is fitted, and leave out those that are wrong."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QMenu

from kairoseq.words import counted
from kairoseq_gui.jobs import previews
from kairoseq_gui.pages.page import Page
from kairoseq_gui.pages.part_menu import PartMenu
from kairoseq_gui.session import Session
from kairoseq_gui.state import ROLES
from kairoseq_gui.widgets.basics import (
    Choice,
    Line,
    button,
    card,
    column,
    label,
    menu_button,
    row,
    tooltip,
    without_mnemonic,
)
from kairoseq_gui.widgets.figure_view import FigureView
from kairoseq_gui.widgets.notices import Notices

TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked
ADVICE = (
    "Samples that are alike lie together. Point at one to name it, and click to find it in the "
    "list. Leave one out for a reason, such as a failed library or a mix-up, not for its result."
)


class SamplesPage(Page):
    def __init__(self, session: Session, run: Callable[[], None]) -> None:
        super().__init__("Samples")
        self._session = session
        self._ids: list[str] = []
        self._drawn: object = None
        self.list = QListWidget()
        self.list.setAccessibleName("Samples to analyse")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.subset = menu_button("Only samples with", {})
        self._conditions = label(kind="muted", wrap=True)
        self.reset_button = button("Use all", self.use_all, "link")
        self.notices, self.colour = Notices(), Choice("Colour by")
        self.figure = FigureView("PCA", session.viewer)
        self.run_button = button("Run analysis", run, "primary")
        side = card(
            row(self.subset, None, self.reset_button), self._conditions, self.list, margin=12
        )
        side.setFixedWidth(self.fontMetrics().horizontalAdvance("n") * 35)
        heading = row((Line("Principal components", "heading"), 1), (self.colour, 1))
        shown = card(heading, (self.figure, 1), label(ADVICE, "help", wrap=True))
        right = column(self.notices, (shown, 1), spacing=12)
        self.arrange([PartMenu(session), self.run_button], (row(side, (right, 1), spacing=12), 1))
        self.list.itemChanged.connect(self._leave_out)
        self.subset.menu().aboutToShow.connect(self._offer_levels)
        self.colour.activated.connect(self._refresh)
        self.figure.picked.connect(lambda hit: self._find(hit.sample))
        session.loaded.connect(self.figure.clear)
        self.notices.answered.connect(session.answer)
        session.changed.connect(self._refresh)
        session.analysis.changed.connect(self._refresh)
        self._refresh()

    @property
    def seen(self) -> bool:
        return self.figure.image is not None

    def use_all(self) -> None:
        self._session.set_options(subset=(), exclude=())

    def keep_level(self, name: str, level: str) -> None:
        """Add a value of a column to the subset, or take it out. None at all means every one."""
        from kairoseq.reading.selection import column_of, subset_of

        study, subsets = self._session.study, self._session.draft.columns("subset")
        kept = [each for each, ticked in self._ticks(name).items() if ticked != (each == level)]
        header = study.sheet.header if study.sheet else ()
        others = [each for each in subsets if (column_of(each, header) or [""])[0] != name]
        self._session.set_options(subset=[*others, subset_of(name, *kept)] if kept else others)

    def _ticks(self, name: str) -> dict[str, bool]:
        levels = self._session.study.levels[name]
        return dict.fromkeys(levels, False) if all(levels.values()) else levels

    def _offer_levels(self) -> None:
        menu = self.subset.menu()
        menu.clear()
        for name in self._session.study.levels:
            menu.addMenu(values := QMenu(without_mnemonic(name), menu))
            for level, ticked in self._ticks(name).items():
                action = values.addAction(
                    without_mnemonic(level), partial(self.keep_level, name, level)
                )
                action.setCheckable(True)
                action.setChecked(ticked)

    def _leave_out(self, item: QListWidgetItem) -> None:
        """Rows with one id are one sample. A rule, such as a subject's id, yields to ticks."""
        states = (self.list.item(at).checkState() for at in range(len(self._ids)))
        out = {
            name: None for name, state in zip(self._ids, states, strict=True) if state == UNTICKED
        }
        if item.checkState() == TICKED:
            out.pop(self._ids[self.list.row(item)], None)
        hidden = {*self._column(self._session.study.id_column)} - {*self._ids}
        kept_out = [name for name in self._session.draft.columns("exclude") if name in hidden]
        self._session.set_options(exclude=[*kept_out, *out])

    def _find(self, position: int | None) -> None:
        ids = self._session.study.analysed
        if position is not None and position < len(ids):
            runs = {ids[position], *ids[position].split("+")}  # runs that were added up
            self.list.setCurrentRow(
                next((at for at, name in enumerate(self._ids) if name in runs), -1)
            )
            self.list.setFocus()

    def _column(self, name: str) -> list[str]:
        sheet = self._session.study.sheet
        if not sheet or name not in sheet.header:
            return []
        at = sheet.header.index(name)
        return [cells[at] for cells in sheet.rows]

    def _refresh(self) -> None:
        session, study, draft = self._session, self._session.study, self._session.draft
        self.run_button.setEnabled(session.runnable)
        self.subset.setEnabled(bool(study.levels))
        self.reset_button.setVisible(bool(draft.columns("subset") or draft.columns("exclude")))
        self._conditions.setText("\n".join(draft.columns("subset")))
        self._conditions.setVisible(bool(draft.columns("subset")))
        if session.inspecting and study.rows:
            return
        self.notices.display(study.all_problems, choices=study.all_choices)
        self._list_samples()
        colour = self.colour.value
        self.colour.offer((f"Colour by {name}", name) for name in study.colours)
        self.colour.select(colour if colour in study.colours else next(iter(study.colours), None))
        if (drawn := (study, draft, self.colour.value)) != self._drawn:
            self._drawn = drawn
            if study.summary:
                self.figure.display(previews.pca, draft, self.colour.value)
            else:
                self.figure.clear("The plot appears once the data and the design are in order.")

    def _list_samples(self) -> None:
        study, draft = self._session.study, self._session.draft
        ids = self._column(study.id_column)
        roles = [self._column(name) for role in ROLES for name in draft.columns(role)]
        self._ids = [ids[at] for at in study.rows]
        with QSignalBlocker(self.list):
            if self.list.count() != len(self._ids):
                self.list.clear()
                self.list.addItems(self._ids)
            for position, (at, kept) in enumerate(study.rows.items()):
                about = ", ".join(cells[at] for cells in roles if cells)
                item = self.list.item(position)
                item.setText(f"{ids[at]}  ·  {about}" if about else ids[at])
                item.setToolTip(tooltip(item.text()))
                item.setCheckState(TICKED if kept else UNTICKED)
        self.list.viewport().update()
        out = sum(not kept for kept in study.rows.values())
        ticked = f"{counted(len(study.rows) - out, 'sample')} ticked, {out:,} left out."
        self.subtitle.setText(ticked if out else "Untick a sample to leave it out.")
