"""Small studies with planted profiles."""

import numpy as np
import pandas as pd

import kairoseq

TIMES = (0, 1, 2, 3, 4, 5)


def sheet(groups=("A", "B"), times=TIMES, replicates=3):
    rows = [(g, t, f"{g}{r}") for g in groups for t in times for r in range(replicates)]
    table = pd.DataFrame(rows, columns=["group", "time", "animal"])
    return table.assign(sample=[f"s{i}" for i in range(len(table))])


def as_table(values, samples):
    ids = pd.Index([f"g{i}" for i in range(len(values))], name="gene_id")
    return pd.DataFrame(values, ids, samples["sample"].tolist())


def counts(samples, *planted, flat=200, level=200.0, dispersion=0.05, seed=0):
    """The planted genes, each given as natural-log fold changes by sample, then flat ones."""
    random = np.random.default_rng(seed)
    changes = np.vstack([*planted, np.zeros((flat, len(samples)))])
    means = level * np.exp(changes)
    return as_table(random.poisson(random.gamma(1 / dispersion, means * dispersion)), samples)


def copies(change, count=20):
    return np.tile(np.asarray(change, dtype=float), (count, 1))


def peak(samples):
    return 2 - 0.4 * (samples["time"] - 2.5) ** 2


def rise(samples, group=None):
    return 0.5 * samples["time"] * (True if group is None else samples["group"] == group)


def analyse(values, samples, **options):
    columns = {"time": "time"} | ({"group": "group"} if samples["group"].nunique() > 1 else {})
    return kairoseq.profiles(values, samples, **(columns | {"threads": 1} | options))


def kept_terms(result):
    """Genes × terms: what each screened gene's model holds."""
    table = result.tables["profiles"]
    return (
        table[[f"beta_{term}" for term in result.estimates["terms"]]]
        .notna()
        .rename(columns=lambda name: name.removeprefix("beta_"))
    )


def gene_list(result, kind, name):
    lists = result.tables["gene_lists"]
    return lists.loc[(lists["kind"] == kind) & (lists["list"] == name), "gene_id"].tolist()
