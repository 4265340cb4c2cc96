"""A result folder, opened again."""

from pathlib import Path
from typing import Any

from kairoseq.api.parts import Parts
from kairoseq.api.result import Result
from kairoseq.storage.folder import read_results
from kairoseq.storage.parts_folder import read_part_results


def load(folder: str | Path) -> Result | Parts:
    """Reopen a result folder, plots included, without the inputs or a refit."""
    split = read_part_results(Path(folder))
    if split is None:
        return Result(**vars(read_results(Path(folder))))
    results: dict[str, Any] = {
        "parts": {value: Result(**vars(part)) for value, part in split.parts.items()},
        "proportions": split.proportions and Result(**vars(split.proportions)),
    }
    return Parts(**vars(split) | results)
