"""The ratios that speed is held to, as rows of the table in docs/benchmarks.md.

python -m benchmarks.ratios ../shared/data [PART ...]
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import kairoseq
from benchmarks.timing import Cost, cost, median_costs, peer_command, run_command
from kairoseq.api import save_study

Row = tuple[str, Cost, Cost, float]  # what is compared; the two costs; a factor of their ratio
COMMANDS = ("run", "profiles", "rmrnaseq")


class Bench:
    def __init__(self, data: Path, scratch: Path, genes: int, repeats: int) -> None:
        self.data, self.scratch, self.genes, self.repeats = data, scratch, genes, repeats

    def real(self, name: str) -> tuple[Path, Path]:
        return self.data / name / "counts.tsv.gz", self.data / name / "samples.tsv"

    def simulated(self, visits: int, **shape) -> tuple[Path, Path]:
        shape = {"genes": self.genes, "missed": 0, "covariates": 0} | shape
        study = kairoseq.simulate(times=",".join(map(str, range(visits))), **shape)
        inputs = save_study(study, self.scratch / "study")
        return inputs.counts[0], inputs.samples

    def in_two_groups(self, files: tuple[Path, Path]) -> tuple[Path, Path]:
        sheet, path = pd.read_csv(files[1], sep="\t"), self.scratch / "two_groups.tsv"
        sheet["group"] = ["AB"[number % 2] for number in pd.factorize(sheet["group"])[0]]
        sheet.to_csv(path, sep="\t", index=False)
        return files[0], path

    def command(self, kind: str, files: tuple[Path, Path], *options: str) -> list:
        options += ("--method=rmrnaseq",) * (kind == "rmrnaseq")
        words = run_command(*files, self.scratch / "out", *options)
        return ["profiles" if (word, kind) == ("run", "profiles") else word for word in words]


def voom(bench: Bench) -> Iterator[Row]:
    for name, folder in ("LPS", "lps"), ("muscle", "muscle_exercise_t2d"):
        files = bench.real(folder)
        peer = peer_command("voom", *files, bench.scratch / "r.tsv")
        costs = median_costs({"peer": peer, "ours": bench.command("run", files)}, bench.repeats)
        yield f"Plain `voom` over `run`, on {name}", costs["peer"], costs["ours"], 1


def reports(bench: Bench) -> Iterator[Row]:
    options = {"": (), "the HTML report": ("--report=html",), "the workbook": ("--xlsx",)}
    commands = {
        name: bench.command("run", bench.real("lps"), *own) for name, own in options.items()
    }
    costs = median_costs(commands, bench.repeats)
    alone = costs.pop("")
    for name, both in costs.items():
        yield f"LPS with {name}, over without", both, alone, 1


def visits(bench: Bench) -> Iterator[Row]:
    files = bench.simulated(6, subjects=30)
    few = {kind: cost(bench.command(kind, files)) for kind in COMMANDS}
    for name, shape in {
        "10 subjects × 40 visits": {"visits": 40, "subjects": 5},
        "4 subjects × 100 irregular visits": {"visits": 100, "subjects": 2, "jitter": 1},
    }.items():
        files = bench.simulated(**shape)
        for kind in COMMANDS:
            many = cost(bench.command(kind, files, "--as-is=time"))
            yield f"A sample at {name}, over one at 60 × 6: `{kind}`", many, few[kind], 360 / 400


def groups(bench: Bench) -> Iterator[Row]:
    files = bench.simulated(6, groups=6, subjects=10, covariates=10, missed=0.1)
    covariates = [f"--covariate={name}" for name in pd.read_csv(files[1], sep="\t").columns[4:]]
    many, two = bench.command("run", files, *covariates), bench.in_two_groups(files)
    name = "6 groups with 10 covariates, over the same samples in two groups without"
    yield name, cost(many), cost(bench.command("run", two)), 1

    files = bench.simulated(6, groups=10, subjects=3)
    both = [bench.command("profiles", each) for each in (files, bench.in_two_groups(files))]
    yield "`profiles` with ten groups, over two: subjects", *map(cost, both), 1
    both = [[word.replace("--subject=", "--as-is=") for word in map(str, each)] for each in both]
    yield "The same, of independent samples", *map(cost, both), 1


def cages(bench: Bench) -> Iterator[Row]:
    files = bench.simulated(4, subjects=12, cage_size=3)
    both = (bench.command("run", files, f"--{option}=cage") for option in ("nested-in", "as-is"))
    yield "96 samples with `--nested-in`, over without", *map(cost, both), 1


def main() -> None:
    parts = {part.__name__: part for part in (voom, reports, visits, groups, cages)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    parser.add_argument("--genes", type=int, default=20_000, help="of the simulated studies")
    parser.add_argument("--repeats", type=int, default=5, help="on the real studies")
    arguments = parser.parse_args()
    print("| Comparison | Wall | Ratio | Ratio of CPU time |\n|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        bench = Bench(arguments.data, Path(scratch), arguments.genes, arguments.repeats)
        cost(bench.command("run", bench.real("lps")))  # compiles, the first time on a machine
        for part in arguments.parts:
            for name, one, other, factor in parts[part](bench):
                wall, cpu = factor * one.wall / other.wall, factor * one.cpu / other.cpu
                times = f"{one.wall:.1f} s, {other.wall:.1f} s"
                print(f"| {name} | {times} | {wall:.2f} | {cpu:.2f} |", flush=True)


if __name__ == "__main__":
    main()
