"""What the shared fitting and bootstrap code needs from a method."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.wald import Wald


@dataclass
class Description:
    """What a method estimated along the way, for the results."""

    columns: dict[str, Floats] = field(default_factory=dict)  # per gene, in `Prepared`'s order
    estimates: dict[str, Any] = field(default_factory=dict)  # study-wide
    positions: Floats | None = None  # τ of each visit
    correlations: Floats | None = None  # some genes × the schedule's entries
    quality_weights: Floats | None = None  # per sample
    notes: tuple[str, ...] = ()


class Method(Protocol):
    genes: Genes  # with the solver that the covariances are meant for
    variances: Floats  # σ² of each gene, in blocks; it multiplies the covariances
    description: Description
    # The bootstrap null is continued past its last draws as an F distribution with at most this
    # many denominator degrees of freedom. With None, p-values stop at 1 / (draws + 1).
    tail_df: float | None

    def covariances(self, values: Floats, blocks: np.ndarray) -> Floats:
        """Of these blocks' observed genes."""

    def null_statistics(self, random: np.random.Generator, wald: Wald) -> Iterator[Floats]:
        """One bootstrap replicate's F, in blocks × hypotheses × lanes; NaN does not count."""
