"""Values that came normalised, perhaps with gaps."""

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.assay.model import OK, Assay
from kairoseq.dataset import Dataset
from kairoseq.design.model import Design
from kairoseq.errors import InputError
from kairoseq.parallel import chunks
from kairoseq.settings import AnalysisSettings
from kairoseq.words import counted

USUAL_MIN_OBS = 6
_CELLS_AT_ONCE = 2**21


def gaussian_assay(dataset: Dataset, design: Design, settings: AnalysisSettings) -> Assay:
    values = np.take(dataset.counts, design.layout.columns, axis=1)
    features, samples = values.shape
    needed = settings.min_obs or min(USUAL_MIN_OBS, samples)
    if needed > samples:
        raise InputError(f"--min-obs={needed} is more than the study's {samples} samples.")
    observed = np.count_nonzero(~np.isnan(values), axis=1)
    squares, ranks = _residual_squares(values, design.matrix)
    status = np.full(features, OK, dtype=object)
    status[squares <= 1e-20 * np.nansum(values**2, axis=1)] = "no residual variance"
    status[np.fmax.reduce(values, axis=1) == np.fmin.reduce(values, axis=1)] = (
        "the same value in every sample"
    )
    status[observed <= ranks] = "no residual degrees of freedom"
    status[observed < needed] = "too few observed values"
    rows = np.flatnonzero(status == OK)
    if not len(rows):
        reasons = ", ".join(sorted(set(status)))
        raise InputError(f"No feature can be tested: {reasons}.", source="counts")
    gaps = " Missing values were not imputed." if observed[rows].min() < samples else ""
    return Assay(
        status=status,
        rows=rows,
        values=values[rows],
        counts=None,
        log_scale=np.zeros(samples),
        samples=design.layout.samples.assign(library_size=np.nan, effective_size=np.nan),
        methods=f"Values were taken as already normalised, and {len(rows):,} of "
        f"{counted(features, 'feature')} could be tested.{gaps}",
    )


def _residual_squares(values: Floats, matrix: Floats) -> tuple[Floats, Ints]:
    """Each row's residual sum of squares, and the design's rank, on the samples that it has."""
    basis, seen = np.linalg.qr(matrix)[0], ~np.isnan(values)
    residuals = np.where(seen, values, 0.0)
    scores, ranks = residuals @ basis, np.full(len(values), basis.shape[1])
    gappy = np.flatnonzero(~seen.all(axis=1))
    for part in chunks(len(gappy), max(_CELLS_AT_ONCE // basis.size, 1)):
        rows = gappy[part]
        sizes, axes = np.linalg.eigh((basis.T * seen[rows, None]) @ basis)
        kept = sizes > 1e-9
        along = np.einsum("gjk,gj->gk", axes, scores[rows]) * kept / np.maximum(sizes, 1e-9)
        scores[rows], ranks[rows] = np.einsum("gjk,gk->gj", axes, along), kept.sum(axis=1)
    residuals -= scores @ basis.T * seen
    return np.einsum("ij,ij->i", residuals, residuals), ranks
