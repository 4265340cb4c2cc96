"""A sample sheet that can be typed and pasted into, with undo."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QInputDialog, QWidget

from kairoseq_gui.state import Cells, Table, clipboard_cells
from kairoseq_gui.widgets.tables import EDIT, Index, TableView, TextModel

Key = QKeySequence.StandardKey


class SheetModel(TextModel):
    typed = Signal(int, int, str)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return super().flags(index) | Qt.ItemFlag.ItemIsEditable

    def setData(self, index: Index, value: Any, role: int = EDIT) -> bool:
        self.typed.emit(index.row(), index.column(), value)
        return True

    def change(self, table: Table) -> None:
        """Show `table`, keeping the selection if only cells have changed."""
        if (table.header, len(table.rows)) == (self.table.header, len(self.table.rows)):
            self.table = table
            last = self.index(len(table.rows) - 1, len(table.header) - 1)
            self.dataChanged.emit(self.index(0, 0), last)
        else:
            self.display(table)


class SheetEditor(TableView):
    edited = Signal(object)  # the whole new Table

    def __init__(self) -> None:
        self._model = SheetModel()
        super().__init__("Sample sheet", self._model)
        self._before: list[Table] = []
        self._undone: list[Table] = []
        self.setShowGrid(True)
        self.setVerticalScrollMode(self.ScrollMode.ScrollPerPixel)  # or a resize shifts the rows
        self.verticalHeader().show()
        self.setAlternatingRowColors(False)
        self.horizontalHeader().setStretchLastSection(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._model.typed.connect(self._type)
        self._model.modelReset.connect(lambda: self.fit_columns(padding=44))
        self.horizontalHeader().sectionDoubleClicked.connect(self.rename_column)
        self._offer("Undo", lambda: self._travel(self._before, self._undone), Key.Undo)
        self._offer("Redo", lambda: self._travel(self._undone, self._before), Key.Redo)
        self._offer("Paste", self.paste, Key.Paste)
        self._offer("Fill down", self.fill_down, "Ctrl+D")
        self._offer("Clear cells", lambda: self._fill(""), Key.Delete)
        self._offer("Add a row", lambda: self.append([("",) * len(self.table.header)]))
        self._offer("Add a column…", self.add_column)
        self._offer("Rename the column…", lambda: self.rename_column(self.currentIndex().column()))
        self._offer("Remove the selected rows", self.remove_rows)
        self._offer("Remove the selected columns", self.remove_columns)

    @property
    def table(self) -> Table:
        return self._model.table

    @property
    def in_use(self) -> bool:
        return self.hasFocus() or self.state() == self.State.EditingState

    def display(self, table: Table, row_numbers: Sequence[int] = ()) -> None:
        self._model.row_numbers = row_numbers
        self.verticalHeader().viewport().update()
        if table != self.table:
            self._before, self._undone = [], []
            self._model.display(table)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter moves down, as in a spreadsheet."""
        super().closeEditor(editor, hint)
        below = self.currentIndex().siblingAtRow(self.currentIndex().row() + 1)
        if hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache and below.isValid():
            self.setCurrentIndex(below)

    def paste(self) -> None:
        block = clipboard_cells(QApplication.clipboard().text())
        rows, columns = self.selection()
        top, left = min(rows, default=0), min(columns, default=0)
        if [len(cells) for cells in block] == [1]:
            self._fill(block[0][0])
        elif top == 0 and self._starts_with_header(block, left):
            table = self.table.pasted(block[1:], top, left)
            for position, name in enumerate(block[0][: len(table.header) - left], left):
                table = table.renamed(position, name.strip() or table.header[position])
            self._edit(table)
        else:
            self._edit(self.table.pasted(block, top, left))

    def fill_down(self) -> None:
        """The selection from its first row or, from one row, the empty cells beneath it."""
        rows, columns = self.selection()
        table = self.table
        for column in columns:
            below = [cells[column] for cells in table.rows[rows[0] + 1 :]]
            gap = next((count for count, cell in enumerate(below) if cell), len(below))
            targets = rows if len(rows) > 1 else range(rows[0] + 1, rows[0] + 1 + gap)
            table = table.filled(((row, column) for row in targets), table.rows[rows[0]][column])
        self._edit(table)

    def append(self, rows: Sequence[Cells]) -> None:
        """And go to the first cell that they leave empty."""
        top = len(self.table.rows)
        self._edit(self.table.pasted(rows, top, 0))
        self.setFocus()
        self.setCurrentIndex(self._model.index(top, rows[0].index("") if "" in rows[0] else 0))

    def add_column(self) -> None:
        if name := self._ask_name("Add a column", ""):
            self._edit(self.table.with_column(name))

    def rename_column(self, column: int) -> None:
        if column >= 0 and (name := self._ask_name("Rename", self.table.header[column])):
            self._edit(self.table.renamed(column, name))

    def remove_rows(self) -> None:
        self._edit(self.table.without(rows=self.selection()[0]))

    def remove_columns(self) -> None:
        self._edit(self.table.without(columns=self.selection()[1]))

    def _starts_with_header(self, block: list[list[str]], left: int) -> bool:
        """A block copied with its header would shift every sample's values by one row."""
        if not block:
            return False
        names = zip(block[0], self.table.header[left:], strict=False)
        repeats_a_name = any(new.strip().casefold() == old.casefold() for new, old in names)
        return repeats_a_name or len(block) == len(self.table.rows) + 1

    def _ask_name(self, title: str, name: str) -> str:
        typed, accepted = QInputDialog.getText(self, title, "Column name", text=name)
        return typed.strip() if accepted else ""

    def _type(self, row: int, column: int, text: str) -> None:
        self._edit(self.table.filled([(row, column)], text))

    def _fill(self, text: str) -> None:
        cells = [(index.row(), index.column()) for index in self.selectedIndexes()]
        self._edit(self.table.filled(cells, text))

    def _edit(self, table: Table) -> None:
        if table != self.table:
            self._undone = [table]
            self._travel(self._undone, self._before)

    def _travel(self, source: list[Table], trail: list[Table]) -> None:
        if source:
            trail.append(self.table)
            self._model.change(source.pop())
            self.edited.emit(self.table)

    def _offer(self, text: str, act: Callable[[], None], keys: Key | str | None = None) -> None:
        action = QAction(text, self, shortcutContext=Qt.ShortcutContext.WidgetShortcut)
        if keys:
            action.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else keys)
        action.triggered.connect(lambda: act())
        self.addAction(action)
