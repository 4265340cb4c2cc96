"""The table of group × time means from which every comparison is made."""

from dataclasses import dataclass

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.design.estimability import TOLERANCE
from kairoseq.design.means import MeanModel
from kairoseq.design.time_model import STATED_TIMES, common_times, evenly_among
from kairoseq.layout.model import Layout
from kairoseq.layout.visits import spoken_visit

MOST_AVERAGED_TIMES = 41


@dataclass(frozen=True)
class Cells:
    groups: tuple[str, ...]
    visits: tuple[str, ...]
    spoken: tuple[str, ...]  # the visits as a sentence names them
    rows: Floats  # groups × visits × the model's columns
    present: Mask  # groups × visits

    @property
    def shared(self) -> Mask:
        """The visits at which all of several groups have one and the same mean."""
        spread = np.ptp(self.rows, axis=0).max(axis=1)
        return (spread < TOLERANCE) & (len(self.groups) > 1)


def tested_cells(layout: Layout, model: MeanModel) -> Cells:
    """Every visit; for curves, the times that no group's curve must be extrapolated to reach."""
    if not model.smooth:
        return _cells(layout, model, layout.visit_times)
    times = _spread(_curve_times(layout), MOST_AVERAGED_TIMES)
    return _cells(layout, model, np.union1d(times, model.own_means))


def stated_cells(layout: Layout, model: MeanModel) -> Cells:
    """Where the ready-made contrasts are made: every visit, or a few times along the curves."""
    if not model.smooth:
        return _cells(layout, model, layout.visit_times)
    if len(model.own_means) >= STATED_TIMES:
        return _cells(layout, model, model.own_means)
    return _cells(layout, model, np.union1d(_stated_times(layout), model.own_means))


def _stated_times(layout: Layout) -> Floats:
    times = _curve_times(layout)
    if len(times) <= STATED_TIMES + 1:
        return times
    alone = np.bincount(layout.visit)[layout.visit] == 1
    if alone.mean() < 0.25 or not np.all(layout.membership.sum(axis=1) == 1):
        return _spread(times, STATED_TIMES)
    # The samples' own times are accidents, so round and evenly spaced ones read better.
    step = 10 ** np.floor(np.log10(np.ptp(times) / STATED_TIMES))
    steps = np.linspace(np.ceil(times[0] / step), np.floor(times[-1] / step), STATED_TIMES)
    return (np.unique(steps.round()) * step).round(12) + 0.0


def _curve_times(layout: Layout) -> Floats:
    times = common_times(layout)
    return times if len(times) > 1 else layout.visit_times


def _spread(times: Floats, most: int) -> Floats:
    return times[evenly_among(len(times), most)]


def _cells(layout: Layout, model: MeanModel, times: Floats) -> Cells:
    label_of = dict(zip(layout.visit_times, layout.visits, strict=True))
    labels = tuple(label_of.get(time, f"{time:.12g}") for time in times)
    rows = np.stack([model.at(group, times) for group in range(len(layout.group_labels))])
    return Cells(
        groups=layout.group_labels,
        visits=labels,
        spoken=tuple(spoken_visit(label, layout.names.time) for label in labels),
        rows=rows,
        present=np.ones(rows.shape[:2], dtype=bool) if model.smooth else layout.observed,
    )
