"""One linear mixed model by REML, with small-sample corrections after Kenward and Roger (1997)."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from kairoseq.arrays import Floats, Ints

_MOST_STEPS, _FULL_STEPS = 200, 8
_TOLERANCE = 1e-7


class Blocks:
    """Samples in independent blocks, padded to one size so that NumPy takes them all at once."""

    def __init__(self, block: Ints) -> None:
        """`block` never decreases."""
        starts = np.flatnonzero(np.diff(block, prepend=block[0] - 1))
        sizes = np.diff(starts, append=len(block))
        self.present = np.arange(sizes.max()) < sizes[:, None]
        self._samples = np.where(self.present, starts[:, None] + np.arange(sizes.max()), 0)

    def of(self, values: np.ndarray) -> Floats:
        """Blocks × members × the columns of `values`."""
        return np.asarray(values.reshape(len(values), -1)[self._samples] * self.present[..., None])

    def distances(self, values: np.ndarray) -> Floats:
        """Blocks × members × members; infinite for the padding."""
        own = self.of(values)
        both = self.present[:, :, None] & self.present[:, None]
        return np.where(both, np.abs(own - own.mT), np.inf)

    def diagonal(self, values: Floats) -> Floats:
        """The padding has variance 1, and no part in anything."""
        own = self.of(values) + ~self.present[..., None]
        return np.asarray(own * np.eye(own.shape[1]))


@dataclass(frozen=True)
class MixedModel:
    coefficients: Floats
    covariance: Floats  # allows for the variances being estimates
    variances: Floats  # of the components
    converged: bool
    _plain_covariance: Floats
    _slopes: Floats  # of the plain covariance, in each variance
    _uncertainty: Floats  # the covariance of the variances

    def freedom(self, rows: Floats) -> float:
        """The denominator's degrees of freedom in a test of these rows; exact where balanced."""
        relative = np.linalg.solve(
            rows @ self._plain_covariance @ rows.T, rows @ self._slopes @ rows.T
        )
        spread = np.einsum("ij,iab,jba->", self._uncertainty, relative, relative)
        return float(2 * len(rows) / max(spread, 1e-12))


def fit_mixed(values: Floats, matrix: Floats, patterns: Floats, known: Floats) -> MixedModel:
    """All in blocks. The covariance is `known`, plus a non-negative multiple of each pattern."""
    variances = np.full(len(patterns), values.var() / len(patterns))
    for step in range(_MOST_STEPS):
        precision = np.linalg.inv(known + np.tensordot(variances, patterns, 1))
        weighted = precision @ matrix
        covariance = np.linalg.inv(_summed(matrix, weighted)).astype(float, copy=False)
        coefficients = covariance @ _summed(weighted, values)
        residuals = precision @ (values - matrix @ coefficients)
        relative, spread = precision @ patterns, patterns @ weighted
        first = _summed(weighted, spread)
        second = _summed(spread[:, None], (precision @ spread)[None])
        shares = covariance @ first
        score = (
            _summed(residuals, patterns @ residuals)[:, 0, 0]
            - np.einsum("kbii->k", relative)
            + np.einsum("kii->k", shares)
        ) / 2
        information = (
            np.einsum("kbij,lbji->kl", relative, relative)
            - 2 * np.einsum("ij,klji->kl", covariance, second)
            + np.einsum("kij,lji->kl", shares, shares)
        ) / 2
        # Patterns that the design absorbs, or that repeat another, leave this short of full rank.
        sizes, axes = np.linalg.eigh(information)
        kept = sizes > 1e-10 * sizes[-1]
        root = (axes[:, kept] * np.sqrt(sizes[kept])).T
        inverse_root = (axes[:, kept] / np.sqrt(sizes[kept])).T
        change = nnls(root, root @ variances + inverse_root @ score)[0] - variances
        if converged := bool(np.abs(root @ change).max() < _TOLERANCE):
            break
        variances += change if step < _FULL_STEPS else change / 2  # full steps may go to and fro
    uncertainty = inverse_root.T @ inverse_root
    extra = np.tensordot(uncertainty, second - first[:, None] @ shares[None], 2)
    adjusted = covariance + 2 * covariance @ extra @ covariance
    slopes = shares @ covariance
    return MixedModel(
        coefficients[:, 0], adjusted, variances, converged, covariance, slopes, uncertainty
    )


def _summed(left: Floats, right: Floats) -> Floats:
    """Left transposed times right, over all blocks."""
    flat_left, flat_right = (
        each.reshape(*each.shape[:-3], -1, each.shape[-1]) for each in (left, right)
    )
    return np.asarray(flat_left.mT @ flat_right)
