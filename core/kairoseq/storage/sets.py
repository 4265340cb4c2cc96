"""The gene sets' part of the result folder."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from kairoseq.sets import SetResults

_COLLECTIONS, _TABLES = ("tests", "contrasts"), ("members", "scores", "clusters")
_ARRAYS = ("mean", "margin", "gene_rows")


def set_tables(sets: SetResults | None) -> dict[str, pd.DataFrame]:
    if sets is None:
        return {}
    return {
        f"sets/{collection}/{name}.tsv": table
        for collection in _COLLECTIONS
        for name, table in getattr(sets, collection).items()
    } | {f"sets/{name}.tsv": getattr(sets, name) for name in _TABLES}


def set_arrays(sets: SetResults | None) -> dict[str, np.ndarray]:
    return {f"sets/{name}": getattr(sets, name) for name in _ARRAYS} if sets else {}


def read_sets(
    tables: Mapping[str, pd.DataFrame],
    arrays: Mapping[str, np.ndarray],
    contents: Mapping[str, list[str]],
) -> SetResults | None:
    if "sets/members.tsv" not in tables:
        return None
    parts: dict[str, Any] = {
        collection: {name: tables[f"sets/{collection}/{name}.tsv"] for name in contents[collection]}
        for collection in _COLLECTIONS
    }
    parts |= {name: tables[f"sets/{name}.tsv"] for name in _TABLES}
    parts |= {name: arrays[f"sets/{name}"] for name in _ARRAYS}
    return SetResults(**parts)
