"""The two halves of an analysis, for callers that look at the study in between."""

from dataclasses import replace

from kairoseq.api.provenance import provenance_of
from kairoseq.api.result import Result
from kairoseq.dataset import Dataset
from kairoseq.design import Design
from kairoseq.progress import Callback, Progress, as_progress
from kairoseq.reading import CountsInput, SheetInput, read_dataset
from kairoseq.settings import AnalysisSettings, ProfileSettings, RunSettings, StudySettings
from kairoseq.settings.inputs import Inputs


def read(
    counts: CountsInput,
    samples: SheetInput | None,
    settings: StudySettings,
    progress: Callback | Progress | None = None,
) -> Dataset:
    """Read the inputs as the analysis that `settings` describes needs them."""
    are_counts = not isinstance(settings, AnalysisSettings) or settings.values_are_counts
    return read_dataset(
        counts, samples, settings, values_are_counts=are_counts, progress=as_progress(progress)
    )


def analyse(
    dataset: Dataset,
    settings: RunSettings | ProfileSettings,
    progress: Callback | Progress | None = None,
    *,
    inputs: Inputs | None = None,
    design: Design | None = None,
    threads: int | None = None,
) -> Result:
    """Analyse a study that has been read. `inputs` names its files, so that it can be repeated."""
    settings, stages = settings.resolved(), as_progress(progress)
    from kairoseq.analyses import analyse_study  # loads Numba, which `check` has no need of

    shared_out = settings.model_copy(update={"threads": threads or settings.threads})
    results = analyse_study(dataset, shared_out, stages, design)
    provenance = provenance_of(dataset, settings, inputs, stages.timings, design is not None)
    return Result(**vars(replace(results, settings=settings, provenance=provenance)))
