"""Who was sampled when, arranged for drawing."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.questions import DesignSummary
from kairoseq.report.marks import Cast
from kairoseq.report.palette import series
from kairoseq.results import Results

MOST_VISITS = 48
MOST_TICKED_VISITS = 10


class Trace(NamedTuple):
    """One line of a plot: positions in a table, in order of time."""

    group: str | None  # none where it runs from one group to another
    positions: Ints


def sample_colours(samples: pd.DataFrame, design: DesignSummary) -> dict[str, str]:
    """The groups' colours. A label that is no group, such as a shared baseline's, is grey."""
    colours = {group: series(number) for number, group in enumerate(design.groups or ("",))}
    return {label: "muted" for label in samples["group"].unique() if label not in colours} | colours


def has_shared_visits(samples: pd.DataFrame, design: DesignSummary) -> bool:
    """Whether the times are a schedule, worth naming one by one."""
    visits = len(design.visits)
    return visits <= 8 or (visits <= MOST_VISITS and len(samples) >= 1.5 * visits)


def named_visits(design: DesignSummary) -> dict[float, str]:
    """The ticks of a time axis; none for many times, which round numbers suit better."""
    in_words = not all(visit.lstrip("-").replace(".", "").isdecimal() for visit in design.visits)
    only_ordered = in_words and design.visit_times == tuple(range(len(design.visits)))
    if only_ordered or len(design.visits) <= MOST_TICKED_VISITS:
        return dict(zip(design.visit_times, design.visits, strict=True))
    return {}


def subject_traces(samples: pd.DataFrame, design: DesignSummary) -> list[Trace]:
    """A line for each subject and arm. A baseline that the arms share starts each of them."""
    if not design.repeated:
        return []
    time, group = samples["time"].to_numpy(), samples["group"].to_numpy()
    if len(design.visits) == 1:
        place = pd.Index(list(sample_colours(samples, design))).get_indexer(group)
        by_subject = samples.groupby("subject", sort=False, observed=True).indices.values()
        return [Trace(None, own[np.argsort(place[own])]) for own in by_subject if len(own) > 1]
    baselines = [name for name in pd.unique(group) if time[group == name].max() == time.min()]
    traces = []
    for own in samples.groupby("subject", sort=False, observed=True).indices.values():
        own = own[np.argsort(time[own], kind="stable")]
        shared = np.isin(group[own], baselines)
        for arm in pd.unique(group[own[~shared]]):
            in_arm = group[own] == arm
            traces.append(Trace(arm, own[in_arm | (shared & (time[own] < time[own[in_arm][0]]))]))
    return [trace for trace in traces if len(trace.positions) > 1]


def curve_traces(results: Results) -> list[Trace]:
    """A line for each group, through the rows of the fitted curves' grid."""
    grid = results.curves.grid
    time = grid["time"].to_numpy()
    by_group = grid.groupby("group", sort=False, observed=True).indices
    return [Trace(str(name), rows[np.argsort(time[rows])]) for name, rows in by_group.items()]


def shown_range(observed: np.ndarray, bands: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each gene's lowest and highest value to plot.

    Where a group has no reads, its interval is almost endless, and would flatten all else.
    """
    low, high = np.fmin.reduce(observed, axis=1), np.fmax.reduce(observed, axis=1)
    span = np.where(high - low > 1e-4, high - low, 1)
    lowest = np.fmin(low, np.maximum(np.fmin.reduce(bands, axis=1), low - span))
    highest = np.fmax(high, np.minimum(np.fmax.reduce(bands, axis=1), high + span))
    return lowest - 0.04 * span, highest + 0.04 * span


def cast_of(samples: pd.DataFrame, design: DesignSummary) -> Cast:
    shown = {"subject": design.repeated, "group": bool(design.groups)}
    columns = [name for name, wanted in shown.items() if wanted]
    titles = [*columns, *[design.time_label] * (len(design.visits) > 1)]
    names = [
        f"{name}\n" + ", ".join(f"{t} {v}" for t, v in zip(titles, values, strict=False))
        for name, *values in samples[[*columns, "visit"]].itertuples()
    ]
    paths = [trace.positions.tolist() for trace in subject_traces(samples, design)]
    return Cast(samples=names, paths=paths)
