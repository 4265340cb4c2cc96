"""The real studies, and the published method's fits to one of them."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.stats.filtering import expressed, samples_needed

SHARED = Path(__file__).resolve().parents[3] / "shared"
LPS_TIMES = ("0", "2", "6", "24")
_LPS_POSITIONS = np.array([0.26, 0.52, 1, 0])
_MUSCLE_VISITS = {"basal": 0, "post": 1, "rec": 2}


def _read(path: str) -> pd.DataFrame:
    return pd.read_csv(SHARED / path, sep="\t", index_col=0)


@cache
def real_study(name: str) -> tuple[Ints, pd.DataFrame]:
    """Counts of the expressed genes, and a sheet with numeric times."""
    sheet = _read(f"data/{name}/samples.tsv")[["subject", "group", "time"]]
    counts = _read(f"data/{name}/counts.tsv.gz")[sheet.index].to_numpy()
    sheet = sheet.assign(time=[_MUSCLE_VISITS.get(time, time) for time in sheet["time"]])
    cells = pd.get_dummies(sheet["group"] + sheet["time"].astype(str)).to_numpy(float)
    return counts[
        expressed(counts.astype(float), samples_needed(cells), 10, 15)
    ], sheet.reset_index()


@dataclass(frozen=True)
class LpsFits:
    """Each LPS gene's parameters, taken as the truth in the paper's simulation."""

    sheet: pd.DataFrame
    design: pd.DataFrame
    sizes: Floats
    coefficients: pd.DataFrame
    roots: Floats  # genes × visits × visits; times its transpose, the covariance at unit weights
    curve: Floats  # voom's: mean log count, square root of the standard deviation

    def draw(self, genes: Ints, means: Floats, sizes: Floats, rng: np.random.Generator) -> Ints:
        """Counts for log2 `means` per million: genes × samples, ordered by subject and visit."""
        offset = np.log2((sizes + 1) / 1e6)
        spread = np.interp(means + offset, *self.curve.T) ** 2
        white = rng.normal(size=(len(genes), len(sizes) // len(LPS_TIMES), len(LPS_TIMES)))
        noise = (white @ self.roots[genes].transpose(0, 2, 1)).reshape(means.shape)
        counts = np.exp2(means + offset + spread * noise) - 0.5
        return np.maximum(counts, 0).round().astype(np.int64)


@cache
def lps_fits(correlation: str) -> LpsFits:
    """`correlation` is car1 for the paper's scenario 1, and unstructured for its scenario 2."""
    fits = _read(f"expected/lps/{correlation}.tsv.gz")
    design = _read("expected/lps/design.tsv")
    sizes = _read("expected/lps/library_sizes.tsv")["upper_quartile"].to_numpy()
    if correlation == "car1":
        distance = np.abs(_LPS_POSITIONS[:, None] - _LPS_POSITIONS)
        blocks = fits["rho"].to_numpy()[:, None, None] ** distance
    else:
        blocks = np.tile(np.eye(len(LPS_TIMES)), (len(fits), 1, 1))
        first, second = np.triu_indices(len(LPS_TIMES), 1)
        blocks[:, first, second] = blocks[:, second, first] = fits.filter(regex="^r_").to_numpy()
    # Some fits are singular, which a Cholesky factor would not allow.
    values, vectors = np.linalg.eigh(blocks * fits["s2_moderated"].to_numpy()[:, None, None])
    counts = _read("data/lps/counts.tsv.gz")[design.index].to_numpy()
    return LpsFits(
        sheet=_read("data/lps/samples.tsv").loc[design.index].reset_index(),
        design=design,
        sizes=sizes,
        coefficients=fits[design.columns],
        roots=vectors * np.sqrt(values.clip(0))[:, None, :],
        curve=_voom_curve(counts, sizes, design.to_numpy()),
    )


def lps_statistics(test: str) -> Floats:
    return _read("expected/lps/car1.tsv.gz")[f"F_{test}"].to_numpy()


def _voom_curve(counts: Ints, sizes: Floats, design: Floats) -> Floats:
    """From statsmodels, so that the truth shares no code with the methods being judged."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    logs = np.log2((counts + 0.5) / (sizes + 1))
    squares = np.linalg.lstsq(design, logs.T)[1]
    level = logs.mean(axis=1) + np.log2(sizes + 1).mean()
    root_sd = (squares / (len(design) - design.shape[1])) ** 0.25
    return lowess(root_sd, level, frac=0.5, it=3, delta=0.01 * np.ptp(level))
