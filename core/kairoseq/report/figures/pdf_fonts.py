"""Fonts for PDF: DejaVu, and for each character that it lacks, another that has it."""

from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import Path

import matplotlib
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.ttfonts import TTFError, TTFont

from kairoseq.report.figures.lettering import fonts_with, is_foreign

REGULAR, BOLD, MONO = "DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono"
# PDF's standard Asian fonts, which the viewer supplies, by an encoding with the same characters.
_STANDARD = {
    "gb2312": "STSong-Light",
    "shift_jis": "HeiseiKakuGo-W5",
    "gbk": "STSong-Light",
    "cp949": "HYGothic-Medium",
}


@cache
def register_fonts() -> None:
    folder = Path(matplotlib.get_data_path(), "fonts", "ttf")
    for name in (REGULAR, BOLD, MONO):
        pdfmetrics.registerFont(TTFont(name, folder / f"{name}.ttf"))


def runs(text: str, font: str) -> Iterator[tuple[str, str]]:
    """The text in pieces, each with a font that has its characters."""
    for name, piece in groupby(text, lambda c: (is_foreign(c) and _font_with(c)) or font):
        yield name, "".join(piece)


@cache
def _font_with(character: str) -> str | None:
    """One of this computer's, which travels inside the file, or else a standard one."""
    if embedded := next(filter(None, (_embeddable(e.fname) for e in fonts_with(character))), None):
        return embedded
    for encoding, name in _STANDARD.items():
        if character.encode(encoding, "ignore"):
            pdfmetrics.registerFont(UnicodeCIDFont(name))
            return name
    return None


@cache
def _embeddable(path: str) -> str | None:
    name = f"font{len(pdfmetrics.getRegisteredFontNames())}"
    try:
        pdfmetrics.registerFont(TTFont(name, path))
    except TTFError:  # PostScript outlines, or a licence that forbids it
        return None
    return name
