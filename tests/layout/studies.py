"""Sheets with counts to match, and what the layout makes of them."""

import numpy as np
import pandas as pd
import pytest

from kairoseq.errors import InputError
from kairoseq.layout import build_layout
from kairoseq.progress import Progress
from kairoseq.reading import read_dataset
from kairoseq.settings import RunSettings

GENES = 300


def course(times=(0, 2, 6), groups=("ctrl", "drug"), subjects=4):
    """`who` is the true individual, and is not passed on."""
    rows = [
        (f"M{number * len(groups) + place + 1}", group, str(time))
        for place, group in enumerate(groups)
        for number in range(subjects)
        for time in times
    ]
    sheet = pd.DataFrame(rows, columns=["subject", "group", "time"])
    return sheet.assign(who=sheet["subject"])


def counts_for(sheet, seed=0, **spreads):
    """Each keyword names a column whose levels differ by that standard deviation, in log2."""
    rng = np.random.default_rng(seed)
    level = rng.normal(9, 1, (GENES, 1)) + rng.normal(0, 0.25, (GENES, len(sheet)))
    for name, spread in ({"who": 0.3} | spreads).items():
        labels = pd.factorize(sheet[name])[0]
        level += rng.normal(0, spread, (GENES, labels.max() + 1))[:, labels]
    ids = [f"s{number}" for number in sheet.index]
    return pd.DataFrame(rng.poisson(2**level), [f"g{n}" for n in range(GENES)], ids)


def layout_for(sheet, counts=None, **options):
    counts = counts_for(sheet) if counts is None else counts
    roles = {role: role for role in ("subject", "time", "group") if role in sheet}
    settings = RunSettings(**roles | options)
    table = sheet.drop(columns="who")
    table.insert(0, "sample", [f"s{number}" for number in sheet.index])
    return build_layout(read_dataset(counts, table, settings, progress=Progress()), settings)


def asked(sheet, counts=None, **options):
    with pytest.raises(InputError) as caught:
        layout_for(sheet, counts, **options)
    return caught.value


def answered(sheet, counts=None, choice=0, **options):
    """The layout after pressing one of the refusal's buttons."""
    answer = asked(sheet, counts, **options).choices[choice].options
    return layout_for(sheet, counts, **options | dict(answer))


def subjects_in(layout):
    return layout.subject.max() + 1


def times_of(layout, sheet):
    return layout.samples["time"][[f"s{number}" for number in sheet.index]].tolist()


def notes(layout):
    return " ".join(layout.notes)
