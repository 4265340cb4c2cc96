"""What normalisation leaves in the genes that hold still, and how sure that is.

When a tenth of the genes rise, TMM takes some of that for depth, and every other gene seems to
fall. The bias does not shrink with more subjects, as standard errors do, so it becomes significant.
The steady genes' fitted effects form a dense cloud, and its centre is that bias. Where most genes
move, the densest place may be a crowd of genes that fall together, and nothing says where zero is.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, stdtrit

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.stats.moderation import fit_prior
from kairoseq.stats.subjects import subject_means

_FEWEST_GENES = 50
_STEADY_GENES_LOST = 0.01  # the share of them that lies beyond the weights' reach
_MOST_STEPS = 50
_SETTLED = 1e-3  # of the typical distance from the centre
_GENES_TO_JUDGE_BY = 4000
# Shares of steady genes. No other crowd can outnumber a majority; from a third, there is room for
# two more of the same size.
_NO_EVIDENCE, _FULL_EVIDENCE = 1 / 3, 1 / 2


@dataclass(frozen=True)
class Centre:
    shift: Floats  # of each sample, to be subtracted from the values
    errors: Floats  # independent errors of that shift, as rows × samples, each one SD in size


def find_centre(values: Floats, usable: Mask, effects: Floats, subject: Ints) -> Centre:
    """The rows of `effects` are orthonormal, sum to 0, and span what the model can fit."""
    shift, errors = steady_profile(values, usable, effects), []
    bias = shift @ effects.T @ effects
    if shift.any():
        rows = np.flatnonzero(usable)
        rows = rows[np.argsort(values.mean(axis=1)[rows], kind="stable")]
        judges = values[rows[:: -(-len(rows) // _GENES_TO_JUDGE_BY)]]
        levels = judges.mean(axis=1)
        parts = (_strata(each, subject) for each in (judges - levels[:, None], effects, bias))
        subjects = int(subject[-1]) + 1
        for own, fitted, along, size in zip(
            *parts, (subjects - 1, len(subject) - subjects), strict=True
        ):
            share = _steady_share(own - along, fitted, along, size, levels)
            doubt = np.interp(share, [_NO_EVIDENCE, _FULL_EVIDENCE], [1, 0])
            if doubt:
                # Zero may lie anywhere from the cloud's centre back by this much. Take the middle,
                # with both ends two SDs away: a gene that is 0 at either is then not significant.
                shift -= doubt * along / 2
                errors.append(doubt * along / 4)
    return Centre(shift, np.reshape(errors, (-1, len(bias))))


def _strata(values: Floats, subject: Ints) -> tuple[Floats, Floats]:
    """Between and within subjects, which differ in their noise."""
    means = subject_means(values, subject)
    return means, values - means


def _steady_share(
    values: Floats, effects: Floats, direction: Floats, size: int, levels: Floats
) -> float:
    """Twice the share of rows that lie, in `direction`, within the noise's quartiles of zero."""
    length = np.linalg.norm(direction)
    if length < 1e-9:
        return 1.0
    axes, lengths, _ = np.linalg.svd(effects.T, full_matrices=False)
    basis = axes[:, lengths > 1e-6]
    df = size - basis.shape[1]
    if df < 1:
        return 1.0
    variances = np.maximum(np.sum((values - values @ basis @ basis.T) ** 2, axis=1), 1e-9) / df
    prior = fit_prior(variances, df, covariate=levels)
    t = values @ direction / (length * np.sqrt(prior.moderate(variances, df)))
    return 2 * float(np.mean(np.abs(t) < stdtrit(min(df + prior.df, 1e6), 0.75)))


def steady_profile(values: Floats, usable: Mask, effects: Floats) -> Floats:
    """For each sample, the mean departure of the `usable` rows whose fitted effects cluster.

    Its residual part is kept too. Without it, the cloud's chance movements would be taken out of
    the effects but not out of the noise that they are judged by.

    The rows of `effects` are orthonormal, sum to 0, and span what the model can fit.
    """
    samples, size = values.shape[1], len(effects)
    df = samples - size - 1
    if not size or df < 1 or usable.sum() < _FEWEST_GENES:
        return np.zeros(samples)
    fitted, means = (values @ effects.T)[usable], values.mean(axis=1)[usable]
    squares = np.einsum("ij,ij->i", values, values)[usable] - samples * means**2
    variances = np.maximum(squares - np.einsum("ij,ij->i", fitted, fitted), 1e-9) / df
    precisions = 1 / fit_prior(variances, df, covariate=means).moderate(variances, df)

    # Tukey's biweight. Its reach follows the median gene, since subjects are not modelled here.
    reach = chdtri(size, _STEADY_GENES_LOST) / chdtri(size, 0.5)
    centre = np.zeros(size)
    for _ in range(_MOST_STEPS):
        offsets = fitted - centre
        distances = np.einsum("ij,ij,i->i", offsets, offsets, precisions)
        typical = max(np.median(distances), 1e-12)
        weights = precisions * np.maximum(1 - distances / (reach * typical), 0) ** 2
        step = weights @ offsets / weights.sum()
        centre += step
        if step @ step * precisions.mean() < _SETTLED**2 * typical:
            break
    profile = np.bincount(np.flatnonzero(usable), weights, len(values)) @ values / weights.sum()
    return (profile - profile.mean()).round(8)  # so that the genes' order leaves no trace
