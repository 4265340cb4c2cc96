"""Who was sampled when."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.dataset import Dataset
from kairoseq.errors import InputError
from kairoseq.layout.cages import cage_labels
from kairoseq.layout.covariates import read_trait, typed_column
from kairoseq.layout.evidence import Evidence
from kairoseq.layout.groups import Groups, find_groups
from kairoseq.layout.model import Factor, Layout
from kairoseq.layout.questions import named_in
from kairoseq.layout.resemblance import Resemblance, codes
from kairoseq.layout.series import find_series
from kairoseq.layout.subjects import sampling_notes, subject_labels
from kairoseq.layout.visits import order_visits
from kairoseq.settings import StudySettings
from kairoseq.words import natural_key

MOST_SHARED_VISITS = 12


def build_layout(dataset: Dataset, settings: StudySettings) -> Layout:
    sheet, names = dataset.samples, dataset.columns
    blank = [""] * len(sheet)
    ids = list(sheet[names.subject]) if names.subject else blank
    arms = list(sheet[names.group]) if names.group else blank
    visits = order_visits(
        list(sheet[names.time]) if names.time else blank,
        list(zip(ids if len(set(ids)) < len(sheet) else blank, arms, strict=True)),
        settings.time_order,
    )
    groups = find_groups(dataset, visits, settings.reference)
    times = visits.times[visits.index]
    are_counts = getattr(settings, "values_are_counts", True)
    resemblance = Resemblance(dataset.counts, are_counts, codes(groups.labels), times)
    evidence = Evidence(dataset, settings, visits, groups, resemblance)

    subjects, subject_notes = subject_labels(evidence)
    subject = _ranks(subjects if names.subject else list(sheet.index))
    cages, cage_notes = cage_labels(evidence, subject)
    cage = None if cages is None else _ranks(cages)
    if cage is not None:
        subject = codes(cage, subject)
    covariates, covariate_notes = _covariates(dataset, settings)
    factors = _factors(groups, subject)
    series, series_labels = find_series(groups, factors)

    # By name rather than by the reference, so that no choice of reference changes a bootstrap draw.
    order = np.lexsort((_ranks(list(sheet.index)), _ranks(groups.labels), visits.index, subject))
    samples = pd.DataFrame(
        {
            "subject": subjects,
            "group": groups.labels,
            "visit": [visits.labels[visit] for visit in visits.index],
            "time": times,
        },
        index=sheet.index,
    )
    time_label = names.time or "time"
    unit = names.time_unit or visits.unit
    if unit and unit[:-1] not in time_label.casefold():
        time_label += f" ({unit})"
    layout = Layout(
        samples=samples.iloc[order],
        columns=order,
        covariates=covariates.iloc[order],
        subject=subject[order],
        series=series[order],
        series_labels=series_labels,
        visit=visits.index[order],
        visits=visits.labels,
        visit_times=visits.times,
        timed=visits.timed,
        groups=groups.levels,
        factors=factors,
        membership=groups.membership[order],
        names=names,
        time_label=time_label,
        shared_schedule=_shares_schedule(subject, visits.index),
        trait=read_trait(sheet[names.trait]).iloc[order] if names.trait else None,
        cage=None if cage is None else cage[order],
        cage_labels=tuple(sorted(set(cages or ()), key=natural_key)),
    )
    notes = (*visits.notes, *groups.notes, *subject_notes, *cage_notes, *sampling_notes(layout))
    return replace(layout, notes=(*notes, *covariate_notes))


def _ranks(labels: list[str]) -> Ints:
    rank = {label: place for place, label in enumerate(sorted(set(labels), key=natural_key))}
    return np.array([rank[label] for label in labels], dtype=np.int64)


def _factors(groups: Groups, subject: Ints) -> tuple[Factor, ...]:
    factors = []
    for column, of_group in zip(groups.columns, groups.level_in_column.T, strict=True):
        own = column.membership.sum(axis=1) == 1
        pairs = set(zip(subject[own], column.membership[own].argmax(axis=1), strict=True))
        factors.append(
            Factor(column.name, column.levels, of_group, len(pairs) > len(set(subject[own])))
        )
    return tuple(factors)


def _shares_schedule(subject: Ints, visit: Ints) -> bool:
    subjects_at_visit = np.bincount(np.unique(np.column_stack([subject, visit]), axis=0)[:, 1])
    return bool(np.mean(subjects_at_visit[visit] > 1) >= 0.75)


def categorical_columns(dataset: Dataset, settings: StudySettings) -> set[str]:
    """The columns that hold labels, even if those are numbers."""
    names = dataset.columns
    roles = filter(None, (names.subject, names.group, names.nested_in, *names.crossed))
    return named_in(settings.categorical, dataset) | set(roles)


def _covariates(dataset: Dataset, settings: StudySettings) -> tuple[pd.DataFrame, list[str]]:
    names = dataset.columns
    labels = categorical_columns(dataset, settings)
    covariates, notes = {}, []
    for name in names.covariates:
        if name in (names.time, names.group):
            role = "time" if name == names.time else "group"
            raise InputError(f"'{name}' is the {role} column, so it cannot also be a covariate.")
        column = typed_column(dataset.samples[name], name in labels)
        if column.nunique() > 1:
            covariates[name] = column
        else:
            notes.append(f"'{name}' is the same in every sample, so it is not adjusted for.")
    return pd.DataFrame(covariates, index=dataset.samples.index), notes
