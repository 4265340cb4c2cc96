"""Negative binomial and Gaussian regressions, each gene with its own columns of one design."""

import math

from kairoseq.arrays import Floats, Ints
from kairoseq.kernels.elementary import exp, log
from kairoseq.kernels.lanes import Lanes, Rows, any_lane, at_least, filled, rows, sqrt, where
from kairoseq.kernels.options import lane_kernel, subroutine

DEVIANCE, PEARSON, LOG_DETERMINANT, RANK, UNSETTLED = range(5)
SUMMARIES = 5
START, STOP, FIRST = range(3)  # of a column's extents (see `engines.glm.sparsity`)

_DEPENDENT = 1e-10  # a column with less of its length left is a combination of earlier ones
_SETTLED = 1e-7  # the fall in deviance that a last Newton step promises
_MOST_STEPS = 200
# The likelihood's curvature changes at most e-fold per unit of the predictor, so a Newton step
# that moves no sample further than this always gains.
_SAFE_MOVE = 1.5
_NEGLIGIBLE_LOG_MEAN = -15.0


def scratch_rows(width: int, samples: int) -> int:
    return (width + 4) * samples + (width + 1) * width


@subroutine
def _project_out(unit: Rows, vector: Rows, start: int, stop: int, used: Lanes) -> Lanes:
    """Take from `vector` its part along a column of `q`, and return the size of that part."""
    overlap = filled(0.0)
    if any_lane(used > 0.0):
        for i in range(start, stop):
            overlap += unit[i] * vector[i]
        for i in range(start, stop):
            vector[i] -= overlap * unit[i]
    return overlap


@subroutine
def _factorise(
    columns: Floats,
    extents: Ints,
    used: Rows,
    root_weight: Rows,
    q: Rows,
    r: Rows,
    tolerance: float,
) -> None:
    """Weighted Gram–Schmidt, with the diagonal of `r` inverted, and 0 for a column not in use."""
    width, samples = columns.shape
    for j in range(width):
        r[j * width + j] = 0.0
        if not any_lane(used[j] > 0.0):
            continue
        new, whole = q + j * samples, filled(0.0)
        start, stop = extents[j, START], extents[j, STOP]
        for i in range(start, stop):
            new[i] = root_weight[i] * columns[j, i]
            whole += new[i] * new[i]
        for k in range(extents[j, FIRST], j):
            unit = q + k * samples
            r[k * width + j] = _project_out(unit, new, extents[k, START], extents[k, STOP], used[k])
        left = filled(0.0)
        for i in range(start, stop):
            left += new[i] * new[i]
        inverse = where(left > tolerance * tolerance * whole, used[j] / sqrt(left), 0.0)
        for i in range(start, stop):
            new[i] *= inverse
        r[j * width + j] = inverse


@subroutine
def _solve(
    columns: Floats, extents: Ints, used: Rows, q: Rows, r: Rows, target: Rows, solution: Rows
) -> Lanes:
    """Least squares, leaving the residuals in `target`. Returns the sum of squares explained."""
    width, samples = columns.shape
    explained = filled(0.0)
    for j in range(width):
        start, stop = extents[j, START], extents[j, STOP]
        solution[j] = _project_out(q + j * samples, target, start, stop, used[j])
        explained += solution[j] * solution[j]
    for j in range(width - 1, -1, -1):
        if any_lane(used[j] > 0.0):
            solution[j] *= r[j * width + j]
            for k in range(extents[j, FIRST], j):
                solution[k] -= r[k * width + j] * solution[j]
    return explained


@subroutine
def _predict(columns: Floats, extents: Ints, beta: Rows, out: Rows) -> None:
    width, samples = columns.shape
    for i in range(samples):
        out[i] = 0.0
    for j in range(width):
        coefficient = beta[j]
        for i in range(extents[j, START], extents[j, STOP]):
            out[i] += coefficient * columns[j, i]


@subroutine
def _variances(
    combinations: Floats, extents: Ints, used: Rows, r: Rows, work: Rows, out: Rows
) -> None:
    width = combinations.shape[1]
    for row in range(len(combinations)):
        variance = filled(0.0)
        for j in range(width):
            part = filled(0.0)
            if any_lane(used[j] > 0.0):
                part += combinations[row, j]
                for k in range(extents[j, FIRST], j):
                    part -= r[k * width + j] * work[k]
            work[j] = part * r[j * width + j]
            variance += work[j] * work[j]
        out[row] = variance


