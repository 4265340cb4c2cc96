"""Do the cell types' shares of a sample change? The genes' design, on the shares' log odds."""

from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from kairoseq.analyses.driver import fit_and_follow
from kairoseq.arrays import Floats
from kairoseq.assay import OK, Assay
from kairoseq.dataset import Dataset
from kairoseq.design import build_design
from kairoseq.engines.mixed import MixedEngine
from kairoseq.errors import InputError
from kairoseq.progress import Progress
from kairoseq.results import Results, Units
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.steps.fitted_means import fitted_means
from kairoseq.steps.hypotheses import hypotheses
from kairoseq.steps.rhythms import rhythms
from kairoseq.steps.trait import trait

# With fewer cells of a type in a smallish sample, its log odds mostly tell how many were sequenced.
_FEWEST_CELLS = 2
_METHODS = (
    "Each cell type's share of a sample's cells was expressed as log2 odds, after adding half a "
    "cell to the type and to the rest."
)
_CAUTION = "Shares add up to one, so a cell type's also falls when another type expands."


def analyse_proportions(
    numbers: Dataset, pooled: Dataset, settings: RunSettings | ProfileSettings, progress: Progress
) -> Results:
    """`numbers` holds the samples' cells by type, and `pooled` their genes, to read the design."""
    with threadpool_limits(1, user_api="blas"):
        design = build_design(pooled, settings)
        cells = numbers.counts[:, design.layout.columns]
        totals = cells.sum(axis=0)
        shares = (cells / totals).mean(axis=1)
        expected = np.minimum(shares, 1 - shares) * np.quantile(totals, 0.25)
        status = np.full(len(cells), OK, object)
        status[expected < _FEWEST_CELLS] = "too few cells"
        rows = np.flatnonzero(status == OK)
        if not len(rows):
            raise InputError("No two cell types have enough cells.")
        odds = log_odds(cells)[rows]
        samples = design.layout.samples.assign(library_size=np.nan, effective_size=np.nan)
        assay = Assay(
            status, rows, odds, None, np.zeros(len(totals)), samples, _METHODS, notes=(_CAUTION,)
        )
        engine = MixedEngine(_sampling_variances(odds, totals, design.matrix))
        study = replace(numbers, counts=log_odds(numbers.counts))
        plan = (hypotheses, fitted_means, trait, rhythms)
        units = Units("cell type", "log2 odds of its share")
        results = fit_and_follow(study, settings, progress, design, assay, engine, plan, units)
    table = pd.DataFrame(cells.astype(np.int64), columns=samples.index)
    table.insert(0, "gene_id", numbers.genes["gene_id"], allow_duplicates=True)
    questions = {name: each.about("share") for name, each in results.questions.items()}
    return replace(results, questions=questions, tables=results.tables | {"cell_numbers": table})


def log_odds(cells: Floats) -> Floats:
    """With half a cell added, their mean is nearly the same however many cells were sampled."""
    return np.asarray(np.log2((cells + 0.5) / (cells.sum(axis=0) - cells + 0.5)))


def _sampling_variances(odds: Floats, totals: Floats, matrix: Floats) -> Floats:
    """Binomial, at the fitted shares: a sample's own would trust it more for being high."""
    fitted = np.exp2(odds @ np.linalg.pinv(matrix).T @ matrix.T)
    own = totals * fitted / (1 + fitted)
    return np.asarray((1 / (own + 0.5) + 1 / (totals - own + 0.5)) / np.log(2) ** 2)
