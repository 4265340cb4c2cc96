"""What the curves of `profiles` cannot follow, as further columns of its model."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.basis import NestedBasis, interpolation
from kairoseq.design.terms import Terms, cell_numbers
from kairoseq.design.time_model import common_curve, visits_with_own_means
from kairoseq.layout.model import Layout

_LEAST_NEW = 0.05  # of a column's length, beyond what the curves already span


@dataclass(frozen=True)
class Departures:
    count: int
    rows: Callable[[Mask, Floats], Floats]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"departure{number + 1}" for number in range(self.count))


def at_visits(layout: Layout, terms: Terms[NestedBasis]) -> Departures:
    """With the terms, these give each group a mean at each of its visits."""
    cells = cell_numbers(layout)
    numbers, first = np.unique(cells[layout.membership.argmax(axis=1), layout.visit], True)
    curves = terms.rows(layout.membership[first], layout.times[first])
    departing = np.delete(numbers, _pivot_rows(curves))
    nearest_curve = np.linalg.lstsq(curves, numbers[:, None] == departing)[0]

    def rows(membership: Mask, times: Floats) -> Floats:
        groups = np.broadcast_to(membership.argmax(axis=1), times.shape)
        out = np.zeros((len(times), len(departing)))
        for group in np.unique(groups):
            seen, member = layout.observed[group], np.arange(len(cells))[None] == group
            visits, wanted = layout.visit_times[seen], times[groups == group]
            joined = interpolation(wanted, visits, np.arange(len(visits)))
            # Between visits: the nearest curve, plus a line between the departures from it.
            bow = terms.rows(member, wanted) - joined @ terms.rows(member, visits)
            between = bow @ nearest_curve * ~np.isin(wanted, visits)[:, None]
            out[groups == group] = joined @ (cells[group, seen, None] == departing) + between
        return out

    return Departures(len(departing), rows)


def _pivot_rows(matrix: Floats) -> Ints:
    """As many rows as there are columns, which pin the coefficients down well."""
    rest, pivots = np.linalg.qr(matrix).Q, []
    for _ in range(matrix.shape[1]):
        lengths = np.einsum("ij,ij->i", rest, rest)
        pivots.append(lengths.round(9).argmax())
        rest = rest - np.outer(rest @ rest[pivots[-1]], rest[pivots[-1]] / lengths[pivots[-1]])
    return np.array(pivots)


def between_visits(layout: Layout, terms: Terms[NestedBasis]) -> Departures:
    """At irregular times: a fine curve that all groups share, and means at planned visits."""
    own = visits_with_own_means(layout)
    fixed = len(terms) - terms.basis.degree + own.sum() * len(layout.group_labels)
    basis = common_curve(layout, 1, own, fixed + 1)
    if len(basis.knots) <= terms.basis.degree + 1 and not own.any():
        return Departures(0, lambda membership, times: np.empty((len(times), 0)))
    each = Terms.per_group(layout, basis, cell_numbers(layout)[:, :1])
    planned = np.isin(basis.columns, layout.visit_times[own])
    blocks = Terms.common(layout, basis), each.only(np.flatnonzero(planned[each.order]))

    def candidates(membership: Mask, times: Floats) -> Floats:
        return np.hstack([block.rows(membership, times) for block in blocks])

    left, sizes, right = np.linalg.svd(candidates(layout.membership, layout.times), False)
    used = sizes > 1e-8 * sizes[0]
    curves = np.linalg.qr(terms.rows(layout.membership, layout.times)).Q
    _, new, turn = np.linalg.svd(left[:, used] - curves @ (curves.T @ left[:, used]), False)
    mixture = (right[used].T / sizes[used]) @ turn[new > _LEAST_NEW].T
    return Departures(mixture.shape[1], lambda *where: candidates(*where) @ mixture)
