"""Reading a fine curve around a time, and not at it.

Between scattered samples a fine curve is poorly known, and may swing. A contrast therefore takes
the groups' smooth curves at the time. For a gene that these do not fit, it adds what the fine curve
adds to them among the nearest samples.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.design.basis import SplineBasis
from kairoseq.layout.model import Layout

_SHARE_NEAREST = 0.2  # of the samples

Rows = Callable[[int, Floats], Floats]  # for one group's mean at some times


@dataclass(frozen=True)
class FineCurve:
    columns: Ints  # of the model: those that it adds to the smooth curves
    fitted: Floats  # these columns, at the samples that are on the curves
    times: Floats  # of those samples
    smooth: SplineBasis
    own: Floats  # the times that have means of their own

    @classmethod
    def of(
        cls, matrix: Floats, columns: Ints, layout: Layout, smooth: SplineBasis, own: Floats
    ) -> "FineCurve":
        on_curve = ~np.isin(layout.times, own)
        return cls(columns, matrix[np.ix_(on_curve, columns)], layout.times[on_curve], smooth, own)

    def read(self, at: Rows, local: bool) -> Rows:
        """Like `at`, but by the nearest smooth curve, and if `local` by the nearest samples too."""
        projection = np.linalg.lstsq(self.smooth.at(self.times), self.fitted)[0]
        beyond = self.fitted - self.smooth.at(self.times) @ projection
        nearest = max(round(_SHARE_NEAREST * len(self.times)), 1)

        def rows_around(group: int, wanted: Floats) -> Floats:
            values = self.smooth.at(wanted) @ projection
            if local:
                distances = np.abs(wanted[:, None] - self.times)
                near = distances <= np.sort(distances, axis=1)[:, nearest - 1, None]
                values += near @ beyond / near.sum(axis=1, keepdims=True)
            rows, on_curve = at(group, wanted), ~np.isin(wanted, self.own)
            rows[np.ix_(on_curve, self.columns)] = values[on_curve]
            return rows

        return rows_around
