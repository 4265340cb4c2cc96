"""A mistyped subject or level, which would otherwise pass for one more."""

import re
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.dataset import folded
from kairoseq.errors import InputError
from kairoseq.layout.evidence import Evidence
from kairoseq.layout.questions import as_is, is_settled, option, question
from kairoseq.layout.resemblance import codes

_MOST_LEVELS = 100


def check_slips(evidence: Evidence, subject: Ints) -> None:
    dataset, settings = evidence.dataset, evidence.settings
    for column in (*dataset.columns.group_columns, *dataset.columns.covariates):
        if not is_settled(column, dataset, settings):
            _check_levels(evidence, column, subject)
    name = dataset.columns.subject
    if name and not is_settled(name, dataset, settings):
        _check_subjects(evidence, name, subject)


def _check_levels(evidence: Evidence, name: str, subject: Ints) -> None:
    """`contrl`, in one subject, beside `control` in many. `drugA` and `drugB` differ on purpose."""
    cells = evidence.dataset.samples[name]
    sizes = pd.Series(subject).groupby(cells.to_numpy()).nunique()
    words = (
        sizes[sizes.index.str.contains(r"[^\W\d]{3}")] if len(sizes) <= _MOST_LEVELS else sizes[:0]
    )
    for rare in words.index[words == 1]:
        for common in words.index[words > 1]:
            digits = {re.sub(r"[^\d+/-]", "", label) for label in (rare, common)}
            is_variant = (
                len(rare) == len(common) and rare[:-1] == common[:-1] and not rare.islower()
            )
            if len(common) > 3 and len(digits) == 1 and not is_variant and _near(rare, common):
                raise _question(evidence, name, rare, common, "is nearly spelt like")


def _check_subjects(evidence: Evidence, name: str, subject: Ints) -> None:
    """A lone sample that fills the gap of a subject with a similar id, and resembles it."""
    sizes, alike = np.bincount(subject), evidence.resemblance
    if sizes.min() > 1 or sizes.max() == 1 or np.mean(sizes == 1) > 0.34:
        return
    ids = evidence.dataset.samples[name].groupby(subject).first().to_numpy()
    sampled = np.zeros((len(sizes), alike.cell.max() + 1), dtype=bool)
    sampled[subject, alike.cell] = True
    shapes = pd.Series(ids).str.replace(r"\d+", "0", regex=True)
    for row in np.flatnonzero(sizes[subject] == 1):
        lone = subject[row]
        peers = np.unique(subject[alike.group == alike.group[row]])
        for other in peers[~sampled[peers, alike.cell[row]]]:
            if not _near(ids[lone], ids[other]):
                continue
            # `M1x` among `M1`…`M9` has not even the form of an id.
            misshapen = (shapes.drop(lone) == shapes[other]).all() and shapes[lone] != shapes[other]
            if misshapen or _resembles(evidence, subject, lone, other):
                evidence_given = "has a single sample, which fits the gap in the samples of"
                raise _question(evidence, name, ids[lone], ids[other], evidence_given)


def _resembles(evidence: Evidence, subject: Ints, lone: int, other: int) -> bool:
    """More than it does anyone else, and far more than any two other subjects are alike."""
    correlations = evidence.resemblance.correlations(codes(subject))
    rest = np.triu(np.ones_like(correlations, dtype=bool), 1)
    rest[min(lone, other), max(lone, other)] = False
    strangers = correlations[rest]
    return len(strangers) > 5 and bool(
        correlations[lone, other] > max(strangers.max(), strangers.mean() + 3 * strangers.std())
    )


def _near(one: str, other: str) -> bool:
    """One letter added, dropped or changed, or two swapped."""
    first, second = folded(one), folded(other)
    common = sum(block.size for block in SequenceMatcher(None, first, second).get_matching_blocks())
    return max(len(first), len(second)) - common <= 1


def _question(evidence: Evidence, name: str, rare: str, common: str, relation: str) -> InputError:
    return question(
        f"In '{name}', '{rare}' {relation} '{common}'. If that is a slip of the keyboard, correct "
        f"it in the sheet. If they do differ, add {option('as-is', name)}.",
        as_is(f"'{rare}' is not '{common}'", name, evidence.settings),
    )
