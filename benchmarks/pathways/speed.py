"""What 15,000 sets add to the muscle study's command, in CPU time.

python -m benchmarks.pathways.speed
"""

import gzip
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.calibration.real import SHARED
from benchmarks.pathways.sets import REACTOME


def write_sets(path: Path, count: int = 15_000) -> None:
    """Of about 100 genes, as Gene Ontology's: up to half from one pathway, the rest from any."""
    with gzip.open(REACTOME, "rt") as lines:
        pathways = [line.split()[2:] for line in lines]
    rng, genes = np.random.default_rng(0), np.unique(np.concatenate(pathways))
    with path.open("w") as file:
        for number, size in enumerate(np.clip(rng.lognormal(4.1, 1, count), 10, 1500).astype(int)):
            own = rng.permutation(pathways[rng.integers(len(pathways))])[: size // 2]
            cells = [f"set {number}", "", *own, *rng.choice(genes, size - len(own))]
            file.write("\t".join(cells) + "\n")


def cpu_seconds(*options: str) -> float:
    study = SHARED / "data" / "muscle_exercise_t2d"
    inputs = [str(study / "counts.tsv.gz"), f"--samples={study / 'samples.tsv'}"]
    roles = [f"--{role}={role}" for role in ("subject", "time", "group")]
    command = [sys.executable, "-m", "kairoseq", "run", *inputs, *roles, "--threads=1", *options]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_sets(sets := Path(folder) / "sets.gmt")
        for report in ("html", "none"):
            options = f"--out={folder}/out", f"--report={report}"
            pairs = [
                (cpu_seconds(*options), cpu_seconds(*options, f"--gene-sets={sets}"))
                for _ in range(3)
            ]
            plain, with_sets = np.min(pairs, axis=0)
            print(f"--report={report}: {plain:.2f} s, and {with_sets / plain - 1:.0%} more")
