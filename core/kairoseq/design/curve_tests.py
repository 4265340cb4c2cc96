"""The joint tests of `profiles`."""

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.design.directions import Directions, simple_shapes
from kairoseq.design.estimability import Estimability, row_basis
from kairoseq.design.means import MeanModel
from kairoseq.design.model import Hypothesis
from kairoseq.design.time_model import replicated_visits
from kairoseq.layout.model import Layout
from kairoseq.questions import Question


def curve_tests(
    layout: Layout, model: MeanModel, space: Estimability, by_group: bool
) -> list[Hypothesis]:
    """The screening test; then, if `by_group` and there are several, one for each group."""
    terms = model.terms
    assert terms is not None
    reference, *others = layout.group_labels
    curve = terms.basis.at(layout.times)[:, 1:]
    shapes = [curve, *simple_shapes(layout)[::2]] if model.departures else []
    directions = Directions(space.matrix, layout, shapes)
    members = layout.membership & (layout.membership.sum(axis=1) == 1)[:, None]
    levels = (terms.order == 0).sum() > 1

    def means(group: int, times: Floats) -> Floats:
        return model.at(group, times)[:, space.kept]

    seen = [layout.visit_times[visits] for visits in layout.observed]
    from_start = [means(group, own) - means(0, seen[0][:1]) for group, own in enumerate(seen)]
    start = f"{reference} at its first visit" if others else "at the first visit"
    screening = Question(
        "profile",
        "profile",
        "Does expression change over time" + (", or differ between groups?" if others else "?"),
        f"logFC is the furthest that a mean lies from the start. Positive: higher than {start}.",
    )
    every_term = np.eye(len(space.kept))[1 : len(terms) + model.departures]
    test = Hypothesis(screening, every_term, np.vstack(from_start))
    tests = [directions.added_to(test, members * 1.0, levels)]
    if not (by_group and others):
        return tests
    over_time = Question(
        f"time_in_{reference}",
        "time",
        f"Does expression change over time in {reference}?",
        "Positive logFC: higher than at the first visit.",
        group=reference,
    )
    asked = [(over_time, from_start[0], 0)]
    for number, group in enumerate(others, start=1):
        differs = Question(
            f"{group}_vs_{reference}",
            "group",
            f"Does the profile in {group} differ from that in {reference}?",
            f"Positive logFC: higher in {group} than in {reference}.",
            group=group,
        )
        times = seen[number]
        if model.departures and replicated_visits(layout):
            times = np.intersect1d(times, seen[0])
        asked.append((differs, means(number, times) - means(0, times), number))
    for question, components, number in asked:
        if len(matrix := row_basis(components)):
            test = Hypothesis(question, matrix, components)
            tests.append(
                directions.added_to(test, members[:, [number]] * 1.0, levels and number > 0)
            )
    return tests
