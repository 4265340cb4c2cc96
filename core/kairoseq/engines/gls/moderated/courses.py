"""Each subject's own level, slope and bend: what a comparison of subjects is judged against.

A gene's covariance snaps to a candidate, which may have any of these three variances wrong by half.
The bootstrap's genes must miss the candidates by as much.
"""

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.solver import Batch, Solver, multiply, standard_normal
from kairoseq.kernels.blocks import empty, sparse_sums
from kairoseq.layout.model import Layout

_SHAPES = 3


class Courses:
    def __init__(self, layout: Layout) -> None:
        subject, count = layout.subject, layout.subject[-1] + 1
        shapes = np.zeros((len(subject), _SHAPES))  # orthonormal within each subject
        for own in np.split(np.arange(len(subject)), np.flatnonzero(np.diff(subject)) + 1):
            times = layout.times[own] - layout.times[own].mean()
            size = min(len(np.unique(times)), _SHAPES)
            shapes[own, :size] = np.linalg.qr(np.vander(times, size, increasing=True)).Q
        self._shapes = shapes.T[shapes.any(axis=0)]
        place = np.arange(len(self._shapes))[:, None] * count + subject
        sample = np.arange(len(subject))
        self._to_subjects = sparse_sums(place, sample, self._shapes, len(self._shapes) * count)
        self._to_samples = sparse_sums(sample, place, self._shapes, len(subject))

    def distort(self, noise: Floats, distortion: float, random: np.random.Generator) -> None:
        """Multiply each gene's three variances by factors whose logarithms have this variance."""
        logs = standard_normal(random, len(noise), len(self._shapes)) * np.sqrt(distortion)
        amounts = multiply(self._to_subjects, noise)
        self._by_shape(amounts)[:] *= np.expm1(logs / 2 - distortion / 8)[:, :, None]
        noise += multiply(self._to_samples, amounts)

    def misfit(self, solver: Solver, batch: Batch, covariances: Floats, scores: Floats) -> Floats:
        """How far the subjects' spread in each shape exceeds the covariance's. `scores` is V⁻¹r."""
        seen = np.sum(self._by_shape(multiply(self._to_subjects, scores)) ** 2, axis=2)
        present, expected = np.sign(batch.weighted[:, : solver.samples]), np.empty(seen.shape)
        for number, shape in enumerate(self._shapes):
            own = np.multiply(present, shape[:, None], out=empty(*present.shape[:2]))
            expected[:, number] = np.sum(own * solver.decorrelate(batch, covariances, own), axis=1)
        excess = np.maximum(np.sqrt(seen / (expected + 1e-300)) - 1, 0)
        return np.mean(excess**2, axis=1, keepdims=True)

    def _by_shape(self, amounts: Floats) -> Floats:
        return amounts.reshape(len(amounts), len(self._shapes), -1, amounts.shape[-1])
