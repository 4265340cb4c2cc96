"""Copying, in such a way that a spreadsheet keeps names as text."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication

if TYPE_CHECKING:
    import pandas as pd


def copy_table(table: "pd.DataFrame") -> None:
    from kairoseq.report.spreadsheet import clipboard_table

    _put(*clipboard_table(table))


def copy_names(names: Iterable[str]) -> None:
    from kairoseq.report.spreadsheet import clipboard_names

    _put(*clipboard_names(names))


def _put(text: str, html: str) -> None:
    data = QMimeData()
    data.setText(text)
    data.setHtml(html)
    QApplication.clipboard().setMimeData(data)
