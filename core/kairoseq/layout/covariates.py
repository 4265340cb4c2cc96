"""Covariates: their types, and their columns in a design matrix."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.errors import InputError, listing
from kairoseq.layout.limits import check_coefficient_count
from kairoseq.layout.reference import reference_first
from kairoseq.words import MISSING


@dataclass(frozen=True)
class CovariateColumns:
    """Centred columns, so that zero stands for the study's average sample."""

    matrix: Floats
    names: tuple[str, ...]
    owners: tuple[str, ...]  # the covariate behind each column
    # Weights on the columns for one unit of a number, `("age",)`, or a level, `("sex", "F")`.
    effects: dict[tuple[str, ...], Floats]


def require_values(cells: pd.Series, missing: Collection[str] = ("",)) -> None:
    blank = cells.str.casefold().isin(missing)
    if blank.any():
        raise InputError(
            f"'{cells.name}' has no value for {listing(cells.index[blank])}. Fill it in, or "
            "remove those rows from the sample sheet.",
            source="samples",
        )


def typed_column(cells: pd.Series, categorical: bool) -> pd.Series:
    """A sheet's column as floats if it measures something, or else as categories."""
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    is_number = numbers.abs() < 1e100
    require_values(cells, MISSING if is_number.any() and not categorical else ("",))
    if not categorical:
        if is_number.all():
            return numbers
        if is_number.mean() > 0.5 and numbers.nunique() > 5:
            raise InputError(
                f"'{cells.name}' holds numbers, except for {listing(cells[~is_number].unique())}. "
                f"Correct those, or add --categorical={cells.name} if the values are labels.",
                source="samples",
            )
    return cells.astype(pd.CategoricalDtype(reference_first(cells)))


def read_trait(cells: pd.Series) -> pd.Series:
    require_values(cells, MISSING)
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    if len(words := cells[~(numbers.abs() < 1e100)].unique()):
        raise InputError(
            f"--trait needs numbers, and '{cells.name}' holds {listing(words, most=4)}. Correct "
            "those or, if the values are labels, give the column as --group.",
            source="samples",
        )
    if numbers.nunique() < 2:
        raise InputError(
            f"The trait '{cells.name}' is the same in every sample, so nothing can go with it.",
            source="design",
        )
    return numbers


def covariate_types(covariates: pd.DataFrame) -> dict[str, Literal["numeric", "categorical"]]:
    return {
        str(name): "categorical" if column.dtype == "category" else "numeric"
        for name, column in covariates.items()
    }


def covariate_columns(covariates: pd.DataFrame) -> CovariateColumns:
    """Numbers scaled to unit spread, and an indicator for each level but the first."""
    kinds = covariate_types(covariates)
    widths = [covariates[n].nunique() - 1 if kinds[n] == "categorical" else 1 for n in kinds]
    check_coefficient_count(sum(widths), "Use fewer covariates, or ones with fewer levels.")
    units = np.eye(sum(widths))
    columns: list[Floats] = []
    names: list[str] = []
    owners: list[str] = []
    effects: dict[tuple[str, ...], Floats] = {}
    for name, kind in kinds.items():
        if kind == "numeric":
            values = covariates[name].to_numpy(dtype=float)
            effects[name,] = units[len(columns)] / values.std()
            columns.append(values / values.std())
            names.append(name)
        else:
            first, *others = covariates[name].cat.categories
            effects[name, first] = np.zeros(len(units))
            for level in others:
                effects[name, level] = units[len(columns)]
                columns.append((covariates[name] == level).to_numpy(dtype=float))
                names.append(f"{name}:{level}")
        owners += [name] * (len(names) - len(owners))
    matrix = np.array(columns).reshape(len(columns), len(covariates)).T
    return CovariateColumns(matrix - matrix.mean(axis=0), tuple(names), tuple(owners), effects)
