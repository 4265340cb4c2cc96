"""Options that say how the files are read."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from kairoseq.settings.fields import COLUMN, Settings, Texts


class FileSettings(Settings):
    sample_column: str | None = Field(
        None,
        description="Column with the sample ids. Default: the one that matches the counts.",
        json_schema_extra=COLUMN,
    )
    subset: Texts = Field(
        (),
        description="Keep only the samples with one of these values in a column, as in "
        "tissue=liver,muscle; may be repeated.",
    )
    exclude: Texts = Field(
        (),
        description="Sample or subject to leave out, or values of a column, as in batch=3; may "
        "be repeated.",
    )
    sum_runs_by: str | None = Field(
        None,
        description="Column whose value is shared by the sequencing runs of one sample, which are "
        "added up. Default: add up those that differ only by counting noise. To add up none, "
        "name the column of sample ids.",
        json_schema_extra=COLUMN,
    )
    gene_id_column: str | None = Field(
        None,
        description="Column of the counts with the gene ids, by name or number. Default: the "
        "first that holds ids.",
    )
    layer: str | None = Field(
        None,
        description="Where an AnnData has its values: X, raw or a layer's name. Default: wherever "
        "it has counts.",
    )
    pseudobulk: bool = Field(
        False, description="The input holds single cells: add them up for each sample."
    )
    min_cells: int = Field(
        10, ge=1, description="With --pseudobulk, leave out a sample that has fewer cells."
    )
    tx2gene: Path | None = Field(
        None, description="Transcript-to-gene table, for salmon and kallisto files."
    )
    strand: Literal["auto", "unstranded", "forward", "reverse"] = Field(
        "auto", description="Which column of STAR's gene counts to use."
    )
