"""The values that are fitted: counts as `run` prepares them, or normalised values with gaps."""

from dataclasses import replace

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.assay.preparation import OK, Prepared, prepare
from kairoseq.dataset import Dataset
from kairoseq.design.model import Design
from kairoseq.engines.glm.regression import Regression
from kairoseq.errors import InputError
from kairoseq.settings import ProfileSettings

USUAL_MIN_OBS = 6


def prepare_values(dataset: Dataset, design: Design, settings: ProfileSettings) -> Prepared:
    samples = len(design.matrix)
    needed = settings.min_obs or min(USUAL_MIN_OBS, samples)
    if needed > samples:
        raise InputError(f"--min-obs={needed} is more than the study's {samples} samples.")
    if settings.values_are_counts:
        prepared = prepare(dataset, _by_cell(design), settings)
    else:
        prepared = _normalised_values(dataset, design, needed)
    if not len(prepared.rows):
        reasons = ", ".join(sorted(set(prepared.status)))
        raise InputError(f"No gene can be tested: {reasons}.", source="counts")
    return prepared


def log_sizes(prepared: Prepared) -> Floats:
    """Natural logarithms of the effective library sizes, about their mean."""
    relative = np.log(prepared.sizes / prepared.sizes[0])
    return relative - relative.mean()


def _by_cell(design: Design) -> Design:
    """With replicates, filter by group and visit, so that a gene that is on only briefly stays."""
    cells = design.layout.samples.groupby(["group", "visit"]).ngroup().to_numpy()
    if np.bincount(cells).min() < 2:
        return design
    summary = replace(design.summary, time_model="factor")
    return replace(design, matrix=np.eye(cells.max() + 1)[cells], summary=summary)


def _normalised_values(dataset: Dataset, design: Design, needed: int) -> Prepared:
    values = np.take(dataset.counts, design.layout.columns, axis=1)
    genes, samples = values.shape
    gaussian = np.full(genes, np.nan)
    fits = Regression(values, design.matrix, np.zeros(samples), gaussian, 1, lambda: None).fit()
    highest, lowest = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    status = np.full(genes, OK, dtype=object)
    status[fits.deviance <= 1e-24 * np.nansum(values**2, axis=1)] = "no residual variance"
    status[highest == lowest] = "the same value in every sample"
    status[fits.residual_df < 1] = "no residual degrees of freedom"
    status[np.count_nonzero(~np.isnan(values), axis=1) < needed] = "too few observed values"
    rows = np.flatnonzero(status == OK)
    unknown = np.full(samples, np.nan)
    table = design.layout.samples.assign(library_size=unknown, effective_size=unknown)
    tested = values[rows]
    return Prepared(status, rows, tested, unknown, tested, np.zeros(samples), table)
