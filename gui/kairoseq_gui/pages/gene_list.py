"""One question's table, with its search and cut-offs, and the ways to take it away."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtCore import QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QLineEdit

from kairoseq.words import counted
from kairoseq_gui import dialogs
from kairoseq_gui.jobs import files
from kairoseq_gui.widgets import clipboard
from kairoseq_gui.widgets.basics import Choice, Line, button, card, menu_button, panel, row
from kairoseq_gui.widgets.cutoffs import CutoffFields
from kairoseq_gui.widgets.notices import Notices
from kairoseq_gui.widgets.tables import TableView, TextModel
from kairoseq_gui.worker import Worker

if TYPE_CHECKING:
    from kairoseq.report.selection import Cutoffs
    from kairoseq.results import Results
    from kairoseq_gui.widgets.gene_model import GeneModel

SUBSETS = [("All", "all"), ("Significant", "significant"), ("Up", "up"), ("Down", "down")]
LONGEST_SEARCH = 10_000_000  # a pasted gene list; Qt's own limit would cut it short unseen
TABLE_FORMATS = f"Excel workbook (*.xlsx);;{dialogs.TABLE_FORMAT}"


class GeneTable(TableView):
    def fit_columns(self, padding: int = 18) -> None:
        """The name takes any spare room, and gives up what the next two numbers need."""
        super().fit_columns(padding)
        room, name = self.viewport().width(), self.columnWidth(0)
        spare = room - self.horizontalHeader().length()
        most = max(room - self.columnWidth(1) - self.columnWidth(2), 90)
        self.setColumnWidth(0, name + spare if spare > 0 else min(name, most))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.fit_columns()

    def copy(self) -> None:
        model: GeneModel = self.model()  # type: ignore[assignment]
        clipboard.copy_table(model.as_shown(self.selection()[0]))


class GeneList(QFrame):
    changed = Signal()  # what is listed or selected
    model: "GeneModel"
    results: "Results"

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker, self.question = worker, ""
        self._only: Sequence[int] | None = None
        self._marked = False
        self.search = QLineEdit(clearButtonEnabled=True, maxLength=LONGEST_SEARCH)
        self.search.setPlaceholderText("Search, or paste a list")
        self.search.setAccessibleName("Search")
        self.subset, self.fields = Choice("Which to list", SUBSETS), CutoffFields()
        self.source, self.count = Line(), Line(kind="muted")
        self._narrowed = panel(row((self.source, 1), button("Show all", self.show_all, "link")))
        self.account = Notices(84)
        self.table = GeneTable("Results", TextModel(), whole_rows=True)
        self.table.setSortingEnabled(True)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # ids differ at their ends
        ways = {
            "Copy the names": self.copy_names,
            "Copy the ids": lambda: self.copy_names(ids=True),
            "Copy the table": self.copy_table,
            "Save the table…": self.export_table,
        }
        card(
            row((self.search, 3), (self.subset, 2)),
            self.fields,
            self._narrowed,
            (self.table, 1),
            self.account,
            row((self.count, 1), menu_button("Copy", ways)),
            into=self,
            margin=12,
        )
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self.table.setFocus)
        self.subset.activated.connect(self._filter)
        self.fields.edited.connect(self._apply_cutoffs)

    @property
    def cutoffs(self) -> "Cutoffs":
        from kairoseq.report.selection import Cutoffs

        way = self.subset.value if self.subset.value in ("up", "down") else None
        return Cutoffs(self.fields.fdr, self.fields.log2_change, way)

    @property
    def gene(self) -> int | None:
        index = self.table.currentIndex()
        return self.model.gene(index.row()) if index.isValid() else None

    @property
    def chosen(self) -> list[int]:
        """Several selected genes, or else those that a search or a figure has left."""
        if len(selected := self.table.selection()[0]) > 1:
            return self.model.genes(selected)
        return self.model.genes() if self._marked or self.search.text().strip() else []

    def tally(self) -> str:
        """How many pass the cut-offs, whatever is listed."""
        from kairoseq.report.lookup import noun
        from kairoseq.report.selection import passes

        cutoffs = self.cutoffs
        total, up, down = (
            int(passes(self.results, self.question, replace(cutoffs, direction=way)).sum())
            for way in (None, "up", "down")
        )
        text = f"{counted(total, noun(self.results))} at {cutoffs.fdr * 100:g}% FDR"
        text += f" and |log2 FC| ≥ {cutoffs.log2_change:g}" * (cutoffs.log2_change > 0)
        return text + (f": {up:,} up and {down:,} down." if up or down else ".")

    def load(self, results: "Results") -> None:
        self.results, self.question, self._only = results, "", None
        self._marked = False
        self.fields.reset(results.settings.fdr)
        self.subset.offer(
            SUBSETS + [("Selected by R²", "selected")] * ("profiles" in results.tables)
        )
        self.subset.select("all")

    def display(self, question: str) -> None:
        from kairoseq_gui.widgets.gene_model import GeneModel

        self.question, self.model = question, GeneModel(self.results, question)
        self.table.replace_model(self.model)
        # Sharing the table's selection, the header would ask about every selected row as it paints.
        self.table.horizontalHeader().setSelectionModel(QItemSelectionModel(self.model, self.model))
        self.table.sortByColumn(self.model.names.index("P.Value"), Qt.SortOrder.AscendingOrder)
        self.table.selectionModel().selectionChanged.connect(self.changed)
        self.model.modelReset.connect(self._select_first)
        self._filter()
        self.table.fit_columns()

    def narrow(
        self, source: str, rows: Sequence[int] | None, subset: str = "all", *, marked: bool = True
    ) -> None:
        """List exactly `rows`, and say where they came from. If `marked`, plots pick them out."""
        self._only, self._marked = rows, marked and rows is not None
        self.source.setText(source)
        self.search.clear()
        self.subset.choose(subset)

    def show_all(self) -> None:
        self.narrow("", None)

    def reveal(self, gene: int) -> None:
        if self.model.position_of(gene) is None:
            self.show_all()
        self._select(self.model.position_of(gene) or 0, TableView.ScrollHint.PositionAtCenter)

    def copy_names(self, *, ids: bool = False) -> None:
        names = self.model.rows()["gene_id"] if ids else self.model.as_shown().iloc[:, 0]
        clipboard.copy_names(names)
        dialogs.announce(self, f"Copied {counted(len(names), 'id' if ids else 'name')}")

    def copy_table(self) -> None:
        clipboard.copy_table(self.model.as_shown())
        dialogs.announce(self, f"Copied {counted(self.model.rowCount(), 'row')}")

    def export_table(self) -> None:
        name, title = f"{self.question}.xlsx", "Save the table as shown"
        if path := dialogs.ask_save_path(self, title, name, TABLE_FORMATS):
            dialogs.write_with(self._worker, self, files.write_table, path, self.model.as_shown())

    def _apply_cutoffs(self) -> None:
        self.subset.choose(self.cutoffs.direction or "significant")

    def _filter(self) -> None:
        from kairoseq_gui.widgets.gene_model import Filter

        if not self.question:
            return
        model, rows = self.model, self._only
        passing = self.subset.value not in ("all", "selected")
        if self.subset.value == "selected":
            selected = self.results.tables["profiles"].query("selected").index
            rows = (selected if rows is None else selected.intersection(rows)).tolist()
        model.filter(Filter(self.cutoffs, self.search.text(), passing, rows))
        self._narrowed.setVisible(self._only is not None)
        self.account.display(notes=[" ".join(model.account.sentences())] if model.account else ())
        self.count.setText(f"{model.rowCount():,} listed, of {len(model.passing):,} tested")

    def _select_first(self) -> None:
        """After sorting or filtering, look at the top of the table."""
        if self.model.rowCount():
            self._select(0, TableView.ScrollHint.EnsureVisible)
        self.changed.emit()

    def _select(self, position: int, hint: TableView.ScrollHint) -> None:
        sideways = self.table.horizontalScrollBar().value()
        index, flag = self.model.index(position, 0), QItemSelectionModel.SelectionFlag
        self.table.selectionModel().setCurrentIndex(index, flag.ClearAndSelect | flag.Rows)
        self.table.scrollTo(index, hint)
        self.table.horizontalScrollBar().setValue(sideways)
