"""Options of the filter and of normalisation."""

from typing import Literal

from pydantic import Field

from kairoseq.settings.fields import Settings

Normalisation = Literal["tmm", "upper-quartile", "median-ratio", "none"]


class AssaySettings(Settings):
    normalise: Normalisation | None = Field(
        None, description="Library-size normalisation. Default: tmm; upper-quartile for rmrnaseq."
    )
    renormalise: bool = Field(
        True,
        description="For the default method, correct the library sizes by the genes that hold "
        "still, in case most changes go one way.",
    )
    filter: Literal["expression", "none"] = Field(
        "expression", description="Leave out genes with too few reads to test."
    )
    min_count: float = Field(
        10, ge=0, description="Reads, at the median depth, with which a gene counts as expressed."
    )
    min_samples: int | None = Field(
        None,
        ge=1,
        description="Samples in which a gene must be expressed. Default: about the size of the "
        "smallest group at one visit.",
    )
    min_total_count: float = Field(15, ge=0, description="Reads that a gene must have in all.")
    keep_failed: bool = Field(
        False,
        description="Keep libraries that have under a tenth of the median depth and miss most "
        "genes. The default method leaves them out.",
    )

    @property
    def published(self) -> bool:
        """The method is a published one, which none of our own corrections may touch."""
        return getattr(self, "method", None) != "moderated"
