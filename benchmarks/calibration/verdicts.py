"""The targets, and whether the scores meet them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.stats import binom

from benchmarks.calibration.methods import DEFAULT
from benchmarks.calibration.real_runs import COMMANDS, FDR

MOST_FDP = 0.06
COVERAGE = (0.93, 0.97)
AT_FDR = "FDR 0.05"
FEWEST_CONFIRMED = 1  # a study in which neither method confirms a gene compares nothing
_MOST_DEALS = 0.075
_GAIN_OVER_LIMMA = 1.2
_MOST_WRONG_SIGNS = 0.05
_MOST_LOSS = 0.03


@dataclass(frozen=True)
class Verdict:
    target: str
    result: str
    met: bool


def verdicts(
    scores: pd.DataFrame, dealing: pd.DataFrame, confirming: pd.DataFrame
) -> Iterator[Verdict]:
    yield from _dealt(dealing[(dealing["tables_of"] == "test") & dealing["method"].isin(COMMANDS)])
    yield from _confirmed(confirming[confirming["called_at"] == AT_FDR])
    yield from _simulated(scores[scores["method"] == DEFAULT])


def _dealt(tests: pd.DataFrame) -> Iterator[Verdict]:
    overall = tests.groupby("method")[["with_discovery", "tables"]].sum()
    shares = overall["with_discovery"] / overall["tables"]
    yield Verdict(
        f"Dealt: a discovery in at most {_MOST_DEALS:.1%} of tests",
        ", ".join(f"`{command}` {shares[command]:.1%}" for command in COMMANDS),
        bool((shares <= _MOST_DEALS).all()),
    )
    each = tests.groupby(["study", "method"])[["with_discovery", "tables"]].sum()
    over = each.index[binom.sf(each["with_discovery"] - 1, each["tables"], FDR) < 0.05]
    above = {command: [study for study, own in over if own == command] for command in COMMANDS}
    yield Verdict(
        "Dealt: no study significantly above 5% (binomial, p < 0.05)",
        "; ".join(f"above in `{name}`: {', '.join(own) or 'none'}" for name, own in above.items()),
        over.empty,
    )


def _confirmed(rows: pd.DataFrame) -> Iterator[Verdict]:
    ours, limma = (rows[rows["method"] == m].set_index("study") for m in ("run", "paired limma"))
    judged = np.maximum(ours["confirmed"], limma["confirmed"]) >= FEWEST_CONFIRMED
    ours, ratios = ours[judged], (ours["confirmed"] / limma["confirmed"])[judged]
    yield Verdict(
        "Confirmed: as many as paired limma in every study",
        f"in {(ratios >= 1).sum()} of {len(ratios)}; the least is {ratios.min():.2f} times",
        bool((ratios >= 1).all()),
    )
    yield Verdict(
        f"Confirmed: {_GAIN_OVER_LIMMA} times as many on average",
        f"mean {ratios.mean():.2f}, median {ratios.median():.2f}",
        ratios.mean() >= _GAIN_OVER_LIMMA,
    )
    wrong = (ours["wrong_sign"] / ours["confirmed"]).max()
    yield Verdict(
        f"Wrong signs under {_MOST_WRONG_SIGNS:.0%} of those",
        f"at most {wrong:.1%}",
        wrong < _MOST_WRONG_SIGNS,
    )


def _simulated(cells: pd.DataFrame) -> Iterator[Verdict]:
    outside = (COVERAGE[0] - cells["coverage"]).clip(cells["coverage"] - COVERAGE[1])
    compared = cells.dropna(subset="baseline")
    loss = -compared["gain"] - _MOST_LOSS * compared["baseline"]
    change = compared["gain"].sum() / compared["baseline"].sum()
    yield _judge(f"Simulated: FDP at most {MOST_FDP}", cells["fdp"] - MOST_FDP, cells["fdp_se"])
    yield _judge(
        f"Simulated: intervals cover {COVERAGE[0]:.0%} to {COVERAGE[1]:.0%}",
        outside,
        cells["coverage_se"],
    )
    yield _judge(
        f"Simulated: at most {_MOST_LOSS:.0%} fewer true positives than 0.1.0",
        loss,
        compared["gain_se"],
        f"{change:+.1%} in all; ",
    )


def _judge(target: str, shortfall: pd.Series, error: pd.Series, first: str = "") -> Verdict:
    misses, clear = int((shortfall > 0).sum()), int((shortfall > 2 * error).sum())
    result = f"{first}{len(shortfall) - misses} of {len(shortfall)} cells"
    beyond = f"; {clear} beyond two Monte Carlo errors" * bool(misses)
    return Verdict(target, result + beyond, not misses)
