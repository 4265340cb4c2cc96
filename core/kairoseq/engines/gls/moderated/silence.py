"""Genes that are off in part of a study (after Lun and Smyth 2017).

Where a gene is off, its residuals are 0 and say nothing of its noise where it is on. That makes
its variance too small, and leaves it fewer degrees of freedom than the null has.
"""

import numpy as np
from scipy.special import stdtrit

from kairoseq.arrays import Floats
from kairoseq.engines.gls.genes import Genes
from kairoseq.stats.zeros import dropout_variances, silent_df

_TAIL = 0.005  # about where discoveries are decided


class Silence:
    def __init__(self, genes: Genes, counts: Floats) -> None:
        """Raises such genes' weights, until their squares are as large as if none were silent."""
        self._df = genes.solver.df
        self._lost = genes.block(silent_df(counts, genes.solver.basis)[:, None])
        self._least = genes.block(dropout_variances(counts, genes.solver.basis)[:, None])
        self._gain = self._df / np.maximum(self._df - self._lost, 1)
        genes.weighted *= np.sqrt(self._gain)

    def allowance(self, total_df: Floats, variances: Floats) -> Floats:
        """A factor of each gene's covariance, which also takes the raised weights back.

        `variances` are those fitted to the genes' log2 values, in blocks.
        """
        factors, some = self._gain.copy(), self._lost > 0
        assumed, lost = total_df[some], self._lost[some]
        # With under one degree of freedom left, the gain falls short.
        filled = assumed - self._df + self._gain[some] * (self._df - lost)
        wider = stdtrit(assumed - lost, _TAIL) / stdtrit(assumed, _TAIL)
        factors[some] *= assumed / filled * wider**2
        factors[some] = np.fmax(factors[some], self._least[some] / variances[some])
        return factors
