"""The joint tests of a curve model. Each says that some of its columns are not needed."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Mask
from kairoseq.design.means import curve_grid
from kairoseq.design.model import Hypothesis
from kairoseq.design.naming import uniquely_named
from kairoseq.design.terms import Terms
from kairoseq.layout.model import Layout
from kairoseq.results import Question


def curve_tests(
    layout: Layout, terms: Terms, rows_at: Callable[[pd.DataFrame], Floats], by_group: bool
) -> tuple[Hypothesis, ...]:
    """The screening test; then, if `by_group` and there are several, one for each group's terms."""
    reference, *others = layout.group_labels
    cells = curve_grid(layout, smooth=False)
    at_cells = rows_at(cells)
    from_start = at_cells - at_cells[0]
    from_reference = at_cells - rows_at(cells.assign(group=reference))

    def hypothesis(question: Question, tested: Mask, components: Floats) -> Hypothesis:
        return Hypothesis(question, np.eye(at_cells.shape[1])[np.flatnonzero(tested)], components)

    start = f"{reference} at its first visit" if others else "at the first visit"
    screening = Question(
        "profile",
        "profile",
        "Does expression change over time" + (", or differ between groups?" if others else "?"),
        f"logFC is the curve's furthest point from its start. Positive: higher than {start}.",
    )
    tests = [hypothesis(screening, np.arange(len(terms)) > 0, from_start)]
    if by_group and others:
        over_time = Question(
            f"time_in_{reference}",
            "time",
            f"Does expression change over time in {reference}?",
            "Positive logFC: higher than at the first visit.",
            group=reference,
        )
        own = (terms.group == 0) & (terms.order > 0)
        tests.append(hypothesis(over_time, own, from_start[cells["group"] == reference]))
        for number, group in enumerate(others, start=1):
            differs = Question(
                f"{group}_vs_{reference}",
                "group",
                f"Does the profile in {group} differ from that in {reference}?",
                f"Positive logFC: higher in {group} than in {reference}.",
                group=group,
            )
            components = from_reference[cells["group"] == group]
            tests.append(hypothesis(differs, terms.group == number, components))
    return uniquely_named((test for test in tests if len(test.matrix)), set())
