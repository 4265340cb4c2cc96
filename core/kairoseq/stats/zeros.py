"""What a count of zero says, which is less than other counts do."""

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.stats.subjects import subject_means

# With this constant, the mean log of Poisson counts hardly depends on depth at any rate.
_READS_AT_WHICH_HALF_OF_DEPTH_COUNTS = 2.5
_ALL_BUT_EXACT = 0.9  # a fitted share of zeros
_TOO_RARE_TO_EXPECT = 0.05  # genes in a study


def settle_zeros(
    log_cpm: Floats, counts: Floats, log_scale: Floats, basis: Floats, subject: Ints
) -> None:
    """Keep the zeros in `log_cpm` from following the library sizes, in place.

    Half a read in a shallow library is more per million than in a deep one. That is fair where the
    gene is expressed and was missed, but a gene that is off would rise whenever depth falls. So a
    zero follows depth only as far as reads were expected there, by the design (`basis`, which is
    orthonormal) and by the subject's other samples.
    """
    rows = np.flatnonzero(~counts.all(axis=1))
    zero, depth = counts[rows] == 0, log_scale - log_scale.mean()
    values = log_cpm[rows] + zero * depth
    level = values @ basis @ basis.T
    repeated = np.bincount(subject)[subject] > 1
    np.minimum(level, subject_means(values, subject), out=level, where=repeated)
    reads = np.maximum(np.exp2(level + log_scale.mean()) - 0.5, 0)
    log_cpm[rows] = values - zero * depth * reads / (reads + _READS_AT_WHICH_HALF_OF_DEPTH_COUNTS)


def silent_df(counts: Floats, basis: Floats) -> Floats:
    """The residual degrees of freedom that lie in zeros which the design fits exactly."""
    return _silent(counts, basis) @ (1 - np.sum(basis**2, axis=1))


def dropout_variances(counts: Floats, basis: Floats) -> Floats:
    """The log2 variance that random dropouts give genes like each, if they can explain its silence.

    Where many genes drop out at random, some do so in just the few samples of one cell. They look
    switched off, with no noise at all. Every other gene gets 0.
    """
    silent = _silent(counts, basis).sum(axis=1)
    if not silent.any():
        return np.zeros(len(counts))
    on = np.count_nonzero(counts, axis=1)
    drop = np.log2(2 * counts.sum(axis=1) / np.maximum(on, 1) + 1)  # from its level to half a read
    band, judged = drop.astype(int), counts.shape[1] - silent
    rate = np.bincount(band, judged - on)[band] / np.maximum(np.bincount(band, judged)[band], 1)
    by_chance = (silent > 0) & (len(counts) * rate**silent > _TOO_RARE_TO_EXPECT)
    return by_chance * rate * (1 - rate) * drop**2


def _silent(counts: Floats, basis: Floats) -> Mask:
    silent = counts == 0
    rows = np.flatnonzero(silent.any(axis=1))
    silent[rows] &= silent[rows] @ basis @ basis.T > _ALL_BUT_EXACT
    return silent
