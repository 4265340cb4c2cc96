"""Options that name genes and gather them into sets."""

from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from kairoseq.settings.fields import Settings, _as_tuple


class GeneSettings(Settings):
    """What is known about the genes."""

    annotation: Path | None = Field(
        None, description="The genes' names: a table such as BioMart's, a GTF or a GFF3."
    )
    gene_sets: Annotated[tuple[Path, ...], BeforeValidator(_as_tuple)] = Field(
        (),
        description="Gene sets to test: a GMT file, as from MSigDB, Reactome or Enrichr, or a "
        "table of set and gene; may be repeated.",
    )
    min_set_size: int = Field(5, ge=1, description="Fewest tested genes that a set may have.")
    max_set_size: int = Field(2000, ge=1, description="Most tested genes that a set may have.")
