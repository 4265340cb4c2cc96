"""Starts a sheet from the samples' names: the user says what each part of a name is."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QDialog, QWidget

from kairoseq_gui.sample_names import Part, sheet_of
from kairoseq_gui.widgets.basics import Choice, Line, button, column, label, row
from kairoseq_gui.widgets.settings_form import form_layout
from kairoseq_gui.widgets.tables import TableView, TextModel

MEANINGS = {
    "group": "Group",
    "subject": "Subject, sampled more than once",
    "time": "Time or visit",
    "replicate": "Replicate, sampled once",
    "other": "Something else",
    "": "Leave out",
}


class NamesDialog(QDialog):
    def __init__(self, names: Sequence[str], parts: Sequence[Part], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Start from the sample names")
        self._names, self._parts = names, parts
        self.model = TextModel()
        self._view = TableView("The new sheet", self.model)
        self._view.horizontalHeader().setStretchLastSection(True)
        self.menus: list[Choice] = []
        rows = form_layout()
        for number, part in enumerate(parts, 1):
            menu = Choice(f"Part {number}", [(text, key) for key, text in MEANINGS.items()])
            menu.select(part.heading)
            menu.activated.connect(self._preview)
            self.menus.append(menu)
            rows.addRow(row((Line(", ".join(dict.fromkeys(part.values))), 1), (menu, 1)))
        self.use_button = button("Use these columns", self.accept, "primary")
        self.use_button.setDefault(True)
        layout = column(
            label("What does each part of the names say?", "heading"),
            rows,
            (self._view, 1),
            row(None, button("Cancel", self.reject), self.use_button),
            spacing=12,
        )
        layout.setContentsMargins(18, 16, 18, 16)
        self.setLayout(layout)
        self.resize(580, 500)
        self._preview()

    def _preview(self) -> None:
        chosen = zip(self._parts, self.menus, strict=True)
        parts = [replace(part, heading=menu.value) for part, menu in chosen]
        self.model.display(sheet_of(self._names, parts))
        self._view.fit_columns(padding=40)
