import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from kairoseq.report.selection import Cutoffs
from kairoseq_gui import theme
from kairoseq_gui.jobs.figures import Paper
from kairoseq_gui.widgets import paper_dialog
from kairoseq_gui.widgets.gene_model import Filter, GeneModel

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def tab(shown):
    tab = shown.window.results.genes
    tab.kinds.setCurrentIndex(0)
    shown.window.results.question.choose("time")
    shown.wait(lambda: tab.overview.up_to_date and tab.trajectory.up_to_date)
    return tab


@pytest.fixture
def genes(tab):
    return tab.list


def test_sorting_is_by_value_and_keeps_each_genes_row(small_result):
    model, table = GeneModel(small_result, "time"), small_result.tests["time"]
    column = model.names.index("logFC")
    model.sort(column, Qt.SortOrder.DescendingOrder)
    assert model.rows()["logFC"].is_monotonic_decreasing
    assert model.gene(0) == table["logFC"].idxmax()
    assert model.index(0, column).data() == f"{table['logFC'].max():.2f}"


def test_repeated_ids_and_annotation_are_searched_as_plain_text(small_result):
    table = small_result.tests["time"].assign(note=None)
    rows = table.index[[3, 8]]
    table.loc[rows, ["gene_id", "note"]] = ["twin", "IL-2 (alpha)"]
    model = GeneModel(replace(small_result, tests={"time": table}), "time")
    for search in ("TWIN", "2 (al"):
        model.filter(Filter(Cutoffs(0.05), search))
        assert list(model.rows().index) == list(rows)


def test_a_pasted_list_accounts_for_every_name(genes, small_result):
    ids, fits = small_result.tests["time"]["gene_id"], small_result.fits
    first, last, faint = ids.iloc[0], ids.iloc[-1], fits[fits["status"] != "ok"].iloc[0]
    genes.subset.choose("significant")
    genes.search.setText(f'"{first.upper()}"\n{last}, {faint["gene_id"]} Xist')
    assert list(genes.model.rows()["gene_id"]) == [first]
    ((told, _),) = genes.account.messages
    assert told.startswith("1 of 4 found") and f"filters: {last}" in told
    assert faint["status"] in told and "not in the study: Xist" in told


def test_a_search_without_a_match_leaves_no_plot_on_show(tab, genes):
    genes.search.setText("no such gene")
    assert tab.trajectory.image is None and genes.model.rowCount() == 0


def test_cutoffs_apply_as_they_are_typed(shown, genes, small_result):
    for line, text in ((genes.fields.fdr_line, "1e-2"), (genes.fields.change_line, "1,5")):
        line.selectAll()
        shown.qtbot.keyClicks(line, text)
    table = small_result.tests["time"]
    expected = table[(table["adj.P.Val"] <= 0.01) & (table["logFC"].abs() >= 1.5)]
    assert 0 < len(expected) < len(small_result.significant("time"))
    assert genes.model.genes() == list(expected.index)
    assert shown.window.results.subtitle.text().startswith(f"{len(expected)} genes at 1% FDR")


@pytest.mark.parametrize("suffix", ["xlsx", "tsv"])
def test_what_is_copied_and_saved_is_what_is_shown(shown, genes, small_result, tmp_path, suffix):
    model = genes.model
    expected = small_result.significant("time").query("logFC > 0").sort_values("logFC")
    genes.subset.choose("up")
    genes.table.sortByColumn(model.names.index("logFC"), Qt.SortOrder.AscendingOrder)
    genes.copy_names()
    assert QApplication.clipboard().text().split() == list(expected["gene_id"]) != []
    shown.paths = [path := tmp_path / f"up.{suffix}"]
    genes.export_table()
    shown.settle()
    written = pd.read_excel(path) if suffix == "xlsx" else pd.read_csv(path, sep="\t")
    headings = [
        model.headerData(at, Qt.Orientation.Horizontal) for at in range(model.columnCount())
    ]
    assert list(written) == headings
    np.testing.assert_allclose(written["log2 FC"], expected["logFC"], rtol=1e-4)


def test_a_genes_values_are_copied_for_prism(tab, genes, small_result):
    tab.copy_values()
    rows = [line.split("\t")[1:] for line in QApplication.clipboard().text().splitlines()[1:]]
    copied = sorted(float(cell) for row in rows for cell in row if cell)
    np.testing.assert_allclose(copied, sorted(small_result.normalised.loc[genes.gene][1:]), 1e-4)


