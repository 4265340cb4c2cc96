"""A table view that copies like a spreadsheet, and a model of plain text for it."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QTableView

from kairoseq_gui.state import Table, tab_separated
from kairoseq_gui.widgets.basics import styled

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
DISPLAY = Qt.ItemDataRole.DisplayRole
EDIT = Qt.ItemDataRole.EditRole
ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
WIDEST_COLUMN = 260


class TextModel(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.table = Table()
        self.row_numbers: Sequence[int] = ()  # where they are not 1, 2, 3…
        self._text_columns: int | None = None

    def display(self, table: Table, text_columns: int | None = None) -> None:
        """The columns after the first `text_columns` hold numbers."""
        self.beginResetModel()
        self.table, self._text_columns = table, text_columns
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.table.header)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role in (DISPLAY, EDIT):
            return self.table.rows[index.row()][index.column()]
        return self._alignment(index.column()) if role == ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == Qt.Orientation.Vertical:
            numbers = self.row_numbers or range(1, len(self.table.rows) + 1)
            return str(numbers[section]) if role == DISPLAY and section < len(numbers) else None
        if role == DISPLAY:
            return self.table.header[section]
        return self._alignment(section) if role == ALIGNMENT else None

    def _alignment(self, column: int) -> Qt.AlignmentFlag:
        return LEFT if self._text_columns is None or column < self._text_columns else RIGHT


class TableView(QTableView):
    def __init__(self, name: str, model: QAbstractTableModel, *, whole_rows: bool = False) -> None:
        super().__init__(wordWrap=False, showGrid=False)
        self.setAlternatingRowColors(True)
        self.setAccessibleName(name)
        self.replace_model(model)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        if whole_rows:
            styled(self, "rows")
            self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)

    def replace_model(self, model: QAbstractTableModel) -> None:
        selection = self.selectionModel()
        self.setModel(model)
        self._model_in_use = model  # a view does not own its model
        if selection:
            selection.deleteLater()

    def fit_columns(self, padding: int = 18) -> None:
        """Fit each column to its first rows; Qt's own way asks a Python model far too much."""
        model, metrics = self.model(), self.fontMetrics()
        rows = range(min(model.rowCount(), 12 if model.columnCount() > 30 else 60))
        for column in range(model.columnCount()):
            title = model.headerData(column, Qt.Orientation.Horizontal)
            cells = (metrics.horizontalAdvance(model.index(row, column).data()) for row in rows)
            bold_title = round(metrics.horizontalAdvance(title) * 1.12)
            self.setColumnWidth(column, min(max([bold_title, *cells]) + padding, WIDEST_COLUMN))

    def selection(self) -> tuple[list[int], list[int]]:
        """The selected rows and columns, found from ranges so that 60,000 rows are quick."""
        selected = self.selectionModel().selection()
        ranges = [selected.at(position) for position in range(selected.count())]
        rows = {row for each in ranges for row in range(each.top(), each.bottom() + 1)}
        columns = {column for each in ranges for column in range(each.left(), each.right() + 1)}
        return sorted(rows), sorted(columns)

    def copy(self) -> None:
        model, (rows, columns) = self.model(), self.selection()
        cells = ([model.index(row, at).data() for at in columns] for row in rows)
        QApplication.clipboard().setText(tab_separated(cells))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)
