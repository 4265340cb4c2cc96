"""Report many problems at once without flooding the screen."""

from collections.abc import Iterable

from kairoseq.errors import Choice, InputError, Source

_MOST = 25


def refusal(problems: Iterable[str], source: Source, choices: Iterable[Choice] = ()) -> InputError:
    distinct = list(dict.fromkeys(problems))
    if len(distinct) > _MOST + 1:
        distinct[_MOST:] = [f"There are {len(distinct) - _MOST:,} more problems like these."]
    return InputError(*distinct, source=source, choices=choices)


def once(problems: Iterable[str]) -> list[str]:
    """Of many problems with one remedy, which is their last sentence, the first stands for all."""
    by_remedy: dict[str, list[str]] = {}
    for problem in dict.fromkeys(problems):
        by_remedy.setdefault(problem.rpartition(". ")[2], []).append(problem)
    shown = []
    for remedy, alike in by_remedy.items():
        first, more = alike[0].removesuffix(remedy), len(alike) - 1
        shown += alike if more < 3 else [f"{first}The same goes for {more:,} others. {remedy}"]
    return shown


def lowered(source: str) -> str:
    """The name of an input, for the middle of a sentence."""
    return f"the {source[4:]}" if source.startswith("The ") else source
