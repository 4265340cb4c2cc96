"""A gene's covariance given the prior, and genes drawn from that prior."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.moderated.prior import MixturePrior, Posterior
from kairoseq.engines.gls.solver import Candidates, Solver, multiply
from kairoseq.kernels.blocks import as_sums, empty, pack, unpack
from kairoseq.kernels.plan import Sums
from kairoseq.progress import Stage


@dataclass(frozen=True)
class Mixture:
    """Each gene has one of the candidates, distorted at random.

    `distortion` is the variance of the distortion, in a candidate's own standard units. That of
    a sample covariance from m subjects is 1 / m, so the candidate is worth 1 / distortion of them.
    """

    genes: Genes
    candidates: Candidates
    prior: MixturePrior
    distortion: float = 0.0

    @property
    def solver(self) -> Solver:
        return self.genes.solver

    @property
    def unpredictable_share(self) -> float:
        """Of a typical sample's variance, given the subject's other samples."""
        members = self.solver.schedule.members
        own = np.concatenate([np.equal(*np.tril_indices(each.shape[1])) for each in members])
        precisions = np.median(self.candidates.precisions[:, own], axis=1)
        return float(self.prior.shares.mean(axis=0) @ (1 / precisions))

    def posterior(self, values: Floats, blocks: np.ndarray) -> Posterior:
        return self.prior.posterior(*self.solver.rate(values, self.candidates), blocks)

    def posteriors(self, stage: Stage) -> Posterior:
        """Of all genes."""

        def work(values: Floats, blocks: np.ndarray) -> tuple[Floats, Floats]:
            posterior = self.posterior(values, blocks)
            return posterior.probabilities, posterior.variances

        return Posterior(*self.genes.map(work, stage))

    def refit(self, weighted: Floats, blocks: np.ndarray) -> Floats:
        """Solutions for other data in these blocks, laid out as `Genes.weighted`."""
        values = self.solver.cross_products(weighted)
        covariances = self.covariances(values, self.posterior(values, blocks))
        return self.solver.solve(values, covariances)[0]

    def nearest(self, posterior: Posterior) -> Floats:
        """The posterior average of the candidates, variance included."""
        return multiply(self._mixing, posterior.probabilities * posterior.variances)

    def covariances(self, values: Floats, posterior: Posterior) -> Floats:
        """`nearest`, moved toward the gene's own covariance as far as its subjects outweigh it."""
        covariances = self.nearest(posterior)
        if self.distortion:
            gradient = self.solver.scores(values, covariances, up_to_scale=False)
            covariances += self.solver.sandwich(covariances, gradient) / self._step_subjects
        return covariances

    def draw(self, posterior: Posterior, blocks: np.ndarray, random: np.random.Generator) -> Floats:
        """Noise, on the scale of √w y, from genes like these."""
        count, _, lanes = posterior.probabilities.shape
        cumulative = np.cumsum(posterior.probabilities[:, :-1], axis=1)
        chosen = np.sum(cumulative < random.random((count, 1, lanes)), axis=1)
        df = self.prior.total_df(blocks)[:, None, None]
        variances = np.take_along_axis(posterior.variances, chosen[:, None], axis=1)
        variances *= df / random.chisquare(df, variances.shape)
        if self.distortion:
            covariances = self._distorted(chosen, random)
        else:
            covariances = _look_up(self.candidates.entries, chosen)
        covariances *= variances
        return self.solver.draw(covariances, random)

    def _distorted(self, chosen: np.ndarray, random: np.random.Generator) -> Floats:
        schedule = self.solver.schedule
        identity = schedule.diagonal.astype(float)[:, None]
        change = random.standard_normal(out=empty(len(chosen), self.solver.entries))
        change *= np.sqrt(self.distortion * (1 + identity)) / 4
        # The prior already has the spread of the variance, and of its lasting part.
        lasting = _look_up(self._lasting_directions, chosen)
        for direction, norm in (lasting, 1), (identity - lasting, schedule.slots - 1):
            overlap = np.einsum("bel,bel,e->bl", change, direction, 2.0 - schedule.diagonal)
            change -= direction * (overlap[:, None] / norm)
        change += identity
        # (I + E/4)⁴ is close to exp(E), and positive definite like it.
        power = self.solver.sandwich(change, np.broadcast_to(identity, change.shape))
        power = self.solver.sandwich(change, power)
        power /= power[:, schedule.diagonal].mean(axis=1, keepdims=True)
        return self.solver.sandwich(_look_up(pack(self._roots), chosen), power)

    @cached_property
    def _mixing(self) -> Sums:
        return as_sums(self.candidates.entries.T)

    @cached_property
    def _step_subjects(self) -> float:
        # With fewer than all the subjects, the step could leave the positive definite matrices.
        most = self.solver.schedule.pair_counts.max()
        return max(most, most * self.solver.df / self.solver.samples + 1 / self.distortion)

    @cached_property
    def _roots(self) -> Floats:
        values, vectors = np.linalg.eigh(
            unpack(self.candidates.entries, self.solver.schedule.slots)
        )
        return vectors * np.sqrt(values[:, None]) @ vectors.transpose(0, 2, 1)

    @cached_property
    def _lasting_directions(self) -> Floats:
        """The projections onto a subject's level, in each candidate's standard units."""
        level = np.linalg.inv(self._roots).sum(axis=2)
        level /= np.linalg.norm(level, axis=1, keepdims=True)
        return pack(level[:, :, None] * level[:, None])


def _look_up(table: Floats, chosen: np.ndarray) -> Floats:
    out = empty(len(chosen), table.shape[1])
    out[:] = table[chosen].transpose(0, 2, 1)
    return out
