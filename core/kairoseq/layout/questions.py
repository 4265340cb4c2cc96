"""Refusals that ask the user to settle what the sheet leaves open."""

from kairoseq.dataset import Dataset, find_column
from kairoseq.errors import Choice, InputError
from kairoseq.settings import StudySettings
from kairoseq.settings.command import quoted


def question(message: str, *choices: Choice) -> InputError:
    return InputError(message, source="design", choices=choices)


def option(flag: str, value: str) -> str:
    """As it can be pasted into a command line."""
    plain = all(letter.isalnum() or letter in "_-.,=" for letter in value)
    return f"--{flag}={value if plain else quoted(value)}"


def named_in(typed: tuple[str, ...], dataset: Dataset) -> set[str]:
    """The columns that an option names, as the header spells them."""
    return {find_column(name, list(dataset.samples.columns)) for name in typed}


def is_settled(column: str | None, dataset: Dataset, settings: StudySettings) -> bool:
    return column in named_in(settings.as_is, dataset)


def as_is(label: str, column: str, settings: StudySettings) -> Choice:
    return Choice(label, {"as_is": (*settings.as_is, column)})


def without(typed: tuple[str, ...], column: str, dataset: Dataset) -> tuple[str, ...]:
    """A repeated option's value, less one column."""
    return tuple(name for name in typed if named_in((name,), dataset) != {column})
