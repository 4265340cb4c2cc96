"""Precision weights for genes, and for groups, that vary more than the trend."""

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.genes import Genes
from kairoseq.parallel import in_order

_BLOCKS_TO_JUDGE_BY = 64
_ROUNDS = 4
_LEAST_RESIDUAL_SHARE = 0.1  # a sample that the design all but fits says nothing of its noise
_MOST_LOG_RATIO = 2.0


def flatten_weights(genes: Genes) -> None:
    """Take a gene's variance beyond the trend as the same in every sample, not as a multiple.

    voom trusts high counts because counting noise is small there. What a gene varies beyond that
    is not counting noise, and one that switches on by chance would be trusted just where it did.
    """
    samples = genes.solver.samples

    def flatten(part: slice) -> None:
        weighted = genes.weighted[part]
        trend = 1 / weighted[:, :samples] ** 2
        typical = trend.mean(axis=1, keepdims=True)
        own = np.sum(weighted[:, samples:] ** 2 * trend, axis=1, keepdims=True) / genes.solver.df
        own = np.maximum(own, typical)
        # The average variance stays the trend's, so that the prior applies as before.
        change = np.sqrt(trend / (trend + own - typical) * (own / typical))
        weighted[:, :samples] *= change
        weighted[:, samples:] *= change

    list(in_order(flatten, genes.solver.chunks(genes.blocks), genes.threads))


def weigh_groups(genes: Genes) -> Floats:
    """Weigh each group by the variance, relative to the others, that its genes have on average.

    Under one variance for all, a small group that varies more would seem to differ.
    """
    solver, layout = genes.solver, genes.solver.schedule.layout
    left = 1 - solver.leverage
    judged = left > _LEAST_RESIDUAL_SHARE
    known = layout.membership[judged].any(axis=0)
    logs = np.zeros(len(layout.group_labels))
    if known.sum() < 2:
        return np.exp(logs)
    residuals = genes.weighted[genes.spread(_BLOCKS_TO_JUDGE_BY), solver.samples :][:, judged]
    squares = residuals**2 / left[judged, None]
    shares = layout.membership / layout.membership.sum(axis=1, keepdims=True)
    visit = layout.visit[judged] * layout.shared_schedule
    for _ in range(_ROUNDS):
        scaled = squares * np.exp(-shares[judged] @ logs)[:, None]
        scaled /= scaled.mean(axis=1, keepdims=True)
        excess = np.log(np.nanmean(scaled, axis=(0, 2)) + 1e-9)
        # Medians, because noisy visits and single noisy samples are dealt with later.
        for each in np.unique(visit):
            excess[visit == each] -= np.median(excess[visit == each])
        logs[known] += [np.median(excess[own]) for own in layout.membership[judged].T[known]]
        logs[known] -= np.mean(shares[judged] @ logs)
        logs = np.clip(logs, -_MOST_LOG_RATIO, _MOST_LOG_RATIO)
    genes.weighted *= np.tile(np.exp(-shares @ logs / 2), 2)[:, None]
    return np.exp(logs)
