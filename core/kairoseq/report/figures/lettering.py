"""Fitting text into a known width, at a fraction of the cost of laying it out."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from threading import Lock

from matplotlib.font_manager import FontEntry, findfont, fontManager
from matplotlib.ft2font import FT2Font

FONT = "DejaVu Sans"
SMALL, NORMAL = 7.0, 8.0  # points
_BOLD_WIDENING = 1.14
_measuring = Lock()


@cache
def _font() -> FT2Font:
    font = FT2Font(findfont(FONT))
    font.set_size(72, 72)
    return font


def is_foreign(character: str) -> bool:
    """Whether our own font lacks it."""
    return character >= "\x7f" and not _font().get_char_index(ord(character))


@cache
def _em_width(character: str) -> float:
    if is_foreign(character):
        return 1.0
    with _measuring:
        return _font().load_char(ord(character)).linearHoriAdvance / 65536 / 72


@cache
def _installed() -> list[FontEntry]:
    """Plain faces, the largest files first: those are the ones with thousands of characters."""
    plain = [
        entry
        for entry in fontManager.ttflist
        if entry.style == "normal"
        and "Last Resort" not in entry.name
        and Path(entry.fname).exists()
    ]
    plain.sort(key=lambda e: (e.weight not in (400, "normal"), -Path(e.fname).stat().st_size))
    return [entry for entry in plain if "emoji" not in entry.name.casefold()]


@cache
def _characters(path: str) -> frozenset[int]:
    return frozenset(FT2Font(path).get_charmap())


def fonts_with(character: str) -> Iterator[FontEntry]:
    return (entry for entry in _installed() if ord(character) in _characters(entry.fname))


@cache
def _family_with(character: str) -> str | None:
    return next((entry.name for entry in fonts_with(character)), None)


def families(text: str) -> list[str]:
    """Our font, then this computer's fonts for whatever it lacks, such as Chinese."""
    others = (_family_with(character) for character in text if is_foreign(character))
    return [FONT, *dict.fromkeys(filter(None, others))]


def undrawable(text: str) -> str:
    return "".join(c for c in dict.fromkeys(text) if is_foreign(c) and not _family_with(c))


def width(text: str, size: float = SMALL, bold: bool = False) -> float:
    """In inches."""
    return sum(map(_em_width, text)) * size / 72 * (_BOLD_WIDENING if bold else 1)


def shorten(text: str, inches: float, size: float = SMALL, bold: bool = False) -> str:
    """Cut out the middle, since names that are alike differ at their start or their end."""
    text = " ".join(text.split())
    short, keep = text, min(len(text), 200)
    while keep > 2 and width(short, size, bold) > inches:
        keep -= 1
        short = f"{text[: (keep + 1) // 2]}…{text[-(keep // 2) :]}"
    return short


def wrap(text: str, inches: float, size: float, most: int = 2, bold: bool = False) -> str:
    lines = [""]
    for word in text.split():
        longer = f"{lines[-1]} {word}".lstrip()
        if lines[-1] and len(lines) < most and width(longer, size, bold) > inches:
            lines.append(word)
        else:
            lines[-1] = longer
    return "\n".join(shorten(line, inches, size, bold) for line in lines)


def literal(text: str) -> str:
    """Text that matplotlib shows as typed, and never reads as a formula."""
    return text.replace("$", r"\$")
