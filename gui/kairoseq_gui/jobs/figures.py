"""The report's figures, drawn to pixels for the window or to a file for the user."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kairoseq_gui.jobs.inputs import dataset_of, layout_of
from kairoseq_gui.state import Draft

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from kairoseq.results import Results

DOTS_PER_INCH = 96


@dataclass(frozen=True)
class Canvas:
    view: int  # identifies the widget, whose last figure is kept for picking
    width: int
    height: int
    pixel_ratio: float
    dark: bool
    background: str


@dataclass(frozen=True)
class ChartEntry:
    name: str
    title: str
    caption: str
    section: str
    per_question: bool


@dataclass(frozen=True)
class Overview:
    charts: list[ChartEntry]
    flags: tuple[str, ...]  # about samples that look wrong
    methods: str


_shown: dict[int, "Figure"] = {}


def _figures() -> Any:
    from kairoseq.cache_folders import keep_font_cache

    keep_font_cache()
    from kairoseq.report import figures

    return figures


def warm_up() -> None:
    import kairoseq.design
    import kairoseq.reading  # noqa: F401

    _figures()


def render(
    canvas: Canvas, draw: Callable[..., "Figure"], *arguments: Any
) -> tuple[bytes, int, int]:
    """RGBA pixels, with their width and height."""
    _figures()
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    inches = (canvas.width / DOTS_PER_INCH, canvas.height / DOTS_PER_INCH)
    figure = Figure(inches, dpi=DOTS_PER_INCH * canvas.pixel_ratio)
    pixels = FigureCanvasAgg(figure)
    draw(*arguments, figure=figure, dark=canvas.dark)
    figure.set_facecolor(canvas.background)
    for axes in figure.axes:
        axes.set_facecolor("none")
    _shown[canvas.view] = figure
    image, (width, height) = pixels.print_to_buffer()
    return image, width, height


def gene_at(view: int, x: float, y: float) -> int | None:
    """The gene at a pixel of a view, counted from the top left."""
    figure = _shown.get(view)
    return _figures().gene_at(figure, x, figure.bbox.height - y) if figure else None


def export(path: Path, draw: Callable[..., "Figure"], *arguments: Any) -> Path:
    from kairoseq.storage.destination import replacing_file

    with replacing_file(path) as temporary:
        _figures().save_figure(draw(*arguments), temporary)
    return path


def overview(results: "Results") -> Overview:
    from kairoseq.report.methods import methods_text
    from kairoseq.report.quality import assess_samples

    charts = [
        ChartEntry(chart.name, chart.title, chart.caption, chart.section, chart.per_question)
        for chart in _figures().charts(results).values()
    ]
    return Overview(charts, assess_samples(results).flags, methods_text(results))


def chart(results: "Results", name: str, question: str | None, **style: Any) -> "Figure":
    entry = _figures().charts(results)[name]
    return entry.draw(question if entry.per_question else None, **style)


def volcano(results: "Results", question: str, gene: int | None, **style: Any) -> "Figure":
    return _figures().volcano(results, question, highlight=gene, **style)


def trajectory(results: "Results", gene: int, **style: Any) -> "Figure":
    return _figures().genes(results, gene, **style)


def sampling(draft: Draft, **style: Any) -> "Figure":
    """From the layout alone, since the gaps matter most when they leave no model to fit."""
    from kairoseq.results import DesignSummary

    layout = layout_of(draft, dataset_of(draft))
    without_model = DesignSummary(
        groups=layout.groups,
        visits=layout.visits,
        visit_times=tuple(layout.visit_times.tolist()),
        time_label=layout.time_label,
        time_model="factor" if layout.shared_schedule else "spline",
        repeated=layout.repeated,
        covariates={},
        model="",
        residual_df=0,
    )
    return _figures().study_grid(layout.samples, without_model, **style)


def power(table: Any, fdr: float, **style: Any) -> "Figure":
    return _figures().power(table, fdr=fdr, **style)
