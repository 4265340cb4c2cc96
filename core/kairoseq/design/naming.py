"""Names as the stems of result files."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from kairoseq.design.model import Hypothesis

LONGEST_STEM, _MOST_BYTES = 100, 200
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
# A minus sign, as in -7, -/- or +/-, and no hyphen.
_MINUS = re.compile(r"^-(?=\d)|-(?=/)|(?<=/)-|(?<![^_ ])-+(?=_|$| (?:vs|in) )|−")


def file_stem(text: str) -> str:
    """`text` in letters, digits, `_`, `-` and `.`, safe on any file system and in any shell."""
    text = unicodedata.normalize("NFKC", text).replace("+", "plus")
    spelt = "".join(map(_spelt, _MINUS.sub(lambda sign: "minus" * len(sign[0]), text)))
    stem = re.sub(r"\.{2,}", ".", re.sub("_+", "_", spelt))[:LONGEST_STEM]
    stem = stem.encode()[:_MOST_BYTES].decode(errors="ignore").strip("._-") or "contrast"
    return f"contrast_{stem}" if _RESERVED_ON_WINDOWS.fullmatch(stem) else stem


def _spelt(character: str) -> str:
    """Latin letters lose their accents and Greek ones are spelt out; other scripts stay."""
    base = unicodedata.normalize("NFD", character)[0]
    if greek := re.fullmatch(r"GREEK \w+ LETTER (\w+)", unicodedata.name(base, "")):
        return greek[1].lower()
    if base.isascii():
        return base if base.isalnum() or base in ".-" else "_"
    return character if unicodedata.category(character)[0] in "LMN" else "_"


def distinct(names: Iterable[str]) -> tuple[str, ...]:
    """Users' labels can spell one coefficient's name twice: a covariate `time2`, say."""
    taken: dict[str, None] = {}
    for name in names:
        while name in taken:
            name += "_"
        taken[name] = None
    return tuple(taken)


def unused_name(stem: str, taken: set[str]) -> str:
    """`stem`, numbered if it would collide, even in case alone. The name is added to `taken`."""
    name, copies = stem, 1
    while name.casefold() in taken:
        copies += 1
        name = f"{stem}_{copies}"
    taken.add(name.casefold())
    return name


def uniquely_named(hypotheses: Iterable[Hypothesis], taken: set[str]) -> tuple[Hypothesis, ...]:
    """With names that are fit for files, and not yet `taken`."""
    named = []
    for hypothesis in hypotheses:
        name = unused_name(file_stem(hypothesis.question.name), taken)
        named.append(replace(hypothesis, question=replace(hypothesis.question, name=name)))
    return tuple(named)
