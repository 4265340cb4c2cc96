"""Posterior means of each gene's effects, under a prior that is learnt from all genes.

The prior is a mixture of normal distributions about zero, as in mash (Urbut et al. 2019): a few
shapes, each at many sizes. It is over effects in units of their standard errors, so that all genes
share one noise covariance and every step is a matrix product. How common each size is may differ
between precise and noisy genes.
"""

import numpy as np
from scipy.special import chdtri

from kairoseq.arrays import Floats

_GENES_TO_LEARN_FROM = 4000
_GENES_PER_BAND, _MOST_BANDS = 400, 5
_STRONG_SHARE, _STRONG_PER_SHAPE, _MOST_SHAPES = 0.15, 30, 5
_SIZE_STEP = 3.0  # in variance
_BEYOND_DOUBT = 40.0  # χ² above twice its mean at which half of the shrinkage is withheld
_NOISE_SHARES, _LEAST_TRUST = (0.25, 0.42), 0.2
_SHAPE_ROUNDS, _SHARE_ROUNDS = 8, 30


def shrink(estimates: Floats, errors: Floats, correlation: Floats) -> Floats:
    """Genes × effects. `correlation` is that of a typical gene's errors."""
    values, vectors = np.linalg.eigh(correlation)
    roots = np.sqrt(np.maximum(values, 1e-8))
    # By precision, so that a band is a slice and the order of the input changes nothing.
    order = np.argsort(np.log(errors).sum(axis=1), kind="stable")
    whitened = (estimates / errors)[order] @ (vectors / roots)
    step = 1 + len(whitened) // _GENES_TO_LEARN_FROM
    squares = np.sum(whitened**2, axis=1)
    prior = _Prior(_shapes(whitened[::step]), float(squares.max()))
    bands = np.clip(len(whitened) // _GENES_PER_BAND, 1, _MOST_BANDS)
    means = [prior.posterior_means(band, step) for band in np.array_split(whitened, bands)]
    shrunk = np.empty_like(estimates)
    overall = float(np.sum(errors**2) / max(np.sum(estimates**2), 1e-12))
    whitened += _trust(squares, len(correlation), overall)[:, None] * (
        np.concatenate(means) - whitened
    )
    shrunk[order] = whitened @ (vectors * roots).T
    return shrunk * errors


def _trust(squares: Floats, size: int, overall: float) -> Floats:
    """The share of its shrinkage that each gene gets, from its χ² on `size` degrees of freedom.

    The errors of changing genes go together: these subjects responded more, or less. Shrinking
    them all is one large bet for a small gain, so it is held back for a gene that changes beyond
    doubt, and in a study where most genes change: where noise is a small share both of the median
    gene's χ² and, as `overall`, of all the squared estimates.
    """
    noise_share = max(overall, chdtri(size, 0.5) / max(float(np.median(squares)), 1e-12))
    of_study = np.interp(noise_share, _NOISE_SHARES, (_LEAST_TRUST, 1))
    return of_study / (1 + (squares / (2 * size + _BEYOND_DOUBT)) ** 3)


class _Prior:
    """Noise is white here, so along a shape's own axes each effect is shrunk by itself."""

    def __init__(self, shapes: list[tuple[Floats, Floats]], largest: float) -> None:
        count = int(np.log(max(largest, 1) / 0.3) / np.log(_SIZE_STEP)) + 2
        sizes = np.append(0.01, 0.3 * _SIZE_STEP ** np.arange(count))
        self._axes = [axes for axes, _ in shapes]
        variances = [np.outer(sizes, spread / spread.max()) for _, spread in shapes]
        self._kept = [each / (1 + each) for each in variances]  # sizes × axes
        self._penalties = np.log1p(np.array(variances)).sum(axis=2).ravel()

    def posterior_means(self, genes: Floats, step: int) -> Floats:
        """With the components' shares learnt from every `step`th of these genes."""
        along = [axes.T @ genes.T for axes in self._axes]
        logs = np.concatenate(
            [kept @ each**2 for kept, each in zip(self._kept, along, strict=True)]
        )
        logs -= self._penalties[:, None]
        logs -= logs.max(axis=0)
        likelihoods = np.exp(np.maximum(logs, -80, dtype=np.float32) / 2)
        likelihoods *= _shares(np.ascontiguousarray(likelihoods[:, ::step]))[:, None]
        posterior = np.split(likelihoods / likelihoods.sum(axis=0), len(along))
        parts = zip(self._axes, self._kept, along, posterior, strict=True)
        return np.sum([axes @ (kept.T @ own * each) for axes, kept, each, own in parts], axis=0).T


def _shares(likelihoods: np.ndarray) -> np.ndarray:
    """EM, with a tenth of a gene in each component so that none is ruled out."""
    shares = np.ones(len(likelihoods), dtype=np.float32)
    for _ in range(_SHARE_ROUNDS):
        shares = shares * (likelihoods @ (1 / (shares @ likelihoods))) + np.float32(0.1)
    return shares


def _shapes(genes: Floats) -> list[tuple[Floats, Floats]]:
    """The axes and spreads of no shape at all, of the strong genes, and of their clusters."""
    size = genes.shape[1]
    shapes = [(np.eye(size), np.ones(size))]
    squares = np.sum(genes**2, axis=1)
    strong = genes[squares >= np.quantile(squares, 1 - _STRONG_SHARE)]
    count = min(len(strong) // _STRONG_PER_SHAPE, _MOST_SHAPES, 2 * size - 2)
    if not count:
        return shapes
    lengths = np.linalg.norm(strong, axis=1, keepdims=True) + 1e-12
    directions = strong / lengths
    starts = np.linalg.eigh(directions.T @ directions)[1][:, ::-1][:, :count]
    if count > size:
        extra = count - size
        starts = np.hstack([starts, (starts[:, :1] + starts[:, 1 : 1 + extra]) / np.sqrt(2)])
    lines = starts
    for _ in range(_SHAPE_ROUNDS):
        along = directions @ lines
        nearest = np.abs(along).argmax(axis=1)
        lines = directions.T @ (along * (nearest[:, None] == np.arange(count)))
        lines /= np.linalg.norm(lines, axis=0) + 1e-12
    for own in [np.ones(len(strong), dtype=bool), *(nearest == np.arange(count)[:, None])]:
        if own.sum() >= _STRONG_PER_SHAPE / 2:
            # What noise alone would give to a direction, and to the largest by chance, goes.
            spread, axes = np.linalg.eigh(directions[own].T @ directions[own] / own.sum())
            noise = np.mean(1 / lengths[own] ** 2) * (1 + np.sqrt(size / own.sum())) ** 2
            if spread[-1] > noise:
                shapes.append((axes, np.maximum(spread - noise, 0)))
    return shapes
