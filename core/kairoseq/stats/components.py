"""Principal components of the samples, and how far a column of the sheet accounts for them."""

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats

PCA_GENES = 1000


def principal_scores(values: Floats, most: int) -> tuple[Floats, Floats]:
    """Samples × components, from the most variable genes; and their shares of the variance."""
    values = values[np.argsort(-values.var(axis=1))[:PCA_GENES]]  # those with gaps come last
    values = np.nan_to_num(values - np.nanmean(values, axis=1, keepdims=True))
    few_samples = values.shape[1] <= len(values)
    variances, vectors = np.linalg.eigh(values.T @ values if few_samples else values @ values.T)
    variances, vectors = np.maximum(variances[::-1], 0), vectors[:, ::-1][:, :most]
    scores = vectors * np.sqrt(variances[:most]) if few_samples else values.T @ vectors
    return scores, variances[:most] / (variances.sum() or 1)


def explained(scores: Floats, column: pd.Series) -> Floats:
    """Adjusted R², so that a column gains nothing by its number of levels. NaN if it has no df."""
    known = column.notna().to_numpy()
    scores, column = scores[known] - scores[known].mean(axis=0), column[known]
    if column.dtype == float:
        centred = (column - column.mean()).to_numpy()
        df, fitted = 1, np.outer(centred, centred @ scores) / (centred @ centred or 1)
    else:
        by_level = pd.DataFrame(scores).groupby(column.to_numpy())
        df, fitted = column.nunique() - 1, by_level.transform("mean").to_numpy()
    if column.nunique() < 2 or len(column) - df < 2:
        return np.full(scores.shape[1], np.nan)
    left = np.sum((scores - fitted) ** 2, axis=0) / (len(column) - df - 1)
    return np.clip(1 - left / np.maximum(scores.var(axis=0, ddof=1), 1e-300), 0, 1)
