"""What the shared fitting and bootstrap code needs from a method."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypedDict

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.solver import Batch
from kairoseq.engines.gls.wald import Wald


class Estimates(TypedDict, total=False):
    """Study-wide, as run.json holds them."""

    bootstrap_world: Literal["parametric", "distorted", "unstructured"]
    # Of `moderated`:
    candidates: int
    prior_df_by_expression: list[float]
    group_variances: dict[str, float]
    distortion: float
    course_distortion: float
    unevenness: dict[str, float]
    genes_per_replicate: int
    # Of `rmrnaseq`:
    prior_df: float | None  # None if infinite
    prior_variance: float


@dataclass
class Description:
    """What a method estimated along the way. Genes are in the order of the assay."""

    columns: dict[str, Floats] = field(default_factory=dict)  # of the table of fits
    # Each gene's variance between cages (if any), between subjects, and residual.
    variance_components: dict[str, Floats] = field(default_factory=dict)
    estimates: Estimates = field(default_factory=Estimates)
    positions: Floats | None = None  # τ of each visit
    correlations: Floats | None = None  # some genes × the schedule's pairs
    quality_weights: Floats | None = None  # per sample
    notes: tuple[str, ...] = ()


class Method(Protocol):
    genes: Genes  # with the solver that the covariances are meant for
    variances: Floats  # σ² of each gene, in blocks; it multiplies the covariances
    description: Description
    # The bootstrap null is continued past its last draws as an F distribution with at most this
    # many denominator degrees of freedom. With None, p-values stop at 1 / (draws + 1).
    tail_df: float | None

    def covariances(self, batch: Batch) -> Floats:
        """Of observed genes."""

    def null_statistics(self, random: np.random.Generator, wald: Wald) -> Iterator[Floats]:
        """One bootstrap replicate's F, in blocks × hypotheses × lanes; NaN does not count."""
