"""Least squares on log counts, as a check on a count model's F.

A deviance grows with a stray count itself, and not with its logarithm. Where noise has heavy tails,
one or two high samples would head the table, far beyond a null that simulates least squares.
"""

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.design.estimability import tested_axes
from kairoseq.stats.moderation import fit_prior

# In negative binomial counts, 19 in 20 changed genes gain less than this over least squares.
_MOST_GAIN = 1.5
_SLACK = 1.0  # a null gene's mean F; the ratio of two small statistics means nothing


class LogScale:
    def __init__(self, values: Floats, matrix: Floats) -> None:
        basis, self._triangle = np.linalg.qr(matrix)
        df, effects = len(basis) - basis.shape[1], values @ basis
        variances = np.sum((values - effects @ basis.T) ** 2, axis=1) / df
        prior = fit_prior(variances, df, covariate=values.mean(axis=1))
        self._effects = effects / np.sqrt(prior.moderate(variances, df))[:, None]

    def most_credible(self, matrix: Floats) -> Floats:
        """The largest F for Lβ = 0 that each gene's log counts bear out."""
        tested = self._effects @ tested_axes(self._triangle, matrix)
        return _SLACK + _MOST_GAIN * np.mean(tested**2, axis=1)
