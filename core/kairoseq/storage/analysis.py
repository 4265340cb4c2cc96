"""analysis.toml: the inputs and settings that repeat an analysis."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import tomli_w

from kairoseq.errors import InputError
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.settings.command import MODELS, Analysis, analysis_of
from kairoseq.settings.fields import Settings, Texts
from kairoseq.settings.inputs import Inputs
from kairoseq.settings.validation import validated
from kairoseq.storage.destination import replacing_file
from kairoseq.storage.manifest import ANALYSIS_FILE, FORMAT_VERSION, check_format


@dataclass(frozen=True)
class SavedAnalysis:
    settings: RunSettings | ProfileSettings
    inputs: Inputs


class _Header(Settings):
    """The keys that are no setting."""

    format_version: int = FORMAT_VERSION
    analysis: Analysis = "run"
    counts: Texts = ()
    samples: str | None = None
    written_in: str | None = None


def analysis_text(settings: RunSettings | ProfileSettings, inputs: Inputs, folder: Path) -> str:
    """The text of a file that will lie in `folder`.

    Paths are relative to the file, so that a project can move as a whole. `written_in` lets the
    file be copied on its own, too. Inputs that are `fixed` get their full paths instead.
    """
    folder = folder.resolve()

    def spelt(path: Path) -> str:
        return path.absolute().as_posix() if inputs.fixed else _relative(path, folder)

    options = settings.model_dump(mode="json", exclude_none=True)
    options |= path_options(settings, spelt)
    header = _Header(
        analysis=analysis_of(settings),
        counts=tuple(map(spelt, inputs.counts)),
        samples=spelt(inputs.samples) if inputs.samples else None,
        written_in=None if inputs.fixed else str(folder),
    )
    return tomli_w.dumps(header.model_dump(exclude_none=True) | options)


def write_analysis(
    path: str | Path, settings: RunSettings | ProfileSettings, inputs: Inputs
) -> None:
    with replacing_file(path) as temporary:
        temporary.write_text(analysis_text(settings, inputs, Path(path).parent), encoding="utf-8")


def read_analysis(path: str | Path, default: Analysis = "run") -> SavedAnalysis:
    """Read a saved analysis, given its file or its result folder."""
    path = Path(path) / ANALYSIS_FILE if Path(path).is_dir() else Path(path)
    try:
        options = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Could not read '{path}': {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"'{path}' is not a TOML file in UTF-8: {error}.") from None
    check_format(options.get("format_version", FORMAT_VERSION), path)
    keys = {key: options.pop(key) for key in _Header.model_fields if key in options}
    try:
        header = validated(_Header, {"analysis": default} | keys, spelt=str)
        settings = validated(MODELS[header.analysis], options, spelt=str)
    except InputError as error:
        raise InputError(*(f"In '{path}': {problem}" for problem in error.problems)) from None

    def located(name: str | Path) -> Path:
        places = [path.parent.resolve() / name, Path(header.written_in or path.parent) / name]
        tidy = [Path(os.path.normpath(place)) for place in places]
        return next(filter(Path.exists, tidy), tidy[0])

    if header.format_version == 1:  # which let options stand that the method ignored
        settings = settings.without_ignored()
    settings = settings.model_copy(update=path_options(settings, located))
    samples = located(header.samples) if header.samples else None
    return SavedAnalysis(settings, Inputs(tuple(map(located, header.counts)), samples))


def path_options(settings: Settings, change: Callable[[Path], object]) -> dict[str, object]:
    """The options that name files, with each path changed."""
    changed: dict[str, object] = {}
    for name, value in settings:
        if isinstance(value, Path):
            changed[name] = change(value)
        elif isinstance(value, tuple) and value and isinstance(value[0], Path):
            changed[name] = tuple(map(change, value))
    return changed


def _relative(path: Path, folder: Path) -> str:
    # A link's own name is kept, since it may name a sample.
    absolute = path.parent.resolve() / path.name
    if absolute.drive != folder.drive:
        return absolute.as_posix()
    return Path(os.path.relpath(absolute, folder)).as_posix()
