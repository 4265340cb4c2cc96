"""The moderated method's fit and bootstrap."""

from collections.abc import Iterator

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.assay import Assay
from kairoseq.design.model import Design
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.method import Description
from kairoseq.engines.gls.moderated.effort import blocks_to_learn_from
from kairoseq.engines.gls.moderated.flattening import flatten_weights
from kairoseq.engines.gls.moderated.learning import learn_mixture
from kairoseq.engines.gls.moderated.replicates import UnevenReplicates
from kairoseq.engines.gls.moderated.silence import Silence
from kairoseq.engines.gls.moderated.weights import weigh_cells, weigh_groups
from kairoseq.engines.gls.options import GlsOptions
from kairoseq.engines.gls.positions import estimate_positions, given_positions
from kairoseq.engines.gls.solver import Batch
from kairoseq.engines.gls.wald import Wald
from kairoseq.engines.unevenness import shows_its_noise
from kairoseq.progress import Progress


class Moderated:
    def __init__(
        self, genes: Genes, assay: Assay, design: Design, options: GlsOptions, progress: Progress
    ) -> None:
        if genes.counted:
            flatten_weights(genes)
        if "cells" in assay.samples:
            weigh_cells(genes, assay.samples["cells"].to_numpy(float))
        group_variances = weigh_groups(genes)
        silence = None if assay.counts is None else Silence(genes, assay.counts)
        positions = _positions(genes, options, progress)
        self._mixture = mixture = learn_mixture(genes, positions, options.seed, progress)
        self.genes = genes = mixture.genes
        with progress.stage("Fitting genes", genes.blocks) as stage:
            self._posterior = mixture.posteriors(stage)

        solver, schedule = genes.solver, genes.solver.schedule
        judges = shows_its_noise(assay.values, design)
        self._replicates = UnevenReplicates(mixture, self._posterior, judges, options.seed)
        self.tail_df: float | None = solver.df + float(mixture.prior.df.max())
        parts = genes.unblock(self._posterior.probabilities * self._posterior.variances)
        components = {
            name: parts @ shares for name, shares in mixture.pool.variance_shares(schedule).items()
        }
        variance_components = genes.variance_components(components)
        total_df = mixture.prior.total_df(np.arange(genes.blocks))
        fitted = genes.block(np.sum(list(variance_components.values()), axis=0)[:, None])
        self.variances = silence.allowance(total_df, fitted) if silence else np.ones(total_df.shape)
        distorted = mixture.distortion or mixture.course_distortion
        self.description = Description(
            columns=_columns(components, schedule.layout.repeated),
            variance_components=variance_components,
            estimates={
                "candidates": len(mixture.candidates.covariances),
                "prior_df_by_expression": mixture.prior.df.tolist(),
                "group_variances": dict(
                    zip(schedule.layout.groups, group_variances.tolist(), strict=False)
                ),
                "distortion": mixture.distortion,
                "course_distortion": mixture.course_distortion,
                "unevenness": self._replicates.unevenness.estimates,
                "bootstrap_world": "distorted" if distorted else "parametric",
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
    # Genes that move together are one witness. With fewer subjects than visits, it can be fitted
    # by some order of the visits whatever the truth.
    if not schedule.common or genes.solver.subject_df < len(schedule.layout.visits) - 1e-6:
        return [schedule.observed_positions]
    estimated = estimate_positions(genes, None, blocks_to_learn_from(genes.solver), progress)
    return [estimated, schedule.observed_positions]
