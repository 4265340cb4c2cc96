"""The sample sheet's other columns, for figures that ask what else explains the samples."""

import pandas as pd

from kairoseq.dataset import Dataset
from kairoseq.words import MISSING

_LEAST_RECORD_NUMBER = 10_000
_SHARE_TOLD_APART = 0.8


def other_columns(dataset: Dataset, samples: pd.Index) -> pd.DataFrame:
    """Results get shared, so names, birth dates, record numbers and paths are not passed on.

    Such a column tells nearly all subjects or samples apart, and so could explain nothing more.
    """
    roles, sheet = dataset.columns, dataset.samples.loc[samples]
    subjects = sheet[roles.subject] if roles.subject else samples.to_series()

    def explains(cells: pd.Series) -> bool:
        filled = cells[~cells.str.casefold().isin(MISSING)]
        numbers = pd.to_numeric(filled, errors="coerce")
        record_numbers = ((numbers >= _LEAST_RECORD_NUMBER) & (numbers % 1 == 0)).all()
        if numbers.notna().all() and not record_numbers:
            return filled.nunique() > 1
        owners = subjects[filled.index].groupby(filled).transform("nunique")
        return cells.nunique() > 1 and (owners == 1).mean() < _SHARE_TOLD_APART

    named = {roles.subject, roles.time, roles.group}
    others = [name for name in sheet if name not in named]
    return sheet[[name for name in others if name in roles.in_use or explains(sheet[name])]]
