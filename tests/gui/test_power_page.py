import pandas as pd

import kairoseq

QUICK = {"subjects": "3,6", "simulations": 2, "genes": 200}


def test_the_open_results_serve_as_the_pilot(shown, small_result):
    page = shown.window.power
    shown.window.go_to(page)
    page.options.update(QUICK)
    page.source.choose("open")
    page.start_button.click()
    shown.wait(lambda: not page.task.running)
    expected = kairoseq.power(pilot=small_result, **QUICK)
    pd.testing.assert_frame_equal(page.estimate, expected)
    table = page.model.table
    power = expected.query("subjects == 6 and test == 'time'")["power"].item()
    assert table.rows[1][table.header.index("Power, %\ntime")].startswith(f"{100 * power:.1f} ±")
    shown.wait(lambda: page.figure.up_to_date)


def test_closing_offers_to_save_an_estimate_once(app, tmp_path):
    page, closed = app.window.power, []
    page.options.update(QUICK)
    page.start_button.click()
    app.wait(lambda: not page.task.running)
    app.answers, app.paths = [None, "Save…"], [tmp_path / "power.tsv"]
    assert not app.window.close()
    page.unless_estimate_is_lost(lambda: closed.append("after saving"))
    app.wait(lambda: closed)
    page.unless_estimate_is_lost(lambda: closed.append("unasked"))
    assert closed == ["after saving", "unasked"] and len(app.questions) == 2
    assert len(pd.read_csv(tmp_path / "power.tsv", sep="\t")) == len(page.estimate)


def test_an_impossible_plan_is_refused_before_it_starts(app):
    page = app.window.power
    page.options["subjects"] = "one"
    page.start_button.click()
    assert "subjects" in page.notices.messages[0][0]
    assert not page.task.running


def test_an_estimate_ends_in_advice_until_the_plan_changes(app):
    page = app.window.power
    app.window.go_to(page)
    page.options.update(QUICK)
    page.start_button.click()
    app.wait(lambda: not page.task.running)
    assert page.advice.isVisible() and not page.outdated.isVisible()
    page.forms[0].edited.emit("effect_size", "2")
    assert page.outdated.isVisible() and not page.advice.isVisible()
    page.forms[0].edited.emit("effect_size", "1")
    assert not page.outdated.isVisible()
