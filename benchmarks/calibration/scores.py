"""From the methods' answers to a table of means with Monte Carlo errors."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.calibration.cache import RESULTS
from benchmarks.calibration.methods import DEFAULT, OURS, PEERS, Answer
from benchmarks.calibration.runs import DataSet
from benchmarks.calibration.truths import TESTS, TRUTHS
from kairoseq.planning.scoring import discoveries

NOMINAL = 0.05
CELL = ["truth", "subjects", "test"]


def score_table(answered: Iterable[tuple[DataSet, dict[str, Answer]]]) -> pd.DataFrame:
    """One row a cell and method.

    `null_01` and `null_001` are the shares of unchanged genes with p below 0.01 and 0.001, over
    what they should be. `baseline` is the true positives of release 0.1.0's default on those of
    the data sets that it was given, and `gain` is how many more the default finds there now.
    """
    rows = _in_order(pd.DataFrame(row for pair in answered for row in _rows(*pair)))
    rows["gain"] = rows["found"] - rows["baseline"]
    cells = rows.groupby([*CELL, "method"], observed=True)
    errors = cells[["found", "fdp", "coverage", "gain"]].sem().add_suffix("_se")
    return pd.concat([cells.size().rename("data_sets"), cells.mean(), errors], axis=1).reset_index()


def _rows(data_set: DataSet, answers: dict[str, Answer]) -> Iterator[dict[str, Any]]:
    for method, answer in answers.items():
        before = _baseline().get(answer.checksum, {}) if method == DEFAULT else {}
        for test, truth in answer.truth.items():
            found, fdp = discoveries(answer.adjusted[test] <= NOMINAL, truth)
            nulls = answer.p[test][truth == 0].dropna()
            yield {
                "truth": data_set.truth,
                "subjects": data_set.subjects,
                "test": test,
                "method": method,
                "changed": truth.sum(),
                "found": found,
                "fdp": fdp,
                "coverage": answer.coverage.get(test, np.nan),
                "null_01": (nulls < 0.01).mean() / 0.01,
                "null_001": (nulls < 0.001).mean() / 0.001,
                "baseline": before.get(test, np.nan),
                "seconds": answer.seconds,
            }


@cache
def _baseline() -> dict[Any, dict[Any, float]]:
    """By the checksum of a data set, and by test."""
    return pd.read_csv(RESULTS / "baseline.tsv", sep="\t", index_col="checksum").to_dict("index")


def update_table(table: pd.DataFrame, path: Path) -> None:
    """Rows of other cells and methods stay, since R's methods take hours."""
    if path.exists():
        rows = pd.concat([table, pd.read_csv(path, sep="\t")])[table.columns]
        table = _in_order(rows.drop_duplicates([*CELL, "method"])).sort_values([*CELL, "method"])
    write_table(table, path)


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    orders = {"truth": TRUTHS, "test": TESTS, "method": OURS + PEERS}
    return rows.assign(**{name: pd.Categorical(rows[name], list(orders[name])) for name in orders})


def write_table(table: pd.DataFrame, path: Path) -> None:
    table.to_csv(path, sep="\t", index=False, float_format="%.5g", na_rep="NA")
