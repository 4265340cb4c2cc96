"""Checks `kairoseq power` against real subjects from the muscle study, with planted effects.

python -m benchmarks.calibration.power_check [--data-sets 6]

It rewrites results/power.tsv and the table in docs/planning.md.
"""

import argparse

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import kairoseq
from benchmarks.calibration.cache import RESULTS
from benchmarks.calibration.methods import DEFAULT, answer
from benchmarks.calibration.page import DOCS, fill, markdown
from benchmarks.calibration.real import real_study
from benchmarks.calibration.scores import NOMINAL, write_table
from benchmarks.calibration.truths import generator, relabelled
from kairoseq.planning.scoring import discoveries

_STUDY = "muscle_exercise_t2d"
_SIZES = (3, 5, 10, 19)
_EFFECTS = {"effect_size": 1.0, "changed": 0.1}
_PILOT_SUBJECTS = 4
_PILOTS = 5
_CELL = ["test", "subjects"]


def observed(data_sets: int) -> pd.DataFrame:
    rows = []
    for subjects in _SIZES:
        for number in range(data_sets):
            rng = generator("power", subjects, number)
            ours = answer(DEFAULT, relabelled(_STUDY, subjects, rng, shape="mixed", **_EFFECTS))
            for test, truth in ours.truth.items():
                found, _ = discoveries(ours.adjusted[test] <= NOMINAL, truth)
                rows.append((test, subjects, found / truth.sum()))
    power = pd.DataFrame(rows, columns=[*_CELL, "power"]).groupby(_CELL)["power"]
    return power.agg(observed="mean", observed_se="sem")


def predicted(pilot_subjects: np.ndarray | None, simulations: int) -> pd.Series:
    """From a pilot of these subjects, or from typical values."""
    counts, sheet = real_study(_STUDY)
    pilot = None
    if pilot_subjects is not None:
        used = sheet["subject"].isin(pilot_subjects)
        table = pd.DataFrame(counts[:, used], columns=sheet["sample"][used]).rename(
            index="g{}".format
        )
        pilot = kairoseq.run(table, sheet[used], subject="subject", time="time", group="group")
    table = kairoseq.power(
        pilot=pilot, subjects=_SIZES, times="0,1,2", simulations=simulations, **_EFFECTS
    )
    return table.set_index(_CELL)["power"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.calibration.power_check")
    parser.add_argument("--data-sets", type=int, default=6)
    count = parser.parse_args().data_sets
    by_group = real_study(_STUDY)[1].groupby("group")["subject"].unique()
    rng = generator("pilots")
    pilots = [
        np.concatenate([rng.choice(group, _PILOT_SUBJECTS, replace=False) for group in by_group])
        for _ in range(_PILOTS)
    ]
    with threadpool_limits(1):
        small = pd.concat([predicted(pilot, max(count // 3, 2)) for pilot in pilots], axis=1)
        table = observed(count).assign(
            whole_pilot=predicted(np.concatenate(list(by_group)), count),
            small_pilots=small.mean(axis=1),
            small_lowest=small.min(axis=1),
            small_highest=small.max(axis=1),
            typical=predicted(None, count),
        )
    write_table(table.reset_index(), RESULTS / "power.tsv")
    header = [
        "Test",
        "Subjects",
        "Real subjects",
        "Whole study as pilot",
        "Small pilots",
        "No pilot",
    ]
    rows = [
        (
            *row.Index,
            f"{row.observed:.2f} ± {row.observed_se:.2f}",
            f"{row.whole_pilot:.2f}",
            f"{row.small_pilots:.2f} ({row.small_lowest:.2f}–{row.small_highest:.2f})",
            f"{row.typical:.2f}",
        )
        for row in table.itertuples()
    ]
    fill(DOCS / "planning.md", {"check": markdown(header, rows)})
    print(markdown(header, rows))


if __name__ == "__main__":
    main()
