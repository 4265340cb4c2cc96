"""Random variates from uniform ones, in lanes. NumPy's, one at a time, were half a bootstrap."""

import math

from kairoseq.kernels.elementary import log
from kairoseq.kernels.lanes import LANES, filled, rows, sqrt, where
from kairoseq.kernels.options import lane_kernel
from kairoseq.kernels.plan import Blocks, Table

_SINE_SERIES = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(8, -1, -1))
_COSINE_SERIES = tuple((-1) ** k / math.factorial(2 * k) for k in range(8, -1, -1))


@lane_kernel
def box_muller(pairs: Blocks) -> None:
    """Turn each block's two rows of uniform variates in [0, 1) into standard normal ones."""
    for block in range(len(pairs)):
        pair = rows(pairs, block)
        squared_radius = -2.0 * log(1.0 - pair[0])
        radius = sqrt(where(squared_radius > 0.0, squared_radius, 0.0))
        half_angle = math.pi * (pair[1] - 0.5)
        sine = cosine = filled(0.0)
        for k in range(len(_SINE_SERIES)):
            sine = sine * (half_angle * half_angle) + _SINE_SERIES[k]
            cosine = cosine * (half_angle * half_angle) + _COSINE_SERIES[k]
        sine *= half_angle
        pair[0], pair[1] = 2.0 * radius * sine * cosine, radius * (1.0 - 2.0 * sine * sine)


@lane_kernel
def categorical(probabilities: Blocks, uniform: Blocks) -> None:
    """Overwrite each lane's uniform variate with the number of the row that it falls in."""
    for block in range(len(uniform)):
        drawn, total, chosen = rows(uniform, block)[0], filled(0.0), filled(0.0)
        for k in range(probabilities.shape[1] - 1):
            total += rows(probabilities, block)[k]
            chosen += where(total < drawn, 1.0, filled(0.0))
        rows(uniform, block)[0] = chosen


@lane_kernel
def look_up(table: Table, chosen: Blocks, out: Blocks) -> None:
    """Each lane's chosen row of the table."""
    for block in range(len(out)):
        for lane in range(LANES):
            row = int(chosen[block, 0, lane])
            for k in range(table.shape[1]):
                out[block, k, lane] = table[row, k]
