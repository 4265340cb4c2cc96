"""How large a change a study could have found."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from kairoseq.report.lookup import are_reads, are_shares, noun, sheet_columns, table_of
from kairoseq.results import Results
from kairoseq.stats.fdr import probable_changes

POWER = 0.8
CHANGED_SHARE = 0.01
# The single comparisons that stand for each joint test.
_PARTS = {
    "group": "groups_at_visit",
    "time": "change_from_baseline",
    "interaction": "difference_of_changes",
    "trait": "slope",
    "trait_by_time": "slope_of_change",
}
COMPARISONS = {
    "groups_at_visit": "difference between groups at one visit",
    "change_from_baseline": "change from baseline in one group",
    "difference_of_changes": "difference between the groups' changes",
    "slope": "slope",
    "slope_of_change": "slope of the change from baseline",
}


class Detectable(NamedTuple):
    comparison: str  # a kind of question
    log2_change: float


def changed_share(results: Results) -> float:
    """Of a small panel, at least one must change."""
    return max(CHANGED_SHARE, 1 / len(results.normalised))


def detectable_change(results: Results, question: str) -> Detectable | None:
    """What one comparison finds with `POWER` in the median gene, if `changed_share` of them change.

    At a false discovery rate q, the p-value threshold settles near q × the share of genes found.
    """
    from scipy.special import stdtr, stdtrit

    kind = _PARTS.get(results.questions[question].kind, "")
    parts = [results.questions[name] for name in results.contrasts]
    parts = [each for each in parts if each.kind == kind]
    parts = [each for each in parts if each.group] or parts  # averages over groups are surer
    tables = [results.contrasts[each.name] for each in parts]
    tables = [table for table in tables if table["SE"].notna().any()]  # gaps may leave none
    if not tables:
        return None
    error = np.median([table["SE"].median() for table in tables])
    reach = np.median(
        [((table["CI.R"] - table["CI.L"]) / table["SE"]).median() for table in tables]
    )
    # The t distribution with the intervals' own width stands in for the bootstrap null.
    candidates = np.geomspace(1, 1000, 300)
    df = candidates[np.abs(stdtr(candidates, reach / 2) - 0.975).argmin()]
    threshold = results.settings.fdr * POWER * changed_share(results)
    change = error * (stdtrit(df, 1 - threshold / 2) + stdtrit(df, POWER))
    change += getattr(results.settings, "min_lfc", 0)
    return Detectable(kind, float(change)) if np.isfinite(change) else None


def size_in_words(results: Results, limit: Detectable) -> str:
    change = limit.log2_change
    if limit.comparison.startswith("slope"):
        return (
            f"about {change:.2g} {'log2 ' * are_reads(results)}per unit of {results.design.trait}"
        )
    if not are_reads(results):
        return f"about {change:.2g}" + " in log2 odds" * are_shares(results)
    return f"about {2**change:.2g}-fold" if change < 6 else "more than 60-fold"


def p_value_pattern(results: Results, question: str) -> str:
    """What the p-values of a question without findings suggest."""
    p = table_of(results, question)["P.Value"].dropna().to_numpy()
    if probable := probable_changes(p):
        return (
            f"Small p-values are common enough that about {probable:,} {noun(results)}s probably "
            "do differ, none clearly enough to be named."
        )
    if len(p) > 500 and (p > 0.75).mean() > 1.5 * (p < 0.25).mean():
        return (
            "The p-values lean towards 1, as they can when the model lacks something that varies "
            "between samples, such as a batch."
        )
    return "The p-values are no smaller than chance alone can make them."


def power_command(results: Results, change: float) -> str:
    """It takes its noise from this study, and assumes what `detectable_change` does."""
    fdr = f" --fdr={results.settings.fdr:g}" * (results.settings.fdr != 0.05)
    trial = " --randomised" * getattr(results.settings, "randomised", False)
    plan = f"--effect-size={change:.2g} --changed={CHANGED_SHARE:g}{fdr}{trial}{_cages(results)}"
    return f"kairoseq power --pilot=. {plan}"


def _cages(results: Results) -> str:
    """Cage mates count for less than subjects apart, so a plan without cages overpromises."""
    name, shares = results.settings.nested_in or "", results.tables.get("variance", pd.DataFrame())
    if name not in shares or (cages := sheet_columns(results).get(name)) is None:
        return ""
    by_cage = results.samples.groupby(cages)
    if by_cage["group"].nunique().median() > 1:  # groups are compared within such cages
        return ""
    share = (shares[name] / shares.filter([name, "subject", "residual"]).sum(axis=1)).mean()
    size = round(by_cage["subject"].nunique().median())
    return f" --cage-size={size} --cage-share={min(share, 0.95):.2f}"
