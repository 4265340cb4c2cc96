"""Asks at what size a figure is to be saved, and remembers the answer."""

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QDialog, QSpinBox, QWidget

from kairoseq_gui.jobs.figures import Paper
from kairoseq_gui.widgets.basics import Choice, button, column, label, row
from kairoseq_gui.widgets.settings_form import form_layout

MM_PER_INCH = 25.4
SIZES = [
    ("As in the report", None),
    ("One column of a journal", (89, 75)),
    ("Two columns of a journal", (183, 110)),
    ("A slide", (254, 143)),
    ("Another size", ()),
]


class PaperDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save the figure")
        self.sizes = Choice("Size", SIZES)
        self.sides = tuple(QSpinBox(minimum=40, maximum=600, suffix=" mm") for _ in range(2))
        self.dpi = QSpinBox(minimum=72, maximum=1200, singleStep=100, suffix=" dpi")
        self._rows = form_layout()
        titles = ("Size", "Width", "Height", "Resolution")
        for title, control in zip(titles, (self.sizes, *self.sides, self.dpi), strict=True):
            control.setAccessibleName(title)
            self._rows.addRow(label(title), control)
        save = button("Save…", self.accept, "primary")
        save.setDefault(True)
        note = label("In SVG and PDF the text stays editable.", "help")
        layout = column(self._rows, note, None, row(None, button("Cancel", self.reject), save))
        layout.setContentsMargins(18, 18, 18, 16)
        self.setLayout(layout)
        self.resize(380, 240)
        size, *numbers = map(int, str(QSettings().value("paper", "0 89 75 300")).split())
        for box, number in zip((*self.sides, self.dpi), numbers, strict=True):
            box.setValue(number)
        self.sizes.setCurrentIndex(size)
        self.sizes.activated.connect(self._follow_size)
        self._follow_size()

    @property
    def paper(self) -> Paper:
        width, height = (side.value() / MM_PER_INCH for side in self.sides)
        return Paper(None if self.sizes.value is None else (width, height), self.dpi.value())

    def accept(self) -> None:
        numbers = (self.sizes.currentIndex(), *(box.value() for box in (*self.sides, self.dpi)))
        QSettings().setValue("paper", " ".join(map(str, numbers)))
        super().accept()

    def _follow_size(self) -> None:
        for at, side in enumerate(self.sides):
            self._rows.setRowVisible(side, self.sizes.value is not None)
            side.setEnabled(self.sizes.value == ())
            if self.sizes.value:
                side.setValue(self.sizes.value[at])


def ask_paper(parent: QWidget) -> Paper | None:
    dialog = PaperDialog(parent)
    dialog.deleteLater()
    return dialog.paper if dialog.exec() else None
