"""Each newer option, chosen through its own control, gives what the Python API gives."""

import numpy as np
import pandas as pd
import pytest

import kairoseq


@pytest.fixture
def sheet(small_study):
    return pd.read_csv(small_study.samples, sep="\t")


def choose(app, counts, sheet, tmp_path):
    sheet.to_csv(path := tmp_path / "sheet.csv", index=False)
    app.choose_files(counts, path)
    app.session.set_options(bootstraps=10, report="none")
    app.settle()
    return path


def control(app, option):
    forms = (
        form for (_, analysis), form in app.window.design.form.forms.items() if analysis == "run"
    )
    return next(form.editors[option] for form in forms if option in form.editors)


def test_a_second_factor_gets_its_tests_and_any_cell_may_be_the_reference(
    app, small_study, sheet, tmp_path
):
    sheet["diet"] = np.where(sheet["subject"].str[1:].astype(int) % 2, "chow", "fat")
    choose(app, small_study.counts, sheet, tmp_path)
    form = app.window.design.form
    form.crossed.tick("diet")
    app.settle()
    form.reference.choose(last := app.session.study.groups[-1])
    result = app.run()
    assert result.settings.group == ("group", "diet") and result.design.groups[0] == last
    assert app.window.results.question.count() == len(result.questions)


def test_a_column_gives_up_being_a_covariate_to_be_the_trait(app, small_study, sheet, tmp_path):
    sheet["titre"] = sheet["subject"].str[1:].astype(int) ** 2 % 11 + 0.5
    choose(app, small_study.counts, sheet, tmp_path)
    app.window.design.form.covariates.controls["titre"][0].click()
    control(app, "trait").choose("titre")
    settings = app.session.draft.settings()
    assert (settings.trait, settings.covariate) == ("titre", ())
    app.run()
    tab = app.window.results.genes
    app.window.results.question.choose("titre")
    app.wait(lambda: tab.trajectory.up_to_date)
    assert "Slope" in tab.list.model.as_shown()


def test_a_pathway_leads_to_its_genes(study, small_result, tmp_path):
    table = small_result.tests["time"]
    rising = table.query("logFC > 0")["gene_id"].tolist()[:8]
    sets = {"rising": rising, "still": table["gene_id"].tolist()[-20:]}
    lines = ("\t".join([name, "", *genes]) + "\n" for name, genes in sets.items())
    (tmp_path / "sets.gmt").write_text("".join(lines))
    picker = control(study, "gene_sets")
    picker.select([tmp_path / "sets.gmt"])
    picker.edited.emit()
    study.run()
    assert any("sets.gmt" in note for note in study.session.study.notes["design"])
    page = study.window.results
    page.question.choose("time")
    page.turn_to(page.pathways)
    study.wait(lambda: page.pathways.trajectory.up_to_date and page.pathways.overview.up_to_date)
    assert page.pathways.list.model.name(page.pathways.list.gene) == "rising"
    page.pathways.genes_button.click()
    assert page.genes.isVisible() and list(page.genes.list.model.rows()["gene_id"]) == rising


def test_a_split_study_is_saved_and_opened_whole(app, small_study, small_options, sheet, tmp_path):
    sheet["organ"] = np.where(sheet["subject"].str[1:].astype(int) % 2, "liver", "gut")
    sheet.loc[0, "organ"] = "skin"
    path = choose(app, small_study.counts, sheet, tmp_path)
    control(app, "split_by").choose("organ")
    app.run()
    app.paths = [tmp_path / "split.toml"]
    app.window.documents.save()
    app.wait(lambda: app.session.path)
    app.window.documents.new()
    app.window.documents.open(tmp_path / "split.toml")
    app.wait(lambda: app.session.outcome)
    page = app.window.results
    app.wait(lambda: page.parts.figure.up_to_date)
    assert page.parts.isVisible() and page.parts.notices.messages[0][0].startswith("skin")
    row = [cells[0] for cells in page.parts.model.table.rows].index("gut")
    page.parts.table.clicked.emit(
        page.parts.model.index(row, page.parts.model.table.header.index("Time"))
    )
    alone = kairoseq.run(small_study.counts, path, subset="organ=gut", **small_options)
    assert page.genes.list.model.genes()[:10] == list(alone.tests["time"].index[:10])


