"""The report's figures, drawn to pixels for the window or to a file for the user."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kairoseq.parts import PartResults
    from kairoseq.report.marks import Plot
    from kairoseq.report.targets import Targets
    from kairoseq.results import Results

DOTS_PER_INCH = 96


@dataclass(frozen=True)
class Canvas:
    width: int
    height: int
    pixel_ratio: float
    dark: bool
    background: str
    scrolls: bool  # the figure may be taller than `height`


@dataclass(frozen=True)
class Rendered:
    rgba: bytes
    width: int
    height: int
    targets: "Targets"


@dataclass(frozen=True)
class Paper:
    inches: tuple[float, float] | None  # None: the figure's own size
    dpi: int


@dataclass(frozen=True)
class ChartEntry:
    name: str
    title: str
    caption: str
    section: str
    options: tuple[str, ...]


@dataclass(frozen=True)
class Overview:
    charts: list[ChartEntry]
    verdict: list[str]
    flags: tuple[str, ...]  # about samples that look wrong
    flagged: tuple[str, ...]  # their ids
    methods: str


def _figures() -> Any:
    from kairoseq.cache_folders import keep_font_cache

    keep_font_cache()
    from kairoseq.report import figures

    return figures


def warm_up() -> None:
    import kairoseq.design
    import kairoseq.reading  # noqa: F401

    _figures()


def render(canvas: Canvas, describe: Callable[..., "Plot"], *arguments: Any) -> Rendered:
    figures = _figures()
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    plot = describe(*arguments)
    wide, high = canvas.width / DOTS_PER_INCH, canvas.height / DOTS_PER_INCH
    if canvas.scrolls and plot.panels:
        bare = [replace(panel, marks=panel.marks[:1]) for panel in plot.panels]
        own = figures.draw(replace(plot, width=wide, panels=bare)).get_figheight()
        high = min(max(high, 0.8 * own), 1.7 * own)
    else:  # room is short, and the question stands above it already
        plot = replace(plot, heading="")
    figure = Figure((wide, high), dpi=DOTS_PER_INCH * canvas.pixel_ratio)
    pixels = FigureCanvasAgg(figure)
    figures.draw(plot, figure=figure, dark=canvas.dark)
    figure.set_facecolor(canvas.background)
    for axes in figure.axes:
        axes.set_facecolor("none")
    image, (width, height) = pixels.print_to_buffer()
    return Rendered(image, width, height, figures.targets(figure))


def export(path: Path, paper: Paper, describe: Callable[..., "Plot"], *arguments: Any) -> list[str]:
    """Returns what the user should know about the file."""
    from kairoseq.storage.destination import replacing_file

    with replacing_file(path) as temporary:
        return _figures().save_plot(describe(*arguments), temporary, paper.inches, paper.dpi)


def overview(results: "Results") -> Overview:
    from kairoseq.report.methods import methods_text
    from kairoseq.report.plots import charts
    from kairoseq.report.quality import assess_samples
    from kairoseq.report.verdict import verdict
    from kairoseq.steps.sample_checks import flagged_samples

    entries = [
        ChartEntry(chart.name, chart.title, chart.caption, chart.section, tuple(chart.options))
        for chart in charts(results).values()
    ]
    quality = assess_samples(results)
    flagged = tuple(flagged_samples(quality.table)) if quality.flagged else ()
    return Overview(entries, verdict(results), quality.flags, flagged, methods_text(results))


def chart(results: "Results", name: str, options: Mapping[str, Any]) -> "Plot":
    from kairoseq.report.plots import describe

    return describe(results, name, **options)


def power(table: Any, fdr: float) -> "Plot":
    from kairoseq.report.plots import planning

    return planning.power(table, fdr)


def across_parts(whole: "PartResults", name: str, of_sets: bool) -> "Plot":
    from kairoseq.report.plots import parts
    from kairoseq.report.sets import sets_as_genes

    studies = {
        value: sets_as_genes(part) if of_sets else part for value, part in whole.parts.items()
    }
    return parts.across_parts(studies, name)
