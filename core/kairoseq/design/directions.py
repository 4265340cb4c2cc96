"""Sub-tests that look for simple shapes over time.

A test of twenty visits spends twenty degrees of freedom, and so misses a gentle trend. Each shape
gets the part of the hypothesis that is most powerful against it. That part is zero whenever the
whole is, so its test is valid whether or not any gene has the shape.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.design.basis import spline_basis, spline_knots
from kairoseq.design.estimability import row_basis
from kairoseq.design.model import Hypothesis
from kairoseq.layout.model import Layout

FEWEST_VISITS = 7  # with fewer, the whole test has little to lose
_WORKING_CORRELATION = 0.5


def simple_shapes(layout: Layout, spline_df: int = 3) -> list[Floats]:
    """A straight line, a smooth curve, and a step followed by a curve in log time.

    Each is samples × columns, and zero at the first visit.
    """
    if len(layout.visits) < FEWEST_VISITS:
        return []
    since = layout.times - layout.visit_times[0]
    smooth = spline_basis(since, spline_knots(since, min(spline_df, len(layout.visits) - 1)))[:, 1:]
    after = since > 0
    log_time = np.log(np.where(after, since / since.max(), 1))
    early = np.vander(log_time, 3) * after[:, None]
    return [since[:, None] / since.max(), smooth, early]


def whitened(matrix: Floats, layout: Layout) -> Floats:
    """Least squares on these rows allows roughly for what a subject's samples have in common."""
    means = pd.DataFrame(matrix).groupby(layout.subject).transform("mean").to_numpy()
    sizes = np.bincount(layout.subject)[layout.subject]
    odds = _WORKING_CORRELATION / (1 - _WORKING_CORRELATION)
    rows: Floats = matrix - means * (1 - (1 + sizes * odds) ** -0.5)[:, None]
    return rows


class Directions:
    def __init__(self, matrix: Floats, layout: Layout, shapes: Sequence[Floats]) -> None:
        self._layout, self._shapes = layout, shapes
        if shapes:
            self._solve = np.linalg.pinv(whitened(matrix, layout))

    def of_groups(self, values: Floats) -> Floats:
        """Each sample's row of `values`, which has one for each group."""
        return values[self._layout.membership.argmax(axis=1)]

    def added_to(self, test: Hypothesis, among: Floats, level: bool = False) -> Hypothesis:
        """`among`, samples × columns, says whose shapes to look for, and `level` adds a level."""
        if not self._shapes:
            return test
        estimator = test.matrix @ self._solve
        covariance = estimator @ estimator.T
        parts: list[Floats] = []
        for shape in self._shapes:
            patterns = (among[:, :, None] * shape[:, None, :]).reshape(len(shape), -1)
            patterns = np.hstack([among, patterns]) if level else patterns
            effects = row_basis((estimator @ whitened(patterns, self._layout)).T)
            part = row_basis(np.linalg.solve(covariance, effects.T).T @ test.matrix)
            if 0 < len(part) < len(test.matrix):
                parts.append(part)
        return replace(test, directions=tuple(parts), weights=self._weights([test.matrix, *parts]))

    def _weights(self, matrices: list[Floats]) -> Floats:
        """Tests that nearly repeat one another share one weight, so as not to outvote the rest."""
        axes = [row_basis(matrix @ self._solve) for matrix in matrices]
        shared = np.array([[np.sum((one @ other.T) ** 2) for one in axes] for other in axes])
        correlations = shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal()))
        # Far out in their tails, only statistics that are highly correlated still move together.
        return 1 / np.sum(correlations**4, axis=1)
