"""The kernel for many visits: each subject's samples are whitened one after another.

This is a Kalman filter, in the form of a semiseparable Cholesky factorisation. Its cost is linear
in the samples, and a missing value is an update that is skipped.
"""

from kairoseq.arrays import Floats
from kairoseq.kernels.algebra import packed, triangle
from kairoseq.kernels.elementary import log
from kairoseq.kernels.lanes import Lanes, Rows, filled, rows, sqrt
from kairoseq.kernels.normal import back_substitute, reduce, reduce_each
from kairoseq.kernels.options import lane_kernel, subroutine
from kairoseq.kernels.plan import Blocks, Columns, Indices, Normal, States, Table

_SAMPLES_PER_LOG = 12  # their product cannot overflow


@subroutine
def _filter(
    states: States, active: Indices, variances: Rows, data: Rows, explained: Rows, gains: Rows
) -> Lanes:
    """For each sample, a gain for each active state and then 1 / its innovation's SD.

    Returns log |R|. `explained` is work space for the covariance of the predicted states.
    """
    count = len(active)
    log_determinant, product = filled(0.0), filled(1.0)
    for subject in range(len(states.subject_start) - 1):
        for element in range(triangle(count)):
            explained[element] = 0.0
        for i in range(states.subject_start[subject] + 0, states.subject_start[subject + 1] + 0):
            gain, innovation = gains + i * (count + 1), filled(0.0)
            for component in range(len(states.variance)):
                innovation += variances[component] * states.variance[component, i]
            for a in range(count):
                known, state = filled(0.0), active[a]
                for b in range(count):
                    known += explained[packed(a, b)] * states.later[active[b], i]
                innovation -= known * states.later[state, i]
                gain[a] = variances[states.component[state]] * states.earlier[state, i] - known
            present = data[states.present + states.sample[i]] if states.present else filled(1.0)
            innovation = innovation * present + (1.0 - present)
            gain[count] = present / sqrt(innovation)
            for a in range(count):
                gain[a] *= gain[count]
                for b in range(a + 1):
                    decay = states.decay[active[a], i] * states.decay[active[b], i]
                    element = triangle(a) + b
                    explained[element] = (explained[element] + gain[a] * gain[b]) * decay
            product *= innovation
            if (i + 1) % _SAMPLES_PER_LOG == 0:
                log_determinant += log(product)
                product = filled(1.0)
    return log_determinant + log(product)


@subroutine
def _whiten(
    states: States, active: Indices, gains: Rows, start: int, stop: int, state: Rows, column: Rows
) -> None:
    """Replace `column[start:stop]` with its standardised innovations."""
    count = len(active)
    if count <= 2:  # as for most candidates; the states then stay in registers
        one, other, first, second = active[0], active[count - 1], filled(0.0), filled(0.0)
        for i in range(start, stop):
            gain = gains + i * (count + 1)
            predicted = first * states.later[one, i] + second * (
                states.later[other, i] * (count - 1)
            )
            value = column[i] = (column[i] - predicted) * gain[count]
            first = (first + gain[0] * value) * states.decay[one, i]
            second = (second + gain[count - 1] * value) * states.decay[other, i]
        return
    for a in range(count):
        state[a] = 0.0
    for i in range(start, stop):
        gain, value = gains + i * (count + 1), column[i]
        for a in range(count):
            value -= state[a] * states.later[active[a], i]
        value = column[i] = value * gain[count]
        for a in range(count):
            state[a] = (state[a] + gain[a] * value) * states.decay[active[a], i]


