"""The work behind `plot`."""

import re
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from kairoseq import api
from kairoseq.cli.findings import aligned
from kairoseq.cli.terminal import show, tell
from kairoseq.errors import InputError
from kairoseq.report.figures import save_figure
from kairoseq.report.plots.catalogue import chart_named, charts
from kairoseq.storage.destination import replacing_file

_INCHES = {"mm": 1 / 25.4, "cm": 1 / 2.54, "in": 1.0}
_SIZE = re.compile(r"(\d+(?:\.\d+)?) *(?:mm|cm|in)? *[x×] *(\d+(?:\.\d+)?) *(mm|cm|in)")
_NAMED = ("labels", "sets", "genes")  # a figure takes the names as the first of these that it has


def plot(
    folder: Path,
    names: Sequence[str],
    *,
    figure: str | None,
    question: str | None,
    part: str | None,
    out: Path | None,
    size: str | None,
    dpi: float,
    dark: bool,
    **options: Any,
) -> None:
    result = api.load(folder)
    style: dict[str, Any] = {"size": _inches(size), "dark": dark}
    options = {name: value for name, value in options.items() if value is not None}
    if part is not None:
        if not isinstance(result, api.Parts):
            raise InputError("This analysis was not split, so it has no parts. Leave out --part.")
        result = result[part]
    if isinstance(result, api.Parts):
        sets = figure == "set_trajectories"
        if len(names) != 1 or not (sets or figure in (None, "genes")) or question or options:
            raise InputError(
                "This analysis was split. Name one gene to draw it in every part, or choose a "
                f"part with --part, such as --part='{next(iter(result.parts))}'."
            )
        drawn = (result.plot_sets if sets else result.plot_genes)(names[0], **style)
    elif not names and not figure:
        listed = aligned([(chart.name, chart.title) for chart in charts(result).values()], "<<")
        raise InputError(f"Name the genes to draw, or one of these with --figure:\n{listed}")
    else:
        chart = chart_named(result, figure or "genes")
        role = next((name for name in _NAMED if name in chart.options), None)
        if names and not role:
            raise InputError(f"The figure '{chart.name}' takes no names, such as '{names[0]}'.")
        if question and not chart.per_question:
            raise InputError(f"The figure '{chart.name}' is not about one question.")
        if role == "sets":
            options[role] = list(names)
        elif role and names:
            options[role] = [each for name in names for each in _each_in(name, result)]
        drawn = result.plot(chart.name, question, **style, **options)
    stem = "_".join(filter(None, [part, figure, question, *names]))
    out = out or _unused_name(re.sub(r"[^\w-]+", "_", stem)[:60])
    with replacing_file(out) as new:
        notes = save_figure(drawn, new, dpi)
    for note in notes:
        tell(f"Note: {note}")
    show(f"Wrote {out}")


def _each_in(name: str, result: api.Result) -> list[str]:
    """A,B is a list, unless a gene is called so."""
    listed = "," in name and not (result.fits["gene_id"] == name).any()
    return [each.strip() for each in name.split(",") if each.strip()] if listed else [name]


def _inches(size: str | None) -> tuple[float, float] | None:
    if size is None:
        return None
    if not (found := _SIZE.fullmatch(size.strip().casefold())):
        raise InputError(
            f"Give --size as width x height and a unit, as in 85x60mm or 3.5x2.5in, not '{size}'."
        )
    width, height, unit = found.groups()
    return float(width) * _INCHES[unit], float(height) * _INCHES[unit]


def _unused_name(stem: str) -> Path:
    names = chain([f"{stem}.png"], (f"{stem}-{number}.png" for number in count(2)))
    return next(path for path in map(Path, names) if not path.exists())
