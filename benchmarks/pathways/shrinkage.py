"""Fold changes from a few subjects, against the estimate in the study's other subjects.

python -m benchmarks.pathways.shrinkage [DRAWS]
"""

import sys

import numpy as np
import pandas as pd

import kairoseq
from benchmarks.calibration.studies import study
from benchmarks.calibration.truths import generator

# A study, its subjects in each group, and whether its groups are kept.
CASES = (
    ("muscle", 4, False),
    ("muscle", 4, True),
    ("muscle", 12, False),
    ("shock", 5, False),
    ("lps", 3, False),
    ("macaque", 4, False),
    ("monocytes", 4, False),
)


def contrasts(counts: pd.DataFrame, sheet: pd.DataFrame) -> pd.DataFrame:
    roles = {role: role for role in sheet}
    result = kairoseq.run(
        counts[sheet.index], sheet.reset_index(), threads=1, bootstraps=10, **roles
    )
    assert isinstance(result, kairoseq.Result)
    return pd.concat(result.contrasts)


def errors(name: str, each: int, grouped: bool, draw: int) -> dict[str, float]:
    """Mean squared errors, less the held-out estimate's own variance."""
    (counts, sheet), rng = study(name), generator("shrinkage", name, draw)
    sheet = sheet if grouped else sheet.drop(columns="group", errors="ignore")
    whole = sheet[sheet.groupby("subject")["time"].transform("size") == sheet["time"].nunique()]
    groups = whole.groupby("group" if grouped else np.zeros(len(whole)))["subject"].unique()
    chosen = sheet["subject"].isin(np.concatenate([rng.permutation(own)[:each] for own in groups]))
    few, others = contrasts(counts, sheet[chosen]).align(
        contrasts(counts, sheet[~chosen]), join="inner"
    )
    guesses = {"raw": few["logFC"], "shrunk": few["logFC.shrunk"], "zero": 0}
    return {
        kind: ((guess - others["logFC"]) ** 2 - others["SE"] ** 2).mean()
        for kind, guess in guesses.items()
    }


if __name__ == "__main__":
    for case in CASES:
        draws = range(int(sys.argv[1]) if sys.argv[1:] else 8)
        table = pd.DataFrame(errors(*case, draw) for draw in draws)
        ratios = table["shrunk"] / table["raw"]
        print(case, table.mean().round(3).to_dict(), ratios.round(2).tolist(), flush=True)
