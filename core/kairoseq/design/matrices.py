"""A design from ready design and contrast matrices, as users of rmRNAseq and limma have them."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from kairoseq.arrays import Floats
from kairoseq.dataset import Dataset
from kairoseq.design.build import assemble
from kairoseq.design.checks import check_replication
from kairoseq.design.custom_contrasts import custom_hypothesis
from kairoseq.design.estimability import TOLERANCE, Estimability, conditioning, spans_intercept
from kairoseq.design.means import MeanModel
from kairoseq.design.model import Design
from kairoseq.design.options import refuse_ignored
from kairoseq.design.run_design import Asked
from kairoseq.errors import InputError, listing, suggestion
from kairoseq.layout.build import build_layout
from kairoseq.layout.limits import MOST_CONTRASTS, check_coefficient_count
from kairoseq.settings import RunSettings
from kairoseq.words import in_words

Matrix: TypeAlias = pd.DataFrame | pd.Series | ArrayLike


def design_from_matrices(
    dataset: Dataset, settings: RunSettings, matrix: Matrix, contrasts: Mapping[str, Matrix]
) -> Design:
    """Fit `matrix` (samples × coefficients), and test each of `contrasts` and nothing else.

    Data frames are matched by their labels. Arrays follow the sheet's rows and the matrix's
    columns; a contrast matrix may lie either way, and a square one is coefficients × contrasts.
    """
    modelled = ("formula", "contrast", "trait", "period", "randomised", "all_pairs")
    extra = [name for name in modelled if getattr(settings, name)]
    if extra := extra + ["covariate"] * bool(dataset.columns.covariates):
        raise InputError(f"A design matrix is the whole model, so leave out {in_words(extra)}.")
    if not isinstance(contrasts, Mapping) or not 0 < len(contrasts) <= MOST_CONTRASTS:
        raise InputError(
            f"A design matrix needs from 1 to {MOST_CONTRASTS} contrasts, as {{name: matrix}}."
        )
    refuse_ignored(settings)
    layout = build_layout(dataset, settings)
    values, names = _design_values(matrix, dataset.samples.index)
    values = values[layout.columns]
    weights = {name: _weights(str(name), given, names) for name, given in contrasts.items()}
    notes = []
    if not spans_intercept(values):
        values, names = np.column_stack([values, np.ones(len(values))]), [*names, "Intercept"]
        weights = {name: np.pad(rows, ((0, 0), (0, 1))) for name, rows in weights.items()}
        notes.append("An intercept was added to the design matrix, since log expression needs one.")
    rescale = conditioning(values)
    values = values @ rescale
    space = Estimability(values)
    notes += check_replication(layout, space.matrix, compares_groups=False)
    hypotheses = []
    for name, rows in weights.items():
        if np.abs(rows @ rescale).max(axis=1).min() < TOLERANCE:
            raise InputError(f"Contrast '{name}' has a row of zeros.", source="design")
        if not space.estimable(rows @ rescale).all():
            raise InputError(
                f"Contrast '{name}' cannot be estimated: in the design matrix, "
                f"{listing(names[column] for column in space.dropped)} can be made from the "
                "other columns.",
                source="design",
            )
        wording = "; ".join(_in_symbols(row, names) for row in rows)
        hypotheses.append(custom_hypothesis(str(name), wording, rows @ rescale, space))

    def at(group: int, times: Floats) -> Floats:
        members = (layout.times == times[:, None]) & layout.membership[:, group]
        return members @ values / members.sum(axis=1, keepdims=True)

    description = f"a given design matrix, with {len(names)} columns"
    model = MeanModel(values, tuple(names), at, False, "custom", description, layout.covariates)
    return assemble(
        layout, Asked(model, space, custom=hypotheses, notes=notes), settings.values_are_counts
    )


def _numbers(given: Matrix, what: str) -> Floats:
    try:
        values = np.asarray(given, dtype=float)
    except (TypeError, ValueError):
        values = np.array(np.nan)
    if values.ndim not in (1, 2) or not values.size or not np.all(np.abs(values) < 1e30):
        raise InputError(f"{what} must be a table of numbers, none missing.", source="design")
    return values


def _design_values(matrix: Matrix, samples: pd.Index) -> tuple[Floats, list[str]]:
    values = _numbers(matrix, "The design matrix")
    values = values.reshape(len(values), -1)
    check_coefficient_count(values.shape[1], "Use a smaller design matrix.")
    if not isinstance(matrix, pd.DataFrame):
        matrix = pd.DataFrame(values, columns=[f"x{k + 1}" for k in range(values.shape[1])])
    ids = matrix.index.astype(str)
    # R numbers the rows of a model matrix from 1, and pandas from 0.
    numbered = any(list(ids) == [str(k + first) for k in range(len(ids))] for first in (0, 1))
    if ids.is_unique and samples.isin(ids).all() and not isinstance(matrix.index, pd.RangeIndex):
        values = values[ids.get_indexer(samples)]
    elif not numbered:
        raise InputError(
            "The design matrix needs exactly one row for each sample id, and has none or several "
            f"for {listing(name for name in samples if (ids == name).sum() != 1) or 'others'}.",
            source="design",
        )
    elif len(values) != len(samples):
        raise InputError(
            f"The design matrix has {len(values)} rows, but there are {len(samples)} samples.",
            source="design",
        )
    return values, [str(name) for name in matrix.columns]


def _weights(name: str, given: Matrix, coefficients: list[str]) -> Floats:
    """Rows × coefficients."""
    values = _numbers(given, f"Contrast '{name}'")
    values = values.reshape(len(values), -1)
    axes = given.axes if isinstance(given, pd.DataFrame | pd.Series) else []
    labelled = [
        (list(map(str, axis)), table)
        for axis, table in zip(axes, (values, values.T), strict=False)
        if not isinstance(axis, pd.RangeIndex)
    ]
    if labelled:
        labels, table = max(
            labelled, key=lambda side: (set(side[0]) <= set(coefficients), len(side[0]))
        )
        if unknown := [label for label in labels if label not in coefficients]:
            raise InputError(
                f"Contrast '{name}' names '{unknown[0]}', which is not a column of the design "
                f"matrix. {suggestion(unknown[0], coefficients)}",
                source="design",
            )
        return table.T @ np.eye(len(coefficients))[[coefficients.index(x) for x in labels]]
    if len(coefficients) not in values.shape:
        raise InputError(
            f"Contrast '{name}' is {' × '.join(map(str, values.shape))}, but needs one weight for "
            f"each of the design matrix's {len(coefficients)} columns.",
            source="design",
        )
    return values.T if len(values) == len(coefficients) else values


def _in_symbols(row: Floats, names: list[str]) -> str:
    terms = [
        ("- " if weight < 0 else "+ ") + (name if abs(weight) == 1 else f"{abs(weight):g}*{name}")
        for weight, name in zip(row, names, strict=True)
        if weight
    ]
    return " ".join(terms).removeprefix("+ ")
