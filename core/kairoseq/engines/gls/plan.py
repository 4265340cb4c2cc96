"""Listing the products and terms that make up a design's normal matrix (see `kernels.plan`)."""

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.errors import InputError
from kairoseq.kernels.blocks import indices, packed_index, starts, without_rounding_error
from kairoseq.kernels.plan import Indices, Sums, Terms

MOST_PRODUCTS = 10_000_000
MOST_TERMS = 2_000_000


def plan_terms(
    matrix: Floats, schedule: Schedule, cells_used: Mask | None
) -> tuple[Sums, Indices, Terms]:
    """The products of each term, their second factors, and the terms of each element."""
    samples, rank = matrix.shape
    bordered = np.column_stack([without_rounding_error(matrix), np.ones(samples)])
    per_subject = np.bincount(schedule.layout.subject, np.count_nonzero(bordered, axis=1))
    _check_size(np.sum(per_subject * (per_subject + 1) / 2), MOST_PRODUCTS)

    cells = int(schedule.cell_starts[-1])
    keys, factors, sources, partners = [], [], [], []
    for members, first_cell in zip(schedule.members, schedule.cell_starts, strict=False):
        for own in members:
            place, column = np.nonzero(bordered[own])
            value = bordered[own[place], column]
            source = indices(own[place] + samples * (column == rank))
            one, other = np.tril_indices(len(place))
            cell = first_cell + packed_index(place[one], place[other])
            keys.append(packed_index(column[one], column[other]) * cells + cell)
            # On the normal matrix's diagonal a pair of samples comes in both orders.
            twice = (column[one] == column[other]) & (one != other)
            factors.append(value[one] * value[other] * (1 + twice))
            sources.append(source[one])
            partners.append(source[other])

    key = np.concatenate(keys)
    order = np.argsort(key, kind="stable")
    if cells_used is not None:
        order = order[cells_used[key[order] % cells]]
    key = key[order]
    boundaries = np.flatnonzero(np.diff(key, prepend=-1, append=-1))
    _check_size(len(boundaries), MOST_TERMS)
    element, cell = np.divmod(key[boundaries[:-1]], cells)
    row, column = np.tril_indices(rank + 1)
    first = np.arange(rank + 1)
    np.minimum.at(first, row[element], column[element])
    return (
        Sums(indices(boundaries), np.concatenate(sources)[order], np.concatenate(factors)[order]),
        np.concatenate(partners)[order],
        Terms(starts(element, len(row)), indices(cell), indices(first)),
    )


def _check_size(count: float, limit: int) -> None:
    if count > limit:
        raise InputError(
            f"This design is {count / limit:.1f} times as large as can be fitted. Its size grows "
            "with the square of a subject's samples and of the covariates: use fewer covariates, "
            "or round the times so that subjects share them.",
            source="design",
        )
