"""Tell cells from samples. Taken as replicates, a donor's cells give false genes."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.dataset import Dataset
from kairoseq.errors import Choice, InputError
from kairoseq.reading.refusal import lowered
from kairoseq.reading.runs import design_columns

_BARCODE = re.compile(r"[ACGT]{12}")
_MOST_READS_OF_A_CELL = 50_000
_MANY_AT_A_VISIT, _MANY_IN_A_CONDITION = 10, 20


def cells_refusal(source: str, finding: str, otherwise: str = "") -> InputError:
    return InputError(
        f"{source} seems to hold single cells: {finding}. Cells are not replicates. Give "
        f"--pseudobulk to add them up for each sample, and --split-by to keep cell types apart."
        f"{otherwise}",
        source="counts",
        choices=[Choice("Add up the cells of each sample", {"pseudobulk": True})],
    )


def sparse_as_cells(zeros: float, reads: float, names: Sequence[str]) -> str | None:
    """What shows it, from the share of zeros and a column's mean sum."""
    if reads < _MOST_READS_OF_A_CELL and zeros > 0.5:
        return f"{zeros:.0%} of its values are 0, and each has only about {reads:,.0f} reads"
    if reads < 4 * _MOST_READS_OF_A_CELL and all(map(_BARCODE.search, names[:100])):
        return f"they are named by barcodes, such as '{names[0]}'"
    return None


def check_sparse_columns(
    values: Floats, names: Sequence[str], design: pd.DataFrame, source: str
) -> None:
    """`design` holds the sheet's subjects, times and groups."""
    if len(names) < 5 * _MANY_IN_A_CONDITION:
        return
    conditions = len(design.drop_duplicates()) if design.size else 1
    if len(names) >= _MANY_IN_A_CONDITION * conditions:
        some = values[:, :: len(names) // 200 + 1]
        if finding := sparse_as_cells((some == 0).mean(), np.nansum(some) / some.shape[1], names):
            raise cells_refusal(source, finding)


def check_repeats(study: Dataset, ids: str, source: str) -> None:
    """Deeply sequenced cells look like samples, but for their number."""
    columns = study.columns
    many = _MANY_AT_A_VISIT if columns.time else 3 * _MANY_AT_A_VISIT
    if not columns.subject or len(study.samples) < 2 * many:
        return
    usual = study.samples.groupby(design_columns(columns)).size().median()
    if usual >= many:
        raise cells_refusal(
            source,
            f"each subject has about {usual:,.0f} samples in one condition",
            f" Only if those in {lowered(source)} are bulk samples, give --sum-runs-by='{ids}'.",
        )
