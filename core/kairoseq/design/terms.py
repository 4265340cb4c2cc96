"""The columns of a curve model: the reference's curve, and each other group's difference."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.basis import TimeBasis
from kairoseq.layout.model import Layout


@dataclass(frozen=True)
class Terms:
    """The intercept comes first. A term is known by its group and order, never by its name."""

    basis: TimeBasis
    group: Ints  # 0 for the reference
    order: Ints  # the column of `basis`: 0 for a level, 1 for a slope, …

    @classmethod
    def of(cls, layout: Layout, basis: TimeBasis) -> Self:
        """Every term, except the level of a group that starts from the reference's samples."""
        starts = layout.membership[layout.visit == 0]
        shares_start = (starts & starts[:, :1]).any(axis=0)
        order, group = np.indices((basis.degree + 1, len(shares_start))).reshape(2, -1)
        wanted = (order > 0) | (group == 0) | ~shares_start[group]
        return cls(basis, group[wanted], order[wanted])

    def __len__(self) -> int:
        return len(self.group)

    def only(self, kept: Ints) -> Self:
        return replace(self, group=self.group[kept], order=self.order[kept])

    def rows(self, membership: Mask, times: Floats) -> Floats:
        return self.basis.at(times)[:, self.order] * (membership[:, self.group] | (self.group == 0))

    def requirements(self) -> Mask:
        """[j, i]: term j needs term i, a lower order of its own or of the reference's curve."""
        lower = self.order <= self.order[:, None]
        related = (self.group == 0) | (self.group == self.group[:, None])
        return lower & related & ~np.eye(len(self), dtype=bool)

    def names(self, layout: Layout) -> list[str]:
        """As maSigPro has them: BvsA, Time, TimexB, Time2, Time2xB."""
        of_order = self.basis.names(layout.names.time or "time")
        levels = ["Intercept", *list_names(layout)[1:]]
        return [
            of_order[order - 1] + (f"x{layout.groups[group]}" if group else "")
            if order
            else levels[group]
            for group, order in zip(self.group, self.order, strict=True)
        ]


def list_names(layout: Layout) -> list[str]:
    """What each group's terms stand for together: A, BvsA, CvsA."""
    reference, *others = layout.groups or (layout.names.time or "time",)
    return [reference, *(f"{group}vs{reference}" for group in others)]
