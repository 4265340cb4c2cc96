"""Step 4: the genes that were found, their clusters, and whether to trust them."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QStackedWidget, QTabBar

from kairoseq_gui import dialogs
from kairoseq_gui.documents import Documents
from kairoseq_gui.jobs import figures
from kairoseq_gui.jobs.child import Resident
from kairoseq_gui.jobs.figures import Overview
from kairoseq_gui.pages.clusters import ClustersTab
from kairoseq_gui.pages.gallery import Gallery
from kairoseq_gui.pages.genes import GenesTab
from kairoseq_gui.pages.page import Page
from kairoseq_gui.session import Session
from kairoseq_gui.widgets.basics import (
    Choice,
    button,
    column,
    label,
    menu_button,
    panel,
    row,
)
from kairoseq_gui.wording import counted
from kairoseq_gui.worker import Job

if TYPE_CHECKING:
    from kairoseq.results import Results

TABS = ("Genes", "Figures", "Clusters", "Diagnostics")
PLOTS_FIRST_MILLISECONDS = 200  # the plots on view are drawn before the other tabs are filled
NO_CLUSTERS = "Too few genes are significant to form clusters."
OUTDATED = "The data or design has changed since these results. Run again to update them."


class ResultsPage(Page):
    _results: "Results"

    def __init__(self, session: Session, documents: Documents) -> None:
        super().__init__("Results")
        self._session = session
        self._listing: Job | None = None
        self._methods = ""
        viewer = session.viewer
        self.genes, self.clusters = GenesTab(viewer), ClustersTab(viewer)
        self.found, self.trust = Gallery("Figures", viewer), Gallery("Diagnostics", viewer)
        self.question = Choice("Question")
        self.outdated = label(OUTDATED, "warning", wrap=True)
        self.tabs, self._stack = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.tabs.setAccessibleName("Views of the results")
        self.tabs.setUsesScrollButtons(False)
        for title, tab in zip(
            TABS, (self.genes, self.found, self.clusters, self.trust), strict=True
        ):
            self.tabs.addTab(title)
            self._stack.addWidget(tab)
        policy = self.question.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.question.setSizePolicy(policy)
        bar = row(self.tabs, (self.question, 1), spacing=10)
        self._body = panel(column(self.outdated, bar, (self._stack, 1), spacing=10))
        self._empty = label("Run an analysis, or open a saved one.", "muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        exports: dict[str, Callable[[], object]] = {
            "Export &Table as Shown…": self.genes.export_table,
            "Export All Tables to E&xcel…": documents.export_workbook,
            "Export &Volcano Plot…": self.genes.volcano.export,
            "Export &Gene Trajectory…": self.genes.trajectory.export,
            "Export C&luster Profiles…": self.clusters.figure.export,
            "Export Re&port…": documents.export_report,
            "&Copy Gene List": self.genes.copy_genes,
            "Copy &Methods Paragraph": self.copy_methods,
            "Copy &Equivalent Command": partial(documents.copy_command, of_results=True),
        }
        self.exports = menu_button("Export", exports)
        self._buttons = [
            self.exports,
            button("Open report", documents.open_report),
            button("Save", documents.save, "primary"),
        ]
        self.arrange(self._buttons, (self._body, 1), (self._empty, 1))
        self.question.activated.connect(self._show_question)
        self.clusters.chosen.connect(self._show_cluster)
        self.tabs.currentChanged.connect(self._stack.setCurrentIndex)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        for signal in (self.found.index.currentRowChanged, self.trust.index.currentRowChanged):
            signal.connect(self._show_heading)
        self.tabs.currentChanged.connect(self._show_heading)
        session.outcome_changed.connect(self._load)
        session.loaded.connect(self.genes.search.clear)
        session.changed.connect(self._show_freshness)
        self._load()

    def start_search(self) -> None:
        self.tabs.setCurrentIndex(TABS.index("Genes"))
        self.genes.search.setFocus()
        self.genes.search.selectAll()

    def copy_methods(self) -> None:
        QApplication.clipboard().setText(self._methods)
        dialogs.announce(self, "Copied the methods paragraph")

    def _load(self) -> None:
        outcome, viewer = self._session.outcome, self._session.viewer
        viewer.cancel(self._listing)
        self._body.setVisible(outcome is not None)
        self._empty.setVisible(outcome is None)
        for each in self._buttons:
            each.setEnabled(outcome is not None)
        if not outcome:
            self.subtitle.setText("")
            return
        from kairoseq.report.lookup import count_significant, main_question

        self._results = results = outcome.result
        for gallery in (self.found, self.trust):
            gallery.load(results, ())
        self.clusters.load(results, None, "Drawing…")
        self.genes.load(results)
        self.question.offer(
            (f"{results.questions[name].text}  ({count_significant(results, name).total:,})", name)
            for name in results.tests | results.contrasts
        )
        self.question.choose(main_question(results))
        self.tabs.setCurrentIndex(0)
        self._show_freshness()
        fail = partial(dialogs.tell_failure, self)
        job = Job(figures.overview, (Resident(results),), self._show_overview, fail)
        self._listing = job
        QTimer.singleShot(PLOTS_FIRST_MILLISECONDS, self, lambda: viewer.submit(job))

    def _show_overview(self, overview: Overview) -> None:
        results, charts = self._results, {chart.name: chart for chart in overview.charts}
        self.clusters.load(results, charts.pop("clusters", None), NO_CLUSTERS)
        charts.pop("volcano", None)  # beside the table already
        for gallery, section in ((self.found, "found"), (self.trust, "trust")):
            gallery.load(results, [chart for chart in charts.values() if chart.section == section])
        self.trust.notices.display(warnings=overview.flags, notes=results.warnings)
        notes = len(self.trust.notices.messages)
        title = f"Diagnostics ({counted(notes, 'note')})" if notes else "Diagnostics"
        self.tabs.setTabText(TABS.index("Diagnostics"), title)
        self._methods = overview.methods

    def _show_freshness(self) -> None:
        self.outdated.setVisible(not self._session.outcome_is_current)

    def _show_question(self) -> None:
        for tab in (self.genes, self.found, self.trust):
            tab.display(self.question.value)
        self._show_heading()

    def _show_heading(self) -> None:
        from kairoseq.report.lookup import count_significant

        results, name, tab = self._results, self.question.value, self._stack.currentWidget()
        chart = tab.chart if isinstance(tab, Gallery) else None
        asks = tab is self.genes or bool(chart and chart.per_question)
        self.question.setVisible(asks)
        level = f"{results.settings.fdr * 100:g}% FDR"
        if asks and name in results.questions:
            found = count_significant(results, name)
            text = f"{counted(found.total, 'gene')} significant at {level}"
            text += f": {found.up:,} up and {found.down:,} down." if found.total else "."
        else:
            tested = counted(len(results.normalised), "gene")
            text = f"{tested} tested in {counted(len(results.samples), 'sample')}, at {level}."
        self.subtitle.setText(text)

    def _show_cluster(self, number: int) -> None:
        self.genes.search.clear()
        self.genes.subset.choose(number)
        self.tabs.setCurrentIndex(TABS.index("Genes"))
        self.genes.table.setFocus()
