"""Timing whole commands."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from time import perf_counter

KAIROSEQ = [sys.executable, "-m", "kairoseq"]
ROLES = ["--subject=subject", "--time=time", "--group=group"]


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:7.2f} s wall {self.cpu:7.2f} s CPU {self.megabytes:6.0f} MB"


def cost(command: list) -> Cost:
    for word in map(str, command):
        if word.startswith("--out="):  # checking and replacing an earlier result is not the job
            shutil.rmtree(word.removeprefix("--out="), ignore_errors=True)
    with TemporaryFile() as messages:
        started = perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=messages)
        _, status, used = os.wait4(process.pid, 0)
        wall, process.returncode = perf_counter() - started, status
        if status:
            messages.seek(0)
            raise RuntimeError(f"{command} failed:\n{messages.read().decode()}")
    return Cost(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)


def median_costs(commands: dict[str, list], repeats: int) -> dict[str, Cost]:
    """The commands take turns, so that a change in the machine's load meets them all."""
    rounds = [{name: cost(each) for name, each in commands.items()} for _ in range(repeats)]
    return {
        name: Cost(*map(median, zip(*(vars(each[name]).values() for each in rounds), strict=True)))
        for name in commands
    }


def run_command(counts: Path, samples: Path, out: Path, *options: str) -> list:
    """Without a report, unless the options ask for one."""
    report = [] if any(option.startswith("--report=") for option in options) else ["--report=none"]
    files = [counts, f"--samples={samples}", f"--out={out}"]
    return [*KAIROSEQ, "run", *files, *ROLES, *report, *options]


def peer_command(task: str, counts: Path, samples: Path, out: Path, genes: int = 0) -> list:
    """See peers.R. With `genes`, only so many are fitted."""
    return ["Rscript", Path(__file__).with_name("peers.R"), task, counts, samples, out, str(genes)]
