"""How large a change a study could have found."""

from typing import NamedTuple

import numpy as np

from kairoseq.report.lookup import on_log_scale
from kairoseq.results import Results

POWER = 0.8
CHANGED_SHARE = 0.01
# The single comparisons that stand for each joint test.
_PARTS = {
    "group": "groups_at_visit",
    "time": "change_from_baseline",
    "interaction": "difference_of_changes",
}


class Detectable(NamedTuple):
    comparison: str  # a kind of question
    log2_change: float


def detectable_change(results: Results, question: str) -> Detectable | None:
    """What one comparison finds with `POWER` in the median gene, if `CHANGED_SHARE` of them change.

    At a false discovery rate q, the p-value threshold settles near q × the share of genes found.
    """
    from scipy.special import stdtr, stdtrit

    kind = _PARTS.get(results.questions[question].kind, "")
    tables = [
        table for name, table in results.contrasts.items() if results.questions[name].kind == kind
    ]
    if not tables:
        return None
    error = np.median([table["SE"].median() for table in tables])
    reach = np.median(
        [((table["CI.R"] - table["CI.L"]) / table["SE"]).median() for table in tables]
    )
    # The t distribution with the intervals' own width stands in for the bootstrap null.
    candidates = np.geomspace(1, 1000, 300)
    df = candidates[np.abs(stdtr(candidates, reach / 2) - 0.975).argmin()]
    threshold = results.settings.fdr * POWER * CHANGED_SHARE
    change = error * (stdtrit(df, 1 - threshold / 2) + stdtrit(df, POWER))
    change += getattr(results.settings, "min_lfc", 0)
    return Detectable(kind, float(change)) if np.isfinite(change) else None


def size_in_words(results: Results, change: float) -> str:
    if not on_log_scale(results):
        return f"about {change:.2g}"
    return f"about {2**change:.2g}-fold" if change < 6 else "more than 60-fold"


def power_command(results: Results, change: float) -> str:
    """It takes its noise from this study, and assumes what `detectable_change` does."""
    fdr = f" --fdr={results.settings.fdr:g}" * (results.settings.fdr != 0.05)
    return f"kairoseq power --pilot=. --effect-size={change:.2g} --changed={CHANGED_SHARE:g}{fdr}"
