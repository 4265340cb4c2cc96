import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel

from kairoseq_gui.pages.contrast_dialog import ContrastDialog


@pytest.fixture
def labelled(app, small_study, tmp_path):
    """Visits with names of no known order, and a covariate of numbers."""
    sheet = pd.read_csv(small_study.samples, sep="\t")
    sheet["time"] = sheet["time"].map({0: "fed", 2: "asleep", 6: "woken"})
    sheet["weight"] = [1 + position % 4 for position in range(len(sheet))]
    sheet.to_csv(tmp_path / "sheet.csv", index=False)
    app.choose_files(small_study.counts, tmp_path / "sheet.csv")
    app.window.go_to(app.window.design)
    return app


def test_the_questions_and_the_grid_are_shown(study):
    page = study.window.design
    study.window.go_to(page)
    study.wait(lambda: page.grid.up_to_date)
    texts = {each.text() for each in page.findChildren(QLabel) if each.isVisible()}
    assert len(study.session.study.tests) == 3
    assert {test.text for test in study.session.study.tests} <= texts


def test_reference_and_visit_order_reach_the_design(labelled):
    form, before = labelled.window.design.form, labelled.session.study.visits
    form.reference.choose("treated")
    form.visit_order.list.setCurrentRow(2)
    form.visit_order.shift(-1)
    labelled.settle()
    summary = labelled.session.study.summary
    assert summary.groups[0] == "treated"
    assert summary.visits == (before[0], before[2], before[1])


def test_a_covariates_type_is_shown_and_can_be_overridden(labelled):
    box, kind = labelled.window.design.form.covariates.controls["weight"]
    box.click()
    labelled.settle()
    assert labelled.session.study.summary.covariates == {"weight": kind.value}
    for chosen in ("numeric", "categorical"):
        kind.choose(chosen)
        labelled.settle()
        assert labelled.session.study.summary.covariates == {"weight": chosen}
    box.click()
    labelled.settle()
    assert labelled.session.study.summary.covariates == {}


def test_a_column_has_one_role_and_takes_its_reference_with_it(study):
    form = study.window.design.form
    form.reference.choose("treated")
    form.roles["subject"].choose("group")
    settings = study.session.draft.settings()
    assert (settings.subject, settings.group, settings.reference) == ("group", (), None)


def test_a_bad_option_is_named_and_blocks_the_run(study):
    study.session.set_options(fdr="five")
    study.settle()
    notice = study.window.design.notices.findChildren(QLabel)[-1]
    assert notice.text().startswith("“False discovery rate” must be a number")
    assert not study.window.design.run_button.isEnabled()


def test_a_contrast_from_menus_equals_the_ready_made_one(study):
    study.window.design.add_button.click()
    dialog = study.window.findChildren(ContrastDialog)[-1]
    dialog.groups[1].choose("treated")
    dialog.visits[1].choose("6")
    study.wait(lambda: study.session.viewer.idle)
    assert dialog.notices.messages[0][1] == "problem"  # a cell minus itself
    assert not dialog.add_button.isEnabled()

    dialog.groups[1].choose("control")
    dialog.kind.choose(True)
    dialog.name.setText("Late gain")
    study.wait(dialog.add_button.isEnabled)
    dialog.add_button.click()
    result = study.run()
    own = next(name for name, asked in result.questions.items() if asked.kind == "custom")
    study.window.results.question.choose(own)
    assert study.window.results.question.currentText().startswith("Late gain")
    (twin,) = (
        name
        for name, question in result.questions.items()
        if question.kind == "difference_of_changes" and question.visit == "6"
    )
    pd.testing.assert_series_equal(
        result.contrasts[own]["logFC"].sort_index(), result.contrasts[twin]["logFC"].sort_index()
    )


def test_choices_that_the_sheet_has_outgrown_can_be_undone(labelled):
    page, session = labelled.window.design, labelled.session
    session.set_options(covariate=("gone",), reference="placebo")
    labelled.settle()
    page.form.covariates.controls["gone"][0].click()
    labelled.wait(lambda: not session.inspecting and page.grid.up_to_date)
    assert "placebo" in page.notices.messages[0][0]
    page.form.reference.choose("treated")
    labelled.settle()
    assert session.runnable
