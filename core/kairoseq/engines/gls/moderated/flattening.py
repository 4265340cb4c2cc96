"""voom's weights, kept from following the noise.

voom trusts high counts because counting noise is small there. But a gene that switches on by
chance would be trusted just where it did, and what a gene varies beyond the trend is not counting
noise at all.
"""

import numpy as np
from scipy.special import fdtri

from kairoseq.arrays import Floats
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.solver import multiply
from kairoseq.parallel import in_order

_DF_OF_THE_TREND = 4  # about what it is worth as a guess at one gene's variance
_BY_CHANCE = 0.01  # the share of steady genes whose weights follow their fitted values at all
_STEPS = 3


def flatten_weights(genes: Genes) -> None:
    solver = genes.solver
    samples, leverage = solver.samples, solver.leverage[:, None]
    effects, df = max(solver.rank - 1, 1), solver.df + _DF_OF_THE_TREND
    chance = fdtri(effects, df, 1 - _BY_CHANCE)

    def flatten(part: slice) -> None:
        weighted = genes.weighted[part]
        fitted = multiply(genes.design, genes.ordinary_coefficients[part])
        level = _mean(fitted)
        voom, steady = 1 / weighted[:, :samples] ** 2, 1 / genes.level_weights(part, level) ** 2
        squares = weighted[:, samples:] ** 2 * voom
        noise = (samples * _mean(squares) + _DF_OF_THE_TREND * _mean(voom)) / df
        statistic = samples * _mean((fitted - level) ** 2) / (effects * noise)
        # Depth always counts. The fitted changes count as far as they are beyond chance.
        trend = voom + (steady - voom) * (chance / np.maximum(statistic, chance)) ** 2
        typical = _mean(trend)
        # A high level is trusted only as far as other samples vouch for it.
        variances = trend + leverage * np.maximum(steady * (typical / _mean(steady)) - trend, 0)
        variances += _beyond(trend, squares * (samples / solver.df))
        # The average variance stays the trend's, so that the prior applies as before.
        change = np.sqrt(voom / variances * (_mean(variances) / typical))
        weighted[:, :samples] *= change
        weighted[:, samples:] *= change

    list(in_order(flatten, solver.chunks(genes.blocks), genes.threads))


def _beyond(trend: Floats, squares: Floats) -> Floats:
    """Each gene's variance beyond the trend, which its precise samples show best."""
    excess, beyond = squares - trend, np.zeros((len(trend), 1, 1))
    for _ in range(_STEPS):
        weights = 1 / (trend + beyond) ** 2
        beyond = np.maximum(_mean(weights * excess) / _mean(weights), 0)
    return beyond


def _mean(values: Floats) -> Floats:
    return values.mean(axis=1, keepdims=True)
