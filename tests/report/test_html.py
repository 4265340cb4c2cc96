"""The page, in a real browser."""

import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from playwright.sync_api import sync_playwright

import kairoseq
from kairoseq.planning import simulate_study
from kairoseq.progress import Cancelled, Progress
from kairoseq.report import html_writer, packing, write_html
from kairoseq.report.gene_data import pack_genes
from kairoseq.settings.planning import SimulationSettings

ROWS = "#gene-table tbody tr"
# A place in the data of a figure's first panel, in the window's pixels.
PIXELS = """([id, x, y]) => {
  const figure = figures.find(({ holder }) => holder.id === id || holder.dataset.plot === id);
  figure.holder.scrollIntoView({ block: "center" });
  const box = figure.svg.getBoundingClientRect(), scale = box.width / figure.scene.width;
  const [frame] = figure.scene.frames;
  return [box.left + scale * frame.x(x), box.top + scale * frame.y(y)];
}"""
LISTEN = """addEventListener("copy", ({ clipboardData }) => {
  window.copied = ["text/plain", "text/html"].map((type) => clipboardData.getData(type));
})"""


@pytest.fixture(scope="module")
def path(awkward, tmp_path_factory):
    path = tmp_path_factory.mktemp("html") / "report.html"
    write_html(awkward, path)
    return path


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser, path):
    """Fails the test on any script error, dialog or request for another file."""
    page, troubles = browser.new_page(offline=True), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda trouble: troubles.append(str(trouble)))
    page.on("request", lambda asked: asked.is_navigation_request() or troubles.append(asked))
    page.add_init_script(LISTEN)
    page.goto(path.as_uri())
    yield page
    page.close()
    assert troubles == []


def wait_until(page, condition):
    """Playwright's own wait polls with `eval`, which the page's security policy forbids."""
    for _ in range(600):
        if page.evaluate(condition):
            return
        page.wait_for_timeout(50)
    pytest.fail(f"never true: {condition}")


def column(page, number):
    return page.locator(f"{ROWS} td:nth-child({number})").all_text_contents()


def copied(page, button):
    page.click(button)
    return [line.split("\t") for line in page.evaluate("copied[0]").split("\n")]


def ids(page):
    return [name for (name,) in copied(page, "#copy-ids")]


def test_every_figure_is_drawn_without_matplotlib(page, result, tmp_path):
    assert page.locator(".plot").count() == page.locator(".plot > svg").count() > 14
    result.save(tmp_path / "out")
    script = "import sys, kairoseq; kairoseq.load('out').save('again'); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).split()
    assert "jinja2" in loaded and "matplotlib" not in loaded


def test_cutoffs_count_and_copy_exactly_the_tables_rows(page, awkward):
    name = "time"
    page.get_by_role("link", name=awkward.questions[name].text).first.click()
    for fdr, change in ((0.05, 0), (0.001, 1.585), (0.5, 0.3)):
        page.fill("#fdr", str(fdr))
        page.fill("#change", str(change))
        expected = awkward.significant(name, fdr=fdr, min_lfc=change)
        assert page.inner_text("#count").startswith(f"{len(expected)} genes")
        header, *rows = copied(page, "#copy-table")
        table = pd.DataFrame(rows, columns=header)
        assert table["gene_id"].tolist() == expected["gene_id"].tolist()
        assert table["logFC"].astype(float).tolist() == pytest.approx(expected["logFC"], abs=1e-3)
        for name_of_p in ("P.Value", "adj.P.Val"):
            values = table[name_of_p].astype(float).to_numpy()
            assert values == pytest.approx(expected[name_of_p].to_numpy(), rel=0.005, abs=0)


def test_the_script_reads_what_was_packed(page):
    random = np.random.default_rng(1)
    p = np.r_[10 ** -random.uniform(0, 280, 500), 0.05, 0.1, 0.099999999, 1, np.nan]
    change = np.r_[random.normal(0, 5, 500), 1, -1, 1e-9, np.nan]

    def read(packed):
        return np.array(page.evaluate("(packed) => [...unpack(packed)]", packed))

    assert read(packing.probabilities(p, 3)) == pytest.approx(p, rel=0.005, abs=0, nan_ok=True)
    upper = read(packing.probabilities(p, 4, upwards=True))
    cut = read(packing.decimals(change, towards_zero=True))
    for level in (0.1, 0.05, 1e-30):
        assert list(upper <= level) == list(p <= level)
    for level in (0.585, 1, 4):
        assert list(abs(cut) >= level) == list(abs(change) >= level)
    assert np.array_equal(np.sign(cut), np.sign(change), equal_nan=True)


