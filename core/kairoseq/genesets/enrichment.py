"""Whether a set's genes change more than other genes do, in whichever direction.

Each gene has the normal score of its rank in the test. A set's mean score varies more than that of
independent genes would, because its genes share noise. How much more is measured on random
mixtures of the residuals, which keep the genes' correlations and hold no effect.
"""

import numpy as np
from scipy import sparse
from scipy.special import ndtri, stdtr

from kairoseq.arrays import Floats, Ints

_MIXTURES = 64
# The null is an approximation, set on real subjects dealt into groups so that it adds little to the
# scores' false calls. The shared part is the square of a few factors, with a tail as long as this
# t's. Few residuals show only some of the factors, which widens the null and lengthens its tail.
_SHARED_DF, _LEAST_SHARE = 2.0, 0.2
_UNSEEN_VARIANCE, _UNSEEN_TAIL = 6.0, 0.2  # each over the residual df


class Enrichment:
    def __init__(self, members: sparse.csr_array) -> None:
        self._members, count = members, members.shape[1]
        self._sizes = np.diff(members.indptr)
        self._independent = np.maximum(1 / self._sizes - 1 / count, 1 / count**2)
        self._normal_scores = -ndtri((np.arange(count) + 0.5) / count)

    def shared_variance(self, residuals: Floats, random: np.random.Generator) -> Floats:
        """Of each set's mean score, from the genes' residuals in one stratum."""
        mixtures = residuals.T @ random.standard_normal((len(residuals), _MIXTURES))
        mixtures /= np.linalg.norm(residuals, axis=0)[:, None] + 1e-300
        evidence = np.sqrt(np.abs(mixtures, dtype=np.float32))  # of a normal value, nearly normal
        evidence -= evidence.mean(axis=0)
        evidence /= evidence.std(axis=0) + 1e-30
        means = self._members.astype(np.float32) @ evidence / self._sizes[:, None]
        return np.maximum(np.mean(means**2, axis=1) - self._independent, 0)

    def test(self, ranking: Ints, shared: Floats, residual_df: float) -> tuple[Floats, Floats]:
        """Each set's z and one-sided p-value, for genes listed from the most significant."""
        scores = np.empty(len(ranking))
        scores[ranking] = self._normal_scores
        variance = self._independent + shared
        error = np.sqrt(variance * (1 + _UNSEEN_VARIANCE / residual_df))
        z = self._members @ scores / self._sizes / error
        share = np.maximum(shared / variance, _LEAST_SHARE)
        df = 1 / (share**2 / _SHARED_DF + _UNSEEN_TAIL / residual_df)
        return z, stdtr(df, -z)
