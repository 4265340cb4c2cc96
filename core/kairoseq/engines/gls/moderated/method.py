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
from kairoseq.engines.gls.options import GlsOptions
from kairoseq.engines.gls.positions import estimate_positions, given_positions
from kairoseq.engines.gls.solver import Batch
from kairoseq.engines.gls.wald import Wald
from kairoseq.kernels.lanes import LANES
from kairoseq.progress import Progress


class Moderated:
    def __init__(self, genes: Genes, options: GlsOptions, progress: Progress) -> None:
        if genes.counted:
            flatten_weights(genes)
        group_variances = weigh_groups(genes)
        positions = _positions(genes, options, progress)
        self._mixture = mixture = learn_mixture(genes, positions, options.seed, progress)
        self.genes = genes = mixture.genes
        with progress.stage("Fitting genes", genes.blocks) as stage:
            self._posterior = mixture.posteriors(stage)

        solver, schedule = genes.solver, genes.solver.schedule
        self._replicates = Replicates(mixture, self._posterior)
        self.variances = np.ones((genes.blocks, 1, LANES))
        self.tail_df: float | None = solver.df + float(mixture.prior.df.max())
        parts = genes.unblock(self._posterior.probabilities * self._posterior.variances)
        components = {
            name: parts @ shares for name, shares in mixture.pool.variance_shares(schedule).items()
        }
        self.description = Description(
            columns=_columns(components, schedule.layout.repeated),
            variance_components=genes.variance_components(components),
            estimates={
                "candidates": len(mixture.candidates.covariances),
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

    def covariances(self, batch: Batch) -> Floats:
        return self._mixture.covariances(batch, self._posterior[batch.blocks])

    def null_statistics(self, random: np.random.Generator, wald: Wald) -> Iterator[Floats]:
        return self._replicates.null_statistics(random, wald)


def _columns(components: dict[str, Floats], repeated: bool) -> dict[str, Floats]:
    variances = np.sum(list(components.values()), axis=0)
    columns = {"correlation": 1 - components["residual"] / variances} if repeated else {}
    if "cage" in components:
        columns["cage_correlation"] = components["cage"] / variances
    return columns | {"s2_moderated": variances}


def _positions(genes: Genes, options: GlsOptions, progress: Progress) -> list[Floats]:
    """The time positions to build candidates on; the first is the one reported."""
    schedule = genes.solver.schedule
    given = given_positions(options.time_positions, schedule)
    if given is not None:
        return [given]
    if not schedule.common:
        return [schedule.observed_positions]
    estimated = estimate_positions(genes, None, blocks_to_learn_from(genes.solver), progress)
    return [estimated, schedule.observed_positions]
