"""What the genes' residuals show, beside what they would show if the mixture were right."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.moderated.mixture import Mixture
from kairoseq.engines.gls.solver import Batch
from kairoseq.progress import Stage

# From data and their fitted covariances, to some numbers for each gene.
Summary = Callable[[Mixture, Batch, Floats], Floats]

_DISTORTIONS, _COURSE_DISTORTIONS = (0.0, 0.03, 0.1, 0.2, 0.4), (0.0, 0.25, 0.8)
_MOST_SIMULATIONS = 8  # of each gene


class MixtureCheck:
    def __init__(self, blocks: np.ndarray, simulated_blocks: int, seed: int, stage: Stage) -> None:
        self._blocks, self._seed, self._stage = blocks, seed, stage
        self._simulations = min(-(-simulated_blocks // len(blocks)), _MOST_SIMULATIONS)

    def sample_variances(self, mixture: Mixture) -> Floats:
        """How many times noisier each sample is than the mixture says."""
        observed = self._average(mixture, _surprises, simulated=False)
        expected = self._average(mixture, _surprises, simulated=True)
        # A sample that the design fits exactly has no residual to judge it by.
        judged = expected > 1e-3
        ratios = np.divide(observed, expected, out=np.ones_like(observed), where=judged)
        return np.clip(ratios, 0.05, 100)

    def distortion(self, mixture: Mixture) -> float:
        tried = {size: replace(mixture, distortion=size) for size in _DISTORTIONS}
        return self._matching(tried, _misfit)

    def course_distortion(self, mixture: Mixture) -> float:
        tried = {size: replace(mixture, course_distortion=size) for size in _COURSE_DISTORTIONS}
        return self._matching(tried, _course_misfit)

    def _matching(self, mixtures: dict[float, Mixture], misfit: Summary) -> float:
        """The size at which simulated genes depart from the candidates as far as real ones do."""
        observed = self._average(mixtures[0], misfit, simulated=False)[0]
        expected: list[float] = []
        for mixture in mixtures.values():
            expected.append(self._average(mixture, misfit, simulated=True)[0])
            if expected[-1] >= observed:
                break
        sizes = list(mixtures)[: len(expected)]
        return float(np.interp(observed, np.maximum.accumulate(expected), sizes))

    def _average(self, mixture: Mixture, summary: Summary, *, simulated: bool) -> Floats:
        genes = mixture.genes

        def summarise(batch: Batch) -> Floats:
            return summary(mixture, batch, mixture.posterior_mean(mixture.posterior(batch)))

        def work(batch: Batch) -> tuple[Floats]:
            if not simulated:
                return (summarise(batch),)
            blocks, weighted = batch.blocks, batch.weighted
            random = np.random.Generator(np.random.SFC64([self._seed, 2, blocks[0]]))
            posterior, summaries = mixture.posterior(batch), []
            for _ in range(self._simulations):
                weighted[:, genes.solver.samples :] = mixture.draw(posterior, blocks, random)
                summaries.append(summarise(genes.batch(blocks, weighted)))
            return (np.mean(summaries, axis=0),)

        return np.nanmean(genes.map(work, self._stage, self._blocks)[0], axis=(0, 2))


def _unexplained(mixture: Mixture, batch: Batch, covariances: Floats) -> Floats:
    return mixture.genes.unexplained(batch, covariances, mixture.solver.solve(batch, covariances))


def _surprises(mixture: Mixture, batch: Batch, covariances: Floats) -> Floats:
    """Each sample's share of what the subject's other samples do not explain."""
    squares = _unexplained(mixture, batch, covariances) ** 2
    return squares / squares.mean(axis=1, keepdims=True)


def _course_misfit(mixture: Mixture, batch: Batch, covariances: Floats) -> Floats:
    scores = _unexplained(mixture, batch, covariances)
    return mixture.courses.misfit(mixture.solver, batch, covariances, scores)


def _misfit(mixture: Mixture, batch: Batch, covariances: Floats) -> Floats:
    """The squared gradient of the likelihood in the shape of the covariance."""
    solver = mixture.genes.pair_solver
    gradient = solver.scores(batch, covariances)
    step = solver.sandwich(covariances, gradient)
    return np.einsum("bel,bel,e->bl", gradient, step, 2.0 - solver.schedule.diagonal)[:, None]
