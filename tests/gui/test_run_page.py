import shlex

import pandas as pd
from PySide6.QtWidgets import QApplication

import kairoseq
from kairoseq.cli import execute
from kairoseq.report.lookup import count_significant


def test_the_saved_tables_are_those_of_the_copied_command(study, tmp_path, monkeypatch):
    study.session.set_options(seed=7, min_lfc="0.5")
    study.run()
    assert study.window.pages.currentWidget() is study.window.results
    study.paths = [tmp_path / "from app.toml"]
    study.window.documents.save()
    study.wait(lambda: study.session.outcome.folder)
    study.window.documents.copy_command()
    monkeypatch.chdir(tmp_path)
    assert execute([*shlex.split(QApplication.clipboard().text())[1:], "--quiet"]) == 0
    tables = list((tmp_path / "results").rglob("*.tsv"))
    assert len(tables) > 10
    for table in tables:
        twin = tmp_path / "from app-results" / table.relative_to(tmp_path / "results")
        assert twin.read_bytes() == table.read_bytes()


def test_the_live_counts_settle_on_the_results(study):
    result = study.run()
    live = {name: panel.count.text() for name, panel in study.window.running.panels.items()}
    assert live == {name: f"{count_significant(result, name).total:,}" for name in result.tests}


def test_cancelling_keeps_the_earlier_results_and_allows_another_run(study):
    page, earlier = study.window.running, study.run()
    study.session.set_options(bootstraps=10_000)
    study.settle()
    study.answers = ["Discard", "Discard"]
    study.window.run()
    study.wait(lambda: "Replicate" in page.bar.detail.text())
    page.cancel_button.click()
    assert page.bar.stage.text() == "Cancelled"
    assert study.session.outcome.result is earlier
    study.session.set_options(bootstraps=10)
    again = study.run()
    assert again is not earlier
    pd.testing.assert_frame_equal(again.tests["time"], earlier.tests["time"])


def test_a_new_run_asks_before_it_replaces_unsaved_results(shown, small_result, tmp_path):
    shown.session.set_options(seed=2, bootstraps=10)
    shown.settle()
    shown.answers, shown.paths = [None, "Save…"], [tmp_path / "first.toml"]
    shown.window.run()
    assert not shown.session.analysis.running
    shown.window.run()
    shown.wait(lambda: shown.session.outcome.result is not small_result)
    assert kairoseq.load(tmp_path / "first-results").settings.seed == small_result.settings.seed
    assert shown.session.outcome.result.settings.seed == 2


def test_a_file_that_vanishes_stops_the_run_with_its_name(app, small_study, tmp_path):
    counts = tmp_path / "fleeting.tsv"
    counts.write_bytes(small_study.counts[0].read_bytes())
    app.choose_files([counts], small_study.samples)
    counts.unlink()
    app.window.run()
    app.wait(lambda: not app.session.analysis.running)
    assert "fleeting.tsv" in app.window.running.notices.messages[0][0]


def test_profiles_equal_those_of_the_api(study, small_study, small_options):
    study.window.design.form.analysis.choose("profiles")
    result = study.run()
    expected = kairoseq.profiles(small_study.counts, small_study.samples, **small_options)
    pd.testing.assert_frame_equal(result.tables["profiles"], expected.tables["profiles"])
    genes = study.window.results.genes.list
    genes.subset.choose("selected")
    assert genes.model.rowCount() == expected.tables["profiles"]["selected"].sum() > 0
