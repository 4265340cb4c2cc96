"""R's methods, asked the same questions as ours."""

import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from patsy import dmatrix
from scipy.linalg import null_space, orth

from kairoseq.arrays import Floats

# These have a coefficient for each subject, and so cannot compare groups of subjects.
PAIRED = ("paired limma", "edgeR")
_MOST_VISITS_AS_A_FACTOR = 6


@dataclass(frozen=True)
class PeerAnswer:
    """Genes × tests. NaN where a gene was filtered out; a test that cannot be asked is absent."""

    p: pd.DataFrame
    estimate: pd.DataFrame  # of a test with one row
    seconds: float


def usual_model(
    sheet: pd.DataFrame, covariates: Sequence[str] = ()
) -> tuple[Floats, dict[str, Floats]]:
    """Group × time and its tests, with each main effect an average over the other factor."""
    curved = sheet["time"].nunique() > _MOST_VISITS_AS_A_FACTOR
    time = "cr(time, df=3, constraints='center')" if curved else "C(time, Sum)"
    terms = {"time": time}
    if "group" in sheet:
        terms |= {"group": "C(group, Sum)", "interaction": f"C(group, Sum):{time}"}
    matrix = dmatrix(" + ".join([*terms.values(), *covariates]), sheet)
    columns, unit = matrix.design_info.term_name_slices, np.eye(matrix.shape[1])
    return np.asarray(matrix), {test: unit[columns[term]] for test, term in terms.items()}


def ask_peer(
    method: str,
    counts: pd.DataFrame,
    subjects: pd.Series,
    means: Floats,
    tests: Mapping[str, Floats],
    genes: int | None = None,
) -> PeerAnswer:
    """Test that each of `tests` × the coefficients of `means` is 0, in the first `genes`."""
    fixed = np.empty((len(means), 0))
    if method in PAIRED and subjects.duplicated().any():
        fixed = pd.get_dummies(subjects).to_numpy(float)
    designs = {name: _design(means, rows, fixed) for name, rows in tests.items()}
    asked = {name: design for name, design in designs.items() if design is not None}
    if not asked:
        return PeerAnswer(counts[[]], counts[[]], 0.0)
    session = _r_session()
    assert session.stdin and session.stdout
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        counts.to_csv(folder / "counts.tsv", sep="\t")
        subjects.to_csv(folder / "subjects.txt", index=False, header=False)
        pd.DataFrame(means).to_csv(folder / "means.tsv", sep="\t", index=False)
        for number, design in enumerate(asked.values()):
            design.to_csv(folder / f"design{number:03}.tsv", sep="\t", index=False)
        print(method, folder, genes or len(counts), sep="\t", file=session.stdin, flush=True)
        seconds = session.stdout.readline()
        if not seconds:
            _r_session.cache_clear()
            raise RuntimeError(f"R stopped while running {method}; its message is above.")
        out = pd.read_csv(folder / "p.tsv", sep="\t", header=None).to_numpy(float)
    p, estimate = (pd.DataFrame(out[:, k::2], counts.index, list(asked)) for k in (0, 1))
    return PeerAnswer(p, estimate, float(seconds))


def _design(means: Floats, rows: Floats, fixed: Floats) -> pd.DataFrame | None:
    """The same model, with the tested quantities as its last coefficients."""
    rest = orth(np.column_stack([fixed, means @ null_space(rows)]), rcond=1e-9)
    tested = means @ np.linalg.pinv(rows)
    matrix = np.column_stack([rest * np.sqrt(len(means)), tested])
    if np.linalg.matrix_rank(matrix, tol=1e-7) < matrix.shape[1] or len(matrix) <= matrix.shape[1]:
        return None
    return pd.DataFrame(matrix, columns=["rest"] * rest.shape[1] + ["tested"] * len(rows))


@cache
def _r_session() -> subprocess.Popen[str]:
    """One R process serves every data set, and ends when this one closes its input."""
    return subprocess.Popen(
        ["Rscript", Path(__file__).with_name("peers.R")],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env={**os.environ, "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
    )
