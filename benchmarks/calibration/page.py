"""Rewrites the tables and the chart of docs/calibration.md from the scores in results/.

python -m benchmarks.calibration.page
"""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from benchmarks.calibration.cache import RESULTS
from benchmarks.calibration.chart import draw_chart
from benchmarks.calibration.confirming import SAME_LENGTH
from benchmarks.calibration.real_runs import COMMANDS, REAL_PEERS
from benchmarks.calibration.scores import CELL
from benchmarks.calibration.verdicts import AT_FDR, FEWEST_CONFIRMED, Verdict, verdicts

PUBLISHED_DIGITS = {"found": 1, "fdp": 3, "area": 4}
DOCS = Path(__file__).resolve().parents[2] / "docs"


def markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def fill(page: Path, parts: dict[str, str]) -> None:
    """Replace what stands between <!-- NAME --> and <!-- end -->."""
    text = re.sub(
        r"<!-- (\w+) -->\n.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n{parts[found[1]]}\n<!-- end -->",
        page.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, encoding="utf-8")


def _targets(judged: list[Verdict]) -> str:
    return markdown(
        ["Target", "Result", "Verdict"],
        [(each.target, each.result, "met" if each.met else "**missed**") for each in judged],
    )


def _name(rows: pd.DataFrame) -> str:
    return rows["study"].iloc[0] + " (held out)" * bool(rows["held_out"].iloc[0])


def _dealing(dealing: pd.DataFrame) -> str:
    tests, methods = dealing[dealing["tables_of"] == "test"], COMMANDS + REAL_PEERS

    def row(name: str, own: pd.DataFrame) -> list[str]:
        sums = own.groupby("method")[["with_discovery", "tables"]].sum().reindex(methods)
        shares = sums["with_discovery"] / sums["tables"]
        return [name, *(f"{share:.0%}" if pd.notna(share) else "" for share in shares)]

    rows = [row(_name(own), own) for _, own in tests.groupby(["held_out", "study"])]
    rows += [row("**Held out**", tests[tests["held_out"]]), row("**All**", tests)]
    return markdown(["Study", *(f"`{m}`" if m in COMMANDS else m for m in methods)], rows)


def _confirming(confirming: pd.DataFrame) -> str:
    methods, rows = ["run", *REAL_PEERS], []
    for (_, subjects), own in confirming.groupby(["study", "subjects"], sort=False):
        counts = own.set_index(["called_at", "method"])["confirmed"]
        shown = [*counts[AT_FDR][methods], counts[SAME_LENGTH]["run"]]
        if max(shown) >= FEWEST_CONFIRMED:
            rows.append((_name(own), subjects, *(f"{count:.0f}" for count in shown)))
    header = ["Study", "Subjects", "`run`", *REAL_PEERS, "`run`, a list as long as limma's"]
    return markdown(header, rows)


def _methods(scores: pd.DataFrame) -> str:
    """On the cells that every method was given."""
    shared = scores.groupby(CELL)["method"].transform("size") == scores["method"].nunique()
    return markdown(
        ["Method", "Mean FDP", "Worst cell", "Changed genes found"],
        [
            (
                f"`{method}`",
                f"{cells['fdp'].mean():.3f}",
                f"{cells['fdp'].max():.2f}",
                f"{(cells['found'] / cells['changed']).mean():.0%}",
            )
            for method, cells in scores[shared].groupby("method", sort=False)
        ],
    )


def _paper(paper: pd.DataFrame) -> str:
    return markdown(
        ["Truth", "Test", "True positives", "FDP", "Partial area"],
        [
            (
                *name,
                *(
                    f"{row.ours:.{digits}f} ± {row.ours_se:.{digits}f} ({row.published:.{digits}f})"
                    for row, digits in zip(
                        rows.itertuples(), PUBLISHED_DIGITS.values(), strict=True
                    )
                ),
            )
            for name, rows in paper.groupby(["truth", "test"], sort=False)
        ],
    )


def main() -> None:
    scores, paper, dealing, confirming = (
        pd.read_csv(RESULTS / f"{name}.tsv", sep="\t")
        for name in ("scores", "paper", "dealing", "confirming")
    )
    parts = {
        "targets": _targets(list(verdicts(scores, dealing, confirming))),
        "dealing": _dealing(dealing),
        "confirming": _confirming(confirming),
        "methods": _methods(scores),
        "paper": _paper(paper),
    }
    fill(DOCS / "calibration.md", parts)
    fill(RESULTS.with_name("README.md"), parts)
    draw_chart(scores, DOCS / "images" / "calibration.png")
    print(parts["targets"])


if __name__ == "__main__":
    main()
