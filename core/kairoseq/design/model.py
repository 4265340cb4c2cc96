"""A study's design as the fitting code needs it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Mask
from kairoseq.design.basis import NestedBasis
from kairoseq.design.terms import Terms
from kairoseq.layout.model import Layout
from kairoseq.questions import DesignSummary, Question


@dataclass(frozen=True)
class Hypothesis:
    """Lβ = 0, for a joint test or, with one row, a contrast."""

    question: Question
    matrix: Floats  # L: independent rows × design columns
    components: Floats  # the differences, as rows like L's, whose largest is reported as logFC
    # Parts of L, each tested too, whose p-values are combined with its own.
    directions: tuple[Floats, ...] = ()
    weights: Floats | None = None  # in that combination: of the whole, and then of each part
    # Of a contrast on a fine curve: L for the genes that the smooth curves fit.
    smooth: Floats | None = None

    @property
    def matrices(self) -> tuple[Floats, ...]:
        return (self.matrix, *self.directions, *([] if self.smooth is None else [self.smooth]))


@dataclass(frozen=True)
class Design:
    layout: Layout
    matrix: Floats  # samples × coefficients, of full column rank
    coefficients: tuple[str, ...]
    tests: tuple[Hypothesis, ...]
    contrasts: tuple[Hypothesis, ...]
    grid: pd.DataFrame  # `group`, `time`: where fitted means are drawn
    grid_matrix: Floats  # rows of `grid` × coefficients, covariates at their average
    summary: DesignSummary
    notes: tuple[str, ...] = ()  # for the user, the layout's included
    # Of `profiles`: the first columns of `matrix` are the curves' terms. The next `departures`
    # hold what the curves cannot follow; they serve the tests, and are in no gene's chosen curve.
    terms: Terms[NestedBasis] | None = None
    departures: int = 0
    bends: tuple[int, ...] = ()  # of `run`: the columns that a fine curve adds to the smooth ones
    rhythms: Floats | None = None  # groups × (mesor, cosine, sine) × coefficients

    @property
    def free(self) -> Mask:
        """The columns that a gene's model may leave out: not the intercept, nor covariates."""
        columns = np.arange(len(self.coefficients))
        return (columns > 0) & (columns < len(self.terms or ()) + self.departures)

    @property
    def departing(self) -> Mask:
        return self.free & (np.arange(len(self.coefficients)) >= len(self.terms or ()))

    @property
    def misfit(self) -> Floats:
        """The L which says that the curves fit. It has no rows without departures or bends."""
        return np.eye(len(self.coefficients))[[*np.flatnonzero(self.departing), *self.bends]]
