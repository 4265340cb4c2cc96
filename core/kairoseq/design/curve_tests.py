"""The joint tests of a curve model. Each says that some of its columns are not needed."""

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.design.estimability import Estimability
from kairoseq.design.means import MeanModel
from kairoseq.design.model import Hypothesis
from kairoseq.layout.model import Layout
from kairoseq.questions import Question


def curve_tests(
    layout: Layout, model: MeanModel, space: Estimability, by_group: bool
) -> list[Hypothesis]:
    """The screening test; then, if `by_group` and there are several, one for each group's terms."""
    terms = model.terms
    assert terms is not None
    reference, *others = layout.group_labels
    times = [layout.visit_times[seen] for seen in layout.observed]
    means = [model.at(group, own)[:, space.kept] for group, own in enumerate(times)]
    from_start = np.vstack(means) - means[0][0]

    def hypothesis(question: Question, tested: Mask, components: Floats) -> Hypothesis:
        return Hypothesis(question, np.eye(len(space.kept))[np.flatnonzero(tested)], components)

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
        tests.append(hypothesis(over_time, own, means[0] - means[0][0]))
        for number, group in enumerate(others, start=1):
            differs = Question(
                f"{group}_vs_{reference}",
                "group",
                f"Does the profile in {group} differ from that in {reference}?",
                f"Positive logFC: higher in {group} than in {reference}.",
                group=group,
            )
            components = means[number] - model.at(0, times[number])[:, space.kept]
            tests.append(hypothesis(differs, terms.group == number, components))
    return [test for test in tests if len(test.matrix)]
