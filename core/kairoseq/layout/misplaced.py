"""A column in a role that cannot be its own."""

import re

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.dataset import Dataset
from kairoseq.errors import Choice, InputError, listing
from kairoseq.layout.guess import (
    guess_columns,
    holds_times,
    is_named_as_subject,
    is_named_as_technical,
    is_named_as_time,
)
from kairoseq.layout.questions import as_is, is_settled, option, question, without
from kairoseq.layout.resemblance import codes
from kairoseq.layout.time_labels import readings
from kairoseq.settings import StudySettings

_FEWEST_SAMPLES = 5
_MOST_NUMBERED_GROUPS = 12
_HOLDS = {
    "time": "each sample's time or visit",
    "subject": "the individuals",
    "group": "the conditions to compare",
}


def check_roles(dataset: Dataset, settings: StudySettings) -> None:
    sheet, names = dataset.samples, dataset.columns
    subject = codes(sheet[names.subject]) if names.subject else np.arange(len(sheet))
    causes = {}
    if names.time and not names.dated:
        causes["time", names.time] = _not_times(dataset, names.time, subject)
    if names.subject:
        causes["subject", names.subject] = _not_subjects(dataset, names.subject, subject)
    if names.ids in names.group_columns and len(sheet) >= _FEWEST_SAMPLES:
        causes["group", names.ids] = "holds the sample ids"
    for (role, name), cause in causes.items():
        if cause and not is_settled(name, dataset, settings):
            raise _wrong_column(dataset, settings, role, name, cause)
    for name in names.group_columns:
        if _is_measurement(sheet[name], subject) and not is_settled(name, dataset, settings):
            raise _measured_group(dataset, settings, name)


def _not_times(dataset: Dataset, name: str, subject: Ints) -> str | None:
    sheet, names = dataset.samples, dataset.columns
    cells, visit = sheet[name], codes(sheet[name])
    has_another = not is_named_as_time(name) and any(map(is_named_as_time, sheet.columns))
    if is_named_as_subject(name):
        return "is named like subjects"
    if has_another and not holds_times(cells) and (cause := _rival_time(dataset, name, subject)):
        return cause
    if len(cells) < _FEWEST_SAMPLES or visit.max() + 1 < 0.9 * len(cells) or holds_times(cells):
        return None
    labels, cause = list(cells.unique()), "is different for every sample, as ids are"
    reading = readings(labels)[0]
    if not reading.covers(labels):
        lone_series = subject.max() == 0 or is_named_as_time(name)
        return None if lone_series and name != names.ids else cause
    if is_named_as_time(name):
        return None
    # Real times differ too, but several subjects or groups do not take turns from 1 to n.
    values = np.array(list(reading.values.values()))
    is_count = not np.any(values % 1) and np.ptp(values) < 1.25 * len(values)
    is_lettered = bool(re.search(r"[^\W\d_e]", labels[0]))
    several = 0 < subject.max() < len(cells) - 1 or names.group is not None
    like_ids = name == names.ids or ((is_count or is_lettered) and (several or has_another))
    return cause if like_ids else None


def _rival_time(dataset: Dataset, name: str, subject: Ints) -> str | None:
    """A sex, an arm or a replicate's number was named, while the times stand in another column."""
    sheet, names = dataset.samples, dataset.columns
    rival = guess_columns(sheet).time
    if rival in (None, name) or not is_named_as_time(rival) or rival in names.covariates:
        return None
    constant = codes(subject, sheet[name]).max() == subject.max()
    if constant and codes(subject, sheet[rival]).max() > subject.max():
        return f"never changes within a subject, while '{rival}' does"
    if is_named_as_technical(name):
        return "is named like replicates or batches"
    return None


def _not_subjects(dataset: Dataset, name: str, subject: Ints) -> str | None:
    sheet, names = dataset.samples, dataset.columns
    if is_named_as_subject(name):
        return None
    if holds_times(sheet[name]) and is_named_as_time(name):
        return "holds times"
    design = [sheet[column] for column in (names.time, names.group) if column]
    if codes(subject, *design).max() + 1 > 0.6 * len(sheet):
        return None
    for other, cells in sheet.items():
        finer = subject.max() + 1 < cells.nunique() < len(sheet)
        if finer and is_named_as_subject(str(other)) and other not in names.in_use:
            return f"has one value for several of '{other}'"
    return None


def _is_measurement(cells: pd.Series, subject: Ints) -> bool:
    if cells.nunique() < 4 or pd.to_numeric(cells, errors="coerce").isna().any():
        return False
    sizes = pd.Series(subject).groupby(cells.to_numpy()).nunique()
    return len(sizes) > _MOST_NUMBERED_GROUPS or (subject.max() > 0 and (sizes == 1).sum() >= 2)


def _wrong_column(
    dataset: Dataset, settings: StudySettings, role: str, name: str, cause: str
) -> InputError:
    guess = guess_columns(dataset.samples)
    better = getattr(guess, role)
    choices, advice = [], "."
    if better and better != name:
        changes = {role: better}
        for other in ("subject", "time", "group"):
            if getattr(dataset.columns, other) == better:
                changes[other] = name
        if better not in dataset.columns.in_use or len(changes) > 1:
            advice = f", perhaps {' '.join(option(*change) for change in changes.items())}."
            choices.append(Choice(f"Use '{better}' as the {role}", changes))
    return question(
        f"'{name}' is given as --{role}, but it {cause} "
        f"({listing(dataset.samples[name].unique()[:3])}). Name the column that holds "
        f"{_HOLDS[role]}{advice} Only if '{name}' really does, add {option('as-is', name)}.",
        *choices,
        as_is(f"Keep '{name}' as the {role}", name, settings),
    )


def _measured_group(dataset: Dataset, settings: StudySettings, name: str) -> InputError:
    others = without(settings.group, name, dataset)
    count = dataset.samples[name].nunique()
    return question(
        f"'{name}' holds {count:,} different numbers, and --group would make a group of each. If "
        f"it is a measurement, give it as {option('covariate', name)} to adjust for it, or as "
        f"{option('trait', name)} to ask what goes with it. If each number is a group, add "
        f"{option('as-is', name)}.",
        Choice(f"Ask what goes with '{name}'", {"group": others, "trait": name}),
        Choice(f"Adjust for '{name}'", {"group": others, "covariate": (*settings.covariate, name)}),
        as_is("Each number is a group", name, settings),
    )