def test_back_restores_the_menus_with_the_table(page, awkward, path):
    name = max(awkward.contrasts, key=lambda name: len(awkward.significant(name)))
    page.get_by_role("link", name=awkward.questions[name].text).first.click()
    page.select_option("#show", "up")
    up = awkward.significant(name).query("logFC > 0")["gene_id"].tolist()
    wait_until(page, "history.state.show === 'up'")
    page.goto("about:blank")
    page.go_back()
    assert (page.input_value("#question"), page.input_value("#show"), ids(page)) == (name, "up", up)
    page.go_back()
    wait_until(page, "byId('question').value === 'interaction'")
    assert ids(page) == awkward.significant("interaction")["gene_id"].tolist()


def test_sorting_covers_all_genes_in_both_directions(page, awkward):
    page.select_option("#show", "all")
    changes = awkward.table()["logFC"]
    for expected in (changes.nlargest(16), changes.nsmallest(16)):
        page.get_by_role("button", name="logFC").click()
        shown = [float(text.replace("−", "-")) for text in column(page, 2)]
        assert shown == pytest.approx(expected.tolist(), abs=0.0061)


def test_a_row_plots_that_genes_values_and_copies_them_for_prism(page, awkward):
    page.locator(ROWS).nth(4).click()
    page.keyboard.press("ArrowDown")
    row = awkward.table().index[5]
    marks = page.evaluate("explorer.genePlot.plot.panels[0].marks")
    (dots,) = [mark for mark in marks if mark["kind"] == "Points"]
    assert dots["y"] == pytest.approx(awkward.normalised.loc[row].iloc[1:].tolist(), abs=0.005)
    means = [y for mark in marks if mark.get("width", 0) > 1 for y in mark["y"]]
    at = awkward.normalised.index.get_loc(row)
    assert means == pytest.approx(awkward.curves.mean[at], abs=0.005)
    lows = [y for mark in marks if mark["kind"] == "Band" for y in mark["low"]]
    assert lows == pytest.approx((awkward.curves.mean - awkward.curves.margin)[at], abs=0.01)
    values = [[float(cell or "nan") for cell in line] for line in copied(page, "#prism")[1:]]
    assert values == pytest.approx(awkward.values_of(row).to_numpy(), abs=0.01, nan_ok=True)


def test_a_volcano_names_picks_and_selects_genes(page, awkward):
    table = awkward.table().assign(y=lambda own: -np.log10(own["P.Value"]))
    gene = table.loc[table["logFC"].iloc[2:].idxmin()]
    page.mouse.move(*(spot := page.evaluate(PIXELS, ["volcano", gene["logFC"], gene["y"]])))
    assert page.inner_text("#tip") == gene["gene_id"]
    page.mouse.click(*spot)
    assert page.inner_text(f"{ROWS}[aria-selected=true] td") == gene["gene_id"]
    page.mouse.move(*page.evaluate(PIXELS, ["volcano", 0, 3]))
    page.mouse.down()
    page.mouse.move(
        *page.evaluate(PIXELS, ["volcano", table["logFC"].max() + 0.1, table["y"].max() + 1])
    )
    page.mouse.up()
    assert ids(page) == table.query("logFC > 0 and y > 3")["gene_id"].tolist()


def test_a_sample_is_named_and_its_subject_traced(page, awkward):
    values = awkward.normalised.loc[awkward.table().index[0]].iloc[1:].astype(float)
    sample = awkward.samples.loc[values.idxmax()]
    page.mouse.move(*page.evaluate(PIXELS, ["gene-plot", sample["time"], values.max()]))
    assert all(str(word) in page.inner_text("#tip") for word in (sample.name, *sample.iloc[:3]))
    line = page.get_attribute("#gene-plot .pointed path", "d")
    assert len(line.split()) == 2 * (awkward.samples["subject"] == sample["subject"]).sum()


