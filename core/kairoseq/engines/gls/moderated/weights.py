"""Precision weights for groups and samples that vary more than the trend."""

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.estimability import row_basis
from kairoseq.engines.gls.genes import Genes

_BLOCKS_TO_JUDGE_BY = 64
_ROUNDS = 4
_LEAST_RESIDUAL_SHARE = 0.1  # a sample that the design all but fits says nothing of its noise
_MOST_LOG_RATIO = 2.0
_DOUBT_IN_SUBJECTS = 2
_CORRELATIONS = _CELL_SHARES = np.linspace(0, 0.95, 20)


def weigh_groups(genes: Genes) -> Floats:
    """Weigh each group by the variance, relative to the others, that its genes have on average.

    Under one variance for all, a small group that varies more would seem to differ.
    """
    layout = genes.solver.schedule.layout
    logs = np.zeros(len(layout.group_labels))
    if len(logs) < 2:
        return np.exp(logs)
    squares, judged = _squares(genes)
    known = layout.membership[judged].any(axis=0)
    if known.sum() < 2:
        return np.exp(logs)
    shares = layout.membership / layout.membership.sum(axis=1, keepdims=True)
    visit = layout.visit[judged] * layout.shared_schedule
    for _ in range(_ROUNDS):
        excess = np.log(_mean_shares(squares * np.exp(-shares[judged] @ logs)[:, None]))
        # Medians, because noisy visits and single noisy samples are dealt with later.
        for each in np.unique(visit):
            excess[visit == each] -= np.median(excess[visit == each])
        logs[known] += [np.median(excess[own]) for own in layout.membership[judged].T[known]]
        logs[known] -= np.mean(shares[judged] @ logs)
        logs = np.clip(logs, -_MOST_LOG_RATIO, _MOST_LOG_RATIO)
    # A few subjects can be alike by chance in most genes at once, and must not be trusted for it.
    df = np.array([len(np.unique(layout.subject[own])) - 1 for own in layout.membership.T])
    logs = np.maximum(logs, logs * df / (df + _DOUBT_IN_SUBJECTS))
    logs -= np.mean(shares[judged] @ logs)
    _divide_weights(genes, np.exp(shares @ logs))
    return np.exp(logs)


def weigh_cells(genes: Genes, cells: Floats) -> None:
    """Give a sample that was added up from few cells the variance a + b / cells.

    voom sees how many reads a sample has, but not that they came from a handful of cells.
    """
    squares, judged = _squares(genes)
    if judged.sum() < 3 or np.ptp(cells[judged]) == 0:
        return
    scarcity = np.median(cells) / cells
    tried = 1 + _CELL_SHARES[:, None] * (scarcity - 1)  # b's share of a typical sample's variance
    variances = np.ones(len(cells))
    for _ in range(_ROUNDS):
        seen = variances[judged] * _mean_shares(squares / variances[judged, None])
        misfit = np.log(np.mean(seen / tried[:, judged], axis=1))
        variances = tried[np.argmin(misfit + np.log(tried[:, judged]).mean(axis=1))]
    _divide_weights(genes, variances / np.exp(np.log(variances).mean()))


def _divide_weights(genes: Genes, variances: Floats) -> None:
    genes.weighted *= np.tile(variances**-0.5, 2)[:, None]


def _mean_shares(squares: Floats) -> Floats:
    """Each sample's part in the genes' variances, about 1. NaN does not count."""
    present = np.isfinite(squares)
    squares = np.where(present, squares, 0)
    means = squares.sum(axis=1, keepdims=True) / np.maximum(present.sum(axis=1, keepdims=True), 1)
    # One more gene, of share 1, for a sample that has none.
    return (np.sum(squares / (means + 1e-300), axis=(0, 2)) + 1) / (present.sum(axis=(0, 2)) + 1)


def _squares(genes: Genes) -> tuple[Floats, Mask]:
    """Some genes' squared residuals, as estimates of variance, in the samples that have any."""
    solver, layout = genes.solver, genes.solver.schedule.layout
    weighted = genes.take(genes.spread(_BLOCKS_TO_JUDGE_BY))
    residuals, basis = weighted[:, solver.samples :], solver.basis
    if layout.cage is not None:  # a few cages' levels say little of their subjects' variance
        basis = row_basis(np.vstack([basis.T, np.eye(layout.cage.max() + 1)[:, layout.cage]])).T
        residuals -= basis @ (basis.T @ residuals)
    kept = 1 - np.sum(basis**2, axis=1)
    judged = kept > _LEAST_RESIDUAL_SHARE
    if layout.repeated and judged.any():
        kept = _kept_variances(residuals, basis, layout.subject)
    squares = np.where(weighted[:, : solver.samples] > 0, residuals**2, np.nan)
    return squares[:, judged] / kept[judged, None], judged


def _kept_variances(residuals: Floats, basis: Floats, subject: Ints) -> Floats:
    """The share of each sample's variance that stays in its residual, at the usual correlation.

    A group's mean takes up half the lasting level of each of two subjects, however often they
    were sampled, so leverage alone would have them vary less than they do.
    """
    starts, sizes = np.flatnonzero(np.diff(subject, prepend=-1)), np.bincount(subject)
    sums = np.add.reduceat(basis, starts)
    overlap = sums.T @ sums
    passing = 1 - np.sum(basis**2, axis=1)
    lasting = 1 - np.sum(basis * (2 * sums[subject] - basis @ overlap), axis=1)
    # The squares of the subjects' sums over those of the samples: as seen, and as expected.
    of_sums = np.sum(np.add.reduceat(residuals, starts, axis=1) ** 2, axis=1)
    seen = np.nanmean(of_sums / (np.sum(residuals**2, axis=1) + 1e-300))
    between = np.sum(sizes**2 - 2 * sizes * np.sum(sums**2, axis=1)) + np.sum(overlap**2)
    shares = np.array([1 - _CORRELATIONS, _CORRELATIONS])
    expected = [lasting.sum(), between] @ shares / ([passing.sum(), lasting.sum()] @ shares)
    correlation = np.interp(seen, np.maximum.accumulate(expected), _CORRELATIONS)
    return (1 - correlation) * passing + correlation * lasting
