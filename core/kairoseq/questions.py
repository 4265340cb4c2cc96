"""A design and its hypotheses, in the user's terms."""

import re
from dataclasses import dataclass, replace
from typing import Literal

_OPENING = re.compile(r"^Does (a subject's )?expression")

TimeModel = Literal["factor", "spline", "polynomial", "rhythm", "custom"]
QuestionKind = Literal[
    "group",  # joint tests
    "time",
    "interaction",
    "profile",  # the screening test of `profiles`
    "trait",
    "trait_by_time",
    "term",  # of a formula
    "groups_at_visit",  # contrasts
    "change_from_baseline",
    "change_from_previous",
    "difference_of_changes",
    "slope",  # on a trait
    "slope_at_visit",
    "slope_of_change",  # from the first visit
    "slope_of_step",  # from the visit before
    "custom",
]


@dataclass(frozen=True)
class Question:
    """A joint test or a contrast, in the user's terms."""

    name: str  # the table's key and file stem, safe on any file system
    kind: QuestionKind
    text: str  # "Does the response over time differ between H and L?"
    direction: str  # "Positive logFC: higher in L than in H."
    group: str | None = None  # the group that a ready-made contrast is about
    visit: str | None = None  # and its visit
    against: str | None = None  # the group that it is compared with; in format 1, the reference

    def about(self, measured: str) -> "Question":
        """The same question, of a level or a share in place of expression."""
        text = _OPENING.sub(lambda found: f"Does {found[1] or 'the '}{measured}", self.text)
        return replace(self, text=text)


@dataclass(frozen=True)
class DesignSummary:
    groups: tuple[str, ...]  # the reference first; empty without groups
    visits: tuple[str, ...]  # the distinct times' labels, in order
    visit_times: tuple[float, ...]  # their values, or 0, 1, 2… for labels without one
    time_label: str  # for an axis: the time column's name, with its unit if known
    time_model: TimeModel
    repeated: bool  # some subject has more than one sample
    covariates: dict[str, Literal["numeric", "categorical"]]
    model: str  # the mean model in words, or the user's formula
    residual_df: int
    trait: str | None = None  # its column
