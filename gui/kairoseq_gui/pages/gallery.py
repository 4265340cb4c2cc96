"""A list of the report's figures, and the chosen one with its caption."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from kairoseq_gui.jobs import figures
from kairoseq_gui.jobs.child import Resident
from kairoseq_gui.jobs.figures import ChartEntry
from kairoseq_gui.widgets.basics import Line, button, card, column, index_list, label, row
from kairoseq_gui.widgets.figure_view import FigureView
from kairoseq_gui.widgets.notices import Notices
from kairoseq_gui.worker import Worker

if TYPE_CHECKING:
    from kairoseq.results import Results


class Gallery(QWidget):
    _results: "Results"

    def __init__(self, name: str, worker: Worker) -> None:
        super().__init__()
        self.charts: Sequence[ChartEntry] = ()
        self._question = ""
        self.index = index_list(name)
        self.notices = Notices(112)
        self.figure = FigureView(name, worker)
        self._title, self._caption = Line(kind="heading"), label(kind="muted", wrap=True)
        heading = row((self._title, 1), button("Export…", self.figure.export, "link"))
        side = card(self.index, margin=8)
        shown = card(heading, (self.figure, 1), self._caption)
        self.setLayout(column(self.notices, (row(side, (shown, 1), spacing=12), 1), spacing=10))
        self.index.currentRowChanged.connect(self._show)

    @property
    def chart(self) -> ChartEntry | None:
        return self.charts[self.index.currentRow()] if self.index.currentRow() >= 0 else None

    def load(self, results: "Results", charts: Sequence[ChartEntry]) -> None:
        self.index.clear()
        self._results, self.charts = results, charts
        self.index.addItems([chart.title for chart in charts])
        self.index.setCurrentRow(0)

    def display(self, question: str) -> None:
        self._question = question
        if self.chart and self.chart.per_question:
            self._show()

    def _show(self) -> None:
        self.figure.clear()
        if chart := self.chart:
            self._title.setText(chart.title)
            self._caption.setText(chart.caption)
            self.figure.setAccessibleName(chart.name)
            self.figure.display(figures.chart, Resident(self._results), chart.name, self._question)
