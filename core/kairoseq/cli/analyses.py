"""The work behind `run`, `profiles` and `plot`."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from kairoseq import api
from kairoseq.cli.findings import present
from kairoseq.cli.terminal import progress_display, show
from kairoseq.errors import InputError
from kairoseq.storage.destination import replacing_file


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


def plot_genes(results: Path, genes: Sequence[str], out: Path | None) -> None:
    if not genes:
        raise InputError("Name the genes to draw, after the result folder.")
    from kairoseq.report.figures import save_figure

    figure = api.load(results).plot_genes(*genes)
    out = out or _unused_name(re.sub(r"[^\w-]+", "_", "_".join(genes))[:60])
    with replacing_file(out) as new:
        save_figure(figure, new)
    show(f"Wrote {out}")


def _unused_name(stem: str) -> Path:
    names = chain([f"{stem}.png"], (f"{stem}-{number}.png" for number in count(2)))
    return next(path for path in map(Path, names) if not path.exists())
