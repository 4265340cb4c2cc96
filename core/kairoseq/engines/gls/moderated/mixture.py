"""A gene's covariance given the prior, and genes drawn from that prior."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.moderated.candidates import Pool
from kairoseq.engines.gls.moderated.courses import Courses
from kairoseq.engines.gls.moderated.prior import MixturePrior, Posterior
from kairoseq.engines.gls.solver import (
    Batch,
    Candidates,
    Solutions,
    Solver,
    multiply,
    standard_normal,
)
from kairoseq.kernels.blocks import as_sums, empty, pack, unpack
from kairoseq.kernels.plan import Sums
from kairoseq.kernels.variates import categorical, look_up
from kairoseq.progress import Stage

_ELEMENTS_TO_INVERT = 50_000


@dataclass(frozen=True)
class Mixture:
    """Each gene has one of the candidates, distorted at random.

    `distortion` is the variance of the distortion, in a candidate's own standard units. That of
    a sample covariance from m subjects is 1 / m, so the candidate is worth 1 / distortion of them.
    It needs a common schedule. `course_distortion` is that of the subjects' `Courses` alone.
    """

    genes: Genes
    pool: Pool
    candidates: Candidates  # the pool's, as the genes' solver expresses them
    prior: MixturePrior
    distortion: float = 0.0
    course_distortion: float = 0.0

    @property
    def solver(self) -> Solver:
        return self.genes.solver

    @property
    def within_shares(self) -> Floats:
        """How common each row of the pool is."""
        return self.prior.shares.mean(axis=0).reshape(len(self.pool.shares), -1).sum(axis=1)

    @property
    def unpredictable_share(self) -> float:
        """Of a typical sample's variance, given the subject's other samples."""
        schedule, precisions, elements = self.solver.schedule, [], 0
        for samples, *_ in schedule.members:
            size = len(samples)
            one, other = schedule.occasion[samples][np.indices((size, size)).reshape(2, -1)]
            blocks = self.pool.between(one, other).reshape(-1, size, size)
            blocks *= 1 + np.diag(schedule.inflation[samples] - 1)
            precisions.append(np.einsum("kii->ki", np.linalg.inv(blocks)))
            if (elements := elements + size**2) > _ELEMENTS_TO_INVERT:
                break
        return float(self.within_shares @ (1 / np.median(np.hstack(precisions), axis=1)))

    def posterior(self, batch: Batch) -> Posterior:
        return self.prior.posterior(self.solver.likelihoods(batch, self.candidates), batch.blocks)

    def posteriors(self, stage: Stage) -> Posterior:
        """Of all genes."""

        def work(batch: Batch) -> tuple[Floats, Floats]:
            posterior = self.posterior(batch)
            return posterior.probabilities, posterior.variances

        return Posterior(*self.genes.map(work, stage))

    def posterior_mean(self, posterior: Posterior) -> Floats:
        """Of the candidates, variance included."""
        return multiply(self._mixing, posterior.probabilities * posterior.variances)

    def covariances(self, batch: Batch, posterior: Posterior) -> Floats:
        """That mean, hedged, and moved to the gene's shape as far as its subjects outweigh it."""
        covariances = multiply(self._hedged_mixing, posterior.probabilities * posterior.variances)
        if self.distortion:
            solver = self.genes.pair_solver
            step = solver.sandwich(covariances, solver.scores(batch, covariances))
            covariances[:, : step.shape[1]] += step / self._step_subjects
        return covariances

    def refit(self, weighted: Floats, blocks: np.ndarray) -> Solutions:
        """For other data in these blocks, laid out as `Genes.weighted`."""
        batch = self.genes.batch(blocks, weighted)
        return self.solver.solve(batch, self.covariances(batch, self.posterior(batch)))

    def draw(self, posterior: Posterior, blocks: np.ndarray, random: np.random.Generator) -> Floats:
        """Noise, on the scale of √w y, from genes like these."""
        noise = self.solver.draw(self.draw_covariances(posterior, blocks, random), random)
        if self.course_distortion:
            self.courses.distort(noise, self.course_distortion, random)
        return noise

    def draw_covariances(
        self, posterior: Posterior, blocks: np.ndarray, random: np.random.Generator
    ) -> Floats:
        chosen, df = random.random(out=empty(len(blocks), 1)), self.prior.total_df(blocks)
        categorical(posterior.probabilities, chosen)
        variances = np.take_along_axis(posterior.variances, chosen.astype(np.intp), axis=1)
        variances *= df / random.chisquare(df)
        covariances = _look_up(self.candidates.covariances, chosen)
        if self.distortion:
            distorted = self._distorted(chosen // len(self.pool.cage_variances), random)
            covariances[:, : distorted.shape[1]] = distorted
        covariances *= variances
        return covariances

    def _distorted(self, chosen: Floats, random: np.random.Generator) -> Floats:
        solver, schedule = self.genes.pair_solver, self.solver.schedule
        identity = schedule.diagonal.astype(float)[:, None]
        change = standard_normal(random, len(chosen), len(identity))
        change *= np.sqrt(self.distortion * (1 + identity)) / 4
        # The prior already has the spread of the variance, and of its lasting part.
        lasting = _look_up(self._lasting_directions, chosen)
        for direction, norm in (lasting, 1), (identity - lasting, schedule.occasions - 1):
            overlap = np.einsum("bel,bel,e->bl", change, direction, 2.0 - schedule.diagonal)
            change -= direction * (overlap[:, None] / norm)
        change += identity
        # (I + E/4)⁴ is close to exp(E), and positive definite like it.
        power = solver.sandwich(change, np.broadcast_to(identity, change.shape))
        power = solver.sandwich(change, power)
        power /= power[:, schedule.diagonal].mean(axis=1, keepdims=True)
        return solver.sandwich(_look_up(pack(self._roots), chosen), power)

    @cached_property
    def courses(self) -> Courses:
        return Courses(self.solver.schedule.layout)

    @cached_property
    def _mixing(self) -> Sums:
        return as_sums(self.candidates.covariances.T)

    @cached_property
    def _hedged_mixing(self) -> Sums:
        """Each candidate, as if one more residual had shown a level and plain noise alone.

        Genes that move together are one witness. Among a few subjects, they can all fit a shape
        that leaves some comparison with almost no noise, and the prior is then sure of it.
        """
        solver, pool = self.solver, self.pool
        beyond_level_and_shape = np.maximum(np.bincount(solver.schedule.layout.subject) - 2, 1)
        witnesses = beyond_level_and_shape.sum() * solver.df / solver.samples
        shares = (witnesses * pool.shares + pool.exchangeable(solver.schedule)) / (witnesses + 1)
        within = solver.express(pool.components, shares)[1]
        return as_sums(solver.candidates(within, pool.cage_variances).covariances.T)

    @cached_property
    def _step_subjects(self) -> float:
        # With fewer than all the subjects, the step could leave the positive definite matrices.
        most = self.solver.schedule.pair_counts.max()
        return max(most, most * self.solver.df / self.solver.samples + 1 / self.distortion)

    @cached_property
    def _roots(self) -> Floats:
        matrices = unpack(self.candidates.within, self.solver.schedule.occasions)
        values, vectors = np.linalg.eigh(matrices)
        return vectors * np.sqrt(values[:, None]) @ vectors.transpose(0, 2, 1)

    @cached_property
    def _lasting_directions(self) -> Floats:
        """The projections onto a subject's level, in each candidate's standard units."""
        level = np.linalg.inv(self._roots).sum(axis=2)
        level /= np.linalg.norm(level, axis=1, keepdims=True)
        return pack(level[:, :, None] * level[:, None])


def _look_up(table: Floats, chosen: Floats) -> Floats:
    out = empty(len(chosen), table.shape[1])
    look_up(np.ascontiguousarray(table), chosen, out)
    return out