def test_the_volcano_names_a_gene_and_a_click_selects_it_even_if_hidden(
    shown, tab, genes, small_result
):
    view, table = tab.overview, small_result.tests["time"]
    gene = table["logFC"].idxmax()
    genes.search.setText("no such gene")
    shown.wait(lambda: view.up_to_date)
    place = shown.point(view, view.targets.places([gene])[0])
    shown.hover(view, place)
    assert table["gene_id"][gene] in view.hovered.text
    shown.qtbot.mouseClick(view, LEFT, pos=place)
    assert genes.gene == gene


def test_a_drag_lists_the_genes_that_it_encloses(shown, tab, genes, small_result):
    view, change = tab.overview, small_result.tests["time"]["logFC"].sort_values()
    gap = int(np.argmax(np.diff(change[:20])))
    edge = view.targets.places(change.index[gap : gap + 2]).mean(axis=0)
    corner = QPoint(shown.point(view, edge).x(), view.height() - 1)
    shown.qtbot.mousePress(view, LEFT, pos=QPoint(1, 1))
    shown.qtbot.mouseMove(view, corner)
    shown.qtbot.mouseRelease(view, LEFT, pos=corner)
    assert set(genes.model.genes()) == set(change.index[: gap + 1])
    genes.show_all()
    assert genes.model.rowCount() == len(change)


def test_a_step_down_the_table_redraws_both_plots(shown, tab, genes):
    views = (tab.overview, tab.trajectory)
    before = [view.image for view in views]
    shown.qtbot.keyClick(genes.table, Qt.Key.Key_Down)
    shown.wait(lambda: all(view.up_to_date for view in views))
    assert genes.gene == genes.model.gene(1)
    assert all(view.image != image for view, image in zip(views, before, strict=True))


def test_a_figure_is_saved_light_and_at_the_stated_size(shown, tab, tmp_path, monkeypatch):
    theme.apply("Dark")
    shown.wait(lambda: tab.overview.up_to_date)
    assert tab.overview.image.pixelColor(0, 0).name() == theme.DARK.card
    monkeypatch.setattr(paper_dialog, "ask_paper", lambda _: Paper((4, 3), 100))
    shown.paths = [tmp_path / "volcano.png"]
    tab.overview.export()
    shown.settle()
    saved = QImage(str(tmp_path / "volcano.png"))
    assert (saved.pixelColor(0, 0).name(), saved.size().toTuple()) == ("#ffffff", (400, 300))


def test_a_cluster_leads_to_its_genes(shown, genes, small_result):
    page, clusters = shown.window.results, small_result.tables["clusters"]
    page.clusters.index.setCurrentRow(1)
    page.clusters.genes_button.click()
    assert set(genes.model.genes()) == set(clusters.index[clusters["cluster"] == 2])


def test_a_bar_of_a_figure_leads_to_the_genes_that_it_counts(shown, genes, small_result):
    page = shown.window.results
    page.turn_to(page.found)
    page.found.index.setCurrentRow([chart.name for chart in page.found.charts].index("changes"))
    shown.wait(lambda: page.found.figure.up_to_date)
    bars = page.found.figure.targets.areas[0]
    at = np.argmax(bars.edges[:, 3] - bars.edges[:, 1])
    middle = shown.point(page.found.figure, bars.edges[at].reshape(2, 2).mean(axis=0))
    shown.qtbot.mouseClick(page.found.figure, LEFT, pos=middle)
    expected = small_result.significant(bars.links[at].question).query("logFC > 0")
    assert genes.isVisible() and genes.model.genes() == list(expected.index) != []


def test_every_figure_is_drawn(shown, tab):
    page = shown.window.results

    def drawn(view):
        shown.wait(lambda: view.up_to_date or view.message != "Drawing…")
        return view.image is not None

    for kind in range(tab.kinds.count()):
        tab.kinds.setCurrentIndex(kind)
        assert drawn(tab.overview), tab.overview.message
    for holder, gallery in ((page.found, page.found), (page.trust, page.trust.gallery)):
        page.turn_to(holder)
        assert gallery.charts
        for position in range(len(gallery.charts)):
            gallery.index.setCurrentRow(position)
            assert drawn(gallery.figure), gallery.figure.message


def test_results_say_when_the_design_has_moved_on(shown):
    warning = shown.window.results.outdated
    assert not warning.isVisible()
    shown.session.set_options(fdr=0.2)
    assert warning.isVisible()
    shown.session.set_options(fdr="0.05")
    assert not warning.isVisible()


def test_results_say_when_a_file_was_changed_behind_them(shown, small_study):
    before = small_study.samples.stat()
    os.utime(small_study.samples, (before.st_atime, before.st_mtime + 5))
    shown.session.refresh()
    shown.settle()
    assert shown.window.results.outdated.isVisible()
