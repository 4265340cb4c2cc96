"""The tables that tell the kernels what a design's arithmetic is. `engines.gls` fills them.

Symmetric matrices are packed: the lower triangle, row by row. With Z = √w [X y], both kernels
build the *normal matrix* Z′R⁻¹Z, where R has a block for each subject.
"""

from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from kairoseq.arrays import Floats

# Kernels are compiled for the types in their annotations. There, `Floats` has one dimension.
Table: TypeAlias = Annotated[Floats, "two dimensions"]
Blocks: TypeAlias = Annotated[Floats, "blocks × rows × LANES"]
Indices: TypeAlias = NDArray[np.uint32]  # unsigned, so Numba does not test for negative ones


class Sums(NamedTuple):
    """Output k is Σ factor[i] × input[source[i]] for i from start[k] up to start[k + 1]."""

    start: Indices
    source: Indices
    factor: Floats


class Normal(NamedTuple):
    """The elements of a normal matrix.

    After the triangle comes a border for each cage. With 1 the cage's indicator, it holds 1′R⁻¹Z
    for the columns that the cage has, and then 1′R⁻¹1.
    """

    first: Indices  # column at which each row stops being zero
    border_start: Indices  # of each cage
    border_column: Indices
    aliased: float  # a column whose pivot is under this share of its diagonal is left out; or 0


class PairSums(NamedTuple):
    """Each element of the normal matrix is Σ precision × pair sum.

    A *pair sum* adds up products z_ia z_jb that have the same element of R⁻¹, their *precision*.
    So a likelihood costs the same for any number of subjects with one pattern of visits.
    """

    start: Indices  # of the pair sums of each element of the normal matrix
    precision: Indices  # of each pair sum


class Patterns(NamedTuple):
    """The distinct blocks of R. Their packed elements follow one another, as do the precisions."""

    size: Indices
    subjects: Indices  # how many have the pattern
    pair: Indices  # of occasions, for each element: its row among a gene's covariances
    inflation: Floats  # of each element: 1, but for the variance of a noisy sample
    dense: Indices  # zeros: `Normal.first` of a full matrix
    # If values are missing: the row of the pair sums from which each element has 1 where the gene
    # has both samples, else 0. Every subject then has a pattern of its own. Otherwise 0.
    present: int


class Chain(NamedTuple):
    """Where a sample depends on the earlier ones through one alone, R⁻¹ has a closed form.

    A gene's covariances are then the correlations φ of the distinct links. Without links, the
    patterns are inverted.
    """

    links: Indices  # how many there are of each
    precisions: Sums  # from 1, and then φ² / (1 − φ²) and −φ / (1 − φ²) of each


class Pairs(NamedTuple):
    normal: Normal
    sums: PairSums
    patterns: Patterns
    chain: Chain


class States(NamedTuple):
    """R as Markov processes along each subject's samples, which are listed in that order.

    For i after j, R_ij = Σ over states of θ × later_i × earlier_j × the decays from j up to i,
    where θ is the variance of the state's component.
    """

    subject_start: Indices
    sample: Indices
    component: Indices  # of each state
    later: Table  # states × samples
    earlier: Table
    decay: Table  # on the way to the next sample
    variance: Table  # components × samples: the diagonal of R, at θ = 1
    present: int  # if values are missing, the row of the data from which they are marked; or 0


class Columns(NamedTuple):
    """The columns of Z that each subject has, and its cage's indicator, in the order of `begin`."""

    start: Indices  # of each subject's columns
    source: Indices  # the row of the data from which the column's factors begin
    begin: Indices  # the subject's first sample at which the column is not zero
    values: Floats  # of the design: column after column, at all of the subject's samples
    element: Indices  # of the normal matrix, for each pair of a subject's columns in turn
