"""The two cut-offs of a list, which apply as they are typed."""

from math import inf

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from kairoseq_gui.widgets.basics import label, row, tooltip

NO_NEW_TEST = (
    "Hides smaller changes. It tests nothing anew: for that, set “Least log2 change” under the "
    "design's advanced options."
)


class CutoffFields(QWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.fdr, self.log2_change = 1.0, 0.0
        self.fdr_line, self.change_line = QLineEdit(), QLineEdit()
        self.change_line.setToolTip(tooltip(NO_NEW_TEST))
        self.fdr_line.setAccessibleName("Largest adjusted p-value")
        self.change_line.setAccessibleName("Least absolute log2 fold change")
        for line in (self.fdr_line, self.change_line):
            line.setMinimumWidth(48)
            line.textEdited.connect(self._read)
            line.editingFinished.connect(self._write)
        self.setLayout(
            row(label("FDR ≤"), self.fdr_line, label(" |log2 FC| ≥"), self.change_line, spacing=6)
        )

    def reset(self, fdr: float) -> None:
        self.fdr, self.log2_change = fdr, 0.0
        self._write()

    def _read(self) -> None:
        """Half a number, such as "1e-", leaves the last whole one in force."""
        self.fdr = _number(self.fdr_line.text(), 1, self.fdr)
        self.log2_change = _number(self.change_line.text() or "0", inf, self.log2_change)
        self.edited.emit()

    def _write(self) -> None:
        self.fdr_line.setText(f"{self.fdr:g}")
        self.change_line.setText(f"{self.log2_change:g}")


def _number(text: str, most: float, otherwise: float) -> float:
    try:
        number = float(text.replace(",", ".").removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        return otherwise
    return number if 0 <= number <= most else otherwise
