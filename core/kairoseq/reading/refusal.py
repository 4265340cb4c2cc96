"""Report many problems at once without flooding the screen."""

from collections.abc import Iterable

from kairoseq.errors import Choice, InputError, Source

_MOST = 25


def refusal(problems: Iterable[str], source: Source, choices: Iterable[Choice] = ()) -> InputError:
    distinct = list(dict.fromkeys(problems))
    if len(distinct) > _MOST + 1:
        distinct[_MOST:] = [f"There are {len(distinct) - _MOST:,} more problems like these."]
    return InputError(*distinct, source=source, choices=choices)


def lowered(source: str) -> str:
    """The name of an input, for the middle of a sentence."""
    return f"the {source[4:]}" if source.startswith("The ") else source
