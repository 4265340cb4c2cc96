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
    group: str | None = Field(
        None, description="Column with the groups to compare.", json_schema_extra=COLUMN
    )
    covariate: Texts = Field(
        (), description="Column to adjust for; may be repeated.", json_schema_extra=COLUMN
    )
    categorical: Texts = Field(
        (),
        description="Covariate whose numbers are labels, such as batch 1, 2, 3; may be repeated.",
        json_schema_extra=COLUMN,
    )
    reference: str | None = Field(
        None,
        description="Group that the others are compared with. Default: one named like a control, "
        "or else the first in alphabetical order.",
    )
    time_order: CommaList = Field(
        (), description="The visits from first to last, separated by commas."
    )
    subject_ids: Literal["auto", "shared", "per-group"] = Field(
        "auto",
        description="Whether a subject id that occurs in several groups is one individual (shared) "
        "or numbering restarts in each group (per-group). Auto: shared, unless the groups are "
        "genotypes, strains or sexes.",
    )
