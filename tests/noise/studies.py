"""Small studies in which nothing changes until a test makes it."""

import numpy as np
import pandas as pd

import kairoseq


def sheet_of(sizes=(4, 4), visits=3):
    groups = np.repeat(list("abc")[: len(sizes)], sizes)
    rows = [(f"s{s}", group, time) for s, group in enumerate(groups) for time in range(visits)]
    sheet = pd.DataFrame(rows, columns=["subject", "group", "time"])
    return sheet.set_axis(
        pd.Index(sheet["subject"] + "_" + sheet["time"].astype(str), name="sample")
    )


def log_means(sheet, rng, genes=1500, lasting=0.3, passing=0.2, level=7):
    """log2 expected reads. `passing` may differ by gene and sample."""
    subject = pd.factorize(sheet["subject"])[0]
    spread = np.exp(rng.normal(0, 0.25, (genes, 1)))
    noise = lasting * rng.normal(size=(genes, subject.max() + 1))[:, subject]
    noise = noise + passing * rng.normal(size=noise.shape)
    return rng.normal(level, 1.5, (genes, 1)) + spread * noise


def analyse(logs, sheet, rng, command=kairoseq.run, **options):
    counts = pd.DataFrame(rng.poisson(np.exp2(logs)), columns=sheet.index).rename("g{}".format)
    options = {role: role for role in sheet} | {"bootstraps": 20, "clusters": 1} | options
    return command(counts, sheet.reset_index(), threads=1, **options)


def called(table):
    """Input rows."""
    return table.index[table["adj.P.Val"] <= 0.05]


def excess(table, level=0.01):
    """How many times more p-values lie under `level` than should."""
    return (table["P.Value"] < level).mean() / level
