"""Who is sampled when in a simulated study."""

from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.settings.planning import SimulationSettings

_NAMED_COVARIATES = ("sex", "age", "batch")


@dataclass(frozen=True)
class Schedule:
    """One entry a sample, ordered by subject and then time."""

    sheet: pd.DataFrame
    subject: Ints
    group: Ints
    cage: Ints | None
    position: Floats  # the visit's number from 0; between two numbers where it strayed
    elapsed: Floats  # time since the first visit, in units of the mean gap between visits
    covariates: pd.DataFrame  # the sheet's covariates as numbers, with a spread of about 1


def draw_schedule(settings: SimulationSettings, rng: np.random.Generator) -> Schedule:
    planned = np.array(settings.times, dtype=float)
    subject, visit = np.nonzero(_attendance(settings, rng))
    group = subject // settings.subjects
    time = _actual_times(planned, visit, settings.jitter, rng)
    subject_ids = np.array(numbered("S", settings.groups * settings.subjects))[subject]
    sheet = pd.DataFrame(
        {
            "sample": [f"{name}_v{at + 1}" for name, at in zip(subject_ids, visit, strict=True)],
            "subject": subject_ids,
            "group": np.array(_group_names(settings.groups))[group],
            "time": time if (time % 1).any() else time.astype(np.int64),
        }
    )
    if settings.groups == 1:
        del sheet["group"]
    cage = None
    if settings.cage_size > 1:
        in_a_group = ceil(settings.subjects / settings.cage_size)
        cage = group * in_a_group + subject % settings.subjects * in_a_group // settings.subjects
        sheet["cage"] = np.array(numbered("C", settings.groups * in_a_group))[cage]
    covariates = pd.DataFrame(index=sheet.index)
    for number in range(settings.covariates):
        name = _NAMED_COVARIATES[number] if number < len(_NAMED_COVARIATES) else f"x{number + 1}"
        sheet[name], covariates[name] = _covariate(name, subject, rng)
    position = np.interp(time, planned, np.arange(len(planned)))
    elapsed = (time - planned[0]) / np.diff(planned).mean()
    return Schedule(sheet, subject, group, cage, position, elapsed, covariates)


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number:0{len(str(count))}}" for number in range(1, count + 1)]


def _group_names(count: int) -> list[str]:
    return ["control", *(["treated"] if count == 2 else numbered("treated", count - 1))]


def _attendance(settings: SimulationSettings, rng: np.random.Generator) -> Mask:
    """Subjects × visits. One subject a group keeps every visit, so that each mean is estimable."""
    subjects, visits = settings.groups * settings.subjects, len(settings.times)
    attends = np.ones((subjects, visits), dtype=bool)
    may_miss = np.arange(subjects) % settings.subjects > 0
    for leaver in rng.permutation(np.flatnonzero(may_miss))[: round(settings.dropout * subjects)]:
        attends[leaver, rng.integers(1, visits) :] = False
    open_visits = np.flatnonzero(attends & may_miss[:, None] & (np.arange(visits) > 0))
    missed = round(settings.missed * attends[:, 1:].sum())
    attends.flat[rng.permutation(open_visits)[:missed]] = False
    return attends


def _actual_times(planned: Floats, visit: Ints, jitter: float, rng: np.random.Generator) -> Floats:
    """The first visit is on time, and the last is never late."""
    if not jitter:
        return planned[visit]
    last = len(planned) - 1
    position = visit + (visit > 0) * rng.uniform(-0.49, 0.49, len(visit)) * jitter
    times = np.interp(last - np.abs(last - position), np.arange(last + 1), planned)
    return times.round(2 - int(np.floor(np.log10(np.diff(planned).min()))))


def _covariate(name: str, subject: Ints, rng: np.random.Generator) -> tuple[np.ndarray, Floats]:
    """A column as the sheet shows it, and as it acts on expression."""
    if name == "sex":
        return np.array(["F", "M"])[subject % 2], 2.0 * (subject % 2) - 1
    if name == "age":
        age = rng.integers(20, 71, subject[-1] + 1)[subject]
        return age, (age - 45) / 15
    if name == "batch":
        batch = rng.permutation(len(subject)) % 2
        return np.array(["A", "B"])[batch], 2.0 * batch - 1
    values = rng.normal(size=len(subject)).round(2)
    return values, values