@subroutine
def _assemble(
    normal: Normal,
    states: States,
    columns: Columns,
    active: Indices,
    data: Rows,
    gains: Rows,
    scratch: Blocks,
) -> None:
    """The normal matrix, into the first block of `scratch`."""
    matrix, state, whitened = rows(scratch, 0), rows(scratch, 1), rows(scratch, 2)
    for element in range(triangle(len(normal.first)) + len(normal.border_column)):
        matrix[element] = 0.0
    value = pair = 0
    for subject in range(len(states.subject_start) - 1):
        start, stop = states.subject_start[subject] + 0, states.subject_start[subject + 1] + 0
        first, last = columns.start[subject] + 0, columns.start[subject + 1] - 1
        size = stop - start
        for a in range(first, last + 1):
            column, begin = whitened + ((a - first) * size - start), columns.begin[a] + 0
            for i in range(columns.begin[a - 1] + 0 if (a - first) & 1 else begin, begin):
                column[i] = 0.0
            for i in range(begin, stop):
                factor = data[columns.source[a] + states.sample[i]]
                column[i] = factor * columns.values[value + i - start]
            value += size
            _whiten(states, active, gains, begin, stop, state, column)
        # Two columns by two, as loading them costs more than the arithmetic.
        for a in range((last - first) // 2 + 1):
            one = whitened + (2 * a * size - start)
            paired = first + 2 * a < last
            two, row = one + size * paired, pair + triangle(2 * a)
            for b in range(a + 1):
                left = whitened + (2 * b * size - start)
                right = left + size * (paired or b < a)
                one_left = one_right = two_left = two_right = filled(0.0)
                for i in range(columns.begin[first + 2 * a] + 0, stop):
                    one_left += one[i] * left[i]
                    one_right += one[i] * right[i]
                    two_left += two[i] * left[i]
                    two_right += two[i] * right[i]
                matrix[columns.element[row + 2 * b]] += one_left
                if b < a:
                    matrix[columns.element[row + 2 * b + 1]] += one_right
                if paired:
                    matrix[columns.element[row + 2 * a + 1 + 2 * b]] += two_left
                    matrix[columns.element[row + 2 * a + 2 + 2 * b]] += two_right
        pair += triangle(last - first + 1)


@lane_kernel
def likelihoods(
    normal: Normal,
    states: States,
    columns: Columns,
    data: Blocks,
    variances: Table,
    active_start: Indices,
    active: Indices,
    cage_variances: Floats,
    scratch: Blocks,
    gains: Blocks,
    log_determinants: Blocks,
    squares: Blocks,
) -> None:
    """Under each row of the components' `variances`, with the states that it uses."""
    shared, each, within = rows(scratch, 3), len(cage_variances), filled(0.0)
    for k in range(len(variances)):
        own = active[active_start[k] : active_start[k + 1]]
        for component in range(variances.shape[1]):
            shared[component] = variances[k, component]
        for block in range(len(data)):
            values = rows(data, block)
            if states.present or not block:
                within = _filter(states, own, shared, values, rows(scratch, 1), rows(gains, 0))
            _assemble(normal, states, columns, own, values, rows(gains, 0), scratch)
            reduce_each(
                normal,
                rows(scratch, 0),
                rows(scratch, 1),
                within,
                cage_variances,
                rows(log_determinants, block) + k * each,
                rows(squares, block) + k * each,
            )


@lane_kernel
def solve(
    normal: Normal,
    states: States,
    columns: Columns,
    active: Indices,
    data: Blocks,
    variances: Blocks,
    scratch: Blocks,
    gains: Blocks,
    solutions: Blocks,
    log_determinants: Blocks,
) -> None:
    """With cages, their variance is the last row of `variances`."""
    for block in range(len(data)):
        values, own = rows(data, block), rows(variances, block)
        within = _filter(states, active, own, values, rows(scratch, 1), rows(gains, 0))
        _assemble(normal, states, columns, active, values, rows(gains, 0), scratch)
        between, squares = reduce(normal, rows(scratch, 0), own[variances.shape[1] - 1])
        back_substitute(normal, rows(scratch, 0), squares, rows(solutions, block))
        rows(log_determinants, block)[0] = within + between


@lane_kernel
def correlate(
    states: States,
    active: Indices,
    variances: Blocks,
    scratch: Blocks,
    gains: Blocks,
    noise: Blocks,
) -> None:
    """Give independent standard normal `noise` each gene's covariance, in place."""
    count, state = len(active), rows(scratch, 1)
    for block in range(len(noise)):
        values = rows(noise, block)
        _filter(states, active, rows(variances, block), values, state, rows(gains, 0))
        for subject in range(len(states.subject_start) - 1):
            for a in range(count):
                state[a] = 0.0
            for i in range(states.subject_start[subject] + 0, states.subject_start[subject + 1]):
                gain, white = rows(gains, 0) + i * (count + 1), values[states.sample[i]]
                value = white / gain[count]
                for a in range(count):
                    value += state[a] * states.later[active[a], i]
                    state[a] = (state[a] + gain[a] * white) * states.decay[active[a], i]
                values[states.sample[i]] = value


@lane_kernel
def decorrelate(
    states: States,
    active: Indices,
    data: Blocks,
    variances: Blocks,
    residuals: Blocks,
    scratch: Blocks,
    gains: Blocks,
    out: Blocks,
) -> None:
    """R⁻¹ × the residuals, by whitening them forward and then backward."""
    count, state = len(active), rows(scratch, 1)
    for block in range(len(residuals)):
        _filter(states, active, rows(variances, block), rows(data, block), state, rows(gains, 0))
        for subject in range(len(states.subject_start) - 1):
            start, stop = states.subject_start[subject] + 0, states.subject_start[subject + 1] + 0
            column = rows(scratch, 2) + -start
            for i in range(start, stop):
                column[i] = rows(residuals, block)[states.sample[i]]
            _whiten(states, active, rows(gains, 0), start, stop, state, column)
            for a in range(count):
                state[a] = 0.0
            for i in range(stop - 1, start - 1, -1):
                gain, value = rows(gains, 0) + i * (count + 1), column[i]
                for a in range(count):
                    state[a] *= states.decay[active[a], i]
                    value -= gain[a] * state[a]
                value *= gain[count]
                rows(out, block)[states.sample[i]] = value
                for a in range(count):
                    state[a] += value * states.later[active[a], i]
