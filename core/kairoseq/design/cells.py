"""The table of group × time means from which every comparison is made."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.design.estimability import TOLERANCE
from kairoseq.design.means import MeanModel
from kairoseq.design.time_model import STATED_TIMES, common_times, evenly_among
from kairoseq.layout.model import Factor, Layout
from kairoseq.layout.visits import spoken_visit

MOST_AVERAGED_TIMES = 41


@dataclass(frozen=True)
class Cells:
    groups: tuple[str, ...]
    factors: tuple[Factor, ...]  # those with several levels
    crossed: bool  # several were given, so tables are named after them
    times: Floats
    visits: tuple[str, ...]
    spoken: tuple[str, ...]  # the visits as a sentence names them
    rows: Floats  # groups × visits × the model's columns
    present: Mask  # groups × visits
    weights: Floats  # of the visits in an average over time

    def tag(self, visit: int) -> str:
        return self.spoken[visit].replace(" ", "")

    def shared_by(self, factors: Iterable[Factor]) -> Mask:
        """The visits at which all levels of one of these factors have the same mean."""
        shared = np.zeros(len(self.visits), dtype=bool)
        for factor in factors:
            others = [each.of_group for each in self.factors if each is not factor]
            strata = np.column_stack([np.zeros(len(self.groups)), *others])
            _, first, stratum = np.unique(strata, True, True, axis=0)
            gaps = np.abs(self.rows - self.rows[first[stratum.ravel()]]).max(axis=(0, 2))
            shared |= gaps < TOLERANCE
        return shared


def tested_cells(layout: Layout, model: MeanModel) -> Cells:
    """Every visit; for curves, the times that no group's curve must be extrapolated to reach."""
    if not model.smooth:
        return _cells(layout, model, layout.visit_times)
    covered = _curve_times(layout, model.own_means)
    times = _spread(covered, MOST_AVERAGED_TIMES)
    cells = _cells(layout, model, np.union1d(times, model.own_means))
    # Among irregular times, a planned visit counts for as many samples as it has.
    each = np.isin(layout.times, covered).sum() / len(times)
    samples = (cells.times[:, None] == layout.times).sum(axis=1)
    return replace(cells, weights=np.where(np.isin(cells.times, times), 1, samples / each))


def stated_cells(layout: Layout, model: MeanModel) -> Cells:
    """Where the ready-made contrasts are made: every visit, or a few times along the curves."""
    if not model.smooth:
        return _cells(layout, model, layout.visit_times)
    if len(model.own_means) >= STATED_TIMES:
        return _cells(layout, model, model.own_means)
    return _cells(
        layout, model, np.union1d(_stated_times(layout, model.own_means), model.own_means)
    )


def _stated_times(layout: Layout, own: Floats) -> Floats:
    times = _curve_times(layout, own)
    count = STATED_TIMES - bool(len(own))
    if len(times) <= count + 1:
        return times
    alone = np.bincount(layout.visit)[layout.visit] == 1
    if alone.mean() < 0.25 or not np.all(layout.membership.sum(axis=1) == 1):
        return _spread(times, count)
    # The samples' own times are accidents, so round and evenly spaced ones read better.
    step = 10 ** np.floor(np.log10(np.ptp(times) / STATED_TIMES))
    steps = np.linspace(np.ceil(times[0] / step), np.floor(times[-1] / step), count)
    return (np.unique(steps.round()) * step).round(12) + 0.0


def _curve_times(layout: Layout, own: Floats) -> Floats:
    others = ~np.isin(layout.visit_times, own)
    times = common_times(layout, others)
    return times if len(times) > 1 else layout.visit_times[others]


def _spread(times: Floats, most: int) -> Floats:
    return times[evenly_among(len(times), most)]


def _cells(layout: Layout, model: MeanModel, times: Floats) -> Cells:
    label_of = dict(zip(layout.visit_times, layout.visits, strict=True))
    labels = tuple(label_of.get(time, f"{time:.12g}") for time in times)
    rows = np.stack([model.at(group, times) for group in range(len(layout.group_labels))])
    return Cells(
        groups=layout.group_labels,
        factors=tuple(factor for factor in layout.factors if len(factor.levels) > 1),
        crossed=len(layout.factors) > 1,
        times=times,
        visits=labels,
        spoken=tuple(spoken_visit(label, layout.names.time) for label in labels),
        rows=rows,
        present=np.ones(rows.shape[:2], dtype=bool) if model.smooth else layout.observed,
        weights=np.ones(len(times)),
    )
