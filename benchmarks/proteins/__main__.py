"""python -m benchmarks.proteins dealing | confirming | sizes | speed

Needs R with limma and statmod.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.stats import ttest_1samp

import kairoseq
from benchmarks.calibration.deals import deal_subjects, shuffle
from benchmarks.calibration.real import SHARED
from benchmarks.calibration.truths import generator
from benchmarks.timing import median_costs, run_command
from kairoseq.planning.scoring import discoveries
from kairoseq.stats.fdr import adjust

LIMMA = ["Rscript", Path(__file__).with_name("limma.R")]
# The change to discover, between two times; and in how many subjects.
STUDIES = {"pertussis_boost_olink": ((0, 1), 12), "t1d_plasma_tmt": ((20, 80), 5)}
NULL_TESTS = {"group": ["group", "interaction"], "time": ["time", "interaction"]}
DEALS, LIMMA_DEALS, SPLITS, PANEL, LIMMA_FEATURES = 40, 10, 12, 50, 263


def read(study: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    folder = SHARED / "data" / study
    sheet = pd.read_csv(folder / "samples.tsv", sep="\t")[["sample", "subject", "time", "group"]]
    values = pd.read_csv(folder / "values.tsv.gz", sep="\t", index_col=0)
    return values[values.notna().mean(axis=1) > 0.5], sheet


def ours(values: pd.DataFrame, sheet: pd.DataFrame, **options) -> kairoseq.Result:
    roles = {role: role for role in sheet.columns[1:]}
    return kairoseq.run(
        values[sheet["sample"]],
        sheet,
        family="gaussian",
        clusters=1,
        threads=1,
        report="none",
        **roles,
        **options,
    )


def limma(values: pd.DataFrame, sheets: list[pd.DataFrame], ends=()) -> list[pd.DataFrame]:
    with TemporaryDirectory() as name:
        folder, paths = Path(name), [Path(name, f"{n}.tsv") for n in range(len(sheets))]
        (folder / "out").mkdir()
        values.to_csv(folder / "values", sep="\t", na_rep="NA")
        (folder / "jobs").write_text("".join(f"{path}\n" for path in paths))
        for path, sheet in zip(paths, sheets, strict=True):
            sheet.to_csv(path, sep="\t", index=False)
            path.with_suffix(".ends").write_text("".join(f"{end}\n" for end in ends))
        subprocess.run([*LIMMA, folder / "values", folder / "jobs", folder / "out"], check=True)
        tables = (pd.read_csv(folder / "out" / path.name, sep="\t") for path in paths)
        return [table.set_axis(values.index) for table in tables]


def called(p: pd.Series) -> pd.Index:
    p = p.dropna()
    return p.index[adjust(p.to_numpy(), "bh") <= 0.05]


def dealing() -> pd.DataFrame:
    """The share of tests with any discovery, where nothing can be true."""
    rows = []
    for study in STUDIES:
        values, sheet = read(study)
        for column, tests in NULL_TESTS.items():
            sheets = []
            for number in range(DEALS):
                rng = generator("proteins", study, column, number)
                by_time = column == "time"
                sheets.append(
                    shuffle(sheet, "time", ["subject"], rng)
                    if by_time
                    else deal_subjects(sheet, rng)
                )
                for size, own in ("all", values), (PANEL, values.sample(PANEL, random_state=rng)):
                    result = ours(own, sheets[-1])
                    rows += [(study, "kairoseq", size, len(result.significant(t))) for t in tests]
            some = values.sample(min(len(values), LIMMA_FEATURES), random_state=0)
            for table in limma(some, sheets[:LIMMA_DEALS]):
                rows += [(study, "limma", len(some), len(called(table[t]))) for t in tests]
    table = pd.DataFrame(rows, columns=["study", "method", "features", "found"])
    cells = table.groupby(["study", "method", "features"], sort=False)["found"]
    return cells.agg(tests="size", with_discovery=lambda found: (found > 0).mean())


def verdicts(values: pd.DataFrame, sheet: pd.DataFrame, ends: tuple[int, int]) -> pd.Series:
    """The sign of each change that a t test over these subjects finds at p < 0.05, or 0."""
    changes = []
    for _, own in sheet.sort_values("time").groupby("subject"):
        at_ends = [np.interp(ends, own["time"], row) for row in values[own["sample"]].to_numpy()]
        changes.append(np.diff(at_ends)[:, 0])
    test = ttest_1samp(changes, 0, nan_policy="omit")
    return pd.Series(np.where(test.pvalue < 0.05, np.sign(test.statistic), 0), values.index)


def confirming() -> pd.DataFrame:
    rows = []
    for study, (ends, subjects) in STUDIES.items():
        values, sheet = read(study)
        sheet, everyone = sheet.drop(columns="group"), sheet["subject"].unique()
        chosen = [
            sheet["subject"].isin(generator("split", study, n).permutation(everyone)[:subjects])
            for n in range(SPLITS)
        ]
        theirs = limma(values, [sheet[some] for some in chosen], ends)
        for some, peer in zip(chosen, theirs, strict=True):
            # Both methods get the exact ages, which a few children's could pass for planned visits.
            change = f"change='{ends[1]}' - '{ends[0]}'"
            tables = {"limma": peer}
            for model in ("auto", "spline"):
                result = ours(values, sheet[some], contrast=change, as_is="time", time_model=model)
                tables[f"kairoseq, {model}"] = result.table("change").set_index("gene_id")
            signs = verdicts(values, sheet[~some], ends)
            for method, table in tables.items():
                agreement, p = np.sign(table["logFC"]) * signs, table["P.Value"]
                for level, found in ("FDR 0.05", called(p)), ("p 0.005", p.index[p <= 0.005]):
                    tally = len(found), (agreement[found] > 0).sum(), (agreement[found] < 0).sum()
                    rows.append((study, level, method, *tally))
    columns = ["study", "called_at", "method", "called", "confirmed", "wrong_sign"]
    return pd.DataFrame(rows, columns=columns).groupby(columns[:3]).mean()


def sizes() -> pd.DataFrame:
    """False discoveries in simulated panels and proteomes, with a tenth of the values missing."""
    rows = []
    for features, studies in (PANEL, 300), (20_000, 6):
        for number in range(studies):
            study = kairoseq.simulate(
                genes=features, subjects=6, depth=3000, covariates=0, seed=number
            )
            values = np.log2(study.counts + 0.5)
            values -= (values - values.mean(axis=1).to_numpy()[:, None]).median()
            values = values.mask(generator("sizes", number).random(values.shape) < 0.1)
            result = ours(values, study.samples[["sample", "subject", "time", "group"]])
            truth = study.truth.set_index("gene_id")
            for test in result.tests:
                called = truth.index.to_series().isin(result.significant(test)["gene_id"])
                rows.append((features, test, discoveries(called, truth[test])[1]))
    table = pd.DataFrame(rows, columns=["features", "test", "FDP"])
    return table.groupby(["features", "test"])["FDP"].agg(["mean", "sem"])


def speed() -> pd.DataFrame:
    """Whole commands, on 20,000 simulated features × 60 samples with 5% missing."""
    study = kairoseq.simulate(genes=20_000, subjects=6, times="0,1,3,7,14", covariates=0)
    values = np.log2(study.counts + 0.5).round(4)
    values = values.mask(np.random.default_rng(1).random(values.shape) < 0.05)
    with TemporaryDirectory() as name:
        table, sheet, jobs = (Path(name, each) for each in ("values.tsv", "sheet.tsv", "jobs"))
        values.to_csv(table, sep="\t", na_rep="NA")
        study.samples.to_csv(sheet, sep="\t", index=False)
        jobs.write_text(f"{sheet}\n")
        Path(name, "limma").mkdir()
        commands = {
            "kairoseq": run_command(table, sheet, Path(name, "ours"), "--family=gaussian"),
            "limma": [*LIMMA, table, jobs, Path(name, "limma")],
        }
        return pd.DataFrame({name: vars(c) for name, c in median_costs(commands, 1).items()}).T


if __name__ == "__main__":
    print(
        {"dealing": dealing, "confirming": confirming, "sizes": sizes, "speed": speed}[
            sys.argv[1]
        ]()
        .round(3)
        .to_string()
    )
