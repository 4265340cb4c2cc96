"""Failures that a user can mend."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

Source = Literal["counts", "samples", "design", "settings", "output"]


@dataclass(frozen=True)
class Choice:
    """One answer to a question that the input leaves open; a button in the desktop app."""

    label: str
    options: Mapping[str, Any]  # the settings that say so, each with its whole new value


class InputError(ValueError):
    """One or more problems with the user's files or options, each naming its remedy."""

    def __init__(
        self, *problems: str, source: Source = "settings", choices: Iterable[Choice] = ()
    ) -> None:
        super().__init__(*problems)
        self.problems = problems
        self.source = source
        self.choices = tuple(choices)

    def __str__(self) -> str:
        return "\n".join(self.problems)


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote names for a message, cutting a long list short."""
    quoted = [f"'{name}'" for name in names]
    hidden = len(quoted) - most
    return ", ".join(quoted[:most]) + (f" and {hidden:,} more" if hidden > 0 else "")


def suggestion(typed: str, valid: Iterable[str]) -> str:
    """The sentence that follows an unknown name: the nearest valid one, and the choices."""
    by_folded = {name.casefold(): name for name in valid}
    nearest = get_close_matches(typed.casefold(), by_folded, n=1)
    guess = f"Did you mean '{by_folded[nearest[0]]}'? " if nearest else ""
    return f"{guess}The choices are {listing(by_folded.values(), most=20)}."
