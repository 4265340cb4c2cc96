"""Options of `simulate` and `power`."""

from itertools import pairwise
from math import isfinite
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from kairoseq.settings.fields import CommaList, Settings

TYPICAL_TIMES = ("0", "2", "6", "24")
TYPICAL_GROUPS = 2
TYPICAL_DEPTH = 150.0
MOST_SUBJECTS = 1000
_MOST_COUNTS = 100_000_000


def _check_times(texts: tuple[str, ...]) -> tuple[str, ...]:
    try:
        times = [float(text) for text in texts]
    except ValueError:
        raise ValueError("give the visit times as numbers, such as 0,2,6,24") from None
    if len(times) == 1 or len(times) > 100:
        raise ValueError("give between 2 and 100 visit times, such as 0,2,6,24")
    if not all(map(isfinite, times)) or any(later <= first for first, later in pairwise(times)):
        raise ValueError("give each visit time once, from first to last")
    return texts


def _check_subjects(texts: tuple[str, ...]) -> tuple[str, ...]:
    if not texts or not all(text.isdecimal() and 2 <= int(text) <= MOST_SUBJECTS for text in texts):
        raise ValueError(f"give whole numbers from 2 to {MOST_SUBJECTS}, such as 3,5,10")
    return texts


Times = Annotated[CommaList, AfterValidator(_check_times)]
SubjectCounts = Annotated[CommaList, AfterValidator(_check_subjects)]


class PlanSettings(Settings):
    """What simulating one study and planning one have in common."""

    effect_size: float = Field(
        1.0, gt=0, le=10, description="Log2 fold change of a changed gene, at its peak."
    )
    changed: float = Field(
        0.1, ge=0, le=0.5, description="Share of genes given each kind of effect."
    )
    dropout: float = Field(
        0.0, ge=0, le=0.9, description="Share of subjects who leave before the last visit."
    )
    variability: float = Field(
        0.4,
        gt=0,
        le=3,
        description="A typical gene's biological standard deviation in log2, without a pilot.",
    )
    subject_share: float = Field(
        0.35,
        ge=0,
        le=0.95,
        description="Share of biological variance that lasts in a subject, without a pilot.",
    )
    cage_size: int = Field(
        1,
        ge=1,
        le=MOST_SUBJECTS,
        description="Subjects of one group that share a cage, a litter or a tank.",
    )
    cage_share: float = Field(
        0.15,
        ge=0,
        le=0.95,
        description="With cages: the share of biological variance that cage mates have in common.",
    )
    randomised: bool = Field(
        False,
        description="The groups are alike at the first visit, and are compared adjusted for it.",
    )
    seed: int = Field(1, ge=0, le=2**31 - 1, description="Seed of all random draws.")


class SimulationSettings(PlanSettings):
    """A study with known truth. The defaults are the demo study."""

    genes: int = Field(5000, ge=10, le=200_000, description="Number of genes.")
    subjects: int = Field(6, ge=2, le=MOST_SUBJECTS, description="Subjects in each group.")
    groups: int = Field(TYPICAL_GROUPS, ge=1, le=20, description="Number of groups.")
    times: Times = Field(TYPICAL_TIMES, description="The visit times, separated by commas.")
    missed: float = Field(
        0.05, ge=0, le=0.9, description="Share of the visits after the first that are missed."
    )
    jitter: float = Field(
        0.0,
        ge=0,
        le=1,
        description="How far visits stray from the schedule; 1 is up to halfway to the next.",
    )
    covariates: int = Field(
        1, ge=0, le=20, description="Number of covariates: sex, age, batch, then numeric ones."
    )
    shape: Literal["mixed", "linear", "random"] = Field(
        "mixed",
        description="Responses of several shapes, straight lines, or differences drawn from a "
        "normal distribution whose standard deviation is the effect size.",
    )
    effect_spread: float = Field(
        0.4, ge=0, le=1, description="Standard deviation of the effect sizes' logarithms."
    )
    separate_effects: bool = Field(
        False, description="Centre interactions, so that they cause no group or time effect."
    )
    depth: float = Field(
        TYPICAL_DEPTH, ge=0.1, le=1e5, description="Reads of the median gene in a sample."
    )
    serial_share: float = Field(
        0.2, ge=0, le=0.95, description="Share of the biological variance that fades over visits."
    )
    slope_share: float = Field(
        0.0, ge=0, le=0.95, description="Share of the biological variance in subjects' own trends."
    )
    outliers: int = Field(
        0, ge=0, le=100, description="Number of samples with three times the usual noise."
    )

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not self.times:
            raise ValueError("times needs at least two visits, such as 0,2,6,24")
        if self.subject_share + self.serial_share + self.slope_share >= 1:
            raise ValueError("the subject, serial and slope shares must add up to less than 1")
        if self.subjects <= self.cage_size and self.groups > 1:
            raise ValueError(
                f"{self.subjects} subjects would fill only one cage of {self.cage_size}, and a "
                "group needs two; use more subjects, or a smaller cage size"
            )
        if self.randomised and self.groups == 1:
            raise ValueError("a randomised study needs at least two groups")
        size = self.genes * self.subjects * self.groups * len(self.times)
        if size > _MOST_COUNTS:
            raise ValueError(
                f"this study would have {size:,} counts, and the limit is {_MOST_COUNTS:,}; "
                "use fewer genes, subjects or visits"
            )
        return self


class PowerSettings(PlanSettings):
    """How many subjects a study needs."""

    subjects: SubjectCounts = Field(
        ("3", "5", "8", "12", "20"),
        description="Numbers of subjects in each group to try, separated by commas. With cages, "
        "those that fill only one are left out.",
    )
    groups: int | None = Field(
        None, ge=1, le=20, description="Number of groups. Default: the pilot's, or 2."
    )
    times: Times = Field(
        (),
        description="The planned visit times, separated by commas. Default: the pilot's, or "
        + ",".join(TYPICAL_TIMES)
        + ".",
    )
    missed: float = Field(
        0.0, ge=0, le=0.9, description="Share of the visits after the first that are missed."
    )
    changed: float = Field(
        0.1, ge=0.01, le=0.5, description="Share of genes given each kind of effect."
    )
    depth: float | None = Field(
        None,
        ge=5,
        le=1e5,
        description="Reads of the median expressed gene in a sample. Default: the pilot's, or "
        f"{TYPICAL_DEPTH:.0f}.",
    )
    fdr: float = Field(0.05, gt=0, lt=1, description="False discovery rate to allow.")
    simulations: int = Field(
        10, ge=2, le=1000, description="Studies to simulate for each number of subjects."
    )
    genes: int = Field(2000, ge=200, le=60_000, description="Genes in each simulated study.")
    threads: int | None = Field(
        None, ge=1, le=1024, description="Threads to use. Default: every core allowed."
    )
