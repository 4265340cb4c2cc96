"""The real studies, with the roles of their columns named alike."""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
import pandas as pd

from benchmarks.calibration.cache import CACHE
from benchmarks.calibration.real import SHARED

# Each has counts.tsv.gz, and a samples.tsv of `subject`, `time` from 0, and perhaps `group`.
FURTHER = {
    sheet.parent.name: sheet.parent
    for folder in ("more-studies", "held-out")
    for sheet in sorted(CACHE.with_name(folder).glob("*/samples.tsv"))
}
# These took no part in developing the method.
HELD_OUT = tuple(name for name, folder in FURTHER.items() if folder.parent.name == "held-out")
ROLES = ("subject", "time", "group")
_FEWEST_READS = 15  # no filter keeps a gene with fewer, and leaving those out saves time

Study = tuple[pd.DataFrame, pd.DataFrame]  # genes × samples, and a sheet indexed by sample


def _folder(name: str, visits: tuple[str, ...] = (), **roles: str | None) -> Study:
    """`roles` name the sheet's columns, or drop a role with None."""
    folder = FURTHER.get(name, SHARED / "data" / name)
    counts, sheet = (
        pd.read_csv(folder / file, sep="\t", index_col=0)
        for file in ("counts.tsv.gz", "samples.tsv")
    )
    counts = counts[sheet.index].round().astype(np.int64)
    if "biosample" in sheet:
        counts = counts.T.groupby(sheet["biosample"]).sum().T
        sheet = sheet.groupby("biosample").first()
    columns = {role: roles.get(role, role) for role in ROLES}
    sheet = pd.DataFrame({role: sheet[name] for role, name in columns.items() if name in sheet})
    if visits:
        sheet["time"] = sheet["time"].map(visits.index)
    return counts, sheet


def _monocytes() -> Study:
    import anndata

    cells = anndata.read_h5ad(SHARED / "data" / "kang_ifnb_cells" / "cells.h5ad")
    cells = cells[cells.obs["cell_type"] == "CD14 Mono"]
    by_sample = cells.obs.groupby("sample", observed=True).first()
    counts = cells.to_df().groupby(cells.obs["sample"], observed=True).sum().T
    sheet = pd.DataFrame(
        {"subject": by_sample["donor"].astype(str), "time": 6 * (by_sample["condition"] == "stim")}
    )
    return counts.rename(columns=str), sheet.set_axis(sheet.index.astype(str))


_READERS: dict[str, Callable[[], Study]] = {
    "lps": lambda: _folder("lps"),
    "muscle": lambda: _folder("muscle_exercise_t2d", ("basal", "post", "rec")),
    "pregnancy": lambda: _folder("pregnancy_blood"),
    "fly": lambda: _folder("fly_imd_dense"),
    "t-cells": lambda: _folder("tcell_activation"),
    "macaque": lambda: _folder("macaque_vaccine", ("hm5", "h24")),
    "shock": lambda: _folder("cardiogenic_shock", ("T1", "T2", "T3"), group=None),
    "yeast": lambda: _folder("fission_stress"),
    "coral": lambda: _folder("coral_heat_2x2", group="treatment"),
    "liver": lambda: _folder("liver_circadian_hfd", group="diet"),
    "parathyroid": lambda: _folder("parathyroid_techreps", group="treatment"),
    "monocytes": _monocytes,
} | {name: partial(_folder, name) for name in FURTHER}
STUDIES = tuple(_READERS)


@cache
def study(name: str, genes: int | None = None) -> Study:
    """With `genes`, always the same random sample of so many."""
    counts, sheet = _READERS[name]()
    counts = counts[~counts.index.duplicated() & (counts.sum(axis=1) >= _FEWEST_READS)]
    if genes and genes < len(counts):
        counts = counts.sample(genes, random_state=0)
    return counts.rename(str).rename_axis("gene_id"), sheet.rename_axis("sample")
