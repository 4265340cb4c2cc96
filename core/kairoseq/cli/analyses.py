"""The work behind `run` and `profiles`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from kairoseq import api
from kairoseq.cli.findings import present
from kairoseq.cli.terminal import progress_display
from kairoseq.settings.command import Analysis


def analyse_study(
    analysis: Analysis,
    counts: Sequence[Path],
    out: Path,
    quiet: bool,
    staged: bool,
    **rest: Any,
) -> None:
    analyse = getattr(api, analysis)
    if staged:
        from kairoseq.api.tasks import analyse_staged

        analyse = partial(analyse_staged, analysis)
    with progress_display(quiet) as callback:
        result = analyse(counts, out=out, progress=callback, **rest)
    present(result, out)
