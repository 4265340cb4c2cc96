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
