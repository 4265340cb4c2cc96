"""A matplotlib figure on a reportlab page, as lines and text."""

from typing import Any

import numpy as np
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.pdfmetrics import stringWidth

from kairoseq.report.figures.pdf_fonts import BOLD, REGULAR, register_fonts, runs

_OPERATORS = {Path.MOVETO: "m", Path.LINETO: "l", Path.CURVE4: "c"}


def draw_on_page(figure: Figure, page: Any, dpi: float) -> None:
    """From the page's origin, in points. Only clouds of points take the resolution."""
    register_fonts()
    width, height = figure.get_size_inches()
    own_dpi, figure.dpi = figure.dpi, 72
    try:
        renderer: Any = MixedModeRenderer(figure, width, height, dpi, _Renderer(page, figure, dpi))
        figure.draw(renderer)
    finally:
        figure.dpi = own_dpi


class _Renderer(RendererBase):
    def __init__(self, page: Any, figure: Figure, image_dpi: float) -> None:
        super().__init__()
        self._page, self._size, self._image_dpi = page, 72 * figure.get_size_inches(), image_dpi

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return tuple(self._size)

    def get_image_magnification(self) -> float:
        return self._image_dpi / 72

    def draw_path(self, gc: Any, path: Path, transform: Any, rgbFace: Any = None) -> None:
        self._shape(gc, _outline(path, transform), rgbFace, np.zeros((1, 2)))

    def draw_markers(
        self,
        gc: Any,
        marker_path: Path,
        marker_trans: Any,
        path: Path,
        trans: Any,
        rgbFace: Any = None,
    ) -> None:
        places = trans.transform(path.vertices)
        places = places[np.isfinite(places).all(axis=1)]
        self._shape(gc, _outline(marker_path, marker_trans), rgbFace, places)

    def _shape(self, gc: Any, outline: str, face: Any, places: np.ndarray) -> None:
        page, stroked = self._page, gc.get_linewidth() > 0 and gc.get_rgb()[3] > 0
        opacity = 0 if face is None else gc.get_alpha() if gc.get_forced_alpha() else [*face, 1][3]
        if not outline or not (stroked or opacity):
            return
        page.saveState()
        if clip := gc.get_clip_rectangle():
            page.addLiteral("{:.2f} {:.2f} {:.2f} {:.2f} re W n".format(*clip.bounds))
        if opacity:
            page.setFillColorRGB(*face[:3], alpha=opacity)
        if stroked:
            page.setStrokeColorRGB(*gc.get_rgb())
            page.setLineWidth(gc.get_linewidth())
            page.setLineJoin(1)
            if dashes := gc.get_dashes()[1]:
                page.setDash(list(dashes))
        painted = f"{outline} {'B' if stroked and opacity else 'S' if stroked else 'f'}"
        page.addLiteral("\n".join(f"q 1 0 0 1 {x:.2f} {y:.2f} cm {painted} Q" for x, y in places))
        page.restoreState()

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        height, width = np.array(im.shape[:2]) * 72 / self._image_dpi
        image = ImageReader(Image.fromarray(np.ascontiguousarray(im[::-1])))
        self._page.drawImage(image, x, y, width, height, mask="auto")

    def get_text_width_height_descent(
        self, s: str, prop: Any, ismath: Any
    ) -> tuple[float, float, float]:
        size = prop.get_size_in_points()
        width = sum(stringWidth(piece, font, size) for font, piece in runs(s, _face(prop)))
        return width, 0.97 * size, 0.21 * size

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: Any,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        page = self._page
        page.saveState()
        page.transform(*Affine2D().rotate_deg(angle).translate(x, y).to_values())
        page.setFillColorRGB(*gc.get_rgb()[:3])
        text = page.beginText(0, 0)
        for font, piece in runs(s, _face(prop)):
            text.setFont(font, prop.get_size_in_points())
            text.textOut(piece)
        page.drawText(text)
        page.restoreState()


def _face(properties: Any) -> str:
    return BOLD if properties.get_weight() == "bold" else REGULAR


def _outline(path: Path, transform: Any) -> str:
    return " ".join(
        " ".join([*(f"{v:.2f}" for v in places), _OPERATORS[code]]) if code in _OPERATORS else "h"
        for places, code in path.iter_segments(transform, simplify=False)
    )
