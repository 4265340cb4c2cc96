"""Which candidate covariance a gene has, and at what scale, given its data."""

import math

from kairoseq.kernels.elementary import exp, log
from kairoseq.kernels.lanes import at_least, filled, rows
from kairoseq.kernels.options import lane_kernel
from kairoseq.kernels.plan import Blocks, Table


@lane_kernel
def posterior(
    log_determinants: Blocks,
    squares: Blocks,
    log_odds: Table,
    prior_squares: Table,
    total_df: Blocks,
    probabilities: Blocks,
    variances: Blocks,
) -> None:
    """The prior has a row for each block: its part of the marginal likelihood, and d₀s²."""
    candidates = log_determinants.shape[1]
    for block in range(len(log_determinants)):
        probability, df = rows(probabilities, block), rows(total_df, block)[0]
        highest = filled(-math.inf)
        for k in range(candidates):
            variance = (rows(squares, block)[k] + prior_squares[block, k]) / df
            rows(variances, block)[k] = variance
            deviance = rows(log_determinants, block)[k] + df * log(variance)
            probability[k] = log_odds[block, k] - 0.5 * deviance
            highest = at_least(highest, probability[k])
        total = filled(0.0)
        for k in range(candidates):
            probability[k] = exp(probability[k] - highest)
            total += probability[k]
        for k in range(candidates):
            probability[k] *= 1.0 / total
