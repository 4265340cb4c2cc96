"""False discoveries and coverage of the questions that go beyond one group and time.

Run `python -m benchmarks.calibration.questions`; it writes results/questions.tsv.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.calibration.truths import generator, plan
from kairoseq.api.analysing import analyse, read
from kairoseq.arrays import Floats
from kairoseq.design import build_design
from kairoseq.planning.population import draw_counts, typical_population
from kairoseq.planning.schedule import draw_schedule, numbered
from kairoseq.planning.scoring import discoveries
from kairoseq.settings import RunSettings

GENES, CHANGED = 1500, 100  # for each pattern
Patterns = Callable[[pd.DataFrame], list[Any]]


@dataclass(frozen=True)
class Truth:
    options: dict[str, Any]
    patterns: Patterns  # log2 effects by sample, each planted in genes of its own
    schedule: dict[str, Any] = field(default_factory=dict)
    columns: Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame] = lambda sheet, _: sheet
    # Responses that the groups share, and that the model may be unable to follow.
    shared: Patterns = lambda _: []


def _sign(column: pd.Series) -> Any:
    return np.where(column == column.iloc[0], -0.5, 0.5)


def _line(sheet: pd.DataFrame) -> Any:
    return sheet["time"] / sheet["time"].max() - 0.5


def _wave(sheet: pd.DataFrame, peak: float) -> Any:
    return np.cos(2 * np.pi * (sheet["time"] - peak) / 24)


def _two_factors(sheet: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame:
    number = pd.factorize(sheet["group"])[0]
    strain, diet = np.array(["WT", "KO"])[number // 2], np.array(["chow", "fat"])[number % 2]
    return sheet.drop(columns="group").assign(strain=strain, diet=diet)


def _one_within(sheet: pd.DataFrame, _: np.random.Generator) -> pd.DataFrame:
    """A crossover: half of the subjects have each diet first."""
    second = (sheet["time"] > 2) ^ (pd.factorize(sheet["subject"])[0] % 2 == 1)
    diet = np.where(second, "fat", "chow")
    return sheet.rename(columns={"group": "strain"}).assign(diet=diet, time=sheet["time"] % 3)


def _terms(sheet: pd.DataFrame) -> list[Any]:
    parts = product(
        *([1, 2 * x] for x in (_sign(sheet["strain"]), _sign(sheet["diet"]), _line(sheet)))
    )
    return [0.4 * a * b * c for a, b, c in list(parts)[1:]]


def _titre(sheet: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    subject = pd.factorize(sheet["subject"])[0]
    titre = rng.normal(size=subject.max() + 1)[subject]
    return sheet.assign(titre=titre, score=titre + rng.normal(size=len(sheet)))


def _score_parts(sheet: pd.DataFrame) -> list[Any]:
    mean = sheet.groupby("subject")["score"].transform("mean")
    return [0.5 * mean, 0.3 * (sheet["score"] - mean), mean * _line(sheet)]


def _rhythms(sheet: pd.DataFrame) -> list[Any]:
    return [0.6 * _wave(sheet, 5), _sign(sheet["group"]) * _wave(sheet, 14), _sign(sheet["group"])]


def _later_start(sheet: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    first = np.where(sheet["group"] == "control", 0.3, 5)
    times = pd.Series(rng.uniform(first, 30).round(2) * (sheet["time"] > 0))
    return sheet.assign(time=times.groupby(sheet["subject"]).transform(np.sort))


def _shapes(sheet: pd.DataFrame) -> list[Any]:
    shapes = [_line(sheet), sheet["time"] > 0, sheet["time"] == 7]
    return [0.8 * shape * whom for shape in shapes for whom in (1, 2 * _sign(sheet["group"]))]


_GROUP, _FACTORS = {"group": "group"}, {"group": ["strain", "diet"], "subject_ids": "shared"}
_DAY = {"times": "0,4,8,12,16,20"}
_TRIAL = Truth(
    _GROUP, lambda s: [0.7 * (s["time"] > 0) * (_sign(s["group"]) + 0.5)], {"times": "0,1,2"}
)
TRUTHS = {
    "two factors": Truth(_FACTORS, _terms, {"groups": 4, "times": "0,1,2"}, _two_factors),
    "one within subjects": Truth(_FACTORS, _terms, {"times": "0,1,2,3,4,5"}, _one_within),
    "all pairs": Truth(
        _GROUP | {"all_pairs": True},
        lambda s: [s["group"] == "treated2", _line(s), 2 * _line(s) * (s["group"] == "treated1")],
        {"groups": 3},
    ),
    "trait": Truth(
        _GROUP | {"trait": "titre"}, lambda s: [0.5 * s["titre"], s["titre"] * _line(s)], {}, _titre
    ),
    "varying trait": Truth(_GROUP | {"trait": "score"}, _score_parts, {}, _titre),
    "formula": Truth(
        _GROUP | {"formula": "~ group * time + titre * time"},
        lambda s: [0.5 * s["titre"], s["titre"] * _line(s)],
        {},
        _titre,
    ),
    "rhythm": Truth(_GROUP | {"period": 24}, _rhythms, _DAY),
    "rhythm, no subjects": Truth(
        _GROUP | {"period": 24, "subject": None},
        _rhythms,
        _DAY | {"subject_share": 1e-6, "serial_share": 0},
        lambda sheet, _: sheet.drop(columns="subject"),
    ),
    "randomised": replace(_TRIAL, options=_GROUP | {"randomised": True}),
    "randomised, unadjusted": _TRIAL,
    "13 visits": Truth(_GROUP, _shapes, {"times": list(range(13))}),
    "irregular pulse": Truth(
        _GROUP | {"as_is": "time"},
        lambda s: [3 * _sign(s["group"]) * _line(s)],
        {"times": "0,1,2,3,4"},
        _later_start,
        lambda s: [2 * s["time"] * np.exp(1 - s["time"] / 1.5), 2 * (s["time"] > 15)],
    ),
}


def _planted(patterns: list[Any], first: int, samples: int) -> Floats:
    """Half of each pattern's genes go each way, so that the library sizes stay true."""
    effects = np.zeros((GENES, samples))
    for number, pattern in enumerate(patterns, start=first):
        genes = slice(number * CHANGED, (number + 1) * CHANGED)
        effects[genes] = np.outer(np.resize([1, -1], CHANGED), np.asarray(pattern, dtype=float))
    return effects


