import subprocess
import sys

import pandas as pd
from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtWidgets import QApplication, QLabel, QWidget

MARKUP = "<b>x</b>&amp;"


def test_the_window_is_built_without_the_numerical_libraries():
    script = "import sys, kairoseq_gui.menus; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_every_page_fits_a_small_screen(shown):
    shown.window.data.counts.options.open()
    for page in shown.window.all_pages:
        shown.window.go_to(page)
        needed = shown.window.minimumSizeHint()
        assert needed.width() <= 960 and needed.height() <= 640


def test_the_users_text_is_never_taken_for_markup(app, small_study, tmp_path):
    sheet = pd.read_csv(small_study.samples, sep="\t").replace("treated", MARKUP)
    sheet[f"{MARKUP} age"] = range(len(sheet))
    sheet.to_csv(tmp_path / "<i>sheet.csv", index=False)
    app.choose_files(small_study.counts, tmp_path / "<i>sheet.csv")
    app.session.set_options(bootstraps=10)
    app.run()
    labels = [each for each in app.window.findChildren(QLabel) if "<" in each.text()]
    assert len(labels) > 3
    assert {each.textFormat() for each in labels} == {Qt.TextFormat.PlainText}
    tips = [each.toolTip() for each in app.window.findChildren(QWidget) if "x" in each.toolTip()]
    assert not any(MARKUP in tip for tip in tips)
    assert any(MARKUP in QTextDocumentFragment.fromHtml(tip).toPlainText() for tip in tips)


def test_an_unexpected_error_shows_details_and_loses_nothing(shown, monkeypatch):
    dialog, outcome = shown.window.crash_dialog, shown.session.outcome
    monkeypatch.setattr(sys, "excepthook", shown.window.report_error)
    QTimer.singleShot(0, lambda: 1 / 0)
    shown.wait(dialog.isVisible)
    dialog.copy()
    dialog.accept()
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert shown.session.outcome is outcome


def test_an_analysis_runs_by_keyboard(study):
    window = study.window
    window.activateWindow()
    study.wait(window.isActiveWindow)
    study.settle()

    def press(key, modifier=Qt.KeyboardModifier.NoModifier):
        study.qtbot.keyClick(QApplication.focusWidget() or window, key, modifier)

    press(Qt.Key.Key_2, Qt.KeyboardModifier.ControlModifier)
    for _ in range(8):
        if not window.design.form.reference.hasFocus():
            press(Qt.Key.Key_Tab)
    press(Qt.Key.Key_Down)
    press(Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    study.wait(lambda: study.session.outcome)
    assert study.session.outcome.result.design.groups[0] == "treated"
    press(Qt.Key.Key_F, Qt.KeyboardModifier.ControlModifier)
    assert window.results.genes.list.search.hasFocus()


def test_help_opens_the_manual_whose_links_lead_on(app):
    app.window.show_manual()
    text = app.window.manual.text
    assert text.toPlainText().startswith("Desktop app")
    text.anchorClicked.emit(QUrl("planning.md"))
    assert text.source().fileName() == "planning.md"
    assert text.toPlainText().startswith(app.window.manual.index.currentItem().text())
