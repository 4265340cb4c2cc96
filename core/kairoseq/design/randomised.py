"""Groups that were alike at the first visit, as in a randomised trial.

They get one mean there, as if the samples had been labelled as a shared baseline. Since a
subject's samples are correlated, later differences are then adjusted for its baseline, as in an
analysis of covariance (constrained longitudinal analysis; Liang and Zeger 2000).
"""

from dataclasses import replace

import numpy as np

from kairoseq.dataset import Dataset
from kairoseq.design.estimability import independent_columns
from kairoseq.design.quick_test import QuickTest, well_measured
from kairoseq.errors import Choice, InputError
from kairoseq.layout.model import Layout
from kairoseq.layout.visits import spoken_visit
from kairoseq.settings import RunSettings

_SHARE_THAT_DIFFERS, _FEWEST_THAT_DIFFER = 0.005, 5


def alike_at_baseline(dataset: Dataset, layout: Layout, settings: RunSettings) -> Layout:
    if len(layout.groups) < 2 or len(layout.visits) < 2:
        raise InputError(
            "--randomised adjusts a comparison of groups for the first visit, so it needs at "
            "least two groups and two visits. Name their columns with --group and --time.",
            source="design",
            choices=[Choice("Leave out --randomised", {"randomised": False})],
        )
    first, baseline = layout.visit == 0, spoken_visit(layout.visits[0], layout.names.time)
    note = f"The groups are taken as alike at {baseline}, and their differences adjusted for it."
    groups = layout.membership[first].astype(float)
    groups = groups[:, independent_columns(groups)]
    values = well_measured(dataset, layout, settings)[:, first]
    if 1 < groups.shape[1] < len(groups) - 1 and len(values) > _FEWEST_THAT_DIFFER:
        differ = QuickTest(values, groups).rejects(np.ones((len(groups), 1)))
        if differ.sum() > max(_FEWEST_THAT_DIFFER, _SHARE_THAT_DIFFERS * len(values)):
            note += (
                f" Yet {differ.mean():.1%} of the rows examined already differ there, which "
                "chance seldom causes. Unless the groups were drawn by lot and untreated at "
                f"{baseline}, leave out --randomised: those will seem to respond."
            )
    membership = layout.membership | first[:, None]
    return replace(layout, membership=membership, notes=(*layout.notes, note))
