"""Run random small, awkward studies through every analysis.

Each must end in valid p-values or in an InputError; anything else is printed with its seed.

    python benchmarks/random_designs.py --count=3000
    python benchmarks/random_designs.py --first=1234 --count=1 --show
"""

import argparse
import faulthandler
import sys
import traceback
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import kairoseq

ANALYSES = (
    ("run", "moderated"),
    ("run", "rmrnaseq"),
    ("profiles", "moderated"),
    ("profiles", "masigpro"),
)
SECONDS_BEFORE_A_HANG = 600
FORMULAS = (
    *("time", "group + time", "group * I(time)", "subject + group * time", "group * C(time)"),
    *("time * age + group", "group * sex", "group * sin(2*pi*time/24)"),
)
QUESTIONS = (
    {"group": ["group", "sex"]},
    {"group": ["batch", "group"], "all_pairs": True},
    {"trait": "age"},
    {"trait": "weight"},
    {"randomised": True},
    {"period": 24, "time_model": "auto", "consecutive": False},
)


@dataclass(frozen=True)
class Case:
    counts: pd.DataFrame
    sheet: pd.DataFrame
    analysis: str
    options: dict[str, Any]


def pick(rng: np.random.Generator, *choices: Any) -> Any:
    return choices[rng.integers(len(choices))]


def random_sheet(rng: np.random.Generator) -> pd.DataFrame:
    groups = ["ctrl", "KO-1", "2day"][: pick(rng, 1, 2, 2, 2, 3)]
    times = np.sort(rng.choice(49, pick(rng, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 7, 14), replace=False))
    kind = pick(
        rng, *["parallel"] * 4, "crossover", "baseline", "paired", "independent", "disjoint"
    )
    jitter = pick(rng, 0, 0, 0, 0, 0.4)
    rows = []
    for number, group in enumerate(groups):
        for individual in range(pick(rng, 1, 2, 2, 3, 3, 4, 6)):
            for time in times + (0.5 * number if kind == "disjoint" else 0):
                subject = {
                    "crossover": f"d{individual}",
                    "baseline": f"d{individual}",
                    "paired": f"d{individual}_{time}",
                    "independent": f"d{len(rows)}",
                }.get(kind, f"d{number}_{individual}")
                if kind == "baseline" and time == times[0]:
                    rows += [(subject, "start", time)] * (number == 0)
                else:
                    rows.append((subject, group, round(time + rng.uniform(0, jitter), 2)))
    sheet = pd.DataFrame(rows, columns=["subject", "group", "time"])
    gaps = sheet.sample(frac=pick(rng, 0, 0, 0.1, 0.4), random_state=rng)
    ties = sheet.sample(frac=pick(rng, 0, 0, 0, 0.15), random_state=rng)
    sheet = pd.concat([sheet.drop(gaps.index), ties], ignore_index=True)
    label = pick(rng, "{:g}", "{:g}", "{:g}h", "day {:g}", "{:g}e4", "stage {:g}.x.1")
    return sheet.assign(
        sample=[f"s-{row}" for row in sheet.index],
        time=sheet["time"].map(label.format),
        weight=rng.normal(70, 10, len(sheet)).round(1),
        age=pd.factorize(sheet["subject"])[0] ** 2 % 17 + 20.5,
        batch=rng.choice(["a", "b"], len(sheet)),
        sex=np.where(pd.factorize(sheet["subject"])[0] % 2, "F", "M"),
    )


def random_counts(rng: np.random.Generator, sheet: pd.DataFrame) -> pd.DataFrame:
    genes, samples = pick(rng, 1, 12, 12, *[60] * 6, 200, 200, 200), len(sheet)
    subject, visit = pd.factorize(sheet["subject"])[0], pd.factorize(sheet["time"])[0]
    level = rng.normal(pick(rng, 0, 3, 5, 5, 5, 16), 1.5, (genes, 1))
    level = level + rng.normal(0, pick(rng, 0, 0.3, 1), (genes, samples))[:, subject]
    level += rng.normal(0, pick(rng, 0, 0.2, 1), samples)
    level[::4] += rng.normal(0, pick(rng, 0, 2), (genes, samples))[::4, visit]
    shape = pick(rng, 0.5, 10, 10, 1e6)
    counts = rng.poisson(np.exp(level) * rng.gamma(shape, 1 / shape, level.shape)).astype(float)
    awkward = [
        np.zeros(samples),
        np.full(samples, 100),
        100 * (subject + 1),  # constant within each subject
        500 * (visit == 0),
        1e4 * (sheet["group"] == "ctrl"),
        1e9 * (np.arange(samples) == 0),
    ]
    counts = np.vstack([counts, *(gene for gene in awkward if rng.random() < 0.5)])
    match pick(rng, *["plain"] * 30, "empty sample", "copied sample", "all alike", "fractions"):
        case "empty sample":
            counts[:, 0] = 0
        case "copied sample":
            counts[:, 0] = counts[:, -1]
        case "all alike":
            counts[:] = counts[:, :1]
        case "fractions":
            counts *= 1.37
    ids = pd.Index([f"g{row}" for row in range(len(counts))], name="gene_id")
    return pd.DataFrame(counts, index=ids, columns=list(sheet["sample"]))


