"""Result tables, with limma's column names."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.settings.common import Adjustment
from kairoseq.stats.fdr import adjust


def gene_table(genes: pd.DataFrame, rows: Ints, columns: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """`gene_id`, then `columns`, then the annotation of these input rows."""
    annotation = {
        f"{name}_input" if name in columns else name: genes[name].to_numpy()[rows]
        for name in genes.columns[1:]
    }
    identity = {"gene_id": genes["gene_id"].to_numpy()[rows]}
    return pd.DataFrame({**identity, **columns, **annotation}, index=genes.index[rows], copy=False)


def ranked_table(
    genes: pd.DataFrame, rows: Ints, columns: Mapping[str, Floats], adjustment: Adjustment
) -> pd.DataFrame:
    """A test or contrast, most significant first, with `adj.P.Val` after `P.Value`."""
    p_value, statistic = columns["P.Value"], columns["F" if "F" in columns else "t"]
    order = np.argsort(p_value)
    if np.any(p_value[order[1:]] == p_value[order[:-1]]) or np.isnan(p_value).any():
        order = np.lexsort((-np.abs(statistic), p_value))  # several times slower
    ranked = {}
    for name, values in columns.items():
        ranked[name] = values[order]
        if name == "P.Value":
            ranked["adj.P.Val"] = adjust(ranked[name], adjustment)
    return gene_table(genes, rows[order], ranked)


def fits_table(
    genes: pd.DataFrame, status: np.ndarray, rows: Ints, estimates: Mapping[str, Floats]
) -> pd.DataFrame:
    """Every input gene, with `estimates` for those in `rows`."""
    columns = {name: np.full(len(genes), np.nan) for name in estimates}
    for name, values in estimates.items():
        columns[name][rows] = values
    return gene_table(genes, np.arange(len(genes)), {"status": status, **columns})


def normalised_table(
    genes: pd.DataFrame, rows: Ints, values: Floats, samples: pd.Index
) -> pd.DataFrame:
    table = pd.DataFrame(values, index=genes.index[rows], columns=list(samples), copy=False)
    table.insert(0, "gene_id", genes["gene_id"].to_numpy()[rows], allow_duplicates=True)
    return table
