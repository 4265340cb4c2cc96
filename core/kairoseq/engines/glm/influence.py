"""Samples on which a gene's fit leans too heavily."""

import numpy as np
from scipy.special import fdtri, xlogy

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.engines.glm.regression import Regression


def influential(regression: Regression, genes: Ints, included: Mask) -> Mask:
    """Genes × samples: where both DFFITS and Cook's distance are large."""
    fits = regression.fit(genes, included, regression.matrix)
    values, means = regression.values[genes], regression.means(fits.coefficients)
    dispersions = regression.dispersions[genes]
    leverage, squared_pearson = fits.variances, (values - means) ** 2
    if not regression.gaussian:
        variances = means * (1 + dispersions[:, None] * means)
        leverage, squared_pearson = leverage * means**2 / variances, squared_pearson / variances
    spare = np.where(leverage < 1 - 1e-10, 1 - leverage, np.nan)
    # rank + df·i, so that each distinct pair's median is computed once
    sizes, where = np.unique(fits.rank + 1j * fits.residual_df, return_inverse=True)
    limit = fdtri(sizes.real, sizes.imag, 0.5)[where] * fits.scale * fits.rank
    flags = squared_pearson * leverage / spare**2 > limit[:, None]

    # Few samples pass Cook's limit, so DFFITS is computed for those alone.
    gene = np.nonzero(flags)[0]
    df = fits.residual_df[gene]
    deviance = (
        squared_pearson[flags]
        if regression.gaussian
        else _unit_deviance(values[flags], means[flags], 1 / dispersions[gene])
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        scale_without = (fits.deviance[gene] - deviance / spare[flags]) / (df - 1)
        dffits = np.sqrt(deviance * leverage[flags] / scale_without) / spare[flags]
    flags[flags.copy()] = dffits > 3 * np.sqrt(fits.rank[gene] / df)
    return flags


def _unit_deviance(counts: Floats, means: Floats, size: Floats) -> Floats:
    total = counts + size
    return np.maximum(2 * (xlogy(counts, counts / means) - xlogy(total, total / (means + size))), 0)