def random_case(seed: int) -> Case:
    rng = np.random.default_rng(seed)
    analysis, method = ANALYSES[seed % len(ANALYSES)]
    sheet = random_sheet(rng)
    options = {
        "method": method,
        "time": "time",
        "group": pick(rng, *["group"] * 6, None),
        "subject": pick(rng, "subject", "subject", "subject" if analysis == "run" else None, None),
        "normalise": pick(rng, None, None, None, "tmm", "upper-quartile", "median-ratio", "none"),
        "filter": pick(rng, "expression", "none"),
        "adjust": pick(rng, "bh", "storey"),
        "threads": 1,
    }
    if method == "masigpro":
        options["subject"] = None
    else:
        options["bootstraps"] = 10
        options["covariate"] = [name for name in ("weight", "batch", "sex") if rng.random() < 0.15]
    if analysis == "run":
        options["time_model"] = pick(rng, *["auto"] * 6, "factor", "spline")
        options["formula"] = pick(rng, *[None] * 30, *FORMULAS)
        options["consecutive"] = pick(rng, False, True)
        options["min_lfc"] = pick(rng, 0, 0, 0, 1)
        options |= pick(rng, *[{}] * len(QUESTIONS), *QUESTIONS)
    else:
        options["degree"] = pick(rng, None, None, None, 1, 2, 3)
        options["step"] = pick(rng, "backward", "forward", "two-ways-backward", "two-ways-forward")
    if method == "rmrnaseq":
        options["correlation"] = pick(
            rng, "car1", "car1", "unstructured", "exchangeable", "independent"
        )
        if options["correlation"] == "car1":
            options["time_positions"] = pick(rng, "estimate", "estimate", "observed")
    if "age" not in f"{options.get('trait')} {options.get('formula')}":
        del sheet["age"]  # unnamed, it would rightly be taken for the subjects
    counts = random_counts(rng, sheet)
    if method != "rmrnaseq" and rng.random() < 0.25:
        values = np.log2(counts + 1) + rng.normal(0, 0.05, counts.shape)
        counts = values.mask(rng.random(counts.shape) < pick(rng, 0.03, 0.2, 0.45))
        options |= {"family": "gaussian", "normalise": None, "filter": "expression"}
    if method == "moderated" and rng.random() < 0.15:
        sheet["cage"] = [f"c{number // 2}" for number in pd.factorize(sheet["subject"])[0]]
        options["nested_in"] = "cage"
    return Case(counts, sheet, analysis, options)


def check_result(result: "kairoseq.Result", genes: int) -> None:
    assert len(result.fits) == genes, "a gene lost its row"
    fitted = result.fits.index[result.fits["status"] == "ok"]
    assert len(fitted), "no gene was tested, and yet nothing was refused"
    for name, table in (result.tests | result.contrasts).items():
        tested = table.loc[fitted]
        if "status" in tested:  # gaps may leave this one question open
            tested = tested[tested["status"] == "ok"]
        numbers = tested.select_dtypes("number")
        broken = list(numbers.columns[~np.isfinite(numbers).all()])
        assert not broken, f"{broken} not finite for a gene whose status is ok"
        p, adjusted = tested["P.Value"], tested["adj.P.Val"]
        assert (p.between(0, 1) & adjusted.between(p - 1e-12, 1)).all(), "invalid p-values"
        assert table["P.Value"].drop(fitted).isna().all(), "an untested gene has a p-value"
        if name in result.contrasts:
            assert tested["logFC"].between(tested["CI.L"], tested["CI.R"]).all(), "invalid interval"


def attempt(case: Case, save: bool = False) -> str | None:
    """Analyse a case, and return the refusal if there is one. Raises on any other failure."""
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)  # they would reach the user's terminal
        try:
            result = getattr(kairoseq, case.analysis)(case.counts, case.sheet, **case.options)
        except kairoseq.InputError as error:
            return str(error)
        check_result(result, len(case.counts))
        if save:
            with TemporaryDirectory() as folder:
                check_result(kairoseq.load(result.save(Path(folder, "out"))), len(case.counts))
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=3000)
    parser.add_argument("--save", action="store_true", help="also write and reopen each result")
    parser.add_argument("--show", action="store_true", help="print each case and its outcome")
    arguments = parser.parse_args()
    outcomes: Counter[tuple[str, str, str]] = Counter()
    for seed in range(arguments.first, arguments.first + arguments.count):
        case = random_case(seed)
        faulthandler.dump_traceback_later(SECONDS_BEFORE_A_HANG, exit=True)
        try:
            detail = attempt(case, arguments.save)
            outcome = "refused" if detail else "analysed"
        except Exception as error:
            outcome, detail = "failed", traceback.format_exc()
            frames = traceback.extract_tb(error.__traceback__)
            place = [frame for frame in frames if "site-packages" not in frame.filename][-1]
            print(f"seed {seed}: {Path(place.filename).name}:{place.lineno} {error!r}", flush=True)
        if arguments.show:
            print(case.sheet.to_string(), case.counts.shape, case.options, detail, sep="\n")
        outcomes[case.analysis, case.options["method"], outcome] += 1
    print(pd.Series(outcomes).unstack(fill_value=0).to_string())
    return int(any(outcome == "failed" for *_, outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
