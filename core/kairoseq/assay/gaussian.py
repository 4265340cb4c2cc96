"""Values that came normalised, perhaps with gaps."""

import numpy as np

from kairoseq.assay.model import OK, Assay
from kairoseq.dataset import Dataset
from kairoseq.design.model import Design
from kairoseq.errors import InputError
from kairoseq.settings import AnalysisSettings
from kairoseq.stats.least_squares import GappyLeastSquares
from kairoseq.words import counted

USUAL_MIN_OBS = 6


def gaussian_assay(dataset: Dataset, design: Design, settings: AnalysisSettings) -> Assay:
    values = np.take(dataset.counts, design.layout.columns, axis=1)
    features, samples = values.shape
    needed = settings.min_obs or min(USUAL_MIN_OBS, samples)
    if needed > samples:
        raise InputError(f"--min-obs={needed} is more than the study's {samples} samples.")
    observed = np.count_nonzero(~np.isnan(values), axis=1)
    fit = GappyLeastSquares(np.linalg.qr(design.matrix).Q, ~np.isnan(values))
    squares, ranks = np.sum(fit.residuals(values) ** 2, axis=1), fit.ranks()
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
