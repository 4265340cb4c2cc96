"""Who was sampled when."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.dataset import Dataset
from kairoseq.layout.cages import cage_labels
from kairoseq.layout.covariate_kinds import labelled_columns, read_covariates
from kairoseq.layout.covariates import covariate_columns, read_trait
from kairoseq.layout.evidence import Evidence
from kairoseq.layout.groups import Groups, find_groups
from kairoseq.layout.misplaced import check_roles
from kairoseq.layout.model import Factor, Layout
from kairoseq.layout.overlooked import check_spare_columns
from kairoseq.layout.resemblance import Resemblance, codes
from kairoseq.layout.series import find_series, kinds_of_sample
from kairoseq.layout.slips import check_slips
from kairoseq.layout.subjects import sampling_notes, subject_labels
from kairoseq.layout.visits import read_visits
from kairoseq.settings import StudySettings
from kairoseq.words import natural_key


def build_layout(dataset: Dataset, settings: StudySettings) -> Layout:
    sheet, names = dataset.samples, dataset.columns
    check_roles(dataset, settings)
    visits = read_visits(dataset, settings)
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
    check_slips(evidence, subject)
    labelled, label_notes = labelled_columns(evidence, subject)
    covariates, covariate_notes = read_covariates(evidence, labelled)
    kinds, kind_notes = kinds_of_sample(evidence, subject, covariates)
    covariates = covariates.join(kinds.drop(columns=covariates.columns, errors="ignore"))
    adjusted = resemblance.without(covariate_columns(covariates).matrix)
    spare_notes = check_spare_columns(evidence, adjusted, subject, cage)
    factors = _factors(groups, subject)
    series, series_labels = find_series(evidence, factors, kinds)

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
    if visits.unit and visits.unit[:-1] not in time_label.casefold():
        time_label += f" ({visits.unit})"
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
        labelled=labelled | set(kinds.columns),
        trait=read_trait(sheet[names.trait]).iloc[order] if names.trait else None,
        cage=None if cage is None else cage[order],
        cage_labels=tuple(sorted(set(cages or ()), key=natural_key)),
    )
    notes = (*visits.notes, *groups.notes, *subject_notes, *cage_notes, *sampling_notes(layout))
    return replace(
        layout, notes=(*notes, *spare_notes, *kind_notes, *label_notes, *covariate_notes)
    )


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