def test_figures_lead_to_their_genes(page, awkward):
    page.mouse.click(*page.evaluate(PIXELS, ["clusters", 1, 0]))
    clusters = awkward.tables["clusters"]
    assert set(ids(page)) == set(clusters["gene_id"][clusters["cluster"] == 1])
    page.mouse.click(*page.evaluate(PIXELS, ["overlap", 0, 0.5]))
    assert page.inner_text("#list").startswith("Only in")
    page.mouse.click(*page.evaluate(PIXELS, ["heatmap", 1, 3]))
    assert column(page, 1) == [page.evaluate("STUDY.pictures.heatmap.plot.panels[0].y.names[3]")]


def test_a_pasted_list_is_accounted_for_as_in_python(page, awkward):
    listed, untested = (
        awkward.table()["gene_id"],
        awkward.fits["gene_id"][awkward.untested.index[0]],
    )
    text = f'c("{listed.iloc[4].upper()}.3", "{listed.iloc[-1]}",\n"{untested}", "Nope")'
    page.fill("#text", text)
    assert page.locator("#account p").all_text_contents() == awkward.find(text).sentences()
    assert len(awkward.find(text).sentences()) == 4
    page.click("#unhide")
    assert column(page, 1) == listed.iloc[[4, -1]].tolist()


def test_a_search_without_a_match_shows_no_gene(page):
    page.fill("#text", "no-such")
    assert "not in the study" in page.inner_text("#account")
    assert page.locator(f"#gene-plot svg, #gene-tests td, #heat-map svg, {ROWS}").count() == 0
    assert page.is_disabled("#copy-table")


