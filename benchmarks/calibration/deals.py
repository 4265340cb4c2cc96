"""Relabelling real samples at random, so that nothing can be true."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.calibration.studies import FURTHER


def deal_subjects(sheet: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Whole subjects go to groups of the study's own sizes, or to two halves if it has none."""
    if "group" in sheet:
        groups = sheet.groupby("subject")["group"].first()
    else:
        subjects = sheet["subject"].unique()
        groups = pd.Series(np.resize(["a", "b"], len(subjects)), subjects)
    dealt = pd.Series(rng.permutation(groups.to_numpy()), groups.index)
    return sheet.assign(group=sheet["subject"].map(dealt))


def shuffle(
    sheet: pd.DataFrame, column: str, within: list[str], rng: np.random.Generator
) -> pd.DataFrame:
    """Samples that agree in the columns `within` exchange their values of `column`."""
    strata = sheet.groupby(within or np.zeros(len(sheet)))[column]
    return sheet.assign(**{column: strata.transform(lambda own: rng.permutation(own.to_numpy()))})


@dataclass(frozen=True)
class Deal:
    study: str
    column: str  # the one that is relabelled
    within: tuple[str, ...] | None  # None deals whole subjects

    @property
    def name(self) -> str:
        return f"{self.study}-{self.column}"

    def __call__(self, sheet: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        if self.within is None:
            return deal_subjects(sheet, rng)
        if self.column not in sheet:
            sheet = sheet.assign(group=np.array(["a", "b"])[sheet.groupby("time").cumcount() % 2])
        if "group" in sheet:
            # A group of one visit is a shared baseline, from which the others really differ.
            sheet = sheet[sheet.groupby("group")["time"].transform("nunique") > 1]
        return shuffle(sheet, self.column, list(self.within), rng)


DEALS = (
    *(Deal(name, "group", None) for name in ("lps", "muscle", "pregnancy", "macaque")),
    *(Deal(name, "group", None) for name in ("shock", "monocytes")),
    *(Deal(name, "group", ("time",)) for name in ("fly", "yeast", "liver")),
    *(Deal(name, "group", ("subject", "time")) for name in ("t-cells", "coral", "parathyroid")),
    *(Deal(name, "time", ("subject",)) for name in ("lps", "muscle", "macaque")),
    *(Deal(name, "time", ("subject",)) for name in ("shock", "monocytes")),
    *(Deal(name, "time", ()) for name in ("pregnancy", "fly")),
    *(Deal(name, "time", ("group",)) for name in ("yeast", "liver")),
    *(Deal(name, "time", ("subject", "group")) for name in ("t-cells", "coral", "parathyroid")),
    *(Deal(name, "group", None) for name in FURTHER),
    *(Deal(name, "time", ("subject",)) for name in FURTHER),
)
