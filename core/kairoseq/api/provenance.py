"""Where a result came from: programs, files and timings."""

import platform
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kairoseq.dataset import Dataset
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.settings.command import command_line
from kairoseq.settings.inputs import Inputs
from kairoseq.version import __version__

_LIBRARIES = ("numpy", "scipy", "pandas", "numba", "sklearn", "formulaic")


def provenance_of(
    dataset: Dataset,
    settings: RunSettings | ProfileSettings,
    inputs: Inputs | None,
    timings: Mapping[str, float],
    given_design: bool,
) -> dict[str, Any]:
    used = {name: sys.modules[name].__version__ for name in _LIBRARIES if name in sys.modules}
    provenance: dict[str, Any] = {
        "versions": {"kairoseq": __version__, "python": platform.python_version(), **used},
        "inputs": dict(dataset.checksums),
        "timings": dict(timings),
    }
    if given_design:
        provenance["given_design"] = True
    elif inputs:
        provenance["command"] = command_line(settings, inputs)
    if inputs:
        provenance["files"] = {
            "counts": [str(path.absolute()) for path in inputs.counts],
            "samples": inputs.samples and str(inputs.samples.absolute()),
            **({"fixed": True} if inputs.fixed else {}),
        }
    return provenance


def recorded_inputs(provenance: Mapping[str, Any]) -> Inputs:
    files = provenance.get("files", {"counts": [], "samples": None})
    samples = files["samples"] and Path(files["samples"])
    return Inputs(tuple(map(Path, files["counts"])), samples, files.get("fixed", False))
