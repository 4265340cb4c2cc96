"""The clusters' profiles, and a way from each cluster to its genes."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from kairoseq.words import counted
from kairoseq_gui.jobs import figures
from kairoseq_gui.jobs.child import Resident
from kairoseq_gui.jobs.figures import ChartEntry
from kairoseq_gui.widgets.basics import button, card, index_list, label, row
from kairoseq_gui.widgets.figure_view import FigureView
from kairoseq_gui.worker import Worker

if TYPE_CHECKING:
    from kairoseq.report.marks import Link
    from kairoseq.results import Results


class ClustersTab(QWidget):
    chosen = Signal(object)  # a Link

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._links: list[Link] = []
        self.index = index_list("Clusters")
        self.figure = FigureView("Clusters", worker)
        self._caption = label(kind="muted", wrap=True)
        self.genes_button = button("List its members", self._choose)
        save = button("Save…", self.figure.export, "link")
        side = card(self.index, self.genes_button, margin=8)
        self.setLayout(
            row(
                side,
                (card((self.figure.scrolling(), 1), row((self._caption, 1), save)), 1),
                spacing=12,
            )
        )
        self.index.itemActivated.connect(self._choose)

    def load(self, results: "Results", chart: ChartEntry | None, otherwise: str) -> None:
        from kairoseq.report.marks import Link

        self.index.clear()
        self.figure.clear(otherwise)
        self._caption.setText(chart.caption if chart else "")
        self.genes_button.setEnabled(chart is not None)
        if chart:
            summary = results.tables["cluster_summary"]
            members, self._links = results.tables["clusters"], []
            for cluster in summary.fillna("").to_dict("records"):
                title = f"Cluster {cluster['cluster']}"
                size = counted(cluster["size"], results.units.feature)
                sets = cluster.get("sets", "").replace("_", " ")  # so that long names wrap
                rich = f"\nRich in {sets}" if sets else ""
                self.index.addItem(f"{title}  ·  {size}\n{cluster['description']}{rich}")
                rows = members.index[members["cluster"] == cluster["cluster"]]
                self._links.append(Link(f"{title}: {cluster['description']}", rows))
            self.index.setCurrentRow(0)
            self.figure.display(figures.chart, Resident(results), chart.name, {})

    def _choose(self) -> None:
        self.chosen.emit(self._links[self.index.currentRow()])
