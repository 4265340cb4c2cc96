"""The work behind `run` and `profiles`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from kairoseq import api
from kairoseq.cli.findings import present
from kairoseq.cli.terminal import progress_display


def analyse_study(
    analysis: Callable[..., api.Result | api.Parts],
    counts: Sequence[Path],
    out: Path,
    quiet: bool,
    **rest: Any,
) -> None:
    with progress_display(quiet) as callback:
        result = analysis(counts, out=out, progress=callback, **rest)
    present(result, out)
