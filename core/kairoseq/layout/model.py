"""Who was sampled when, as the rest of the engine needs it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.dataset import Columns

SHARED_SERIES = -1


@dataclass(frozen=True)
class Layout:
    """Who was sampled when, whatever the mean model.

    Samples are in a canonical order (subject, time, group, id), so that the order of the files
    never changes a result. Every array here and in `Design` follows it.
    """

    # Indexed by sample id: `subject`, `group` ("" where there is none), `visit`, `time`.
    # A sample that several groups share has a `group` that is not one of `groups`.
    samples: pd.DataFrame
    columns: Ints  # each sample's column in `Dataset.counts`
    covariates: pd.DataFrame  # float or categorical columns, named as in the sheet
    subject: Ints  # 0, 1, …, never decreasing; without a subject column, each sample is its own
    # Within a subject, samples with equal `series` follow one another in time. It is 0 unless the
    # group varies within subjects; then it is the group's number, or SHARED_SERIES for a baseline
    # that starts all of the subject's arms.
    series: Ints
    visit: Ints  # index into `visits`
    visits: tuple[str, ...]
    visit_times: Floats
    timed: bool  # `visit_times` are the labels' own values, not merely 0, 1, 2…
    groups: tuple[str, ...]  # the reference first; empty without a group column
    # Samples × groups, with one column where there are no groups. A shared baseline is in several.
    membership: Mask
    names: Columns  # the sheet's columns, for messages
    time_label: str
    shared_schedule: bool  # a few visit times that subjects have in common
    notes: tuple[str, ...] = ()

    @property
    def repeated(self) -> bool:
        return int(self.subject[-1]) + 1 < len(self.subject)

    @property
    def longitudinal(self) -> bool:
        """Some subject was sampled at more than one visit."""
        return bool(np.any((np.diff(self.subject) == 0) & (np.diff(self.visit) != 0)))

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
