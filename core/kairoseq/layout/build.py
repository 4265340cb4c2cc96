"""Who was sampled when."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.dataset import Dataset, find_column
from kairoseq.errors import InputError
from kairoseq.layout.covariates import typed_column
from kairoseq.layout.groups import find_groups
from kairoseq.layout.model import SHARED_SERIES, Layout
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
    subjects, subject_notes = subject_labels(dataset, groups, settings)
    covariates, covariate_notes = _covariates(dataset, settings)

    # By name rather than by the reference, so that no choice of reference changes a bootstrap draw.
    subject = _ranks(subjects if names.subject else list(sheet.index))
    order = np.lexsort((_ranks(list(sheet.index)), _ranks(groups.labels), visits.index, subject))
    samples = pd.DataFrame(
        {
            "subject": subjects,
            "group": groups.labels,
            "visit": [visits.labels[visit] for visit in visits.index],
            "time": visits.times[visits.index],
        },
        index=sheet.index,
    )
    subject, visit, membership = subject[order], visits.index[order], groups.membership[order]
    shared = membership.sum(axis=1) > 1
    arm = np.where(shared, SHARED_SERIES, membership.argmax(axis=1))
    arms_of_subjects = np.unique(np.column_stack([subject, arm])[~shared], axis=0)
    crossed = len(arms_of_subjects) > len(np.unique(subject[~shared]))
    time_label = names.time or "time"
    unit = names.time_unit or visits.unit
    if unit and unit[:-1] not in time_label.casefold():
        time_label += f" ({unit})"
    layout = Layout(
        samples=samples.iloc[order],
        columns=order,
        covariates=covariates.iloc[order],
        subject=subject,
        series=arm if crossed else np.zeros_like(arm),
        visit=visit,
        visits=visits.labels,
        visit_times=visits.times,
        timed=visits.timed,
        groups=groups.levels,
        membership=membership,
        names=names,
        time_label=time_label,
        shared_schedule=_shares_schedule(subject, visit),
    )
    notes = (*visits.notes, *groups.notes, *subject_notes, *sampling_notes(dataset, layout))
    return replace(layout, notes=(*notes, *covariate_notes))


def _ranks(labels: list[str]) -> Ints:
    rank = {label: place for place, label in enumerate(sorted(set(labels), key=natural_key))}
    return np.array([rank[label] for label in labels], dtype=np.int64)


def _shares_schedule(subject: Ints, visit: Ints) -> bool:
    subjects_at_visit = np.bincount(np.unique(np.column_stack([subject, visit]), axis=0)[:, 1])
    in_company = np.mean(subjects_at_visit[visit] > 1)
    return len(subjects_at_visit) <= MOST_SHARED_VISITS and bool(in_company >= 0.75)


def categorical_columns(dataset: Dataset, settings: StudySettings) -> set[str]:
    """The columns that hold labels, even if those are numbers."""
    marked = {find_column(name, list(dataset.samples.columns)) for name in settings.categorical}
    return marked | set(filter(None, (dataset.columns.subject, dataset.columns.group)))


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
