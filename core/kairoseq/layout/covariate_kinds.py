"""Whether a covariate's numbers are labels, and whether it says anything new."""

import re

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.errors import Choice, InputError
from kairoseq.layout.covariates import covariate_columns, typed_column
from kairoseq.layout.evidence import Evidence
from kairoseq.layout.guess import is_named_as_label
from kairoseq.layout.questions import named_in, option, question, without
from kairoseq.layout.resemblance import codes
from kairoseq.words import in_words

_FEW = 8
# The share of a covariate's variance that the others must explain for it to be left out; the
# smaller one holds where the rest could be rounding.
_REPEATED, _REPEATED_BUT_FOR_ROUNDING = 0.999, 0.95


def labelled_columns(evidence: Evidence, subject: Ints) -> tuple[frozenset[str], list[str]]:
    """The columns that hold labels, even if those are numbers; and notes on what was decided."""
    dataset, settings = evidence.dataset, evidence.settings
    names, sheet = dataset.columns, dataset.samples
    labelled = named_in(settings.categorical, dataset)
    labelled |= set(filter(None, (names.subject, names.group, names.nested_in, *names.crossed)))
    decided = labelled | named_in(settings.numeric, dataset) | {names.time, names.trait}
    notes = []
    for name in sheet.columns:
        if name in decided or not (name in names.covariates or _is_a_term(name, evidence)):
            continue
        numbers = pd.to_numeric(sheet[name], errors="coerce").to_numpy(dtype=float)
        if not np.all(np.abs(numbers) < 1e100) or (levels := len(set(numbers))) < 2:
            continue
        if _are_labels(name, numbers, subject, evidence):
            labelled.add(name)
            if levels > 2:
                _check_separable(name, numbers, evidence)
                notes.append(
                    f"The {levels} values of '{name}' are taken as categories. To fit them as a "
                    f"slope, add {option('numeric', name)}."
                )
        elif levels > 2 and levels < len(numbers) and not np.any(numbers % 1):
            notes.append(
                f"'{name}' is taken as a measurement, and fitted as a slope. If its numbers are "
                f"labels, add {option('categorical', name)}."
            )
    return frozenset(labelled), notes


def _is_a_term(name: str, evidence: Evidence) -> bool:
    """Merely added in a formula, as a covariate is."""
    formula = getattr(evidence.settings, "formula", None) or ""
    parts = [part.strip(" `") for part in re.split("[~+]", re.sub(r"\(.*\)", "()", formula))]
    return name in parts


def _are_labels(name: str, numbers: Floats, subject: Ints, evidence: Evidence) -> bool:
    """Categories can only cost power, where a slope can be wrong: so they win if affordable."""
    level = codes(numbers)
    levels, whole = level.max() + 1, not np.any(numbers % 1)
    if whole and is_named_as_label(name):
        return True
    describes_subjects = codes(subject, level).max() == subject.max()
    units = subject.max() + 1 if describes_subjects else len(numbers)
    cell = evidence.resemblance.cell
    if levels < 3 or units < 1.5 * levels or codes(cell, level).max() == cell.max():
        return False
    if levels <= min(_FEW, units / (2 if whole else 4)):
        return True
    # Do samples with one value resemble each other beyond what a slope explains?
    alike = evidence.resemblance.without((numbers - numbers.mean()) / numbers.std())
    if describes_subjects:
        return alike.among(level, subject, strata=alike.group).clear
    return alike.among(level, strata=subject, across=True).clear


def _check_separable(name: str, numbers: Floats, evidence: Evidence) -> None:
    """Refuse numbers that could be adjusted for only by taking them as a slope."""
    means, level = evidence.resemblance.means, codes(numbers)
    if level.max() >= len(level) - 1:
        return
    rank = np.linalg.matrix_rank
    as_slope = rank(np.column_stack([means, numbers / np.abs(numbers).max()])) - rank(means)
    as_labels = rank(np.column_stack([means, np.eye(level.max() + 1)[level]])) - rank(means)
    if as_slope and as_labels < level.max():
        settings, dataset = evidence.settings, evidence.dataset
        raise question(
            f"The numbers in '{name}' may be labels, and some occur only in groups or at visits "
            f"of their own, so as labels they cannot be adjusted for. If they are labels, leave "
            f"'{name}' out, and bear in mind that the results then include its effect. Only if "
            f"they measure something, such as an age, add {option('numeric', name)}.",
            Choice(f"'{name}' is a measurement", {"numeric": (*settings.numeric, name)}),
            Choice(
                f"They are labels: leave '{name}' out",
                {"covariate": without(settings.covariate, name, dataset)},
            ),
        )


def read_covariates(evidence: Evidence, labelled: frozenset[str]) -> tuple[pd.DataFrame, list[str]]:
    dataset = evidence.dataset
    measured = named_in(evidence.settings.numeric, dataset)
    covariates, notes = pd.DataFrame(index=dataset.samples.index), []
    for name in dataset.columns.covariates:
        column = typed_column(dataset.samples[name], name in labelled)
        if name in measured and column.dtype == "category":
            raise InputError(f"--numeric needs numbers, and '{name}' holds labels.")
        if column.nunique() > 1:
            covariates[name] = column
        else:
            notes.append(f"'{name}' is the same in every sample, so it is not adjusted for.")
    for name in covariates.columns[::-1]:
        if sources := _repeats(covariates, name):
            covariates = covariates.drop(columns=name)
            notes.append(
                f"'{name}' repeats, all but exactly, what {in_words(map(repr, sources))} say"
                f"{'s' * (len(sources) == 1)}, so it is left out and adjusted for through "
                f"{'it' if len(sources) == 1 else 'them'}."
            )
    return covariates, notes


def _repeats(covariates: pd.DataFrame, name: str) -> list[str]:
    """The other covariates that determine this one, as fractions of a whole do the last."""
    if covariates[name].dtype == "category" or covariates.shape[1] < 2:
        return []
    others = covariate_columns(covariates.drop(columns=name))
    values = covariates[name].to_numpy() - covariates[name].mean()
    slopes, _, rank, _ = np.linalg.lstsq(others.matrix, values)
    if (spare := len(values) - rank - 1) < 3 or len(covariates.drop_duplicates()) < rank + 3:
        return []
    left = np.sum((values - others.matrix @ slopes) ** 2) / spare
    used = {
        owner for owner, b in zip(others.owners, slopes, strict=True) if b**2 > 4 * left + 1e-12
    }
    per_unit = {
        other: float(others.effects[other,] @ slopes)
        for other in used
        if (other,) in others.effects
    }
    rounding = sum((b * _step(covariates[n])) ** 2 / 12 for n, b in (per_unit | {name: 1}).items())
    least = _REPEATED_BUT_FOR_ROUNDING if left < 3 * rounding else _REPEATED
    explained = 1 - left / values.var(ddof=1)
    return [other for other in covariates if other in used] if explained > least else []


def _step(values: pd.Series) -> float:
    """The last decimal place that was written."""
    return next((10.0**-d for d in range(9) if np.allclose(values.round(d), values, 0, 1e-12)), 0)
