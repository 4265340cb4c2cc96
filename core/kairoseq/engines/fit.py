"""What every engine returns."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay import Assay
from kairoseq.design.model import Design
from kairoseq.progress import Progress
from kairoseq.stats.fdr import adjust

_FDR_OF_MISFITS = 0.05


class NullDistribution(Protocol):
    """Of an F statistic: one that all genes share, or one for each."""

    def p_value(self, statistic: Floats) -> Floats: ...

    def quantile(self, p_value: float) -> Floats: ...


@dataclass(frozen=True)
class Test:
    """Lβ = 0, for every gene. NaN where a gene cannot answer it."""

    statistic: Floats  # F
    p_value: Floats
    null: NullDistribution


@dataclass(frozen=True)
class MethodRecord:
    """What an engine did and estimated along the way."""

    methods: str  # for the paper
    estimates: dict[str, Any]  # study-wide, as run.json holds them
    gene_estimates: dict[str, Floats] = field(default_factory=dict)  # columns of fits.tsv
    diagnostics: dict[str, pd.DataFrame] = field(default_factory=dict)
    time_positions: dict[str, float] = field(default_factory=dict)
    quality_weights: Floats | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Submodels:
    """Each gene's fit on columns of its own choosing."""

    coefficients: Floats  # as in `Fit`; 0 where left out
    reported: Floats  # the same, on the scale that the method publishes
    margin: Floats  # half the 95% interval at each row of the design's grid
    r2: Floats


class Fit(ABC):
    """One model of every gene in an assay. Per-gene arrays have the rows of `assay.values`."""

    assay: Assay
    design: Design
    converged: Mask
    coefficients: Floats  # genes × columns, on the scale of `assay.values`; NaN if not estimable
    record: MethodRecord
    # Each gene's variance between cages (if any), between subjects, and residual.
    variance_components: dict[str, Floats] | None = None
    # For each gene, the factor by which the variance of Lβ exceeds the model's, given L.
    inflation: Callable[[Floats], Floats | float] = staticmethod(lambda _: 1.0)
    # Called now and then during long work. A step sets it, so that its stage can be cancelled.
    heartbeat: Callable[[], object] = staticmethod(lambda: None)

    @abstractmethod
    def test(self, matrix: Floats) -> Test:
        """Of any L with independent rows. Those of the design's hypotheses are the quickest."""

    @abstractmethod
    def standard_errors(self, rows: Floats) -> Floats:
        """Genes × rows: of each row's combination of the coefficients."""

    @abstractmethod
    def covariance(self, rows: Floats) -> Floats:
        """Genes × rows × rows: of those combinations."""

    @abstractmethod
    def margins(self, rows: Floats) -> Floats:
        """Genes × rows: half the 95% interval of fitted means."""

    def typical_covariances(self, rows: Floats) -> Floats:
        """As `covariance`, but an engine may give only a spread of the genes, in no order."""
        return self.covariance(rows)

    def estimates(self, rows: Floats) -> Floats:
        """Genes × rows."""
        return self.coefficients @ rows.T

    def fold_changes(self, components: Floats) -> Floats:
        """Each gene's largest component, with its sign."""
        parts = self.estimates(components)
        return parts[np.arange(len(parts)), np.abs(parts).argmax(axis=1)]

    def means(self, coefficients: Floats, margin: Floats) -> tuple[Floats, Floats]:
        """The curves to draw over the design's grid, and their margins."""
        return np.nan_to_num(coefficients) @ self.design.grid_matrix.T, margin

    @cached_property
    def bent(self) -> Mask:
        """The genes that a design's smooth curves do not fit."""
        return adjust(self.test(self.design.misfit).p_value, "bh") <= _FDR_OF_MISFITS

    def residuals(self) -> Floats:
        return self.assay.values - self.estimates(self.design.matrix)

    @abstractmethod
    def term_p(self, genes: Ints, included: Mask, asked: Mask) -> Floats:
        """The p-value of each `asked` column in the model of the `included` ones."""

    @abstractmethod
    def submodels(self, included: Mask) -> Submodels: ...

    def influential(self, genes: Ints, included: Mask) -> Mask | None:
        """Genes × samples, or None where the method has no such diagnostic."""
        return None

    def submodel_p(self, genes: Ints, included: Mask) -> Floats | None:
        """The screening test of the selected model, for a method that reports one."""
        return None


class Engine(Protocol):
    """A method with its own few options."""

    def fit(self, assay: Assay, design: Design, progress: Progress) -> Fit: ...
