"""Differential expression for RNA-seq time courses with repeated measures."""

from typing import TYPE_CHECKING, Any

from kairoseq.version import __version__

if TYPE_CHECKING:
    from kairoseq.api import (
        Cancelled,
        InputError,
        Parts,
        Result,
        check,
        load,
        power,
        profiles,
        run,
        simulate,
    )

__all__ = [
    "Cancelled",
    "InputError",
    "Parts",
    "Result",
    "__version__",
    "check",
    "load",
    "power",
    "profiles",
    "run",
    "simulate",
]


def __getattr__(name: str) -> Any:
    """Load the API on first use, so that `--help` and the app's window do not wait for pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'kairoseq' has no attribute '{name}'")
    from kairoseq import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
