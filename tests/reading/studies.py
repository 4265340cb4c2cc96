"""Generated studies with biological noise, whose libraries can be sequenced again."""

import numpy as np
import pandas as pd

ROLES = {"subject": "subject", "time": "time", "group": "group"}


def libraries(seed=0, *, genes=400, subjects=6, times=(0, 6, 24), bcv=0.2, depth=300):
    """A sheet, and the expected reads of each gene in each of its libraries."""
    rng = np.random.default_rng(seed)
    rows = [
        (f"P{subject}t{time}", f"P{subject}", str(time), "ab"[subject % 2])
        for subject in range(subjects)
        for time in times
    ]
    sheet = pd.DataFrame(rows, columns=["sample", "subject", "time", "group"])
    means = depth * rng.lognormal(0, 1, (genes, 1)) * rng.lognormal(0, bcv, (genes, len(sheet)))
    return sheet, pd.DataFrame(means, [f"g{row}" for row in range(genes)], sheet["sample"].tolist())


def sequenced(means, seed=0, share=1.0):
    reads = np.random.default_rng([seed, 1]).poisson(means * share)
    return pd.DataFrame(reads, means.index, means.columns)


def in_runs(sheet, means, shares=(1.0, 1.0), name="{sample}_r{run}"):
    """A row and a column for each run, and the sums that they should give."""
    runs = [sequenced(means, run, share) for run, share in enumerate(shares)]
    names = [[name.format(sample=s, run=run + 1) for s in means] for run in range(len(runs))]
    counts = pd.concat([r.set_axis(n, axis=1) for r, n in zip(runs, names, strict=True)], axis=1)
    rows = pd.concat([sheet.assign(sample=n) for n in names], ignore_index=True)
    return counts, rows, sum(runs).to_numpy()