def test_single_cells_are_asked_about_and_added_up(app, small_study, sheet, tmp_path):
    anndata = pytest.importorskip("anndata")
    counts = pd.read_csv(small_study.counts[0], sep="\t", index_col=0)
    obs = sheet.loc[sheet.index.repeat(40), ["subject", "group", "time"]]
    means = counts[sheet["sample"]].to_numpy().T.repeat(40, axis=0)
    cells = np.random.default_rng(1).poisson(100 * means / means.sum(axis=1, keepdims=True))
    obs = obs.assign(kind=["B", "T"] * (len(obs) // 2)).set_axis([f"c{n}" for n in range(len(obs))])
    anndata.AnnData(cells, obs, counts[[]]).write_h5ad(tmp_path / "cells.h5ad")
    app.choose_files([tmp_path / "cells.h5ad"])
    app.window.data.counts.notices.buttons[0].click()
    app.settle()
    control(app, "split_by").choose("kind")
    app.session.set_options(bootstraps=10)
    whole = app.run()
    assert app.session.study.parts == tuple(whole.parts) == ("B", "T")
    assert len(whole["B"].samples) == len(sheet) == app.window.samples.list.count()


def test_normalised_values_are_asked_about_and_are_not_called_genes(
    app, small_study, small_result, tmp_path
):
    small_result.normalised.to_csv(tmp_path / "values.csv", index=False)
    app.choose_files([tmp_path / "values.csv"], small_study.samples)
    app.window.data.counts.notices.buttons[0].click()
    app.session.set_options(bootstraps=10)
    assert app.run().settings.family == "gaussian"
    page = app.window.results
    texts = [page.subtitle.text(), page.question.currentText(), page.tabs.tabText(1)]
    assert not any("gene" in text.lower() for text in texts)


def test_visits_of_unknown_order_can_be_put_in_order(app, small_study, sheet, tmp_path):
    sheet["time"] = sheet["time"].map({0: "fed", 2: "asleep", 6: "woken"})
    choose(app, small_study.counts, sheet.sample(frac=1, random_state=1), tmp_path)
    order = app.window.design.form.visit_order
    assert not app.session.runnable and sorted(order.visits()) == ["asleep", "fed", "woken"]
    order.shift(1)
    app.settle()
    assert app.session.study.summary.visits == order.visits()


def test_a_flagged_sample_is_named_first_and_can_be_unticked(app, small_study, tmp_path):
    counts = pd.read_csv(small_study.counts[0], sep="\t", index_col=0)
    noise = np.random.default_rng(1).lognormal(0, 1.5, len(counts))
    counts["S2_v2"] = (counts["S2_v2"] * noise).round().astype(int)
    counts.to_csv(tmp_path / "counts.csv")
    app.choose_files([tmp_path / "counts.csv"], small_study.samples)
    app.session.set_options(bootstraps=10)
    app.run()
    trust = app.window.results.trust
    app.wait(lambda: trust.gallery.charts)
    assert "S2_v2" in trust.verdict.text()
    assert trust.verdict.text().startswith(app.window.results.answer.text())
    trust.leave_button.click()
    app.settle()
    assert app.window.samples.isVisible() and "S2_v2" not in app.session.study.analysed


def test_a_rhythms_table_has_each_genes_peak(study):
    control(study, "period").textEdited.emit("12")
    result = study.run()
    asked = next(q for q in result.questions.values() if q.kind == "time" and q.group == "treated")
    study.window.results.question.choose(asked.name)
    shown = study.window.results.genes.list.model.as_shown()
    peaks = result.tables["rhythms"].query("group == 'treated'")["peak"]
    np.testing.assert_array_equal(shown["Peak"], peaks[shown.index])
