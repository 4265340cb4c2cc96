"""Discover a change in a few subjects. How many discoveries do the other subjects confirm?

python -m benchmarks.calibration.confirming --help
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import ttest_1samp

from benchmarks.calibration.cache import CACHE, kept
from benchmarks.calibration.peers import PAIRED, ask_peer
from benchmarks.calibration.real_runs import FDR, REAL_PEERS, options_of, ours
from benchmarks.calibration.scores import write_table
from benchmarks.calibration.studies import FURTHER, HELD_OUT, study
from benchmarks.calibration.truths import generator
from kairoseq.stats.fdr import adjust
from kairoseq.stats.normalise import effective_sizes

_GENES = 2000
_SPLITS = 12
_CONFIRMING_P = 0.05
SAME_LENGTH = "as many as paired limma"


@dataclass(frozen=True)
class Comparison:
    """Of a visit with the first, in studies with six subjects or more who were seen at both."""

    study: str
    visit: float
    subjects: int  # that discover
    group: str | None = None


def _last_against_first(name: str) -> Comparison:
    """A third of the subjects discover, and at least three."""
    sheet = study(name)[1]
    last = sheet["time"].max()
    both = sheet[sheet["time"].isin([0, last])].duplicated("subject").sum()
    return Comparison(name, last, max(both // 3, 3))


COMPARISONS = (
    Comparison("lps", 2, 3),
    Comparison("muscle", 2, 10),
    Comparison("macaque", 1, 4),
    Comparison("shock", 2, 5),
    Comparison("coral", 10, 3, "Treatment"),
    Comparison("monocytes", 6, 3),
    *map(_last_against_first, FURTHER),
)


def split(comparison: Comparison, number: int) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The counts, the discovering subjects' sheet, and the other subjects' at the two visits."""
    counts, sheet = study(comparison.study, _GENES)
    if comparison.group:
        sheet = sheet[sheet["group"] == comparison.group]
    sheet = sheet[["subject", "time"]].sort_values(["subject", "time"])
    pairs = sheet[sheet["time"].isin([0, comparison.visit])]
    pairs = pairs[pairs.duplicated("subject", keep=False)]
    rng = generator("split", comparison.study, number)
    chosen = rng.permutation(pairs["subject"].unique())[: comparison.subjects]
    return counts, sheet[sheet["subject"].isin(chosen)], pairs[~pairs["subject"].isin(chosen)]


def discover(comparison: Comparison, number: int, method: str) -> pd.DataFrame:
    """Each tested gene's `logFC` and `P.Value`."""
    counts, sheet, _ = split(comparison, number)
    if method == "run":
        result = ours(method, counts, sheet)
        place = sorted(sheet["time"].unique()).index(comparison.visit)
        (name,) = (
            name
            for name, question in result.questions.items()
            if question.kind == "change_from_baseline"
            and question.visit == result.design.visits[place]
        )
        return result.contrasts[name].set_index("gene_id")[["logFC", "P.Value"]]
    if method in PAIRED:  # given a third, quieter visit, they would be liberal
        sheet = sheet[sheet["time"].isin([0, comparison.visit])]
    means = pd.get_dummies(sheet["time"]).astype(float)
    row = (means.columns == comparison.visit).astype(float) - (means.columns == 0)
    answer = ask_peer(
        method, counts[sheet.index], sheet["subject"], means.to_numpy(), {"change": row[None]}
    )
    return pd.DataFrame(
        {"logFC": answer.estimate["change"], "P.Value": answer.p["change"]}
    ).dropna()


def verdicts_of(counts: pd.DataFrame, pairs: pd.DataFrame) -> pd.Series:
    """The sign of each gene's change where a paired t test of TMM log CPM finds it, or 0."""
    reads = counts[pairs.index].to_numpy(float)
    sizes = effective_sizes(reads[reads.mean(axis=1) >= 5], "tmm")
    logs = np.log2(reads * sizes.mean() / sizes + 0.5)
    test = ttest_1samp(logs[:, 1::2] - logs[:, ::2], 0, axis=1)
    return pd.Series(
        np.where(test.pvalue < _CONFIRMING_P, np.sign(test.statistic), 0), counts.index
    )


def tally(found: pd.DataFrame, verdicts: pd.Series, length: int) -> list[dict[str, object]]:
    """Lists of one `length` compare the methods' rankings, whatever their p-values' calibration."""
    agreement = np.sign(found["logFC"]) * verdicts[found.index]
    p = found["P.Value"].to_numpy()
    lists = {"FDR 0.05": adjust(p, "bh") <= FDR, "p 0.005": p <= 0.005}
    lists[SAME_LENGTH] = p.argsort().argsort() < length
    return [
        {
            "called_at": name,
            "called": called.sum(),
            "confirmed": (agreement[called] > 0).sum(),
            "wrong_sign": (agreement[called] < 0).sum(),
        }
        for name, called in lists.items()
    ]


def main() -> None:
    given, rows = options_of("confirming", ("run", *REAL_PEERS)), []
    for number in range(given.runs or _SPLITS):
        for comparison in (each for each in COMPARISONS if each.study in given.studies):
            counts, _, others = split(comparison, number)
            verdicts = verdicts_of(counts, others)
            answers = {}
            for method in dict.fromkeys(("paired limma", *given.methods)):
                path = CACHE / "confirming" / method / f"{comparison.study}-{number}.pickle"
                work = None if given.cached_only else partial(discover, comparison, number, method)
                if (found := kept(path, work, method in given.redo)) is not None:
                    answers[method] = found
            if "paired limma" not in answers:
                continue
            length = np.sum(adjust(answers["paired limma"]["P.Value"].to_numpy(), "bh") <= FDR)
            for method, found in answers.items():
                about = {"study": comparison.study, "held_out": comparison.study in HELD_OUT}
                about |= {"subjects": comparison.subjects, "method": method}
                rows += [about | row for row in tally(found, verdicts, int(length))]
    cells = pd.DataFrame(rows).groupby(
        ["study", "held_out", "subjects", "called_at", "method"], sort=False
    )
    table = pd.concat([cells.size().rename("splits"), cells.mean()], axis=1).reset_index()
    print(table.round(1).to_string(index=False))
    if given.table:
        write_table(table, given.table)


if __name__ == "__main__":
    main()
