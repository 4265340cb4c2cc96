"""From inputs and options to a `Result`."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import pandas as pd

from kairoseq.api.provenance import provenance_of
from kairoseq.api.request import request_for
from kairoseq.api.result import Result
from kairoseq.arrays import Floats
from kairoseq.dataset import Dataset
from kairoseq.design import Design, design_from_matrices
from kairoseq.errors import InputError
from kairoseq.progress import Callback, Progress
from kairoseq.reading import CountsInput, SheetInput, read_dataset
from kairoseq.settings import AnalysisSettings, ProfileSettings, RunSettings, StudySettings
from kairoseq.settings.inputs import Inputs


def run(
    counts: CountsInput = None,
    samples: SheetInput | None = None,
    *,
    config: str | Path | None = None,
    out: str | Path | None = None,
    design: pd.DataFrame | Floats | None = None,
    contrasts: Mapping[str, pd.DataFrame | pd.Series | Floats] | None = None,
    progress: Callback | None = None,
    **options: Any,
) -> Result:
    """Test every gene for group, time and their interaction, with ready-made contrasts.

    `counts` is a path, several paths, a data frame (genes × samples) or an AnnData, and `samples`
    a path or a data frame. The options are those of `kairoseq run`, such as `subject="pig"`,
    `time="hours"`, `group="line"` and `min_lfc=1`; nothing is written unless `out` names a folder.
    Ready `design` and `contrasts` matrices replace the model that would be built from the sheet.
    `progress` is called with an `Update` at every step, and may raise `Cancelled`.
    """
    if (design is None) != (contrasts is None):
        raise InputError(
            "design= and contrasts= take ready matrices, and go together. For a comparison in "
            "your own level names, use contrast='NAME=EXPRESSION'."
        )
    request = request_for("run", counts, samples, config, out, options)
    stages = Progress(progress)
    dataset = read(request.counts, request.samples, request.settings, stages)
    given = None
    if design is not None and contrasts is not None:
        given = design_from_matrices(
            dataset, cast(RunSettings, request.settings), design, contrasts
        )
    result = analyse(dataset, request.settings, stages, inputs=request.files, design=given)
    return _saved(result, out, progress)


def profiles(
    counts: CountsInput = None,
    samples: SheetInput | None = None,
    *,
    config: str | Path | None = None,
    out: str | Path | None = None,
    progress: Callback | None = None,
    **options: Any,
) -> Result:
    """Find which genes follow which shape over time, and in which group.

    The inputs are those of `run`, and the options those of `kairoseq profiles`.
    """
    request = request_for("profiles", counts, samples, config, out, options)
    stages = Progress(progress)
    dataset = read(request.counts, request.samples, request.settings, stages)
    return _saved(analyse(dataset, request.settings, stages, inputs=request.files), out, progress)


def read(
    counts: CountsInput,
    samples: SheetInput | None,
    settings: StudySettings,
    progress: Callback | Progress | None = None,
) -> Dataset:
    """Read the inputs as the analysis that `settings` describes needs them."""
    are_counts = not isinstance(settings, AnalysisSettings) or settings.values_are_counts
    return read_dataset(
        counts, samples, settings, values_are_counts=are_counts, progress=_stages(progress)
    )


def analyse(
    dataset: Dataset,
    settings: RunSettings | ProfileSettings,
    progress: Callback | Progress | None = None,
    *,
    inputs: Inputs | None = None,
    design: Design | None = None,
) -> Result:
    """Analyse a study that has been read. `inputs` names its files, so that it can be repeated."""
    settings, stages = settings.resolved(), _stages(progress)
    from kairoseq.analyses import analyse_study  # loads Numba, which `check` has no need of

    results = analyse_study(dataset, settings, stages, design)
    provenance = provenance_of(
        dataset, results.settings, inputs, stages.timings, design is not None
    )
    return Result(**vars(replace(results, provenance=provenance)))


def _stages(progress: Callback | Progress | None) -> Progress:
    return progress if isinstance(progress, Progress) else Progress(progress)


def _saved(result: Result, out: str | Path | None, progress: Callback | None) -> Result:
    if out is not None:
        result.save(out, progress)
    return result
