"""Figures as files."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from threading import RLock
from typing import Any

from matplotlib import rcParams
from matplotlib.figure import Figure
from matplotlib.text import Text

from kairoseq.errors import InputError
from kairoseq.report.figures.lettering import FONT, undrawable
from kairoseq.report.figures.painting import draw
from kairoseq.report.marks import Plot

SMALLEST_INCHES, LARGEST_INCHES, MOST_PIXELS = 1, 100, 200_000_000
# Editable text, and the same file from the same figure.
_SVG_SETTINGS: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "kairoseq"}
_FONT_LOG = logging.getLogger("matplotlib.font_manager")
_writing = RLock()


@contextmanager
def one_at_a_time() -> Iterator[None]:
    """Settings, warning filters and fonts belong to the whole process, so threads take turns."""
    with _writing, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")  # see `save_figure`
        _FONT_LOG.addFilter(_is_not_about_weight)
        try:
            yield
        finally:
            _FONT_LOG.removeFilter(_is_not_about_weight)


def _is_not_about_weight(record: logging.LogRecord) -> bool:
    """A font for Chinese often has one weight only, which serves."""
    return "font weight" not in record.getMessage()


def figure_bytes(figure: Figure, kind: str, dpi: float) -> bytes:
    """In SVG and PDF, text stays editable and only clouds of points take the resolution."""
    buffer = BytesIO()
    with one_at_a_time():
        {"png": _png, "svg": _svg, "pdf": _pdf}[kind](figure, buffer, dpi)
    return buffer.getvalue()


def _png(figure: Figure, file: BytesIO, dpi: float) -> None:
    figure.savefig(file, format="png", dpi=dpi, bbox_inches=figure.bbox_inches)


def _svg(figure: Figure, file: BytesIO, dpi: float) -> None:
    before = {name: rcParams[name] for name in _SVG_SETTINGS}
    rcParams.update(_SVG_SETTINGS)  # matplotlib has no other way to pass them
    try:
        plain, undated = BytesIO(), dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(plain, format="svg", dpi=dpi, metadata=undated)
    finally:
        rcParams.update(before)
    # A computer without our font would fall back on a serif one.
    file.write(
        plain.getvalue().replace(f"'{FONT}'".encode(), f"'{FONT}', Arial, sans-serif".encode())
    )


def _pdf(figure: Figure, file: BytesIO, dpi: float) -> None:
    from reportlab.pdfgen.canvas import Canvas

    from kairoseq.report.figures.pdf_fonts import REGULAR, register_fonts
    from kairoseq.report.figures.pdf_page import draw_on_page

    register_fonts()
    size = (72 * figure.get_size_inches()).tolist()
    page = Canvas(file, size, invariant=True, initialFontName=REGULAR)
    draw_on_page(figure, page, dpi)
    page.save()


def save_figure(figure: Figure, path: Path, dpi: float = 300) -> list[str]:
    """Returns what the user should be told."""
    kind = path.suffix.casefold().removeprefix(".")
    if kind not in ("png", "svg", "pdf"):
        raise InputError(
            f"Cannot save a figure as '{path.name}'. End its name with .png, .svg or .pdf.",
            source="output",
        )
    if not 30 <= dpi <= (finest := (MOST_PIXELS / figure.get_size_inches().prod()) ** 0.5):
        raise InputError(f"A figure of this size takes 30 to {finest:,.0f} dpi, not {dpi:g}.")
    path.write_bytes(figure_bytes(figure, kind, dpi))
    lacking = undrawable("".join(text.get_text() for text in figure.findobj(Text)))
    if kind != "png" or not lacking:  # the viewer's fonts draw SVG and PDF
        return []
    return [
        f"No font on this computer has {lacking[:8]}, so the PNG shows boxes there. Save it as SVG "
        "or PDF, or install a font such as Noto Sans CJK."
    ]


def sized(size: tuple[float, float] | None) -> Figure | None:
    """An empty figure of so many inches."""
    if size and not SMALLEST_INCHES <= min(size) <= max(size) <= LARGEST_INCHES:
        raise InputError(
            f"A figure's sides measure {SMALLEST_INCHES} to {LARGEST_INCHES} inches, not "
            f"{size[0]:.3g} × {size[1]:.3g}."
        )
    return Figure(size) if size else None


def save_plot(
    plot: Plot, path: Path, size: tuple[float, float] | None = None, dpi: float = 300
) -> list[str]:
    """`size` is the width and height in inches. Text keeps its size in points."""
    return save_figure(draw(plot, sized(size)), path, dpi)
