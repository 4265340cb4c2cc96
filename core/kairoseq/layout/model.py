"""Who was sampled when, as the rest of the engine needs it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.dataset import Columns

SHARED_SERIES = -1


@dataclass(frozen=True)
class Factor:
    """One --group column."""

    name: str
    levels: tuple[str, ...]  # the reference first
    of_group: Ints  # the level of each of `Layout.groups`
    within: bool  # some subject has several of its levels


@dataclass(frozen=True)
class Layout:
    """Who was sampled when, whatever the mean model.

    Samples are in a canonical order (cage, subject, time, group, id), so that the order of the
    files never changes a result. Every array here and in `Design` follows it.
    """

    # Indexed by sample id: `subject`, `group` ("" where there is none), `visit`, `time`.
    # A sample that several groups share has a `group` that is not one of `groups`.
    samples: pd.DataFrame
    columns: Ints  # each sample's column in `Dataset.counts`
    covariates: pd.DataFrame  # float or categorical columns, named as in the sheet
    subject: Ints  # 0, 1, …, never decreasing; without a subject column, each sample is its own
    # Within a subject, samples with equal `series` follow one another in time. It is 0 unless
    # subjects have several arms or tissues; then it is an index into `series_labels`, or
    # SHARED_SERIES for a baseline that starts all of the subject's arms.
    series: Ints
    series_labels: tuple[str, ...]
    visit: Ints  # index into `visits`
    visits: tuple[str, ...]
    visit_times: Floats
    timed: bool  # `visit_times` are the labels' own values, not merely 0, 1, 2…
    # The combinations of the factors' levels that occur, with the first factor changing slowest,
    # so that the reference is first. Empty without a group column.
    groups: tuple[str, ...]
    factors: tuple[Factor, ...]
    # Samples × groups, with one column where there are no groups. A shared baseline is in several.
    membership: Mask
    names: Columns  # the sheet's columns, for messages
    time_label: str
    shared_schedule: bool  # most samples are at visits that other subjects have too
    labelled: frozenset[str] = frozenset()  # the sheet's columns whose numbers, if any, are labels
    trait: pd.Series | None = None  # complete and varying, under its column's name
    # Or litter, tank or site: 0, 1, …, never decreasing. Each subject is in one.
    cage: Ints | None = None
    cage_labels: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def repeated(self) -> bool:
        return int(self.subject[-1]) + 1 < len(self.subject)

    @property
    def longitudinal(self) -> bool:
        """Some subject was sampled at more than one visit."""
        return bool(np.any((np.diff(self.subject) == 0) & (np.diff(self.visit) != 0)))

    @property
    def groups_within(self) -> bool:
        """Some subject was sampled in more than one group."""
        return any(factor.within for factor in self.factors)

    @property
    def trait_within(self) -> bool:
        """The trait differs between the samples of some subject."""
        if self.trait is None:
            return False
        return bool(np.any((np.diff(self.subject) == 0) & (np.diff(self.trait) != 0)))

    @property
    def times(self) -> Floats:
        return self.visit_times[self.visit]

    @property
    def group_labels(self) -> tuple[str, ...]:
        """One label for each column of `membership`."""
        return self.groups or ("",)

    @property
    def observed(self) -> Mask:
        """Groups × visits: which cells hold a sample."""
        cells = np.zeros((self.membership.shape[1], len(self.visits)), dtype=bool)
        sample, group = np.nonzero(self.membership)
        cells[group, self.visit[sample]] = True
        return cells
