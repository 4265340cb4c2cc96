"""How often is anything discovered in real samples whose labels were dealt at random?

python -m benchmarks.calibration.dealing --help
"""

from functools import partial
from typing import Any

import pandas as pd

from benchmarks.calibration.cache import CACHE, kept
from benchmarks.calibration.deals import DEALS, Deal
from benchmarks.calibration.peers import ask_peer, usual_model
from benchmarks.calibration.real_runs import COMMANDS, FDR, REAL_PEERS, options_of, ours
from benchmarks.calibration.scores import write_table
from benchmarks.calibration.studies import HELD_OUT, study
from benchmarks.calibration.truths import generator
from kairoseq.stats.fdr import adjust, probable_changes

# R's methods are slow, so they get the first deals and fewer genes.
_RUNS = {"run": 40, "profiles": 40, "paired limma": 6, "voomLmFit": 6, "edgeR": 6}
_PEER_GENES = 1000
_NULL_KINDS = {
    "group": {"group", "interaction", "groups_at_visit", "difference_of_changes"},
    "time": {"time", "interaction", "change_from_baseline", "difference_of_changes"},
}


def dealt_tables(deal: Deal, number: int, method: str) -> list[dict[str, Any]]:
    """A row for each table in which nothing can be true."""
    counts, sheet = study(deal.study, None if method in COMMANDS else _PEER_GENES)
    sheet, nulls = deal(sheet, generator("deal", deal.name, number)), _NULL_KINDS[deal.column]
    if method not in COMMANDS:
        means, tests = usual_model(sheet)
        subjects = sheet.get("subject", sheet.index.to_series())
        asked = {name: rows for name, rows in tests.items() if name in nulls}
        answer = ask_peer(method, counts[sheet.index], subjects, means, asked)
        return [_scored("test", p.dropna()) for _, p in answer.p.items()]
    if method == "profiles" and deal.column == "time":
        # Its screening test is also one of groups, and theirs are real.
        sheet, nulls = _first_group(sheet), {"profile"}
    result = ours(method, counts, sheet)
    return [
        _scored("test" if name in result.tests else "contrast", table["P.Value"])
        for name, table in (result.tests | result.contrasts).items()
        if result.questions[name].kind in nulls
    ]


def _first_group(sheet: pd.DataFrame) -> pd.DataFrame:
    if "group" not in sheet:
        return sheet
    return sheet[sheet["group"] == sheet["group"].min()].drop(columns="group")


def _scored(kind: str, p: pd.Series) -> dict[str, Any]:
    found = int((adjust(p.to_numpy(), "bh") <= FDR).sum())
    return {
        "tables_of": kind,
        "with_discovery": found > 0,
        "with_hint": not found and probable_changes(p.to_numpy()) > 0,
        "null_01": (p < 0.01).mean() / 0.01,
    }


def dealing_table(rows: pd.DataFrame) -> pd.DataFrame:
    """`with_hint` counts the tables without a discovery whose summary says that genes differ."""
    cells = rows.groupby(["study", "held_out", "dealt", "method", "tables_of"], sort=False)
    return cells.agg(
        runs=("run", "nunique"),
        tables=("run", "size"),
        with_discovery=("with_discovery", "sum"),
        with_hint=("with_hint", "sum"),
        null_01=("null_01", "mean"),
    ).reset_index()


def main() -> None:
    given, rows = options_of("dealing", COMMANDS + REAL_PEERS), []
    runs = {method: given.runs or _RUNS[method] for method in given.methods}
    deals = [deal for deal in DEALS if deal.study in given.studies]
    # In rounds, so that a run cut short has covered the studies evenly.
    for number in range(max(runs.values())):
        for deal in deals:
            for method in (method for method in runs if number < runs[method]):
                path = CACHE / "dealing" / method / f"{deal.name}-{number}.pickle"
                work = None if given.cached_only else partial(dealt_tables, deal, number, method)
                about = {"study": deal.study, "held_out": deal.study in HELD_OUT, "run": number}
                about |= {"dealt": deal.column, "method": method}
                rows += [about | row for row in kept(path, work, method in given.redo) or []]
    table = dealing_table(pd.DataFrame(rows))
    print(table.round(2).to_string(index=False))
    if given.table:
        if given.table.exists():  # the rows of methods and studies that were not run stay
            table = pd.concat([table, pd.read_csv(given.table, sep="\t")])
        write_table(table.drop_duplicates(["study", "dealt", "method", "tables_of"]), given.table)


if __name__ == "__main__":
    main()
