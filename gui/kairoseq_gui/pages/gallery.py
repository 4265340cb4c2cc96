"""A list of the report's figures, and the chosen one with its caption."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from kairoseq_gui.jobs import figures
from kairoseq_gui.jobs.child import Resident
from kairoseq_gui.jobs.figures import ChartEntry
from kairoseq_gui.widgets.basics import Choice, Line, button, card, column, index_list, label, row
from kairoseq_gui.widgets.figure_view import FigureView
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
        self.figure = FigureView(name, worker)
        self.colour = Choice("Colour by")
        self.colour.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.colour.setMaximumWidth(200)
        self._title, self._caption = Line(kind="heading"), label(kind="muted", wrap=True)
        heading = row((self._title, 1), self.colour, button("Save…", self.figure.export, "link"))
        shown = card(heading, (self.figure.scrolling(), 1), self._caption)
        self.setLayout(column(row(card(self.index, margin=8), (shown, 1), spacing=12)))
        self.index.currentRowChanged.connect(self._show)
        self.colour.activated.connect(self._show)

    @property
    def chart(self) -> ChartEntry | None:
        return self.charts[self.index.currentRow()] if self.index.currentRow() >= 0 else None

    @property
    def asks(self) -> bool:
        """Whether what is on view belongs to one question."""
        return bool(self.chart and "question" in self.chart.options)

    def load(self, results: "Results", charts: Sequence[ChartEntry]) -> None:
        from kairoseq.report.lookup import sheet_columns

        self.index.clear()
        self._results, self.charts = results, charts
        self.colour.offer((f"Colour by {name}", name) for name in sheet_columns(results))
        self.index.addItems([chart.title for chart in charts])
        self.index.setCurrentRow(0)

    def display(self, question: str) -> None:
        self._question = question
        if self.asks:
            self._show()

    def _show(self) -> None:
        self.figure.clear()
        chart = self.chart
        self._title.setText(chart.title if chart else "")
        self._caption.setText(chart.caption if chart else "")
        self.colour.setVisible(bool(chart and "colour_by" in chart.options))
        if chart:
            known = {"question": self._question, "colour_by": self.colour.value}
            options = {name: value for name, value in known.items() if name in chart.options}
            self.figure.file_stem = chart.name
            self.figure.display(figures.chart, Resident(self._results), chart.name, options)
