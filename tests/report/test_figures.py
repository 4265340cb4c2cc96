import pickle
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image

import kairoseq
from kairoseq import InputError
from kairoseq.report import figures, plots
from kairoseq.report.content import compose
from kairoseq.report.figures.files import figure_bytes
from kairoseq.report.marks import Boxes, Points
from kairoseq.report.palette import DARK, LIGHT, series
from kairoseq.report.plots.planning import power


def lettering_faults(figure, monkeypatch):
    """Text that is drawn past the figure's edge, or over other text."""
    boxes, draw = [], Text.draw

    def recording(text, renderer):
        if text.get_visible() and text.get_text():
            boxes.append((text.get_text(), text.get_window_extent(renderer).padded(-1.5)))
        draw(text, renderer)

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", recording)
        FigureCanvasAgg(figure).draw()
    assert boxes
    clipped = [name for name, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    return clipped + [(a, b) for (a, one), (b, two) in combinations(boxes, 2) if one.overlaps(two)]


def svg_texts(figure):
    root = ElementTree.fromstring(figure_bytes(figure, "svg", 50))
    return ["".join(node.itertext()) for node in root.iterfind(".//{*}text")]


def marks_of(plot, kind):
    return [mark for panel in plot.panels for mark in panel.marks if isinstance(mark, kind)]


@pytest.mark.parametrize(
    "plan",
    [
        {"subjects": 19, "times": "0,1"},
        {"subjects": 3, "groups": 1, "times": ",".join(str(hour**2) for hour in range(21))},
        {"jitter": 1, "covariates": 3},
        {"groups": 3, "analysis": kairoseq.profiles},
    ],
    ids=["38 pairs", "21 times", "own schedules", "profiles"],
)
def test_no_label_is_clipped_or_overprinted(analyse, plan, monkeypatch):
    pictures = compose(analyse(**plan)).pictures
    pictures = {picture.name.split("-")[0]: picture for picture in reversed(pictures)}
    drawn = {name: figures.draw(picture.describe()) for name, picture in pictures.items()}
    faults = {name: lettering_faults(figure, monkeypatch) for name, figure in drawn.items()}
    assert {name: found for name, found in faults.items() if found} == {}


def test_a_gene_plot_shows_that_genes_samples_and_means(result):
    row = result.table().index[3]
    lines = result.plot_genes(row).axes[0].lines
    mean = result.curves.mean[result.normalised.index.get_loc(row)]
    for number, group in enumerate(result.design.groups):
        own = [line for line in lines if to_hex(line.get_color()) == LIGHT.colours[series(number)]]
        (dots,) = [line for line in own if line.get_marker() == "o"]
        samples = result.samples[result.samples["group"] == group]
        assert list(dots.get_xdata()) == list(samples["time"])
        assert list(dots.get_ydata()) == list(result.normalised.loc[row, samples.index])
        thickest = max(own, key=lambda line: line.get_linewidth())
        assert list(thickest.get_ydata()) == list(mean[result.curves.grid["group"] == group])


def test_genes_are_found_by_id_or_symbol_in_any_case(awkward, awkward_names):
    gene = awkward.normalised["gene_id"].iloc[-1]
    figure = awkward.plot_genes(gene.swapcase(), awkward_names["symbol"])
    assert {gene, awkward_names["symbol"]} <= set(svg_texts(figure))


def test_a_repeated_id_gives_a_panel_for_each_row(result):
    fits = result.fits.copy()
    fits.loc[result.normalised.index[:3], "gene_id"] = "twin"
    assert len(replace(result, fits=fits).plot_genes("twin").axes) == 3


def test_an_untested_gene_is_drawn_without_a_fit(result):
    row = result.fits.index[result.fits["status"] == "too few reads"][0]
    plot = plots.describe(result, "genes", genes=[result.fits.at[row, "gene_id"]])
    assert plot.panels[0].note == "Not tested: too few reads"
    assert list(marks_of(plot, Points)[0].y) == list(result.untested.loc[row])
    with pytest.raises(InputError, match="too few reads"):
        replace(result, untested=pd.DataFrame()).plot_genes(row)


def test_mistakes_are_explained(result):
    gene = result.normalised["gene_id"].iloc[0]
    with pytest.raises(InputError, match=f"Did you mean '{gene}'"):
        result.plot_genes(gene + "x")
    with pytest.raises(InputError, match="Did you mean 'time'"):
        result.plot_volcano("tiem")
    with pytest.raises(InputError, match="no 'labels'"):
        result.plot_pca(labels=[gene])
    with pytest.raises(InputError, match="no column 'bach'"):
        result.plot_pca(colour_by="bach")


def test_names_are_drawn_as_typed(awkward, awkward_names):
    for name in ("pca", "heatmap", "sampling"):
        texts = svg_texts(awkward.plot(name))
        assert {*awkward_names["groups"], awkward_names["time"]} <= set(texts)


@pytest.mark.parametrize("size", [(4.5, 2.8), (9, 6)])
def test_pointing_follows_a_resize(result, size):
    figure = result.plot_volcano("time", figure=Figure((6, 4)))
    figure.set_size_inches(size)
    targets = pickle.loads(pickle.dumps(figures.targets(figure)))
    FigureCanvasAgg(figure).draw()
    table = result.tests["time"]
    row = table["logFC"].idxmax()
    x, y = figure.axes[0].transData.transform((table.logFC[row], -np.log10(table["P.Value"][row])))
    hit = targets.at(x + 1, figure.bbox.height - y)
    assert (hit.gene, hit.text) == (row, table.at[row, "gene_id"])
    assert targets.at(1, 1) is None
    middle = figure.axes[0].transData.transform((1, 0))[0]
    assert set(targets.within(middle, 0, 10_000, 10_000)) == set(table.index[table["logFC"] > 1])


def test_pointing_at_a_sample_gives_its_subjects_line(result):
    targets = figures.targets(result.plot_genes(result.table().index[0]))
    hit = targets.at(*targets.dots[0].pixels[0])
    name, (subject, group, visit) = result.samples.index[0], result.samples.iloc[0, :3]
    assert hit.text == f"{name}\nsubject {subject}, group {group}, time {visit}"
    own = (result.samples["subject"] == subject).to_numpy()
    assert np.array_equal(hit.trace[0], targets.dots[0].pixels[own])


def test_every_chosen_label_is_drawn_and_cutoffs_count(result):
    table = result.table("time")
    labels = table["gene_id"].iloc[[*range(10), 200]].tolist()
    texts = svg_texts(result.plot_volcano("time", labels=labels, fdr=0.01, min_lfc=1.5))
    up = ((table["adj.P.Val"] <= 0.01) & (table["logFC"] >= 1.5)).sum()
    assert {*labels, f"{up} up"} <= set(texts)
    assert up == (result.significant("time", fdr=0.01, min_lfc=1.5)["logFC"] > 0).sum() > 0


def test_a_heat_map_of_chosen_genes_has_each_samples_z_score(result):
    rows = result.table().index[[5, 1, 9]].tolist()
    (panel,) = plots.describe(result, "heatmap", genes=rows).panels
    values = result.normalised.loc[rows, panel.x.names].to_numpy()
    expected = (values - values.mean(1, keepdims=True)) / values.std(1, keepdims=True)
    assert panel.marks[0].values == pytest.approx(expected)
    assert len(panel.x.names) == len(result.samples)


def test_two_conditions_are_paired_and_mapped_by_sample(analyse):
    paired = analyse(times="0,1", missed=0)
    plot = plots.describe(paired, "genes", genes=[paired.table().index[0]])
    assert plot.panels[0].x.names == paired.design.visits * 2
    group = pd.Index(paired.design.groups).get_indexer(paired.samples["group"])
    assert list(np.round(marks_of(plot, Points)[0].x)) == list(2 * group + paired.samples["time"])
    tiles = plots.describe(paired, "heatmap").panels[0].marks[0]
    assert tiles.values.shape[1] == len(paired.samples)


def test_the_pca_takes_its_colours_from_any_column(result):
    batch = np.resize(["a", "b", "c"], len(result.samples))
    sheet = pd.DataFrame({"batch": batch}, result.samples.index)
    study = replace(result, diagnostics=result.diagnostics | {"sheet": sheet})
    plot = plots.describe(study, "pca", colour_by="batch")
    keys = {key.text: key.colour for key in plot.keys}
    for dots in marks_of(plot, Points):
        assert list(dots.colour) == [keys[level] for level in batch[dots.samples]]


def test_every_chart_draws_dark_into_a_given_figure(result):
    figure = Figure((6, 4))
    for chart in plots.charts(result).values():
        assert chart.draw(figure=figure, dark=True) is figure
        assert tuple(figure.get_size_inches()) == (6, 4)
        assert to_hex(figure.get_facecolor()) == DARK.paper
        inks = {to_hex(text.get_color()) for text in figure.findobj(Text) if text.get_text()}
        assert inks <= {DARK.ink, DARK.muted, DARK.paper}, chart.name


def test_the_overlap_leads_to_the_genes_in_exactly_those_lists(result):
    lists = [set(result.significant(name).index) for name in result.tests]
    patterns = {}
    for gene in set.union(*lists):
        patterns.setdefault(tuple(gene in each for each in lists), set()).add(gene)
    (bars,) = marks_of(plots.describe(result, "overlap"), Boxes)
    linked = [set(link.genes) for link in bars.links]
    assert sorted(map(sorted, linked)) == sorted(map(sorted, patterns.values()))
    assert bars.top * len(linked[0]) == pytest.approx([len(each) for each in linked])


def test_the_grid_marks_missed_visits(result):
    samples = result.samples
    missed = samples["subject"].nunique() * len(result.design.visits) - len(samples)
    dots = marks_of(plots.describe(result, "sampling"), Points)
    assert sum(len(each.x) for each in dots if each.shape == "cross") == missed > 0


def test_the_power_plot_draws_each_test(monkeypatch):
    table = pd.DataFrame({"subjects": [3, 8, 3, 8], "test": ["group"] * 2 + ["time"] * 2})
    table = table.assign(power=[0.1, 0.5, 0.4, 0.9], power_se=0.02, fdr=0.04, fdr_se=0.01)
    plot = power(table)
    assert [list(dots.y) for dots in marks_of(plot, Points)[:2]] == [[0.1, 0.5], [0.4, 0.9]]
    assert lettering_faults(figures.draw(plot), monkeypatch) == []


def test_a_figure_is_saved_in_the_format_of_its_name_at_its_size(result, tmp_path):
    plot = plots.describe(result, "ma")
    for name in ("a.PNG", "a.pdf", "a.svg"):
        assert figures.save_plot(plot, tmp_path / name, (3.5, 2.5), dpi=100) == []
    assert Image.open(tmp_path / "a.PNG").size == (350, 250)
    assert re.search(rb"MediaBox \[ 0 0 252[.0]* 180[.0]* ]", (tmp_path / "a.pdf").read_bytes())
    assert b'width="252pt" height="180pt"' in (tmp_path / "a.svg").read_bytes()
    with pytest.raises(InputError, match=r"\.png, \.svg or \.pdf"):
        figures.save_plot(plot, tmp_path / "a.docx")
    with pytest.raises(InputError, match="dpi"):
        figures.save_plot(plot, tmp_path / "a.png", (50, 50), dpi=600)


def test_threads_write_the_same_files_and_leave_matplotlib_alone(analyse, tmp_path):
    study = analyse(groups=1, times="0,1", genes=100, options={"report": "both"})
    before = dict(matplotlib.rcParams.copy().items()) | {"backend": None}

    def written(number):
        folder = study.save(tmp_path / str(number))
        svg = figure_bytes(study.plot_volcano(), "svg", 50)
        return svg, *((folder / f"report.{kind}").read_bytes() for kind in ("html", "pdf"))

    with ThreadPoolExecutor(3) as threads:
        assert len(set(threads.map(written, range(3)))) == 1
    assert dict(matplotlib.rcParams.copy().items()) | {"backend": None} == before


def test_the_overlap_of_profiles_counts_as_the_answers_do(analyse):
    result = analyse(kairoseq.profiles)
    names = plots.describe(result, "overlap").panels[0].y.ticks.values()
    counts = [len(result.significant(name)) for name in result.tests]
    assert [int(name.rpartition("(")[2][:-1]) for name in names] == [n for n in counts if n]
