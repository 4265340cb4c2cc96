"""Columns that were given no role, although they make samples depend on each other."""

import re

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.dataset import folded
from kairoseq.errors import Choice, listing
from kairoseq.layout.evidence import Evidence
from kairoseq.layout.guess import is_named_as_cage, is_named_as_subject, is_named_as_technical
from kairoseq.layout.questions import as_is, is_settled, named_in, option, question
from kairoseq.layout.resemblance import NEGLIGIBLE, Resemblance, codes

# Replicate 1 of each group is often one flask or one animal, but often merely one day's work. Only
# a resemblance as strong as a subject's usually is makes it worth a question.
_LIKE_ONE_INDIVIDUAL = 0.2
_FEWEST_GENES_FOR_TWINS = 100


def spare_columns(evidence: Evidence) -> dict[str, Ints]:
    """Those without a role whose labels repeat, as numbers. Each blank is a label of its own."""
    dataset, settings = evidence.dataset, evidence.settings
    formula = getattr(settings, "formula", None) or ""
    taken = {*dataset.columns.in_use, *named_in(settings.as_is, dataset)}
    spare = {}
    for name, cells in dataset.samples.items():
        if name in taken or cells.is_unique or re.search(rf"\b{re.escape(str(name))}\b", formula):
            continue
        labels = cells.map({cell: folded(cell) for cell in cells.unique()})
        label = codes(labels, np.where(labels.isin(["", "na"]), np.arange(len(cells)), -1))
        if 0 < label.max() < len(cells) - 1:
            spare[str(name)] = label
    return spare


def check_spare_columns(
    evidence: Evidence, alike: Resemblance, subject: Ints, cage: Ints | None
) -> list[str]:
    """Refuse to take samples as independent that the counts show are not."""
    if getattr(evidence.settings, "method", None) == "masigpro":
        return []  # the published method has neither subjects nor cages
    if cage is None and subject.max() + 1 == len(subject):
        _check_unlabelled_repeats(evidence, alike)
    spare, notes = spare_columns(evidence), []
    finest_first = sorted(spare, key=lambda n: (not is_named_as_subject(n), -spare[n].max()))
    for name in finest_first:
        label = spare[name]
        if subject.max() + 1 == len(subject):
            notes += _check_subject(evidence, alike, name, label, cage)
        if cage is None and codes(subject, label).max() == subject.max():
            _check_cage(evidence, alike, name, label, subject)
    return notes


def _check_unlabelled_repeats(evidence: Evidence, alike: Resemblance) -> None:
    """Two preparations of each sample, where no column says which belong together."""
    dataset, settings = evidence.dataset, evidence.settings
    ids = dataset.columns.ids
    if ids is None or settings.sum_runs_by or is_settled(ids, dataset, settings):
        return
    if np.bincount(alike.cell).max() < 4 or alike.genes < _FEWEST_GENES_FOR_TWINS:
        return
    twins = alike.twins()
    paired = twins.any(axis=1)
    if paired.mean() <= 0.5:
        return
    first, second = np.nonzero(twins)
    for name, cells in dataset.samples.items():
        label = codes(cells, alike.cell)
        if is_named_as_technical(str(name)) and label.max() >= cells.nunique():
            continue  # replicate 1 of each condition is not one sample
        if label.max() > alike.cell.max() and np.mean(label[first] == label[second]) > 0.9:
            return  # a column accounts for them, and is judged by itself
    example = dataset.samples.index[[first[0], *second[first == first[0]]]]
    raise question(
        f"{paired.sum():,} of the {len(twins):,} samples come in sets, such as "
        f"{listing(example, most=4)}, that are far more alike than the other replicates, as "
        "preparations of one sample are. Taking them as independent would give wrong p-values. "
        "Add a column that names the person, animal or culture of each, and give it as --subject. "
        f"Only if each is a separate biological sample, add {option('as-is', ids)}.",
        as_is("They are separate biological samples", ids, settings),
    )


