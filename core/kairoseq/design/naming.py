"""Names as the stems of result files."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import replace

from kairoseq.design.model import Hypothesis

LONGEST_STEM = 100
_RESERVED_ON_WINDOWS = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def file_stem(text: str) -> str:
    """`text` in letters, digits, `_`, `-` and `.`, safe on any file system and in any shell."""
    spelt = ""
    for character in unicodedata.normalize("NFKD", text).replace("+", "plus"):
        if greek := re.fullmatch(r"GREEK \w+ LETTER (\w+)", unicodedata.name(character, "")):
            spelt += greek[1].lower()
        elif not unicodedata.combining(character):
            spelt += character
    stem = re.sub(r"[^A-Za-z0-9.-]+", "_", re.sub(r"^-(?=\d)", "minus", spelt))
    stem = re.sub(r"\.{2,}", ".", stem)[:LONGEST_STEM].strip("._-") or "contrast"
    return f"contrast_{stem}" if _RESERVED_ON_WINDOWS.fullmatch(stem) else stem


def uniquely_named(hypotheses: Iterable[Hypothesis], taken: set[str]) -> tuple[Hypothesis, ...]:
    """Number the names that would collide, even in case alone, and add them all to `taken`."""
    named = []
    for hypothesis in hypotheses:
        name = stem = file_stem(hypothesis.question.name)
        copies = 1
        while name.casefold() in taken:
            copies += 1
            name = f"{stem}_{copies}"
        taken.add(name.casefold())
        named.append(replace(hypothesis, question=replace(hypothesis.question, name=name)))
    return tuple(named)
