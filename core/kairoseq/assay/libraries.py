"""Libraries whose sequencing failed."""

from dataclasses import replace

import numpy as np

from kairoseq.arrays import Floats, Mask
from kairoseq.dataset import Dataset
from kairoseq.errors import InputError
from kairoseq.settings import AnalysisSettings
from kairoseq.words import in_words

_SHARE_OF_USUAL_DEPTH = 0.1
_READS_OF_A_USUAL_GENE = 10
_MOST_NAMED = 50


def without_failed_libraries(
    dataset: Dataset, settings: AnalysisSettings, may_leave_out: bool = True
) -> Dataset:
    """No weight can save a library that misses most genes: its zeros are wrong, not noisy."""
    if settings.keep_failed or settings.published or not settings.values_are_counts:
        return dataset
    totals = dataset.counts.sum(axis=0)
    failed = _failed(dataset.counts, totals)
    if not failed.any():
        return dataset
    named = zip(dataset.samples.index[failed], totals[failed], strict=True)
    names = in_words((f"{name} ({reads:,.0f} reads)" for name, reads in named), _MOST_NAMED)
    if not may_leave_out:
        raise InputError(
            f"Sequencing failed for {names}: most genes have no reads there. Leave it out of the "
            "sheet and the design matrix, or set keep_failed=True.",
            source="counts",
        )
    note = (
        f"Left out as failed: {names}. The median library has {np.median(totals):,.0f} reads, and "
        f"most of its genes have none in {'this one' if failed.sum() == 1 else 'these'}. To keep "
        "such libraries, use --keep-failed."
    )
    return replace(
        dataset,
        counts=dataset.counts[:, ~failed],
        samples=dataset.samples[~failed],
        cells=None if dataset.cells is None else dataset.cells[~failed],
        notes=(*dataset.notes, note),
    )


def _failed(counts: Floats, totals: Floats) -> Mask:
    failed = totals < _SHARE_OF_USUAL_DEPTH * np.median(totals)
    if failed.any():
        usual = counts[np.median(counts, axis=1) >= _READS_OF_A_USUAL_GENE]
        missed = np.count_nonzero(usual[:, failed] == 0, axis=0)
        failed[failed] = missed > len(usual) / 2
    return failed
