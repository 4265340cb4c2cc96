"""The folder of a study that was split: a run.json that lists ordinary result folders."""

from pathlib import Path
from typing import Any

from kairoseq.errors import InputError
from kairoseq.parts import PartResults
from kairoseq.settings.command import MODELS, analysis_of
from kairoseq.settings.validation import validated
from kairoseq.storage.folder import PROVENANCE, read_results
from kairoseq.storage.manifest import read_manifest

PROPORTIONS = "proportions"


def parts_record(parts: PartResults) -> dict[str, Any]:
    return {
        "analysis": analysis_of(parts.settings),
        "settings": parts.settings.model_dump(mode="json"),
        "parts": parts.folders,
        "failures": parts.failures,
        "proportions": parts.proportions is not None,
        "warnings": parts.warnings,
    }


def read_part_results(folder: Path) -> PartResults | None:
    """None for any other folder."""
    record = read_manifest(folder)
    if record is None or "parts" not in record:
        return None
    if any(Path(name).parent != Path("parts") for name in record["parts"].values()):
        raise InputError(f"In '{folder}', run.json names a part outside the folder 'parts'.")
    return PartResults(
        settings=validated(MODELS[record["analysis"]], record["settings"]),
        parts={value: read_results(folder / name) for value, name in record["parts"].items()},
        failures=record["failures"],
        folders=record["parts"],
        proportions=read_results(folder / PROPORTIONS) if record["proportions"] else None,
        warnings=tuple(record["warnings"]),
        provenance={key: record[key] for key in PROVENANCE if key in record},
    )
