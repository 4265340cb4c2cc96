"""Putting correlation into each sample's value, and taking it out."""

from kairoseq.kernels.algebra import invert, packed, triangle
from kairoseq.kernels.lanes import filled, rows, sqrt
from kairoseq.kernels.options import lane_kernel
from kairoseq.kernels.pair_sums import factorise_pattern
from kairoseq.kernels.plan import Blocks, Indices, Patterns


@lane_kernel
def correlate(
    patterns: Patterns, samples: Indices, covariances: Blocks, scratch: Blocks, noise: Blocks
) -> None:
    """Give independent standard normal `noise` each gene's covariance, in place.

    `samples` lists the subjects' samples pattern by pattern.
    """
    root = rows(scratch, 0)
    for block in range(len(noise)):
        values, covariance = rows(noise, block), rows(covariances, block)
        start = position = 0
        for p in range(len(patterns.size)):
            size = patterns.size[p] + 0
            factorise_pattern(patterns, start, size, covariance, root, root)
            for j in range(size):
                root[triangle(j) + j] = 1.0 / sqrt(root[triangle(j) + j])
                for i in range(j + 1, size):
                    root[triangle(i) + j] *= root[triangle(j) + j]
            for _ in range(patterns.subjects[p]):
                for i in range(size - 1, -1, -1):
                    value = root[triangle(i) + i] * values[samples[position + i]]
                    for j in range(i):
                        value += root[triangle(i) + j] * values[samples[position + j]]
                    values[samples[position + i]] = value
                position += size
            start += triangle(size)


@lane_kernel
def decorrelate(
    patterns: Patterns,
    samples: Indices,
    sums: Blocks,
    covariances: Blocks,
    residuals: Blocks,
    scratch: Blocks,
    out: Blocks,
) -> None:
    """R⁻¹ × the residuals: what is left of each after the subject's others have predicted it."""
    factors, precision = rows(scratch, 0), rows(scratch, 1)
    for block in range(len(residuals)):
        values, covariance = rows(residuals, block), rows(covariances, block)
        start = position = 0
        for p in range(len(patterns.size)):
            size = patterns.size[p] + 0
            factorise_pattern(patterns, start, size, covariance, rows(sums, block), factors)
            invert(factors, size, patterns.dense, precision)
            for _ in range(patterns.subjects[p]):
                for i in range(size):
                    value = filled(0.0)
                    for j in range(size):
                        value += precision[packed(i, j)] * values[samples[position + j]]
                    rows(out, block)[samples[position + i]] = value
                position += size
            start += triangle(size)