@lane_kernel
def fit_regressions(
    values: Floats,
    columns: Floats,
    extents: Ints,
    offset: Floats,
    dispersions: Floats,
    gaussian: bool,
    included: Floats,
    combinations: Floats,
    scratch: Floats,
    coefficients: Floats,
    variances: Floats,
    summaries: Floats,
) -> None:
    """Fit each gene's `values` on the rows of `columns` that it has `included` (1 or 0).

    Gaussian values may be missing. A column that is not estimable gets a coefficient of 0 and
    leaves `included`. `variances` are those of the `combinations` of coefficients at a scale of 1.
    """
    width, samples = columns.shape
    root_weight = rows(scratch, 0)
    target = root_weight + samples
    predictor = target + samples
    change = predictor + samples
    q = change + samples
    r = q + width * samples
    step = r + width * width
    for block in range(len(values)):
        y, used, beta = rows(values, block), rows(included, block), rows(coefficients, block)
        dispersion = rows(dispersions, block)[0]
        for i in range(samples):
            if gaussian:
                root_weight[i] = where(y[i] < math.inf, 1.0, 0.0)
                target[i] = where(y[i] < math.inf, y[i], 0.0)
            else:
                start = y[i] + 1 / 6
                root_weight[i] = sqrt(start / (1.0 + dispersion * start))
                target[i] = root_weight[i] * (log(start) - offset[i])
        _factorise(columns, extents, used, root_weight, q, r, _DEPENDENT)
        for j in range(width):
            used[j] = where(r[j * width + j] > 0.0, 1.0, 0.0)
        _solve(columns, extents, used, q, r, target, beta)

        deviance = pearson = unsettled = filled(0.0)
        if gaussian:
            for i in range(samples):
                deviance += target[i] * target[i]
            pearson = deviance
        else:
            _predict(columns, extents, beta, predictor)
            for i in range(samples):
                predictor[i] += offset[i]
            unsettled, log_size = filled(1.0), -log(dispersion)
            for _ in range(_MOST_STEPS):
                for i in range(samples):
                    mean = exp(predictor[i])
                    root = sqrt(mean * (1.0 + dispersion * y[i]))
                    root_weight[i] = root / (1.0 + dispersion * mean)
                    target[i] = (y[i] - mean) / root
                _factorise(columns, extents, used, root_weight, q, r, _DEPENDENT)
                promised = _solve(columns, extents, used, q, r, target, step)
                _predict(columns, extents, step, change)
                excess = filled(1.0)
                for i in range(samples):
                    # Below θ the curvature only falls with the mean; far below 1 there is none.
                    down = where(predictor[i] < log_size, 0.0, -change[i] / _SAFE_MOVE)
                    room = _SAFE_MOVE + at_least(_NEGLIGIBLE_LOG_MEAN - predictor[i], 0.0)
                    excess = at_least(at_least(excess, down), change[i] / room)
                length = unsettled / excess
                for j in range(width):
                    beta[j] += length * step[j]
                for i in range(samples):
                    predictor[i] += length * change[i]
                unsettled = where(promised < _SETTLED, 0.0, unsettled)
                if not any_lane(unsettled > 0.0):
                    break
            for i in range(samples):
                mean = exp(predictor[i])
                inflation = 1.0 + dispersion * mean
                root_weight[i] = sqrt(mean / inflation)
                pearson += (y[i] - mean) * (y[i] - mean) / (mean * inflation)
                own = where(y[i] > 0.0, y[i] * log(y[i] / mean), 0.0)
                total = (y[i] + 1.0 / dispersion) * log((1.0 + dispersion * y[i]) / inflation)
                deviance += 2.0 * (own - total)
            _factorise(columns, extents, used, root_weight, q, r, 0.0)

        _variances(combinations, extents, used, r, step, rows(variances, block))
        log_determinant = rank = filled(0.0)
        for j in range(width):
            inverse = r[j * width + j]
            log_determinant -= 2.0 * where(inverse > 0.0, log(inverse), 0.0)
            rank += used[j]
        out = rows(summaries, block)
        out[DEVIANCE], out[PEARSON] = at_least(deviance, 0.0), pearson
        out[LOG_DETERMINANT], out[RANK], out[UNSETTLED] = log_determinant, rank, unsettled