def test_names_stay_text(page, awkward, awkward_names, tmp_path):
    assert {awkward_names["gene"], awkward_names["symbol"]} <= set(column(page, 1))
    for group in awkward_names["groups"]:
        assert group in page.inner_text(".answers")
        assert group in page.text_content("#gene-plot")
    assert page.locator("main :is(b, i, h, img)").count() == 0

    fits, names = awkward.fits.copy(), ["SEPT2", "=1+1"]
    fits.loc[awkward.table().index[:2], "gene_id"] = names
    write_html(replace(awkward, fits=fits), tmp_path / "dates.html")
    page.goto((tmp_path / "dates.html").as_uri())
    assert [row[0] for row in copied(page, "#copy-table")[1:3]] == ["'SEPT2", "'=1+1"]
    assert '@">SEPT2<' in page.evaluate("copied[1]")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(tmp_path / "a.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in cells[1:3]] == [(name, "s") for name in names]
    assert len(cells) == 1 + len(awkward.significant())


def test_a_figure_is_saved_at_a_stated_size_with_chosen_labels(page, awkward, tmp_path):
    label = awkward.table()["gene_id"].iloc[100]
    for kind in ("svg", "png", "pdf"):
        page.locator("figure:has(#volcano) [data-save]").click()
        page.select_option("[name=unit]", "in")
        page.select_option("[name=kind]", kind)
        for name, value in {"width": "4", "height": "3", "labels": label}.items():
            page.fill(f"#save [name={name}]", value)
        with page.expect_download() as download:
            page.click("#save [value=save]")
        download.value.save_as(tmp_path / f"a.{kind}")
    svg = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert 'width="288pt" height="216pt"' in svg and f">{label}<" in svg
    image = Image.open(tmp_path / "a.png")
    assert (image.size, round(image.info["dpi"][0])) == ((1200, 900), 300)
    assert b"MediaBox[0 0 288 216]" in (tmp_path / "a.pdf").read_bytes()
    if shutil.which("pdftotext"):
        read = subprocess.run(
            ["pdftotext", tmp_path / "a.pdf", "-"], capture_output=True, text=True
        )
        assert label in read.stdout and not read.stderr


def test_it_fits_a_phone_follows_the_dark_theme_and_prints_light(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    wait_until(page, "figures.every(({ scene }) => scene.width < 300 && page.theme === 'dark')")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    paper = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(paper) == "rgb(30, 34, 39)"
    page.set_viewport_size({"width": 700, "height": 800})
    page.emulate_media(media="print")
    assert page.evaluate(paper) == "rgb(255, 255, 255)"
    heights = "(titles) => titles.map((title) => title.offsetHeight)"
    assert max(page.eval_on_selector_all("figcaption h3", heights)) < 60


def test_a_curve_is_drawn_through_every_visit(page, analyse, tmp_path):
    times = [0, 1, 2, 4, 5, 6, 8, 10, 12, 14, 16, 20, 24, 30, 36, 42, 48, 72, 96, 120]
    dense = analyse(
        groups=1, subjects=3, times=",".join(map(str, times)), options={"time_model": "spline"}
    )
    write_html(dense, tmp_path / "dense.html")
    page.goto((tmp_path / "dense.html").as_uri())
    assert set(times) <= set(page.evaluate("explorer.genePlot.plot.panels[0].marks.at(-1).x"))


def test_a_gene_set_leads_to_its_genes(page, analyse, result, tmp_path):
    top = result.table("time").query("logFC > 0")["gene_id"]
    sets = {"Rising": top[:15], "Others": top[-30:]}
    lines = ["\t".join([name, "", *genes]) for name, genes in sets.items()]
    (tmp_path / "sets.gmt").write_text("\n".join(lines))
    write_html(analyse(options={"gene_sets": [tmp_path / "sets.gmt"]}), tmp_path / "sets.html")
    page.goto((tmp_path / "sets.html").as_uri())
    page.get_by_role("link", name="Rising").first.click()
    assert page.inner_text(f"{ROWS}[aria-selected=true] td") == "Rising"
    page.click("#members")
    assert set(ids(page)) == set(sets["Rising"])


def test_one_report_shows_a_gene_in_every_part(page, tmp_path):
    study = simulate_study(SimulationSettings(genes=200, effect_size=2, subjects=8, covariates=0))
    tissue = np.where(pd.factorize(study.samples["subject"])[0] % 2, "gut", "skin <i>").astype(
        object
    )
    tissue[0] = "eye"
    options = study.options | {"bootstraps": 10, "threads": 1, "split_by": "tissue"}
    parts = kairoseq.run(
        study.counts, study.samples.assign(tissue=tissue), out=tmp_path / "out", **options
    )
    page.goto((tmp_path / "out/report.html").as_uri())
    assert f"eye: {parts.failures['eye']}" in page.text_content("aside.warning")
    row = parts["gut"].table().index[0]
    page.fill("#text", parts["gut"].fits.at[row, "gene_id"])
    for panel in (panels := page.evaluate("explorer.figure.plot.panels")):
        (dots,) = [mark for mark in panel["marks"] if mark["kind"] == "Points"]
        expected = parts[panel["title"]].normalised.loc[row].iloc[1:].tolist()
        assert dots["y"] == pytest.approx(expected, abs=0.005)
    assert len(panels) == len(parts.plot_genes(row).axes) == 2
    page.get_by_role("link", name="skin <i>").first.click()
    page.wait_for_selector("#browser")


def test_a_study_too_large_for_the_page_is_cut_and_says_so(page, path, awkward, monkeypatch):
    limit = path.stat().st_size - 10_000
    monkeypatch.setattr(html_writer, "LARGEST_BYTES", limit)
    write_html(awkward, cut := path.with_name("cut.html"))
    assert cut.stat().st_size <= limit
    page.goto(cut.as_uri())
    assert "To keep this file small" in page.inner_text("#cut")
    page.select_option("#show", "all")
    page.fill("#text", page.evaluate("namesOf(sources[0].labels.at(-1))[0]"))
    assert "no plot of" in page.text_content("#gene-plot")


@settings(max_examples=10)
@given(st.integers(70_000, 250_000))
def test_gene_data_fits_the_room_it_is_given(awkward, room):
    data, rows = pack_genes(awkward, room)
    assert len(packing.as_json(data)) <= room
    assert data["note"] or len(rows) == len(awkward.normalised)


def test_cancelling_leaves_no_file(result, tmp_path):
    def cancel(update):
        if update.done:
            raise Cancelled

    with pytest.raises(Cancelled):
        write_html(result, tmp_path / "report.html", Progress(cancel))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("width", [380, 1200])
def test_a_large_count_stays_on_one_line(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    count = page.locator(".answers .count").first
    heights = [
        count.evaluate("(node, text) => (node.firstChild.data = text, node.offsetHeight)", text)
        for text in ("1", "188,888")
    ]
    assert heights[0] == heights[1]
