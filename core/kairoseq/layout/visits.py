"""From the time column to ordered visits."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.dataset import Dataset
from kairoseq.errors import listing
from kairoseq.layout.calendar import days_since_start
from kairoseq.layout.planned import planned_times
from kairoseq.layout.questions import is_settled, option
from kairoseq.layout.resemblance import codes
from kairoseq.layout.time_labels import readings
from kairoseq.layout.visit_order import order_labels, rises
from kairoseq.settings import StudySettings


@dataclass(frozen=True)
class Visits:
    labels: tuple[str, ...]
    times: Floats
    index: Ints  # each sample's visit
    timed: bool
    unit: str | None
    notes: tuple[str, ...] = ()


def read_visits(dataset: Dataset, settings: StudySettings) -> Visits:
    sheet, names = dataset.samples, dataset.columns
    blank = [""] * len(sheet)
    if names.time is None:
        return order_visits(blank, blank, settings.time_order)
    labels, unit = list(sheet[names.time]), None
    notes: list[str] = []
    if names.dated:
        days, notes = days_since_start(dataset, settings)
        in_hours = days.max() < 3 and np.any(np.abs(days - np.round(days)) > 0.2)
        unit = "hours" if in_hours else "days"
        notes = [note.replace("as days", f"as {unit}") for note in notes]
        labels = [_number(day * (24 if in_hours else 1)) for day in days]
    repeats = names.subject is not None and codes(sheet[names.subject], labels).max() + 1 > (
        sheet[names.subject].nunique()
    )
    ids = list(sheet[names.subject]) if repeats else blank
    stated = settings.time_order or _categories(labels, dataset.orders.get(names.time, ()))
    visits = order_visits(labels, ids, stated)
    visits = replace(visits, unit=unit or visits.unit, notes=(*notes, *visits.notes))
    if not visits.timed or settings.time_order or is_settled(names.time, dataset, settings):
        return visits
    group = codes(sheet[names.group] if names.group else blank)
    subject = codes(ids, group) if repeats else np.arange(len(sheet))
    planned = planned_times(visits.times[visits.index], subject, group, names.dated)
    return visits if planned is None else _as_planned(visits, planned, names.time)


def order_visits(labels: Sequence[str], subjects: Sequence[object], order: Sequence[str]) -> Visits:
    """`subjects` says which rows follow one individual through time."""
    ordered, reading, plain = order_labels(labels, subjects, order)
    notes = []
    if not plain:
        notes.append(
            f"The visits are taken in the order {listing(ordered, most=20)}. "
            "Set --time-order if that is wrong."
        )
    places = [reading.values[label] for label in ordered] if reading else range(len(ordered))
    times, index = np.unique(np.array(places, dtype=float), return_inverse=True)
    if len(times) < len(ordered):
        same = np.compress(np.bincount(index)[index] > 1, ordered)
        notes.append(f"Labels that name the same time are one visit: {listing(same)}.")
    visit_of, usage = dict(zip(ordered, index.tolist(), strict=True)), Counter(labels)
    by_usage = sorted(ordered, key=lambda label: -usage[label])
    commonest = {visit_of[label]: label for label in reversed(by_usage)}
    return Visits(
        labels=tuple(commonest[visit] for visit in range(len(times))),
        times=times,
        index=np.array([visit_of[label] for label in labels], dtype=np.int64),
        timed=reading is not None,
        unit=reading.unit if reading else None,
        notes=tuple(notes),
    )


def label_values(labels: Sequence[str]) -> tuple[dict[str, float], str | None]:
    """The times that the labels state, if they are on a common scale, and the scale's unit."""
    reading = readings(labels)[0]
    return (reading.values, reading.unit) if reading.covers(labels) else ({}, None)


def _categories(labels: list[str], categories: tuple[str, ...]) -> list[str]:
    """A data frame's ordered categories, unless they are `0h, 12h, 2h`, merely sorted as text."""
    present = set(labels)
    ordered = [label for label in dict.fromkeys(categories) if label in present]
    if len(ordered) < len(present):
        return []
    timed = [reading for reading in readings(ordered) if reading.covers(ordered)]
    in_time = len(timed) > 1 and any(rises(reading, ordered) for reading in timed)
    return [] if ordered == sorted(ordered) and timed and not in_time else ordered


def _as_planned(visits: Visits, planned: Floats, column: str) -> Visits:
    times, index = np.unique(planned, return_inverse=True)
    spelt = dict(zip(visits.times.tolist(), visits.labels, strict=True))
    labels = tuple(spelt.get(time, _number(time)) for time in times.tolist())
    note = (
        f"The {len(visits.times):,} different times in '{column}' lie close around "
        f"{listing(labels, most=20)}, so they are taken as those visits. For the exact times, add "
        f"{option('as-is', column)}."
    )
    return replace(visits, labels=labels, times=times, index=index, notes=(*visits.notes, note))


def _number(value: float) -> str:
    return np.format_float_positional(round(value, 4) + 0.0, trim="-")


def spoken_visit(label: str, time_column: str | None) -> str:
    """A visit as a sentence names it: `day 7` as it is, a bare 7 as `time 7`."""
    return f"{time_column or 'time'} {label}" if re.fullmatch(r"[-+.\de]*\d", label) else label
