"""Options that say how the files are read."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from kairoseq.settings.fields import COLUMN, Settings


class FileSettings(Settings):
    sample_column: str | None = Field(
        None,
        description="Column with the sample ids. Default: the one that matches the counts.",
        json_schema_extra=COLUMN,
    )
    tx2gene: Path | None = Field(
        None, description="Transcript-to-gene table, for salmon and kallisto files."
    )
    strand: Literal["auto", "unstranded", "forward", "reverse"] = Field(
        "auto", description="Which column of STAR's gene counts to use."
    )
