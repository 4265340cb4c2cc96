"""The columns of a model: each is a function of time, in some of the groups."""

from dataclasses import dataclass, replace
from typing import Generic, Self, TypeVar

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.basis import Basis
from kairoseq.layout.model import Layout

AnyBasis = TypeVar("AnyBasis", bound=Basis)


def cell_numbers(layout: Layout) -> Ints:
    """Groups × visits: a number for each cell's mean. Cells that share a sample share it.

    This is the one place that says what a shared baseline means.
    """
    groups, visits = layout.membership.shape[1], len(layout.visits)
    numbers = np.arange(groups * visits).reshape(groups, visits)
    shared = layout.membership.sum(axis=1) > 1
    for members, visit in zip(layout.membership[shared], layout.visit[shared], strict=True):
        joined = numbers[members, visit]
        numbers[np.isin(numbers[:, visit], joined), visit] = joined.min()
    return numbers


@dataclass(frozen=True)
class Terms(Generic[AnyBasis]):
    basis: AnyBasis
    order: Ints  # each term's column of `basis`
    members: Mask  # terms × groups: where it applies
    names: tuple[str, ...]

    @classmethod
    def per_group(cls, layout: Layout, basis: AnyBasis, cells: Ints) -> Self:
        """A copy of `basis` for each group. Its first columns are the means of `cells`."""
        labels = basis.names(layout.names.time or "time")
        groups = np.array(layout.group_labels, dtype=object)
        order, members = [], []
        for group, column in np.ndindex(len(groups), len(labels)):
            owners = cells[:, column] if column < cells.shape[1] else np.arange(len(groups))
            if np.argmax(owners == owners[group]) == group:
                order.append(column)
                members.append(owners == owners[group])
        names = (
            ":".join(filter(None, ("+".join(groups[owners]), labels[column])))
            for column, owners in zip(order, members, strict=True)
        )
        return cls(basis, np.array(order), np.array(members), tuple(names))

    @classmethod
    def common(cls, layout: Layout, basis: AnyBasis) -> Self:
        """One copy of `basis` for all groups."""
        names = tuple(f"all:{label}" for label in basis.names(layout.names.time or "time"))
        everyone = np.ones((len(names), len(layout.group_labels)), dtype=bool)
        return cls(basis, np.arange(len(names)), everyone, names)

    @classmethod
    def differences(cls, layout: Layout, basis: AnyBasis) -> Self:
        """The reference's curve, and each other group's difference from it, intercept first.

        They are named as in maSigPro: BvsA, Time, TimexB, Time2, Time2xB.
        """
        labels, starts = basis.names(layout.names.time or "time"), cell_numbers(layout)[:, 0]
        order, group = np.indices((len(labels), len(starts))).reshape(2, -1)
        wanted = (order > 0) | (group == 0) | (starts[group] != starts[0])
        order, group = order[wanted], group[wanted]
        names = (
            labels[k]
            if not g
            else f"{labels[k]}x{layout.groups[g]}"
            if k
            else list_names(layout)[g]
            for k, g in zip(order, group, strict=True)
        )
        members = (group[:, None] == np.arange(len(starts))) | (group[:, None] == 0)
        return cls(basis, order, members, tuple(names))

    def __len__(self) -> int:
        return len(self.order)

    @property
    def group(self) -> Ints:
        """Each term's first group: 0 for the reference's curve, which all groups have."""
        return self.members.argmax(axis=1)

    def only(self, kept: Ints) -> Self:
        names = tuple(self.names[term] for term in kept)
        return replace(self, order=self.order[kept], members=self.members[kept], names=names)

    def rows(self, membership: Mask, times: Floats) -> Floats:
        return self.basis.at(times)[:, self.order] * (membership @ self.members.T)

    def requirements(self) -> Mask:
        """[j, i]: term j needs term i, a lower order of its own or of the reference's curve."""
        lower = self.order <= self.order[:, None]
        related = (self.group == 0) | (self.group == self.group[:, None])
        return lower & related & ~np.eye(len(self), dtype=bool)


def list_names(layout: Layout) -> list[str]:
    """What each group's terms stand for together: A, BvsA, CvsA."""
    reference, *others = layout.groups or (layout.names.time or "time",)
    return [reference, *(f"{group}vs{reference}" for group in others)]
