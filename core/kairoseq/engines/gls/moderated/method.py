"""The moderated method's fit and bootstrap."""

from collections.abc import Iterator

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.method import Description
from kairoseq.engines.gls.moderated.effort import blocks_to_learn_from
from kairoseq.engines.gls.moderated.learning import learn_mixture
from kairoseq.engines.gls.moderated.replicates import Replicates
from kairoseq.engines.gls.moderated.weights import flatten_weights, weigh_groups
from kairoseq.engines.gls.positions import estimate_positions, given_positions
from kairoseq.engines.gls.wald import Wald
from kairoseq.kernels.lanes import LANES
from kairoseq.progress import Progress
from kairoseq.settings import RunSettings


class Moderated:
    def __init__(self, genes: Genes, settings: RunSettings, progress: Progress) -> None:
        flatten_weights(genes)
        group_variances = weigh_groups(genes)
        positions = _positions(genes, settings, progress)
        self._mixture = mixture = learn_mixture(genes, positions, settings.seed, progress)
        self.genes = genes = mixture.genes
        with progress.stage("Fitting genes", genes.blocks) as stage:
            self._posterior = mixture.posteriors(stage)

        solver, schedule = genes.solver, genes.solver.schedule
        self._replicates = Replicates(mixture, self._posterior)
        self.variances = np.ones((genes.blocks, 1, LANES))
        self.tail_df: float | None = solver.df + float(mixture.prior.df.max())
        self.description = Description(
            columns=self._columns(),
            estimates={
                "candidates": len(mixture.candidates.entries),
                "prior_df_by_expression": mixture.prior.df.tolist(),
                "group_variances": dict(
                    zip(schedule.layout.groups, group_variances.tolist(), strict=False)
                ),
                "distortion": mixture.distortion,
                "bootstrap_world": "distorted" if mixture.distortion else "parametric",
                "genes_per_replicate": self._replicates.genes_each,
            },
            positions=positions[0] if schedule.layout.longitudinal else None,
            quality_weights=1 / schedule.inflation,
        )

    def _columns(self) -> dict[str, Floats]:
        genes, posterior = self.genes, self._posterior
        parts = genes.unblock(posterior.probabilities * posterior.variances)
        variances = parts.sum(axis=1)
        schedule = genes.solver.schedule
        pairs = schedule.pair_counts * ~schedule.diagonal
        if not pairs.any():
            return {"s2_moderated": variances}
        correlations = self._mixture.candidates.entries @ pairs / pairs.sum()
        return {"correlation": parts @ correlations / variances, "s2_moderated": variances}

    def covariances(self, values: Floats, blocks: np.ndarray) -> Floats:
        return self._mixture.covariances(values, self._posterior[blocks])

    def null_statistics(self, random: np.random.Generator, wald: Wald) -> Iterator[Floats]:
        return self._replicates.null_statistics(random, wald)


def _positions(genes: Genes, settings: RunSettings, progress: Progress) -> list[Floats]:
    """The time positions to build candidates on; the first is the one reported."""
    schedule = genes.solver.schedule
    given = given_positions(settings.time_positions, schedule)
    if given is not None:
        return [given]
    if not schedule.common:
        return [schedule.observed_positions]
    estimated = estimate_positions(genes, None, blocks_to_learn_from(genes.solver), progress)
    return [estimated, schedule.observed_positions]
