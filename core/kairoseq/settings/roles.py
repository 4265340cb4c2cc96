"""Options that say what the sample sheet's columns mean."""

from typing import Literal

from pydantic import Field

from kairoseq.settings.fields import COLUMN, CommaList, Settings, Texts


class RoleSettings(Settings):
    subject: str | None = Field(
        None, description="Column that says whom each sample came from.", json_schema_extra=COLUMN
    )
    time: str | None = Field(
        None, description="Column with each sample's time or visit.", json_schema_extra=COLUMN
    )
    group: Texts = Field(
        (),
        description="Column with the groups to compare; repeat it for crossed factors, such as "
        "genotype and diet.",
        json_schema_extra=COLUMN,
    )
    trait: str | None = Field(
        None,
        description="Column with a measurement of interest, such as a titre, a dose or a score.",
        json_schema_extra=COLUMN,
    )
    nested_in: str | None = Field(
        None,
        description="Column with what the subjects share: cage, litter, tank, family or site.",
        json_schema_extra=COLUMN,
    )
    covariate: Texts = Field(
        (), description="Column to adjust for; may be repeated.", json_schema_extra=COLUMN
    )
    categorical: Texts = Field(
        (),
        description="Covariate whose numbers are labels, such as batch 1, 2, 3; may be repeated.",
        json_schema_extra=COLUMN,
    )
    numeric: Texts = Field(
        (),
        description="Covariate whose numbers are a measurement, fitted as a slope even if they "
        "are a few whole numbers; may be repeated.",
        json_schema_extra=COLUMN,
    )
    reference: str | None = Field(
        None,
        description="Group that the others are compared with; with several factors, their levels "
        "separated by commas. Default: one named like a control, or else the first in "
        "alphabetical order.",
    )
    time_order: CommaList = Field(
        (), description="The visits from first to last, separated by commas."
    )
    subject_ids: Literal["auto", "shared", "per-group"] = Field(
        "auto",
        description="Whether a subject id that occurs in several groups is one individual (shared) "
        "or numbering restarts in each group (per-group). Auto: shared if samples with one id "
        "resemble each other.",
    )
    as_is: Texts = Field(
        (),
        description="Column to take just as it is, without questions: labels as they are spelt, "
        "times exactly, in the role that it was given or in none; may be repeated.",
        json_schema_extra=COLUMN,
    )
