"""The parts of a split study, side by side."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from kairoseq.errors import InputError
from kairoseq.report.lookup import count_significant, noun, short_title
from kairoseq.report.marks import Axis, Boxes, Labels, Mark, Panel, Plot, keys_of
from kairoseq.report.palette import series
from kairoseq.report.plots.trajectories import genes
from kairoseq.results import Results

MOST_QUESTIONS = 6


def shared_questions(parts: Mapping[str, Results]) -> list[str]:
    names = (name for part in parts.values() for name in part.tests or part.contrasts)
    return list(dict.fromkeys(names))[:MOST_QUESTIONS]


def responses(parts: Mapping[str, Results]) -> Plot:
    """A panel for each joint test, with each part's genes down and up."""
    panels = []
    for name in shared_questions(parts):
        asked = [(at, part) for at, part in enumerate(parts.values()) if name in part.questions]
        y = np.array([at for at, _ in asked])
        total, up, down = np.array([count_significant(part, name) for _, part in asked]).T
        marks: list[Mark] = [
            Boxes(0, up, y - 0.33, y + 0.33, "up", tips=[f"{n:,} up" for n in up]),
            Boxes(up, total, y - 0.33, y + 0.33, "down", tips=[f"{n:,} down" for n in down]),
            Labels(total, y, [f"{count:,}" for count in total], "right"),
        ]
        label, limits = f"Significant {noun(asked[0][1])}s", (0, 1.4 * max(total.max(), 4))
        x_axis = Axis(label, limits=limits, numbers="count")
        panels.append(Panel(marks, x_axis, Axis(names=list(parts)), title=short_title(name)))
    height = 0.2 + 0.17 * len(parts)
    return Plot(panels, keys_of({"Up": "up", "Down": "down"}), columns=2, height=height)


def across_parts(parts: Mapping[str, Results], gene: str | int) -> Plot:
    """One gene, with a panel for each part that measured it."""
    plots, refusals = {}, []
    for value, part in parts.items():
        try:
            plots[value] = genes(part, gene)
        except InputError as error:
            refusals.append(error)
    if not plots:
        raise refusals[0]
    # A part that lacks a group numbers the others' colours otherwise.
    groups = list(dict.fromkeys(key.text for plot in plots.values() for key in plot.keys))
    panels = []
    for value, plot in plots.items():
        own = {key.colour: series(groups.index(key.text)) for key in plot.keys}
        marks = [_recoloured(mark, own) for mark in plot.panels[0].marks]
        panels.append(replace(plot.panels[0], marks=marks, title=value, link=None))
    keys = keys_of({group: series(number) for number, group in enumerate(groups)})
    heading = next(iter(plots.values())).panels[0].title
    return Plot(panels, keys, heading=heading, height=1.3, columns=4 if len(panels) > 6 else 3)


def _recoloured(mark: Any, colours: Mapping[str, str]) -> Mark:
    if isinstance(mark.colour, str):
        return replace(mark, colour=colours.get(mark.colour, mark.colour))
    return replace(mark, colour=[colours.get(colour, colour) for colour in mark.colour])
