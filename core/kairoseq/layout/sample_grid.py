"""The subject × visit grid, which shows gaps and ties at a glance."""

import numpy as np
import pandas as pd

from kairoseq.words import natural_key

MOST_GRID_VISITS = 40
RANGES = 12


def subject_visit_grid(samples: pd.DataFrame) -> pd.DataFrame:
    """How many samples each (`group`, `subject`) has at each visit, or in each range of times.

    `samples` has the columns of `Layout.samples`. Without subjects, each group is one row.
    """
    visits = samples.drop_duplicates("time").sort_values("time")
    labels, column = list(visits["visit"]), np.searchsorted(visits["time"], samples["time"])
    own_times = len(visits) > RANGES and len(visits) > 0.6 * len(samples)
    if len(visits) > MOST_GRID_VISITS or (own_times and samples["subject"].nunique() > 1):
        edges = np.linspace(visits["time"].iloc[0], visits["time"].iloc[-1], RANGES + 1)
        digits = max(0, 1 - int(np.floor(np.log10(edges[1] - edges[0]))))
        labels = [f"{edges[k]:.{digits}f}–{edges[k + 1]:.{digits}f}" for k in range(RANGES)]
        column = np.searchsorted(edges[1:-1], samples["time"], side="right")
    keys = list(zip(samples["group"], samples["subject"], strict=True))
    starts = samples.groupby("group")["time"].min()
    rows = sorted(set(keys), key=lambda key: (starts[key[0]], *map(natural_key, key)))
    index = pd.MultiIndex.from_tuples(rows, names=["group", "subject"])
    counts = np.zeros((len(rows), len(labels)), dtype=np.int64)
    np.add.at(counts, (index.get_indexer(keys), column), 1)
    return pd.DataFrame(counts, index=index, columns=labels)
