"""A question's table, linked both ways with a plot of all its genes, and the chosen gene's plot."""

from typing import TYPE_CHECKING, Any, ClassVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QSplitter, QWidget

from kairoseq_gui import dialogs
from kairoseq_gui.jobs import figures
from kairoseq_gui.jobs.child import Resident
from kairoseq_gui.pages.gene_list import GeneList
from kairoseq_gui.widgets import clipboard
from kairoseq_gui.widgets.basics import button, card, column, row, tab_bar
from kairoseq_gui.widgets.figure_view import FigureView
from kairoseq_gui.wording import TRAIT_KINDS
from kairoseq_gui.worker import Worker

if TYPE_CHECKING:
    from kairoseq.report.targets import Hit
    from kairoseq.results import Results

MOST_LABELS, MOST_RINGS = 30, 300
HEATMAP_ROWS, MOST_HEATMAP_ROWS = 30, 200


class GenesTab(QWidget):
    sought_in_parts = Signal()
    top_labels = 4
    overviews: ClassVar = {"volcano": "Volcano", "ma": "MA", "heatmap": "Heat map"}

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.list = GeneList(worker)
        self.kinds = tab_bar("Plot of the question", self.overviews.values())
        self.overview, self.trajectory = FigureView("Volcano", worker), FigureView("Gene", worker)
        self.overview.selects = True
        self.parts_button = button("In all parts", self.sought_in_parts.emit, "link")
        self.tools = row(
            self.parts_button, None, button("Copy for Prism", self.copy_values, "link"), spacing=0
        )
        self.tools.addWidget(button("Save…", self.trajectory.export, "link"))
        above = row(self.kinds, None, button("Save…", self.overview.export, "link"))
        above.setContentsMargins(6, 0, 0, 0)
        plots = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=12)
        self.by_sample = QCheckBox("A column for each sample")
        self._one_gene = card(column(self.tools, (self.trajectory, 1), spacing=0), margin=6)
        plots.addWidget(
            card(column(above, (self.overview, 1), self.by_sample, spacing=0), margin=6)
        )
        plots.addWidget(self._one_gene)
        plots.setSizes([5500, 4500])
        halves = QSplitter(childrenCollapsible=False, handleWidth=12)
        halves.addWidget(self.list)
        halves.addWidget(plots)
        halves.setSizes([4700, 5300])
        self.setLayout(column(halves))
        self.list.changed.connect(self._plot)
        self.kinds.currentChanged.connect(self._plot)
        self.by_sample.clicked.connect(self._plot)
        self.overview.picked.connect(self._pick)
        self.overview.enclosed.connect(lambda rows: self.list.narrow("Selected on the plot", rows))

    def load(self, results: "Results") -> None:
        from kairoseq.report.plots.patterns import has_few_visits

        self.list.load(results)
        self.by_sample.setChecked(has_few_visits(results) or len(results.samples) <= 40)
        for view in (self.overview, self.trajectory):
            view.clear()

    def display(self, question: str) -> None:
        self.list.display(question)

    def copy_values(self) -> None:
        from kairoseq.report.spreadsheet import prism_table

        if (gene := self.list.gene) is not None:
            clipboard.copy_table(prism_table(self.list.results, gene))
            dialogs.announce(self, "Copied the values. Paste them into a grouped or XY table.")

    def _pick(self, hit: "Hit") -> None:
        from kairoseq.report.selection import linked_rows

        rows = linked_rows(self.list.results, hit.link) if hit.link else [hit.gene]
        if rows[0] is not None:
            self.list.reveal(rows[0])

    def _plot(self) -> None:
        listing, kind = self.list, list(self.overviews)[self.kinds.currentIndex()]
        results, gene = Resident(listing.results), listing.gene
        self._one_gene.setVisible(kind != "heatmap")
        self.by_sample.setVisible(kind == "heatmap")
        account = listing.model.account
        if gene is None and account and account.untested:
            name = self.trajectory.file_stem = next(iter(account.untested))
            self.trajectory.display(figures.chart, results, "genes", {"genes": [name]})
        elif gene is None:
            self.trajectory.clear("Nothing is listed.")
        else:
            options = {"genes": [gene], "question": listing.question}
            of_trait = listing.results.questions[listing.question].kind.startswith(TRAIT_KINDS)
            self.trajectory.display(
                figures.chart, results, "trait" if of_trait else "genes", options
            )
            self.trajectory.file_stem = listing.model.name(gene)
        self.overview.file_stem = f"{kind}_{listing.question}"
        if kind == "heatmap" and gene is None:
            self.overview.clear("Nothing is listed.")
        else:
            options = self._heatmap() if kind == "heatmap" else self._scatter()
            self.overview.display(
                figures.chart, results, kind, {"question": listing.question, **options}
            )

    def _heatmap(self) -> dict[str, Any]:
        chosen = self.list.chosen[:MOST_HEATMAP_ROWS]
        genes = chosen or self.list.model.genes(slice(HEATMAP_ROWS))
        return {"genes": genes, "by_sample": self.by_sample.isChecked()}

    def _scatter(self) -> dict[str, Any]:
        """A short choice of genes is labelled whole; a long one, only ringed."""
        listing, chosen = self.list, self.list.chosen
        current = [] if listing.gene is None else [listing.gene]
        first = listing.model.genes(slice(self.top_labels))
        labels = chosen if 0 < len(chosen) <= MOST_LABELS else first
        return {
            "cutoffs": listing.cutoffs,
            "highlight": chosen if 0 < len(chosen) <= MOST_RINGS else current,
            "labels": list(dict.fromkeys([*current, *labels])),
        }
