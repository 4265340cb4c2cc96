import os

import pandas as pd
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from kairoseq_gui.pages.names_dialog import NamesDialog
from kairoseq_gui.state import Table
from kairoseq_gui.widgets.sheet_editor import SheetEditor


def drop(widget, path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    how = (
        Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        Qt.KeyboardModifier.NoModifier,
    )
    QApplication.sendEvent(widget, QDragEnterEvent(QPointF(5, 5), *how))
    QApplication.sendEvent(widget, QDropEvent(QPointF(5, 5), *how))


def problems(card):
    return [text for text, kind in card.notices.messages if kind == "problem"]


def test_dropped_files_are_previewed_and_their_columns_guessed(app, small_study):
    page = app.window.data
    drop(page.counts, small_study.counts[0])
    drop(page.sheet, small_study.samples)
    app.settle()
    assert page.counts_model.table.rows[0] == tuple(
        small_study.counts[0].read_text().splitlines()[1].split("\t")
    )
    assert page.editor.table.header == ("sample", "subject", "group", "time")
    roles = app.window.design.form.roles
    assert {role: menu.value for role, menu in roles.items()} == {role: role for role in roles}
    assert app.session.runnable


def test_a_problem_appears_beside_its_file_and_goes_once_mended(app, small_study, tmp_path):
    page, counts = app.window.data, tmp_path / "counts.tsv"
    table = pd.read_csv(small_study.counts[0], sep="\t")
    table.assign(**{table.columns[1]: -1}).to_csv(counts, sep="\t", index=False)
    app.choose_files([counts], small_study.samples)
    assert "negative" in problems(page.counts)[0]
    assert not problems(page.sheet)
    assert not app.window.design.run_button.isEnabled()

    table.to_csv(counts, sep="\t", index=False)
    os.utime(counts, (0, counts.stat().st_mtime + 5))
    app.session.refresh()
    app.settle()
    assert not problems(page.counts)
    assert app.window.design.run_button.isEnabled()


def test_unreadable_files_are_refused_each_in_its_place(app, tmp_path):
    (tmp_path / "counts.bin").write_bytes(bytes(range(256)))
    app.choose_files([tmp_path / "counts.bin"], tmp_path / "gone.csv")
    assert "counts.bin" in problems(app.window.data.counts)[0]
    assert "gone.csv" in problems(app.window.data.sheet)[0]


def test_a_sheet_started_from_the_names_is_saved_and_analysed(
    app, small_study, small_result, tmp_path
):
    page = app.window.data
    app.choose_files(small_study.counts)
    page.start_button.click()
    page.findChild(NamesDialog).use_button.click()
    app.settle()
    sheet = pd.read_csv(small_study.samples, sep="\t")
    QApplication.clipboard().setText(
        sheet[["subject", "time", "group"]].to_csv(sep="\t", index=False)
    )
    page.editor.paste()
    app.session.set_options(bootstraps=10)
    app.paths = [tmp_path / "typed.tsv"]
    result = app.run()
    pd.testing.assert_frame_equal(result.tests["time"], small_result.tests["time"])
    assert app.session.draft.samples == tmp_path / "typed.tsv"


def test_edits_are_not_lost_to_another_sheet_unasked(study, small_study):
    editor, original = study.window.data.editor, small_study.samples.read_bytes()
    editor.model().setData(editor.model().index(0, 1), "someone")
    study.answers = [None]
    study.window.data.sheet.dropped.emit([small_study.samples])
    study.settle()
    assert editor.table.rows[0][1] == "someone"
    assert small_study.samples.read_bytes() == original


def test_fill_down_undo_and_redo(qtbot):
    editor = SheetEditor()
    actions = {action.text(): action for action in editor.actions()}
    before = Table(("id", "arm"), (("a", "x"), ("b", ""), ("c", "")))
    editor.display(before)
    editor.selectColumn(1)
    actions["Fill down"].trigger()
    filled = editor.table
    assert [arm for _, arm in filled.rows] == ["x", "x", "x"]
    actions["Undo"].trigger()
    assert editor.table == before
    actions["Redo"].trigger()
    assert editor.table == filled


def test_fill_down_from_one_cell_stops_at_the_next_value(qtbot):
    editor = SheetEditor()
    editor.display(Table(("arm",), (("x",), ("",), ("",), ("y",), ("",))))
    editor.setCurrentIndex(editor.model().index(0, 0))
    editor.fill_down()
    assert [arm for (arm,) in editor.table.rows] == ["x", "x", "x", "y", ""]


def test_a_sample_that_the_sheet_lacks_is_offered_a_row(app, small_study, tmp_path):
    page, sheet = app.window.data, pd.read_csv(small_study.samples, sep="\t", dtype=str)
    sheet.drop(index=4).to_csv(tmp_path / "short.csv", index=False)
    app.choose_files(small_study.counts, tmp_path / "short.csv")
    assert page.rows_button.isVisible() and sheet["sample"][4] in page.rows_button.text()
    page.rows_button.click()
    app.settle()
    assert page.editor.table.rows[-1] == (sheet["sample"][4], sheet["subject"][4], "", "")
    assert not page.rows_button.isVisible()


def test_problems_come_and_go_without_moving_the_cell_being_edited(study):
    editor = study.window.data.editor
    study.window.activateWindow()
    study.wait(study.window.isActiveWindow)
    editor.setFocus()
    cell = editor.model().index(len(editor.table.rows) - 3, 3)
    editor.scrollToBottom()
    value, places = cell.data(), []
    for text, refused in (("", True), (value, False)):
        places.append(editor.mapTo(study.window, editor.visualRect(cell).topLeft()))
        editor.model().setData(cell, text)
        study.settle()
        study.qtbot.wait(20)
        assert bool(problems(study.window.data.sheet)) == refused
        assert editor.mapTo(study.window, editor.visualRect(cell).topLeft()) == places[-1]
        editor.scrollToBottom()
