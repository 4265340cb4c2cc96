"""Single cells: false discoveries among genes and proportions, and the cost of adding cells up.

python -m benchmarks.single_cells errors [--studies=20]
python -m benchmarks.single_cells proportions [--studies=200]
python -m benchmarks.single_cells reading [--cells=1000000] [--genes=30000] [--per-cell=1000]
python -m benchmarks.single_cells types
"""

import argparse
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
from scipy import sparse

import kairoseq
from benchmarks.timing import KAIROSEQ, ROLES, cost, median_costs

OPTIONS = {"subject": "subject", "time": "time", "group": "group", "pseudobulk": True}
TIMES = (0, 1, 7)


@dataclass(frozen=True)
class Cells:
    data: anndata.AnnData
    changed: dict[str, set[str]]  # the genes that truly differ, by test; the same in each type


def cell_table(
    rng: np.random.Generator, donors: int, sizes: np.ndarray, shares: np.ndarray
) -> pd.DataFrame:
    """`sizes` are the samples' cells, by donor and then time, and `shares` samples × types."""
    sample = rng.permutation(np.repeat(np.arange(donors * len(TIMES)), sizes))
    kind = (rng.random((len(sample), 1)) > shares.cumsum(axis=1)[sample, :-1]).sum(axis=1)
    donor, visit = np.divmod(sample, len(TIMES))
    label = pd.Categorical.from_codes
    columns = {
        "subject": label(donor, [f"D{number}" for number in range(donors)]),
        "time": np.take(TIMES, visit),
        "group": label(donor % 2, ["control", "treated"]),
        "cell_type": label(kind, [f"type{number}" for number in range(shares.shape[1])]),
    }
    return pd.DataFrame(columns, [f"cell{number}" for number in range(len(sample))])


def varied_shares(rng: np.random.Generator, donors: int, typical: np.ndarray) -> np.ndarray:
    by_donor = rng.normal(0, 0.4, (donors, 1, len(typical)))
    noise = rng.normal(0, 0.2, (donors, len(TIMES), len(typical)))
    shares = (typical * np.exp(by_donor + noise)).reshape(-1, len(typical))
    return shares / shares.sum(axis=1, keepdims=True)


def simulate_cells(
    seed: int, *, genes: int = 1000, donors: int = 8, cells: int = 150, types: int = 2
) -> Cells:
    """Donors, samples and cells each vary, and samples have from a few cells to ten times more."""
    rng, samples = np.random.default_rng(seed), donors * len(TIMES)
    sizes = np.ceil(cells * rng.lognormal(-0.4, 0.9, samples)).astype(int)
    obs = cell_table(rng, donors, sizes, varied_shares(rng, donors, 0.4 ** np.arange(types)))
    donor, kind = obs["subject"].cat.codes.to_numpy(), obs["cell_type"].cat.codes.to_numpy()
    visit = np.searchsorted(TIMES, obs["time"])
    logs = rng.normal(-0.5, 1.2, genes) + rng.normal(0, 0.5, (types, 1, 1, genes))
    logs = logs + rng.normal(0, 1, (types, donors, 1, genes)) * rng.uniform(0.1, 0.5, genes)
    logs = logs + rng.normal(0, 0.1, (types, donors, len(TIMES), genes))
    tenth = genes // 10
    effects = rng.choice([-1, 1], 2 * tenth) * rng.uniform(0.4, 1.2, 2 * tenth)
    logs[:, :, 1:, :tenth] += effects[:tenth]
    logs[:, 1::2, 1:, tenth : 2 * tenth] += effects[tenth:]
    means = np.exp(logs).astype(np.float32)[kind, donor, visit]
    means *= rng.lognormal(0, 0.4, (len(obs), 1))
    means *= rng.exponential(size=means.shape)
    names = [f"gene{number}" for number in range(genes)]
    counts = sparse.csr_matrix(rng.poisson(means).astype(np.float32))
    in_one_group = set(names[tenth : 2 * tenth])
    changed = {"time": set(names[: 2 * tenth]), "group": in_one_group, "interaction": in_one_group}
    return Cells(anndata.AnnData(counts, obs, pd.DataFrame(index=names)), changed)


def gene_scores(cells: Cells) -> pd.DataFrame:
    parts = kairoseq.run(cells.data, split_by="cell_type", threads=1, report="none", **OPTIONS)
    rows = []
    for kind, result in parts.parts.items():
        for test, truth in cells.changed.items():
            found = set(result.significant(test)["gene_id"])
            false = len(found - truth) / max(len(found), 1)
            rows.append((kind, test, false, len(found & truth) / len(truth)))
    return pd.DataFrame(rows, columns=["type", "test", "FDP", "power"])


def cell_numbers(
    seed: int, *, types: int = 10, doubling: bool = False, later_sizes: float = 1
) -> anndata.AnnData:
    """Each type is rarer than the last. `type1` may double after the first visit."""
    rng, donors = np.random.default_rng(seed), 10
    shares = varied_shares(rng, donors, np.r_[1, np.geomspace(0.1, 0.005, types - 1)])
    later = np.arange(len(shares)) % len(TIMES) > 0
    if doubling:
        gain = np.minimum(shares[later, 1], shares[later, 0] / 2)
        shares[later, 1] += gain
        shares[later, 0] -= gain
    sizes = 1000 * rng.lognormal(0, 0.6, len(shares)) * np.where(later, later_sizes, 1)
    obs = cell_table(rng, donors, np.ceil(sizes).astype(int), shares)
    return anndata.AnnData(np.ones((len(obs), 1), np.float32), obs)


