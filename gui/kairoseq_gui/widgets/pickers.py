"""Controls that hold several things: ticked names, and chosen files."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QWidget

from kairoseq_gui import dialogs
from kairoseq_gui.widgets.basics import (
    Choice,
    Line,
    button,
    clear,
    column,
    panel,
    row,
    without_mnemonic,
)


class Ticks(Choice):
    """A menu in which several names can be ticked. They keep the order of their ticking."""

    edited = Signal()

    def __init__(self, name: str, unset: str) -> None:
        super().__init__(name)
        self.names: Sequence[str] = ()
        self._unset, self._menu = unset, QMenu(self)
        self.select(())

    def select(self, value: Sequence[str]) -> None:
        self.offer([(", ".join(value) or self._unset, tuple(value))])

    def tick(self, name: str) -> None:
        others = [each for each in self.value if each != name]
        self.select(others if name in self.value else [*others, name])
        self.edited.emit()

    def showPopup(self) -> None:
        self._menu.clear()
        for name in dict.fromkeys([*self.names, *self.value]):
            action = self._menu.addAction(without_mnemonic(name), partial(self.tick, name))
            action.setCheckable(True)
            action.setChecked(name in self.value)
        self._menu.popup(self.mapToGlobal(self.rect().bottomLeft()))


class Files(QWidget):
    edited = Signal()

    def __init__(self, name: str, several: bool) -> None:
        super().__init__()
        self._name, self._several = name, several
        self._paths: tuple[Path, ...] = ()
        self._rows = column(spacing=0)
        self._choose_button = button("Choose…", self._choose)
        self.setLayout(column(self._rows, row(self._choose_button, None), spacing=0))

    @property
    def value(self) -> tuple[Path, ...] | Path | None:
        return self._paths if self._several else next(iter(self._paths), None)

    def select(self, value: Sequence[Path] | Path | None) -> None:
        paths = (value,) if isinstance(value, Path) else tuple(value or ())
        if paths == self._paths:
            return
        self._paths = paths
        clear(self._rows)
        for path in paths:
            remove = button("Remove", partial(self._remove, path), "link")
            self._rows.addWidget(panel(row((Line(path.name), 1), remove, spacing=0)))
        self._choose_button.setVisible(self._several or not paths)
        self._choose_button.setText("Add another…" if paths else "Choose…")

    def _choose(self) -> None:
        if chosen := dialogs.ask_open_paths(self, self._name, many=self._several):
            self.select(list(dict.fromkeys([*self._paths, *chosen])))
            self.edited.emit()

    def _remove(self, path: Path) -> None:
        self.select([each for each in self._paths if each != path])
        self.edited.emit()
