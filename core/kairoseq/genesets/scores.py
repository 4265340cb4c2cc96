"""A set's score in each sample: the weighted mean of its genes, less that of steady genes."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.genesets.model import Fitted, ScoreModel
from kairoseq.stats.moderation import fit_prior

_GENES_FOR_A_TREND = 1000


@dataclass(frozen=True)
class Scores:
    values: Floats  # samples × sets, in the genes' units
    fitted: Fitted


def centred(values: Floats, subject: Ints) -> Floats:
    """Samples × genes about each gene's mean. A gap is filled without regard to group or time."""
    series = np.subtract(values.T, np.nanmean(values, axis=1), order="C")
    if (gaps := np.isnan(series)).any():
        own = sparse.csr_array((np.ones(len(subject)), (subject, np.arange(len(subject)))))
        series[gaps] = 0
        series[gaps] = (own @ series / np.maximum(own @ ~gaps, 1))[subject][gaps]
    return series


def set_scores(
    members: sparse.csr_array,
    series: Floats,
    genes: Fitted,
    average: Floats,
    steady: Mask,
    model: ScoreModel,
) -> Scores:
    """`members` is sets × genes, and `genes` the model's fit of their `series`."""
    df = model.strata_df.sum()
    own = model.strata_df @ genes.mean_squares / df
    prior = fit_prior(own, df, average)
    weights = 1 / prior.moderate(own, df)
    totals = members @ weights

    trend = _expression_basis(average, degree=2 * int(steady.sum() >= _GENES_FOR_A_TREND))
    reference = trend.T * (weights * steady)
    shared = np.linalg.lstsq(reference @ trend, reference @ series.T)[0]
    sums = members @ np.multiply(series.T, weights[:, None], order="C")
    sums -= members @ (trend * weights[:, None]) @ shared
    values = np.ascontiguousarray(sums.T) / totals

    # A gene that was quiet by chance weighs more, so the score's residuals understate its noise.
    # To first order, by cov(w², s²) for each gene and stratum.
    unseen = 4 * (weights * genes.mean_squares) ** 2 * weights / (df + prior.df)
    hidden = (members @ unseen.T).T / totals**2
    return Scores(values, replace(model.fit(values), hidden=hidden))


def _expression_basis(average: Floats, degree: int) -> Floats:
    """A library's faults fall unequally on weak and strong genes."""
    rank = np.searchsorted(np.sort(average), average) / len(average)
    return np.polynomial.legendre.legvander(2 * rank - 1, degree).astype(float)