def _check_subject(
    evidence: Evidence, alike: Resemblance, name: str, label: Ints, cage: Ints | None
) -> list[str]:
    named, in_cells = is_named_as_subject(name), codes(label, alike.cell)
    in_one_cell = in_cells.max() == label.max()
    once_a_cell = in_cells.max() + 1 >= 0.8 * len(label)
    if not (named or in_one_cell or once_a_cell):
        return []
    in_groups = codes(label, alike.group)
    nested = alike.group.max() > 0 and in_groups.max() == label.max()
    technical = is_named_as_technical(name) and not (named or nested or in_one_cell)
    excess = alike.among(label, strata=alike.cell, within=cage)
    is_subject = excess.clear and not technical and (named or label.max() >= 2)
    if not is_subject and label.max() < in_groups.max() < len(label) - 1:
        # The numbering may restart in each group.
        within = alike.group if cage is None else codes(alike.group, cage)
        own = alike.among(in_groups, strata=alike.cell, within=within)
        across = alike.among(label, strata=alike.group, across=True)
        least = _LIKE_ONE_INDIVIDUAL if technical else 0
        is_subject = own.clear and across.size < own.size / 2 and own.size - across.size > least
    # Each label keeps to one group and turns up once at several visits, just as a subject does.
    shaped = nested and once_a_cell and label.max() + 1 <= len(label) / 1.5 and cage is None
    if is_subject or ((named or shaped) and excess.high > NEGLIGIBLE):
        found = "resemble each other" if is_subject else "may well come from one individual"
        column = evidence.dataset.columns.subject
        given = f"no value of '{column}' repeats" if column else "no subject column is named"
        settings = evidence.settings
        raise question(
            f"Samples with the same '{name}' {found}, but {given}, and taking them as independent "
            f"would give wrong p-values. If they share a person, an animal or a culture, add "
            f"{option('subject', name)}. Only if '{name}' has no bearing on the samples, add "
            f"{option('as-is', name)}.",
            Choice(f"'{name}' is the subject", {"subject": name}),
            as_is(f"Ignore '{name}'", name, settings),
        )
    if named or (excess.clear and once_a_cell and label.max() >= 2):
        how = "resemble" if excess.clear else "hardly resemble"
        return [
            f"Samples with the same '{name}' {how} each other. If they came from one individual, "
            f"add {option('subject', name)}."
        ]
    return []


def _check_cage(
    evidence: Evidence,
    alike: Resemblance,
    name: str,
    label: Ints,
    subject: Ints,
) -> None:
    for column in evidence.groups.columns:
        level = codes(column.cells)
        own = np.isin(column.cells, column.levels)
        parts = codes(label, level)
        split = pd.Series(parts[own]).groupby(level[own]).nunique() > 1
        units = np.where(own, codes(subject, level), -1)
        if split.sum() < 2 or len(set(units[own])) < 1.5 * len(set(parts[own])):
            continue
        strata = alike.cell if subject.max() + 1 == len(subject) else alike.group
        excess = alike.among(parts, units, strata=strata, within=level)
        if parts.max() > label.max() and excess.clear:
            # Crossed with the groups, as sex is, it cannot pass for them; unless cages are
            # numbered afresh in each group.
            across = alike.among(label, units, strata=level, across=True)
            if across.size > excess.size / 4 or len(set(subject[own])) < len(set(units[own])):
                continue
        # A column such as `treated_female` only spells out another, which is judged by itself.
        others = (codes(cells) for _, cells in evidence.dataset.samples.items())
        # A few cages can hardly prove their effect, so one that is named so must disprove it.
        nested = parts.max() == label.max()
        in_doubt = nested and is_named_as_cage(name) and excess.high > NEGLIGIBLE
        if (excess.clear or in_doubt) and not any(
            _spells_out(label, other, level) for other in others
        ):
            members = "Subjects" if evidence.dataset.columns.subject else "Samples"
            raise question(
                f"{members} with the same '{name}' and the same '{column.name}' "
                f"{'resemble' if excess.clear else 'may well resemble'} each other, as those that "
                "share a cage, a litter or a tank do. Taking them as "
                f"independent would find false differences between the groups, so add "
                f"{option('nested-in', name)}. Only if '{name}' is something else, such as a "
                f"subtype or an outcome, add {option('as-is', name)}.",
                Choice(f"{members} share their '{name}'", {"nested_in": name}),
                as_is(f"Ignore '{name}'", name, evidence.settings),
            )


def _spells_out(label: Ints, other: Ints, level: Ints) -> bool:
    combined = codes(other, level)
    return other.max() < label.max() == combined.max() == codes(combined, label).max()
