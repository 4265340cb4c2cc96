"""Which of a subject's samples follow one another in time: those of one arm, and of one tissue."""

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.dataset import combined_label
from kairoseq.layout.covariates import typed_column
from kairoseq.layout.evidence import Evidence
from kairoseq.layout.model import SHARED_SERIES, Factor
from kairoseq.layout.overlooked import spare_columns
from kairoseq.layout.questions import option
from kairoseq.layout.resemblance import codes

_MOST_KINDS = 12


def kinds_of_sample(
    evidence: Evidence, subject: Ints, covariates: pd.DataFrame
) -> tuple[pd.DataFrame, list[str]]:
    """Columns such as a tissue, which tell apart the samples of one subject at one visit.

    Left alone, the difference between tissues would pass for noise, so one that the counts show
    is adjusted for whether or not it was named.
    """
    sheet, alike = evidence.dataset.samples, evidence.resemblance
    kinds = pd.DataFrame(index=sheet.index)
    notes: list[str] = []
    occasion = codes(subject, alike.cell)
    if occasion.max() + 1 == len(sheet):
        return kinds, notes
    named = {str(name): codes(column) for name, column in covariates.items()}
    for name, kind in (named | spare_columns(evidence)).items():
        split, tied = codes(occasion, kind), np.sum(np.bincount(occasion) > 1)
        if kind.max() >= min(_MOST_KINDS, len(sheet) / 3) or not tied:
            continue
        separates = split.max() - occasion.max() >= max(2, 0.8 * tied)
        if separates and any(
            alike.among(kind, strata=occasion, across=True, within=pairs).clear
            for pairs in (None, subject)
        ):
            kinds[name] = typed_column(sheet[name], True)
            occasion, alike = split, alike.without(np.eye(kind.max() + 1)[kind])
            notes.append(
                f"Subjects have several samples at a visit, which differ by '{name}'. Each "
                f"'{name}' is followed through time by itself, and the tests are of what they have "
                f"in common, adjusted for '{name}'. {option('group', name)} compares them, and "
                f"{option('split-by', name)} analyses them apart."
            )
    return kinds, notes


def find_series(
    evidence: Evidence, factors: tuple[Factor, ...], kinds: pd.DataFrame
) -> tuple[Ints, tuple[str, ...]]:
    """One series for each combination of the kinds and the factors that vary within subjects."""
    arms = [c for c, factor in zip(evidence.groups.columns, factors, strict=True) if factor.within]
    parts = [(arm.levels, arm.membership.argmax(axis=1)) for arm in arms]
    parts += [(tuple(kind.cat.categories), kind.cat.codes.to_numpy()) for _, kind in kinds.items()]
    if not parts:
        return np.zeros(len(kinds), dtype=np.int64), ("",)
    shared = np.zeros(len(kinds), dtype=bool)
    for arm in arms:
        shared |= arm.membership.sum(axis=1) > 1
    levels = np.column_stack([level for _, level in parts])
    series = np.full(len(shared), SHARED_SERIES)
    found, series[~shared] = np.unique(levels[~shared], axis=0, return_inverse=True)
    labels = (
        combined_label(names[k] for (names, _), k in zip(parts, row, strict=True)) for row in found
    )
    return series, tuple(labels)
