"""Settings, written as the command line that asks for them."""

import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from kairoseq.settings.inputs import Inputs
from kairoseq.settings.profiles import ProfileSettings
from kairoseq.settings.run import RunSettings

Analysis = Literal["run", "profiles"]
MODELS: dict[str, type[RunSettings | ProfileSettings]] = {
    "run": RunSettings,
    "profiles": ProfileSettings,
}


def analysis_of(settings: RunSettings | ProfileSettings) -> Analysis:
    return "run" if isinstance(settings, RunSettings) else "profiles"


def model_for(options: Mapping[str, Any]) -> type[RunSettings | ProfileSettings]:
    """The analysis that options belong to: `run`, unless they ask for what only `profiles` has."""
    only_profiles = ProfileSettings.model_fields.keys() - RunSettings.model_fields.keys()
    asked = options.get("method") == "masigpro" or not only_profiles.isdisjoint(options)
    return ProfileSettings if asked else RunSettings


def flag(field: str) -> str:
    return "--" + field.replace("_", "-")


def command_line(
    settings: RunSettings | ProfileSettings, inputs: Inputs, out: str | Path = "results"
) -> str:
    """The shell command that runs this analysis, without the options left at their defaults."""
    words = ["kairoseq", analysis_of(settings)]
    words += [f"./{path}" if str(path).startswith("-") else str(path) for path in inputs.counts]
    if inputs.samples:
        words.append(f"--samples={inputs.samples}")
    method_defaults = settings.method_defaults()
    for name, field in type(settings).model_fields.items():
        value = getattr(settings, name)
        if value is not None and value != method_defaults.get(name, field.default):
            words += _flags(name, value)
    return " ".join(map(quoted, [*words, f"--out={out}"]))


def quoted(word: str, windows: bool = os.name == "nt") -> str:
    """One word of a command for this computer's shell; on Windows, cmd and PowerShell alike."""
    if not windows:
        return shlex.quote(word)
    if re.fullmatch(r"[\w=./\\:+-]+", word):
        return word
    # Within double quotes PowerShell would read these as code. cmd has no safe way to write them.
    if re.search(r'[$`"%“”„]', word):
        return "'" + re.sub(r"(['‘’‚‛])", r"\1\1", word) + "'"
    return '"' + re.sub(r"(\\+)$", r"\1\1", word) + '"'


def _flags(name: str, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [flag(name if value else f"no_{name}")]
    return [f"{flag(name)}={item}" for item in (value if isinstance(value, tuple) else [value])]
