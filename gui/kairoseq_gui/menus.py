"""The menu bar, and with it every keyboard shortcut."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSettings
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox

from kairoseq.version import __version__
from kairoseq_gui import dialogs, theme
from kairoseq_gui.documents import recent_paths
from kairoseq_gui.widgets.basics import without_mnemonic
from kairoseq_gui.window import PLANNING, STEPS, MainWindow

Key = QKeySequence.StandardKey
ABOUT = (
    f"kairoseq {__version__}\n\nDifferential expression for RNA-seq time courses with repeated "
    "measures.\n\nMIT licence. Uses Qt through PySide6, under the LGPL version 3."
)


def appearance() -> str:
    saved = QSettings().value("appearance")
    return str(saved) if saved in theme.APPEARANCES else "System"


class Menus:
    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._conditions: dict[QAction, Callable[[], object]] = {}
        bar, session = window.menuBar(), window.session
        self._file(bar.addMenu("&File"))
        self._analysis(bar.addMenu("&Analysis"))
        self._results(bar.addMenu("&Results"))
        self._view(bar.addMenu("&View"))
        about = partial(dialogs.tell, window, ABOUT, QMessageBox.Icon.Information)
        help_menu = bar.addMenu("&Help")
        self._add(help_menu, "&Manual", window.show_manual, Key.HelpContents)
        self._add(help_menu, "&About kairoseq", about)
        tasks = (session.analysis.changed, window.power.task.changed)
        for signal in (session.changed, session.outcome_changed, *tasks):
            signal.connect(lambda: self._enable())
        self._enable()

    def _file(self, menu: QMenu) -> None:
        window, documents = self._window, self._window.documents
        add = partial(self._add, menu)

        def has_work() -> bool:
            return bool(window.session.draft.inputs.paths or window.session.outcome)

        add("&New", documents.new, Key.New)
        add("&Open…", documents.choose, Key.Open)
        recent = menu.addMenu("Open &Recent")
        recent.aboutToShow.connect(lambda: self._list_recent(recent))
        add("Open the &Example", documents.open_example, "Ctrl+E")
        menu.addSeparator()
        add("&Save", documents.save, Key.Save, has_work)
        add("Save &As…", partial(documents.save, elsewhere=True), "Ctrl+Shift+S", has_work)
        menu.addSeparator()
        add("&Quit", window.close, "Ctrl+Q")

    def _analysis(self, menu: QMenu) -> None:
        window, session = self._window, self._window.session
        add = partial(self._add, menu)

        def on_data_page(choose: Callable[[], None]) -> None:
            window.go_to(window.data)
            choose()

        add("Choose &Counts…", partial(on_data_page, window.data.choose_counts))
        add("Choose &Sample Sheet…", partial(on_data_page, window.data.choose_sheet))
        menu.addSeparator()
        add("&Run", window.run, "Ctrl+R", lambda: session.runnable)
        tasks = (session.analysis, window.power.task)
        add("Ca&ncel", window.cancel, Key.Cancel, lambda: any(task.running for task in tasks))
        menu.addSeparator()
        copy = window.documents.copy_command
        add("Copy &Equivalent Command", copy, None, lambda: session.study.summary)

    def _results(self, menu: QMenu) -> None:
        window = self._window

        def find() -> None:
            window.go_to(window.results)
            window.results.start_search()

        self._add(menu, "&Find Gene", find, Key.Find, self._has_results)
        report = window.documents.open_report
        self._add(menu, "Open &Report", report, "Ctrl+Shift+B", self._has_results)
        menu.addSeparator()
        for action in window.results.exports.menu().actions():
            menu.addAction(action)
            self._conditions[action] = self._has_results

    def _view(self, menu: QMenu) -> None:
        window = self._window
        for position, title in enumerate((*STEPS, PLANNING)):
            go = partial(window.go_to, window.all_pages[position])
            self._add(menu, title, go, f"Ctrl+{position + 1}")
        menu.addSeparator()
        choices = menu.addMenu("&Appearance")
        group = QActionGroup(choices)
        for name in theme.APPEARANCES:
            action = self._add(choices, f"&{name}", partial(self._set_appearance, name))
            action.setCheckable(True)
            action.setChecked(name == appearance())
            group.addAction(action)

    def _list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_paths():
            self._add(menu, without_mnemonic(str(path)), partial(self._window.documents.open, path))
        if menu.isEmpty():
            menu.addAction("Nothing yet").setEnabled(False)

    def _set_appearance(self, name: str) -> None:
        QSettings().setValue("appearance", name)
        theme.apply(name)

    def _has_results(self) -> bool:
        return self._window.session.outcome is not None

    def _add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        keys: Key | str | None = None,
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = menu.addAction(text)
        action.triggered.connect(lambda: act())
        if keys:
            action.setShortcut(QKeySequence(keys))
        if when:
            self._conditions[action] = when
        return action

    def _enable(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))