def proportion_tests(data: anndata.AnnData) -> dict[str, pd.DataFrame]:
    from kairoseq.analyses.proportions import analyse_proportions
    from kairoseq.progress import Progress
    from kairoseq.reading import read_parts
    from kairoseq.settings import RunSettings

    settings = RunSettings(threads=1, report="none", **OPTIONS).resolved()
    parts = read_parts(data, None, settings, "cell_type", progress=Progress())
    return analyse_proportions(parts.proportions, parts.pooled, settings, Progress()).tests


def proportion_scores(studies: int, **truth: Any) -> dict[str, float]:
    """Each test's mean FDP, and how often `type1` is found to change over time."""
    scores = []
    for seed in range(studies):
        tests = proportion_tests(cell_numbers(seed, **truth))
        found = {name: set(t["gene_id"][t["adj.P.Val"] < 0.05]) for name, t in tests.items()}
        changed = {"time": {"type0", "type1"} if truth.get("doubling") else set()}
        false = {n: len(f - changed.get(n, set())) / max(len(f), 1) for n, f in found.items()}
        scores.append(false | {"type1 found": "type1" in found["time"]})
    return pd.DataFrame(scores).mean().to_dict()


PROPORTION_TRUTHS = {
    "no change, 2 types": {"types": 2},
    "no change, 4 types": {"types": 4},
    "no change, 10 types": {},
    "a quarter of the cells later": {"later_sizes": 0.25},
    "type1 doubles": {"doubling": True},
}


def write_cells(path: Path, cells: int, genes: int, per_cell: int, types: int) -> None:
    """60 samples, in any order. A thousand cells' values repeat, which spares only the writing."""
    rng, donors, block = np.random.default_rng(1), 20, 1000
    sizes = np.full(donors * len(TIMES), cells // (donors * len(TIMES)))
    sizes[0] += cells - sizes.sum()
    obs = cell_table(rng, donors, sizes, varied_shares(rng, donors, np.ones(types)))
    anndata.AnnData(obs=obs, var=pd.DataFrame(index=map(str, range(genes)))).write_h5ad(path)
    chosen = np.sort([rng.choice(genes, per_cell, replace=False) for _ in range(block)]).ravel()
    values = rng.geometric(0.4, len(chosen)).astype(np.float32)
    with h5py.File(path, "a") as store:
        matrix = store.create_group("X")
        kind = {"encoding-type": "csr_matrix", "encoding-version": "0.1.0"}
        matrix.attrs.update(kind | {"shape": (cells, genes)})
        matrix["indptr"] = np.arange(cells + 1, dtype=np.int64) * per_cell
        for name, part in (("data", values), ("indices", chosen.astype(np.int32))):
            stored = matrix.create_dataset(name, (cells * per_cell,), part.dtype, chunks=True)
            for start in range(0, len(stored), len(part)):
                stored[start : start + len(part)] = part[: len(stored) - start]


READ_THROUGH = """
import sys, anndata
for _ in anndata.read_h5ad(sys.argv[1], backed="r").chunked_X(5000): pass
"""
ADD_UP = f"""
import sys
from kairoseq.progress import Progress
from kairoseq.reading import read_parts
from kairoseq.settings import StudySettings
read_parts(sys.argv[1], None, StudySettings(**{OPTIONS}), "cell_type", progress=Progress())
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["errors", "proportions", "reading", "types"])
    parser.add_argument("--studies", type=int)
    parser.add_argument("--cells", type=int, default=1_000_000)
    parser.add_argument("--genes", type=int, default=30_000)
    parser.add_argument("--per-cell", type=int, default=1000)
    options = parser.parse_args()
    if options.task == "errors":
        scores = pd.concat(gene_scores(simulate_cells(s)) for s in range(options.studies or 20))
        print(scores.groupby(["type", "test"]).agg(["mean", "sem"]).round(3))
    elif options.task == "proportions":
        for name, truth in PROPORTION_TRUTHS.items():
            rates = proportion_scores(options.studies or 200, **truth)
            print(
                f"{name:<30}", *(f"{test} {rate:.3f}" for test, rate in rates.items()), flush=True
            )
    else:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "cells.h5ad")
            if options.task == "types":
                write_cells(path, 120_000, 15_000, 2000, 20)
                split = ["--pseudobulk", "--split-by=cell_type", f"--out={scratch}/out"]
                print(cost([*KAIROSEQ, "run", path, *ROLES, *split]))
                return
            write_cells(path, options.cells, options.genes, options.per_cell, 20)
            scripts = {"anndata": READ_THROUGH, "kairoseq": ADD_UP}
            commands = {name: [sys.executable, "-c", code, path] for name, code in scripts.items()}
            for name, spent in median_costs(commands, 3).items():
                print(f"{name:<10}{spent}")


if __name__ == "__main__":
    main()
