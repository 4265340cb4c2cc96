"""A model of the means: its matrix, and its rows at any group and time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Mask
from kairoseq.design.basis import Basis, NestedBasis
from kairoseq.design.checks import check_covariates
from kairoseq.design.local_means import FineCurve
from kairoseq.design.model import Hypothesis
from kairoseq.design.terms import Terms
from kairoseq.layout.covariates import covariate_columns
from kairoseq.layout.model import Layout
from kairoseq.questions import TimeModel

MOST_FACTOR_VISITS = 60  # fitting time grows with their cube


class Columns(Protocol):
    @property
    def names(self) -> tuple[str, ...]: ...

    def rows(self, membership: Mask, times: Floats) -> Floats:
        """For samples of these groups at these times. One row of `membership` may serve all."""


@dataclass(frozen=True)
class MeanModel:
    matrix: Floats  # samples × columns, some of which may be redundant
    names: tuple[str, ...]
    # The rows for one group's mean at some times, with covariates at their average.
    at: Callable[[int, Floats], Floats]
    smooth: bool  # defined between the visits too
    kind: TimeModel
    description: str
    covariates: pd.DataFrame
    effects: dict[tuple[str, ...], Floats] = field(default_factory=dict)  # for contrasts to name
    notes: tuple[str, ...] = ()
    points: int = 25  # evenly spaced times at which a smooth model is drawn
    basis: Basis | None = None  # each group's own function of time, in a standard model
    written: tuple[Hypothesis, ...] = ()  # a formula's terms, over all the columns
    origins: dict[tuple[str, ...], str] = field(default_factory=dict)  # where `effects` apply
    rhythms: Floats | None = None  # as in `Design`
    own_means: Floats = field(default_factory=lambda: np.empty(0))  # a curve's planned visits
    terms: Terms[NestedBasis] | None = None  # as in `Design`
    departures: int = 0
    fine: FineCurve | None = None

    def for_contrasts(self, local: bool = True) -> "MeanModel":
        return replace(self, at=self.fine.read(self.at, local)) if self.fine else self


def model_of_terms(
    layout: Layout, blocks: Sequence[Columns], kind: TimeModel, description: str
) -> MeanModel:
    """The columns of `blocks`, and then the covariates'."""
    covariates = covariate_columns(layout.covariates)

    def rows(membership: Mask, times: Floats) -> Floats:
        return np.hstack([terms.rows(membership, times) for terms in blocks])

    def at(group: int, times: Floats) -> Floats:
        membership = np.arange(len(layout.group_labels))[None] == group
        return np.pad(rows(membership, times), ((0, 0), (0, len(covariates.names))))

    means = rows(layout.membership, layout.times)
    if covariates.names:
        description += ", adjusted for " + ", ".join(layout.covariates.columns)
    return MeanModel(
        matrix=np.hstack([means, covariates.matrix]),
        names=(*(name for terms in blocks for name in terms.names), *covariates.names),
        at=at,
        smooth=kind != "factor",
        kind=kind,
        description=description,
        covariates=layout.covariates,
        effects={key: np.pad(row, (means.shape[1], 0)) for key, row in covariates.effects.items()},
        notes=tuple(check_covariates(layout, means)),
    )


def each_group(layout: Layout, curve: str) -> str:
    return f"{curve} in {layout.names.time}" + " for each group" * (len(layout.groups) > 1)


def curve_grid(layout: Layout, points: int) -> pd.DataFrame:
    """`group` and `time`: each group's visits, and evenly spaced `points` among them."""
    parts = []
    for group, seen in zip(layout.group_labels, layout.observed, strict=True):
        times = layout.visit_times[seen]
        if points:
            even = np.linspace(times[0], times[-1], points)
            many = len(times) > max(points, MOST_FACTOR_VISITS * layout.shared_schedule)
            times = np.union1d(
                even, np.quantile(times, np.linspace(0, 1, points)) if many else times
            )
        parts.append(pd.DataFrame({"group": group, "time": times}))
    return pd.concat(parts, ignore_index=True)
