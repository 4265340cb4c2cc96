"""The gene sets, listed and plotted as genes are, and a way from each to its genes."""

from typing import TYPE_CHECKING, ClassVar

from PySide6.QtCore import Qt, Signal

from kairoseq_gui.pages.genes import GenesTab
from kairoseq_gui.widgets.basics import button
from kairoseq_gui.worker import Worker

if TYPE_CHECKING:
    from kairoseq.results import Results


class PathwaysTab(GenesTab):
    chosen = Signal(object)  # a Link
    top_labels = 0  # their names are long
    overviews: ClassVar = {"volcano": "Volcano", "heatmap": "Heat map"}
    _study: "Results"

    def __init__(self, worker: Worker) -> None:
        super().__init__(worker)
        self.genes_button = button("List its genes", self._choose, "link")
        self.tools.insertWidget(0, self.genes_button)
        self.list.table.activated.connect(self._choose)

    def load(self, results: "Results") -> None:
        from kairoseq.report.sets import sets_as_genes

        self._study = results
        super().load(sets_as_genes(results))

    def display(self, question: str) -> None:
        from kairoseq.report.sets import ranks_by_enrichment, set_findings

        super().display(question)
        found = set_findings(self._study, question).index.tolist()
        self.list.narrow("Significant, without repeats", found or None, marked=False)
        if ranks_by_enrichment(self._study, question):
            column = self.list.model.names.index("enrichment")
            self.list.table.sortByColumn(column, Qt.SortOrder.DescendingOrder)

    def _choose(self) -> None:
        from kairoseq.report.marks import Link
        from kairoseq.report.sets import member_rows

        if (row := self.list.gene) is not None:
            (genes,) = member_rows(self._study, [row])
            self.chosen.emit(Link(self.list.model.name(row), genes))
