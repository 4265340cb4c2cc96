"""Step 5: what was found, and whether to trust it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QStackedWidget, QWidget

from kairoseq.words import counted
from kairoseq_gui import dialogs
from kairoseq_gui.documents import Documents
from kairoseq_gui.jobs import figures
from kairoseq_gui.jobs.child import Resident
from kairoseq_gui.jobs.figures import Overview
from kairoseq_gui.pages.clusters import ClustersTab
from kairoseq_gui.pages.gallery import Gallery
from kairoseq_gui.pages.genes import GenesTab
from kairoseq_gui.pages.page import Page
from kairoseq_gui.pages.parts import PartsTab
from kairoseq_gui.pages.pathways import PathwaysTab
from kairoseq_gui.pages.trust import TrustTab
from kairoseq_gui.session import Session
from kairoseq_gui.widgets.basics import (
    Choice,
    Line,
    button,
    column,
    label,
    menu_button,
    panel,
    row,
    tab_bar,
)
from kairoseq_gui.worker import Job

if TYPE_CHECKING:
    from kairoseq.report.marks import Link
    from kairoseq.report.targets import Hit
    from kairoseq.results import Results

PLOTS_FIRST_MILLISECONDS = 200  # the plots on view are drawn before the other tabs are filled
NO_CLUSTERS = "Too few are significant to form clusters."
PROPORTIONS = "Proportions of cells"
OUTDATED = "The data or design has changed since these results. Run again to update them."


class ResultsPage(Page):
    _results: "Results"

    def __init__(self, session: Session, documents: Documents) -> None:
        super().__init__("Results")
        self._session = session
        self._listing: Job | None = None
        self._methods = ""
        viewer = session.viewer
        self.parts, self.genes, self.pathways = (
            PartsTab(viewer),
            GenesTab(viewer),
            PathwaysTab(viewer),
        )
        self.found, self.clusters = Gallery("Figures", viewer), ClustersTab(viewer)
        self.trust = TrustTab(viewer)
        tabs: dict[str, QWidget] = {
            "All parts": self.parts,
            "Genes": self.genes,
            "Pathways": self.pathways,
            "Figures": self.found,
            "Clusters": self.clusters,
            "Can I trust it?": self.trust,
        }
        self.tabs, self._stack = tab_bar("Views of the results", tabs), QStackedWidget()
        for tab in tabs.values():
            self._stack.addWidget(tab)
        self.part, self.question = Choice("Part"), Choice("Question")
        self.answer = Line(kind="muted")  # to the question on the last tab
        self.outdated = label(OUTDATED, "warning", wrap=True)
        menus = row((self.part, 1), (self.question, 3))
        self._body = panel(
            column(
                self.outdated,
                row(self.tabs, (self.answer, 99), None, spacing=0),
                menus,
                (self._stack, 1),
            )
        )
        self._empty = label("Run an analysis, or open a saved one.", "muted")
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        exports: dict[str, Callable[[], object]] = {
            "&Table as Shown…": lambda: self._lister.list.export_table(),
            "All Tables for E&xcel…": documents.export_workbook,
            "Re&port…": documents.export_report,
            "Copy the &Listed Names": lambda: self._lister.list.copy_names(),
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
        self.part.activated.connect(self._show_part)
        self.question.activated.connect(self._show_question)
        self.parts.chosen.connect(self._open_part)
        self.tabs.currentChanged.connect(self._stack.setCurrentIndex)
        self.tabs.currentChanged.connect(self._show_heading)
        for tab in (self.clusters, self.pathways):
            tab.chosen.connect(self.follow)
        for tab in (self.found, self.trust.gallery, self.clusters):
            tab.index.currentRowChanged.connect(self._show_heading)
            tab.figure.picked.connect(self._follow_hit)
        for tab in (self.genes, self.pathways):
            tab.sought_in_parts.connect(partial(self._seek_in_parts, tab))
            tab.list.changed.connect(self._show_heading)
            session.loaded.connect(tab.list.search.clear)
        session.outcome_changed.connect(self._load)
        session.changed.connect(self._show_freshness)
        self._load()

    def turn_to(self, tab: QWidget) -> None:
        self.tabs.setCurrentIndex(self._stack.indexOf(tab))

    def start_search(self) -> None:
        self.turn_to(self._lister)
        self._lister.list.search.setFocus()
        self._lister.list.search.selectAll()

    def copy_methods(self) -> None:
        QApplication.clipboard().setText(self._methods)
        dialogs.announce(self, "Copied the methods paragraph")

    def follow(self, link: "Link") -> None:
        """List the genes that a cluster, a pathway or a part of a figure stands for."""
        from kairoseq.report.selection import linked_rows

        if link.question:
            self.question.choose(link.question)
        if link.genes is None:
            self.genes.list.fields.reset(self._results.settings.fdr)  # as the figure counted them
            self.genes.list.narrow("", None, link.direction or "significant")
        else:
            self.genes.list.narrow(link.title, linked_rows(self._results, link))
        self.turn_to(self.genes)
        self.genes.list.table.setFocus()

    @property
    def _lister(self) -> GenesTab:
        return self.pathways if self._stack.currentWidget() is self.pathways else self.genes

    def _follow_hit(self, hit: "Hit") -> None:
        if hit.link:
            self.follow(hit.link)
        elif hit.gene is not None:
            self.turn_to(self.genes)
            self.genes.list.reveal(hit.gene)

    def _offer_tab(self, tab: QWidget, offered: object) -> None:
        self.tabs.setTabVisible(self._stack.indexOf(tab), bool(offered))
        self.tabs.setIconSize(self.tabs.iconSize())  # or Qt leaves a gap where the tab was

    def _load(self) -> None:
        outcome = self._session.outcome
        self._session.viewer.cancel(self._listing)
        self._body.setVisible(outcome is not None)
        self._empty.setVisible(outcome is None)
        for each in self._buttons:
            each.setEnabled(outcome is not None)
        if not outcome:
            self.subtitle.setText("")
            return
        from kairoseq.parts import PartResults

        whole, parts = outcome.result, [("", outcome.result)]
        if split := isinstance(whole, PartResults):
            parts = list(whole.parts.items())
            parts += [(PROPORTIONS, whole.proportions)] if whole.proportions else []
            self.parts.load(whole)
        # By position, since results cannot be compared for equality.
        self._parts = [results for _, results in parts]
        self.part.offer((name, at) for at, (name, _) in enumerate(parts))
        self.question.offer(())
        self.part.choose(0)
        self._offer_tab(self.parts, split)
        self.turn_to(self.genes)
        if split:
            self._seek_in_parts(self.genes)
        self._show_freshness()

    def _seek_in_parts(self, tab: GenesTab) -> None:
        listing = tab.list
        if listing.gene is not None:
            name = listing.results.fits.at[listing.gene, "gene_id"]
            self.parts.show_across(name, of_sets=tab is self.pathways)
        self.turn_to(self.parts)

    def _open_part(self, name: str, question: str) -> None:
        self.part.choose(self.part.findText(name))
        if question in self._results.questions:
            self.question.choose(question)
        self.turn_to(self.genes)

    def _show_part(self) -> None:
        from kairoseq.report.lookup import main_question

        viewer, asked = self._session.viewer, self.question.value
        self._results = results = self._parts[self.part.value]
        assert self._session.outcome
        self._session.outcome.viewed = results
        self.genes.load(results)
        for tab in (self.genes, self.pathways):
            tab.parts_button.setVisible(self.part.currentText() not in ("", PROPORTIONS))
        noun = results.units.feature
        self.tabs.setTabText(self._stack.indexOf(self.genes), f"{noun}s".capitalize())
        self._offer_tab(self.pathways, results.sets)
        if results.sets:
            self.pathways.load(results)
        for gallery in (self.found, self.trust.gallery):
            gallery.load(results, ())
        self.clusters.load(results, None, "Drawing…")
        self.trust.display(None)
        self.answer.setText("")
        found = {
            name: len(results.significant_rows(name)) for name in results.tests | results.contrasts
        }
        self.question.offer(
            (
                f"{results.questions[name].text}  ({counted(number, noun)})",
                name,
            )
            for name, number in found.items()
        )
        self.question.choose(asked if asked in results.questions else main_question(results))
        viewer.cancel(self._listing)
        fail = partial(dialogs.tell_failure, self)
        self._listing = job = Job(figures.overview, (Resident(results),), self._show_overview, fail)
        QTimer.singleShot(PLOTS_FIRST_MILLISECONDS, self, lambda: viewer.submit(job))

    def _show_overview(self, overview: Overview) -> None:
        results, charts = self._results, {chart.name: chart for chart in overview.charts}
        self.clusters.load(results, charts.pop("clusters", None), NO_CLUSTERS)
        others = [chart for name, chart in charts.items() if name not in ("volcano", "ma")]
        for gallery, section in ((self.found, "found"), (self.trust.gallery, "trust")):
            gallery.load(results, [chart for chart in others if chart.section == section])
        self.trust.display(overview, results.warnings)
        self.answer.setText(overview.verdict[0])
        self._methods = overview.methods

    def _show_freshness(self) -> None:
        self.outdated.setVisible(not self._session.outcome_is_current)

    def _show_question(self) -> None:
        for tab in (self.genes, self.found, self.trust.gallery):
            tab.display(self.question.value)
        if self._results.sets:
            self.pathways.display(self.question.value)

    def _show_heading(self) -> None:
        if not self._session.outcome:
            return
        results, tab = self._results, self._stack.currentWidget()
        gallery = self.trust.gallery if tab is self.trust else tab
        self.answer.setVisible(tab not in (self.parts, self.trust))
        self.part.setVisible(self.part.itemText(0) != "" and tab is not self.parts)
        self.question.setVisible(
            isinstance(tab, GenesTab) or (isinstance(gallery, Gallery) and gallery.asks)
        )
        if isinstance(tab, GenesTab) and tab.list.question:
            self.subtitle.setText(tab.list.tally())
        elif tab is self.parts:
            self.subtitle.setText(
                f"{counted(self.parts.model.rowCount(), 'part')}, each analysed by itself."
            )
        else:
            tested = counted(len(results.normalised), results.units.feature)
            self.subtitle.setText(f"{tested} tested in {counted(len(results.samples), 'sample')}.")
