"""Reactome's pathways in real subjects dealt into groups: what is called, and what is found.

python -m benchmarks.pathways.sets --help
"""

import argparse
import gzip
import subprocess
import tempfile
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import orth

import kairoseq
from benchmarks.calibration.cache import CACHE, kept
from benchmarks.calibration.deals import DEALS
from benchmarks.calibration.real import SHARED
from benchmarks.calibration.studies import study
from benchmarks.calibration.truths import generator
from kairoseq.stats.fdr import adjust

REACTOME = SHARED / "data" / "gene_sets" / "reactome.gmt.gz"
# With the peers: a study and the subjects in each group. Without: designs that they do not suit.
COMPARED = ("muscle:3", "muscle:5", "muscle:15", "shock:5", "macaque:5")
ALONE = ("pregnancy", "t-cells", "parathyroid", "monocytes")
_SIZES, _FDR = (15, 500), 0.05
_PLANTED, _ONE_WAY, _BOTH_WAYS = 20, 0.3, 0.5
_OF_GROUPS = {"group", "interaction", "groups_at_visit", "difference_of_changes"}


@cache
def by_symbol(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    counts, sheet = study(name)
    human = pd.read_csv(SHARED / "data/annotation/human_gene_ids.tsv.gz", sep="\t")
    macaque = pd.read_csv(SHARED / "data/macaque_vaccine/genes.csv.gz").dropna()
    symbols = dict(human[["ensembl_gene_id", "symbol"]].to_numpy())
    symbols |= dict(macaque[["gene_id", "gene_name"]].to_numpy())
    counts = counts[(counts >= 10).mean(axis=1) > 0.3].rename(index=symbols)
    return counts[~counts.index.duplicated()], sheet


@cache
def pathways(name: str) -> dict[str, np.ndarray]:
    """Each one's rows in the study."""
    genes = by_symbol(name)[0].index
    with gzip.open(REACTOME, "rt") as lines:
        cells = [line.rstrip("\n").split("\t") for line in lines]
    rows = {own[0]: np.setdiff1d(genes.get_indexer(own[2:]), [-1]) for own in cells}
    return {name: own for name, own in rows.items() if _SIZES[0] <= len(own) <= _SIZES[1]}


def ours(name: str, counts: pd.DataFrame, sheet: pd.DataFrame) -> kairoseq.Result:
    options: dict[str, Any] = {role: role for role in sheet}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sets.gmt"
        lines = ("\t".join([key, "", *counts.index[own]]) for key, own in pathways(name).items())
        path.write_text("\n".join(lines))
        # The genes' p-values only rank them here, so a short bootstrap will do.
        options |= {"subject_ids": "shared", "threads": 1, "bootstraps": 10, "gene_sets": path}
        result = kairoseq.run(counts[sheet.index], sheet.reset_index(), **options)
    assert isinstance(result, kairoseq.Result)
    return result


def peers(name: str, counts: pd.DataFrame, sheet: pd.DataFrame) -> pd.DataFrame:
    """Of the last visit's difference of changes, with a coefficient for each subject."""
    cells = pd.get_dummies(sheet["time"], dtype=float).to_numpy()
    crossed = cells[:, 1:] * (sheet[["group"]] == "b").to_numpy()
    others = np.hstack([pd.get_dummies(sheet["subject"], dtype=float), cells, crossed[:, :-1]])
    session = _r_session()
    assert session.stdin and session.stdout
    with tempfile.TemporaryDirectory() as text:
        folder, design = Path(text), np.column_stack([orth(others), crossed[:, -1]])
        counts[sheet.index].to_csv(folder / "counts.tsv", sep="\t", index=False)
        pd.DataFrame(design).to_csv(folder / "design.tsv", sep="\t", index=False)
        lines = (" ".join(map(str, own + 1)) + "\n" for own in pathways(name).values())
        (folder / "sets.txt").write_text("".join(lines))
        print(folder, file=session.stdin, flush=True)
        session.stdout.readline()
        return pd.read_csv(folder / "p.tsv", sep="\t").set_axis(list(pathways(name)))


@cache
def _r_session() -> subprocess.Popen[str]:
    command = ["Rscript", str(Path(__file__).with_name("peers.R"))]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def dealt(case: str, number: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    name, _, each = case.partition(":")
    (counts, sheet), rng = by_symbol(name), generator("sets", case, number)
    if not each:
        deal = next(deal for deal in DEALS if (deal.study, deal.column) == (name, "group"))
        return counts, deal(sheet, rng)
    visits = sheet.groupby("subject").size()
    chosen = rng.permutation(visits.index[visits == visits.max()])[: 2 * int(each)]
    sheet = sheet[sheet["subject"].isin(chosen)]
    return counts, sheet.assign(group=np.where(sheet["subject"].isin(chosen[::2]), "a", "b"))


def planted(
    case: str, number: int, counts: pd.DataFrame, sheet: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """At one group's last visit, by thinning the reads, which keeps their noise real."""
    rng, sets = generator("planted", case, number), pathways(case.partition(":")[0])
    both, one = np.split(rng.permutation(list(sets))[: _PLANTED + _PLANTED // 4], [_PLANTED // 4])
    change = np.zeros(len(counts))
    for name in both:
        change[sets[name]] = _BOTH_WAYS * rng.choice([-1, 1], len(sets[name]))
    for name in one:
        change[sets[name]] = _ONE_WAY * rng.choice([-1, 1])
    hit = ((sheet["group"] == "b") & (sheet["time"] == sheet["time"].max())).to_numpy()
    shares = 2 ** (change[:, None] * hit - np.maximum(change, 0)[:, None])
    thinned = pd.DataFrame(rng.binomial(counts[sheet.index], shares), counts.index, sheet.index)
    return thinned, {"found": list(one), "found_both_ways": list(both)}


def p_values(case: str, number: int, plant: bool, of_peers: bool) -> dict[str, pd.DataFrame]:
    """Sets × methods, for each table in which the groups are compared."""
    name, (counts, sheet) = case.partition(":")[0], dealt(case, number)
    if plant:
        counts = planted(case, number, counts, sheet)[0]
    if of_peers:
        return {"last": peers(name, counts, sheet)}
    result = ours(name, counts, sheet)
    assert result.sets
    methods = {"P.Value": "kairoseq", "P.Value.mixed": "kairoseq, mixed"}
    return {
        key: table.set_index("set")[list(methods)].rename(columns=methods)
        for key, table in (result.sets.tests | result.sets.contrasts).items()
        if result.questions[key].kind in _OF_GROUPS
    }


def scores(case: str, number: int, plant: bool, of_peers: bool) -> pd.DataFrame:
    path = CACHE / "sets" / ("peers" if of_peers else "ours") / f"{case}-{number}-{plant}.pickle"
    tables = kept(path, partial(p_values, case, number, plant, of_peers)) or {}
    called = [
        table.apply(lambda p: adjust(p.to_numpy(), "bh") <= _FDR) for table in tables.values()
    ]
    if not of_peers:
        called = [each.assign(**{"kairoseq, either": each.any(axis=1)}) for each in called]
    last = called[-1]
    if plant:
        truth = planted(case, number, *dealt(case, number))[1]
        columns = {kind: last.reindex(names).eq(True).mean() for kind, names in truth.items()}
    else:
        columns = {"any_in_all_tables": pd.DataFrame([each.any() for each in called]).mean()}
        columns |= {"any": last.any(), "called": last.sum() / 100}
    return (100 * pd.DataFrame(columns)).reset_index(names="method").assign(case=case)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.pathways.sets")
    parser.add_argument("--cases", nargs="+", default=COMPARED + ALONE)
    parser.add_argument("--deals", type=int, default=40)
    parser.add_argument("--compared", type=int, default=7, help="deals with peers and plantings")
    given, rows = parser.parse_args(), []
    for number in range(given.deals):
        for case in given.cases:
            choices = (False, True) if case not in ALONE and number < given.compared else (False,)
            rows += [scores(case, number, *each) for each in product(choices, choices)]
    print(pd.concat(rows).groupby(["case", "method"]).mean().round(1).to_string())


if __name__ == "__main__":
    main()
