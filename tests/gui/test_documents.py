import sys
from pathlib import Path

import pandas as pd
import pytest

from kairoseq_gui.documents import recent_paths


def test_the_example_opens_ready_to_run(app):
    app.window.documents.open_example()
    app.wait(lambda: app.session.runnable)
    assert app.session.study.summary.repeated
    assert not app.window.isWindowModified()


def test_a_saved_analysis_reopens_as_it_was(study, tmp_path):
    documents, path = study.window.documents, tmp_path / "mine.toml"
    study.session.set_options(reference="treated", contrast=("late=treated:6 - control:6",))
    before = study.session.draft
    study.paths = [path]
    documents.save()
    documents.new()
    assert not study.questions and not study.session.draft.counts
    documents.open(recent_paths()[0])
    study.wait(lambda: study.session.runnable)
    assert study.session.path == path
    assert study.session.draft.inputs == before.inputs
    assert study.session.draft.settings() == before.settings()
    assert study.window.design.form.reference.value == "treated"


def test_unsaved_results_outlive_a_cancelled_question_and_a_cancelled_save(shown):
    shown.answers, shown.paths = [None, "Save…"], [None]
    assert not shown.window.close()
    shown.window.documents.new()
    assert len(shown.questions) == 2
    assert shown.session.outcome and shown.window.isVisible()


@pytest.mark.parametrize("opened", ["kept.toml", "kept-results", "kept-results/analysis.toml"])
def test_saving_when_asked_keeps_results_that_reopen(shown, small_result, tmp_path, opened):
    shown.answers, shown.paths = ["Save…"], [tmp_path / "kept.toml"]
    shown.window.documents.new()
    shown.wait(lambda: not shown.session.outcome)
    shown.window.data.counts.dropped.emit([tmp_path / opened])
    shown.wait(lambda: shown.session.outcome)
    shown.settle()
    assert shown.window.pages.currentWidget() is shown.window.results
    reopened = shown.session.outcome.result.tests["time"]
    pd.testing.assert_frame_equal(reopened, small_result.tests["time"], rtol=1e-4)
    assert shown.session.outcome_is_current and shown.session.runnable


def test_a_folder_of_other_files_is_refused_and_nothing_is_lost(shown, tmp_path):
    (tmp_path / "my-results").mkdir()
    (tmp_path / "my-results/thesis.txt").write_text("mine")
    shown.answers, shown.paths = ["Save…", "Replace"], [tmp_path / "my.toml"]
    shown.window.documents.new()
    shown.wait(shown.told)
    assert "thesis.txt" in shown.told()[0]
    assert shown.session.outcome
    assert (tmp_path / "my-results/thesis.txt").read_text() == "mine"


@pytest.mark.parametrize("text", [None, "not = [toml", "fdr = 7"])
def test_a_bad_analysis_file_is_named_and_leaves_the_open_one(study, tmp_path, text):
    if text:
        (tmp_path / "bad.toml").write_text(text)
    study.answers = ["Discard"]
    study.window.documents.open(tmp_path / "bad.toml")
    study.wait(study.told)
    assert "bad.toml" in study.told()[0]
    assert study.session.runnable


def test_one_save_keeps_the_results_and_what_was_changed_since(shown, small_study, tmp_path):
    session, editor = shown.session, shown.window.data.editor
    session.set_options(fdr=0.2)
    editor.model().setData(editor.model().index(0, 1), "someone")
    shown.window.results.genes.list.search.setText("gene00")
    shown.paths = [tmp_path / "study.toml"]
    shown.window.documents.save()
    shown.wait(lambda: session.path)
    shown.window.documents.new()
    assert not shown.questions
    shown.window.documents.open(tmp_path / "study.toml")
    shown.wait(lambda: session.outcome and not session.inspecting)
    assert (session.draft.settings().fdr, session.outcome.result.settings.fdr) == (0.2, 0.05)
    assert (
        session.sheet.rows[0][1] == "someone" and "someone" not in small_study.samples.read_text()
    )
    assert not session.outcome_is_current and not session.outcome_is_unsaved
    assert shown.window.results.genes.list.search.text() == ""


def test_damaged_results_do_not_keep_their_analysis_from_opening(study, tmp_path):
    study.paths = [tmp_path / "study.toml"]
    study.window.documents.save()
    (tmp_path / "study-results").mkdir()
    study.window.documents.open(tmp_path / "study.toml")
    study.wait(study.told)
    assert "without its results" in study.told()[0]
    study.wait(lambda: study.session.runnable)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems tell Qt how it went")
def test_a_browser_starts_without_the_bundles_libraries_and_its_failure_is_told(
    shown, monkeypatch, tmp_path
):
    opener, seen = tmp_path / "xdg-open", tmp_path / "seen"
    opener.write_text(f'#!/bin/sh\necho "$1 $LD_LIBRARY_PATH" > "{seen}"\nexit 3\n')
    opener.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setenv("LD_LIBRARY_PATH", "bundle:users")
    monkeypatch.setenv("LD_LIBRARY_PATH_ORIG", "users")
    shown.window.documents.open_report()
    shown.wait(shown.told)
    assert "No web browser" in shown.told()[0]
    url, libraries = seen.read_text().split()
    assert b"<html" in Path(url.removeprefix("file://")).read_bytes() and libraries == "users"