def scores(name: str, subjects: int, number: int) -> Iterator[dict[str, Any]]:
    """A row for each test of one data set, and for each kind of interval."""
    truth, rng = TRUTHS[name], generator(name.split(", un")[0], subjects, number)
    settings = plan(subjects, genes=GENES, **truth.schedule)
    population, schedule = typical_population(settings, rng), draw_schedule(settings, rng)
    sheet = truth.columns(schedule.sheet, rng)
    patterns = truth.patterns(sheet)
    effects = _planted(patterns, 0, len(sheet))
    shared = _planted(truth.shared(sheet), len(patterns), len(sheet))
    counts = draw_counts(population, schedule, effects + shared, np.ones(len(sheet)), rng)
    table = pd.DataFrame(counts, numbered("gene", GENES), sheet["sample"].tolist())
    options = {"subject": "subject", "time": "time", "bootstraps": 30} | truth.options
    request = RunSettings.model_validate(options | {"threads": 1, "clusters": 1}).resolved()
    dataset = read(table, sheet, request)
    design = build_design(dataset, request)
    result = analyse(dataset, request, design=design)
    true = np.linalg.lstsq(design.matrix, effects[:, design.layout.columns].T)[0]
    for test in design.tests:
        if test.question.kind != "time" or not shared.any():
            called = np.isin(np.arange(GENES), result.significant_rows(test.question.name))
            changed = np.abs(test.matrix @ true).max(axis=0) > 1e-8
            found, fdp = discoveries(pd.Series(called), pd.Series(changed * 1.0))
            p = result.tests[test.question.name]["P.Value"]
            null = np.mean(p[~changed[p.index]] < 0.01)
            yield {"table": test.question.name, "found": found, "fdp": fdp, "null_01": null}
    for contrast in design.contrasts:
        question, fitted = contrast.question, result.contrasts[contrast.question.name]
        if question.against or not shared.any():
            value = (contrast.matrix @ true)[0, fitted.index]
            covered = np.mean((fitted["CI.L"] <= value) & (value <= fitted["CI.R"]))
            found = np.sum((fitted["adj.P.Val"] <= 0.05) & (np.abs(value) > 1e-8))
            yield {"table": question.kind, "found": found, "coverage": covered}
    if design.rhythms is not None:
        yield from _rhythm_coverage(result.tables["rhythms"], design.rhythms @ true)


def _rhythm_coverage(table: pd.DataFrame, true: Floats) -> Iterator[dict[str, Any]]:
    """Among the genes that cycle. A peak without limits may be anywhere."""
    _, cosine, sine = true[np.resize(np.arange(len(true)), len(table)), :, table.index].T
    amplitude, peak = np.hypot(cosine, sine), np.arctan2(sine, cosine) * 12 / np.pi
    peak = table["peak"] + (peak - table["peak"] + 12) % 24 - 12
    for name, value in ("amplitude", amplitude), ("peak", peak):
        missed = (value < table[f"{name}.L"]) | (value > table[f"{name}.R"])
        yield {"table": name, "coverage": 1 - missed[amplitude > 1e-8].mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--truths", nargs="+", default=list(TRUTHS), choices=list(TRUTHS))
    parser.add_argument("--subjects", nargs="+", type=int, default=[5])
    parser.add_argument("--data-sets", type=int, default=12)
    parser.add_argument("--out", default=Path(__file__).parent / "results/questions.tsv")
    given, tables = parser.parse_args(), []
    for name, subjects in product(given.truths, given.subjects):
        rows = [row for number in range(given.data_sets) for row in scores(name, subjects, number)]
        cells = pd.DataFrame(rows).groupby("table", sort=False)
        table = cells.mean().assign(fdp_se=cells["fdp"].sem()).round(4).reset_index()
        tables.append(table.assign(truth=name, subjects=subjects).set_index(["truth", "subjects"]))
        print(tables[-1].to_string(), flush=True)
        pd.concat(tables).to_csv(given.out, sep="\t", na_rep="NA")


if __name__ == "__main__":
    main()
