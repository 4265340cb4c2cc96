"""Reading a fine curve around a time, and not at it.

Between scattered samples a fine curve is poorly known, and may swing. A contrast therefore takes
the groups' smooth curves at the time, and what the fine one adds to them among the nearest samples.
"""

from collections.abc import Callable

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.design.basis import SplineBasis
from kairoseq.design.means import MeanModel
from kairoseq.layout.model import Layout

_SHARE_NEAREST = 0.2  # of the samples


def around(
    model: MeanModel, layout: Layout, smooth: SplineBasis, finer: slice, own: Floats
) -> Callable[[int, Floats], Floats]:
    """Like `model.at`. `finer` are the fine curve's columns, and `own` the times off the curves."""
    on_curve = ~np.isin(layout.times, own)
    times, fine = layout.times[on_curve], model.matrix[on_curve, finer]
    projection = np.linalg.lstsq(smooth.at(times), fine)[0]
    beyond = fine - smooth.at(times) @ projection
    nearest = max(round(_SHARE_NEAREST * len(times)), 1)

    def rows_around(group: int, wanted: Floats) -> Floats:
        distances = np.abs(wanted[:, None] - times)
        near = distances <= np.sort(distances, axis=1)[:, nearest - 1, None]
        local = smooth.at(wanted) @ projection + near @ beyond / near.sum(axis=1, keepdims=True)
        rows, off_curve = model.at(group, wanted), np.isin(wanted, own)
        rows[~off_curve, finer] = local[~off_curve]
        return rows

    return rows_around
