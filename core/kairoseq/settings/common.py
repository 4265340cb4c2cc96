"""Options that every analysis shares."""

import os
from typing import Any, Literal, Self

from pydantic import Field

from kairoseq.settings.assay import AssaySettings
from kairoseq.settings.fields import COLUMN
from kairoseq.settings.files import FileSettings
from kairoseq.settings.genes import GeneSettings
from kairoseq.settings.roles import RoleSettings

Adjustment = Literal["bh", "storey"]


# The fields of the last base come first.
class StudySettings(GeneSettings, FileSettings, RoleSettings):
    """How to read a study."""


class AnalysisSettings(AssaySettings, StudySettings):
    """What `run` and `profiles` have in common. None stands for the method's own default."""

    family: Literal["negative-binomial", "gaussian"] = Field(
        "negative-binomial",
        description="Counts, or values that are already normalised and on a log scale.",
    )
    min_obs: int | None = Field(
        None,
        ge=1,
        description="For gaussian values, the fewest that a tested feature must have. "
        "Default: 6, or all samples if fewer.",
    )
    split_by: str | None = Field(
        None,
        description="Column such as tissue or cell type, for one analysis of each of its values.",
        json_schema_extra=COLUMN,
    )
    adjust: Adjustment | None = Field(
        None, description="Multiple-testing adjustment. Default: bh; storey for rmrnaseq."
    )
    fdr: float = Field(0.05, gt=0, lt=1, description="False discovery rate to allow.")
    bootstraps: int = Field(100, ge=10, le=10_000, description="Number of bootstrap replicates.")
    seed: int = Field(1, ge=0, le=2**31 - 1, description="Seed of all random draws.")
    threads: int | None = Field(
        None, ge=1, le=1024, description="Threads to use. Default: every core allowed."
    )
    clusters: int | None = Field(
        None, ge=1, le=50, description="Number of gene clusters. Default: chosen from the data."
    )
    report: Literal["html", "pdf", "both", "none"] = Field(
        "html", description="Which reports to write."
    )
    xlsx: bool = Field(False, description="Also write the result tables as one Excel workbook.")

    @property
    def values_are_counts(self) -> bool:
        return self.family == "negative-binomial"

    def method_defaults(self) -> dict[str, Any]:
        return {"normalise": "tmm" if self.values_are_counts else "none", "adjust": "bh"}

    def resolved(self) -> Self:
        """These settings, with the method's defaults filled in."""
        defaults = self.method_defaults()
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return self.model_copy(update=unset)

    @property
    def renormalises(self) -> bool:
        ours = getattr(self, "method", None) == "moderated"
        return ours and self.renormalise and self.normalise != "none"

    @property
    def thread_count(self) -> int:
        if self.threads:
            return self.threads
        if hasattr(os, "sched_getaffinity"):
            return len(os.sched_getaffinity(0))
        return os.cpu_count() or 1
