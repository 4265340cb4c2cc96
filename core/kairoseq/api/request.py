"""What the user asked for: their arguments, laid over a saved analysis and checked early."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from kairoseq.errors import InputError
from kairoseq.reading import CountsInput, SheetInput
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.settings.command import MODELS, Analysis, analysis_of, model_for
from kairoseq.settings.inputs import Inputs
from kairoseq.settings.validation import validated
from kairoseq.storage.analysis import read_analysis
from kairoseq.storage.destination import check_destination


@dataclass(frozen=True)
class Request:
    counts: CountsInput
    samples: SheetInput | None
    settings: RunSettings | ProfileSettings
    files: Inputs | None  # unless an input is a data frame or an AnnData


def request_for(
    analysis: Analysis | None,
    counts: CountsInput,
    samples: SheetInput | None,
    config: str | Path | None,
    out: str | Path | None,
    options: Mapping[str, Any],
) -> Request:
    """Without an `analysis`, the saved one or else the options tell which is meant."""
    if isinstance(counts, Iterator | list | tuple | set):
        counts = tuple(counts) or None
    typed = set(options)
    if config is not None:
        saved = read_analysis(config, analysis or "run")
        kind = analysis_of(saved.settings)
        if analysis not in (None, kind):
            raise InputError(f"'{config}' is an analysis for kairoseq {kind}; use that command.")
        analysis, options = kind, _laid_over(saved.settings, options)
        counts = (saved.inputs.counts or None) if counts is None else counts
        samples = saved.inputs.samples if samples is None else samples
    settings = validated(MODELS[analysis] if analysis else model_for(options), options)
    if counts is None and samples is None:
        raise InputError("Name the counts file, and the sample sheet with --samples=SHEET.")
    if config is not None:  # the typed options may leave a saved one without use
        settings = settings.without_ignored(keep=typed | saved.settings.ignored_options().keys())
    files = _files(counts, samples)
    if out is not None:
        check_destination(out, files.paths if files else ())
    return Request(counts, samples, settings, files)


def _laid_over(saved: RunSettings | ProfileSettings, typed: Mapping[str, Any]) -> dict[str, Any]:
    values = saved.model_dump()
    if any(typed[key] != values.get(key) for key in typed.keys() & {"method", "family"}):
        # Another method brings its own defaults, not those that were filled in for the saved one.
        defaults = saved.method_defaults().items()
        values = {name: value for name, value in values.items() if (name, value) not in defaults}
    return {**values, **typed}


def _files(counts: Any, samples: Any) -> Inputs | None:
    sources = () if counts is None else counts if isinstance(counts, tuple) else (counts,)
    if not all(isinstance(source, str | PathLike | None) for source in (*sources, samples)):
        return None
    return Inputs(tuple(map(Path, sources)), None if samples is None else Path(samples))
