"""Answers on disk, so that each is computed once."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

CACHE = Path(__file__).resolve().parents[2] / "build" / "calibration"
RESULTS = Path(__file__).with_name("results")

Kept = TypeVar("Kept")


def kept(path: Path, compute: Callable[[], Kept] | None, redo: bool = False) -> Kept | None:
    """What `path` holds, or else what `compute` gives, if there is one."""
    if path.exists() and not redo:
        found: Kept = pickle.loads(path.read_bytes())
        return found
    if compute is None:
        return None
    found = compute()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.with_suffix(".part").write_bytes(pickle.dumps(found))
    path.with_suffix(".part").replace(path)
    return found
