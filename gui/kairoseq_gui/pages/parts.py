"""A split study at a glance: which parts respond, and one gene in all of them."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from kairoseq_gui.jobs import figures
from kairoseq_gui.jobs.child import Resident
from kairoseq_gui.state import Table
from kairoseq_gui.widgets.basics import Line, button, card, label, row
from kairoseq_gui.widgets.figure_view import FigureView
from kairoseq_gui.widgets.notices import Notices
from kairoseq_gui.widgets.tables import Index, TableView, TextModel
from kairoseq_gui.worker import Worker

if TYPE_CHECKING:
    from kairoseq.parts import PartResults


class PartsTab(QWidget):
    chosen = Signal(str, str)  # a part and a question, which may be ""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._questions: list[str] = []
        self.model, self.notices = TextModel(), Notices(96)
        self.table = TableView("Significant in each part", self.model)
        self._caption = label(kind="help", wrap=True)
        self.figure = FigureView("In all parts", worker)
        heading = row(
            (Line("In all parts", "heading"), 1), button("Save…", self.figure.export, "link")
        )
        counts = card((self.table, 1), self._caption, self.notices)
        self.setLayout(
            row((counts, 4), (card(heading, (self.figure.scrolling(), 1)), 5), spacing=12)
        )
        self.table.clicked.connect(self._choose)
        self.table.activated.connect(self._choose)

    def load(self, whole: "PartResults") -> None:
        from kairoseq.report.lookup import short_title

        self._whole = whole
        counts, settings = whole.responses(), whole.settings
        self._questions = ["", "", *counts.columns]
        texts = counts.astype(object).map("{:,}".format, na_action="ignore").fillna("not asked")
        rows = (
            (name, str(len(whole.parts[name].samples)), *texts.loc[name]) for name in texts.index
        )
        header = (settings.split_by or "", "Samples", *map(short_title, counts.columns))
        self.model.display(Table(header, tuple(rows)), text_columns=1)
        self.table.fit_columns(padding=20)
        failed = [f"{name} was not analysed. {why}" for name, why in whole.failures.items()]
        self.notices.display(warnings=failed, notes=whole.warnings)
        self._caption.setText(
            f"The number significant at {settings.fdr * 100:g}% FDR within each part. Click one "
            "for its list, in which “Across parts” is adjusted over all parts together."
        )

    def show_across(self, name: str, *, of_sets: bool) -> None:
        self.figure.file_stem = name
        self.figure.display(figures.across_parts, Resident(self._whole), name, of_sets)

    def _choose(self, index: Index) -> None:
        self.chosen.emit(self.model.table.rows[index.row()][0], self._questions[index.column()])
