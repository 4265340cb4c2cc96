"""Whole commands on simulated studies of many shapes.

python -m benchmarks.scale [SHAPE ...] [--peer] [--threads]
"""

import argparse
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import kairoseq
from benchmarks.timing import cost, median_costs, peer_command, run_command
from kairoseq.api import save_study

COHORT = {"genes": 20_000, "subjects": 10, "times": "0,1,2,4,8,12", "missed": 0.1, "covariates": 0}
# `subjects` is the number in each group.
SHAPES = {
    "tiny": {"genes": 500, "subjects": 3, "times": "0,1", "missed": 0},
    "20-subjects": {},
    "200-subjects": {"subjects": 100},
    "60000-genes": {"genes": 60_000},
    "40-visits": {"subjects": 5, "times": ",".join(map(str, range(40)))},
    "6-groups-10-covariates": {"groups": 6, "covariates": 10},
    "own-schedules": {"jitter": 1},
    "1000-bootstraps": {},
}
PEER_GENES = {"20-subjects": 1000, "200-subjects": 20}


def imports_of(command: list) -> str:
    """A program that imports just those modules of other packages that this command does."""
    traced = [command[0], "-X", "importtime", *command[1:]]
    lines = subprocess.run(traced, capture_output=True, text=True, check=True).stderr.splitlines()
    modules = [line.split("|")[-1].strip() for line in lines if line.startswith("import time:")]
    others = [name for name in modules[1:] if not name.startswith("kairoseq")]
    # Some were optional, and were not found. The program starts and ends as the command does.
    return (
        "import contextlib, gc, os\n"
        "gc.disable(); os.environ['OPENBLAS_NUM_THREADS'] = '1'\n"
        f"for name in {others}:\n"
        "    with contextlib.suppress(ImportError): __import__(name)\n"
        "os._exit(0)"
    )


def simulate(shape: str, folder: Path) -> tuple[tuple[Path, Path], list[str]]:
    study = kairoseq.simulate(**COHORT | SHAPES[shape])
    inputs = save_study(study, folder / "inputs")
    options = [f"--covariate={name}" for name in study.options.get("covariate", ())]
    return (inputs.counts[0], inputs.samples), options


def measure(shape: str, folder: Path, arguments: argparse.Namespace) -> None:
    # Elsewhere, because a command's peak memory counts that of the process that started it.
    with ProcessPoolExecutor(1) as pool:
        files, options = pool.submit(simulate, shape, folder).result()
    options += ["--as-is=time"] * (shape == "own-schedules")
    options += ["--bootstraps=1000"] * (shape == "1000-bootstraps")
    default = run_command(*files, folder / "out", *options)
    commands = {"moderated": default, "rmrnaseq": [*default, "--method=rmrnaseq"]}
    commands["profiles"] = ["profiles" if word == "run" else word for word in default]
    commands = {name: commands[name] for name in arguments.methods}
    if arguments.threads:
        commands |= {f"{name}, 1 thread": [*each, "--threads=1"] for name, each in commands.items()}
    if shape == "tiny":
        commands["imports"] = [sys.executable, "-c", imports_of(default)]
    for name, each in median_costs(commands, 7 if shape == "tiny" else 1).items():
        print(f"{shape:24}{name:22}{each}", flush=True)
    if arguments.peer and shape in PEER_GENES:
        cost(peer_command("voomLmFit", *files, folder / "r.tsv", PEER_GENES[shape]))
        tested = len(kairoseq.load(folder / "out").normalised)
        seconds = float((folder / "r.tsv.seconds").read_text()) * tested / PEER_GENES[shape]
        print(f"{shape:24}{'voomLmFit, scaled':22}{seconds:7.0f} s wall for {tested:,} genes")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--methods", nargs="+", default=["profiles", "rmrnaseq", "moderated"])
    parser.add_argument("--peer", action="store_true", help="time voomLmFit on a sample of genes")
    parser.add_argument("--threads", action="store_true", help="time one thread too")
    arguments = parser.parse_args()
    for shape in arguments.shapes:
        with TemporaryDirectory() as folder:
            measure(shape, Path(folder), arguments)


if __name__ == "__main__":
    main()
