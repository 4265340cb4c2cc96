"""Names in order, and in a sentence."""

import re
from collections.abc import Iterable

# As R, pandas and spreadsheets spell a missing value. "None" is left out: it is a common level.
MISSING = frozenset(
    [
        "",
        "na",
        "n/a",
        "nan",
        "<na>",
        "null",
        "#n/a",
        "#value!",
        "#ref!",
        "#div/0!",
        "#num!",
        "#name?",
    ]
)


def in_words(items: Iterable[str], most: int = 6) -> str:
    """`A`, `A and B`, `A, B and C`."""
    names = list(items)
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def natural_key(text: str) -> tuple[list[tuple[str, int, str]], str]:
    """Sorts `pig8` before `pig16`, ignoring case."""
    parts = re.findall(r"(\D*)0*(\d*)", text.casefold())
    return [(word, len(digits), digits) for word, digits in parts], text


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
