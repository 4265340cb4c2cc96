"""From inputs and options to a `Result`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast

import pandas as pd

from kairoseq.api.analysing import analyse, read
from kairoseq.api.parts import Parts
from kairoseq.api.request import Request, request_for
from kairoseq.api.result import Result
from kairoseq.api.splitting import analyse_parts
from kairoseq.arrays import Floats
from kairoseq.dataset import Dataset
from kairoseq.design import Design, design_from_matrices
from kairoseq.errors import InputError
from kairoseq.progress import Callback, Progress
from kairoseq.reading import CountsInput, SheetInput
from kairoseq.settings import RunSettings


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
) -> Result | Parts:
    """Test every gene for group, time and their interaction, with ready-made contrasts.

    `counts` is a path, several paths, a data frame (genes × samples) or an AnnData, and `samples`
    a path or a data frame. The options are those of `kairoseq run`, such as `subject="pig"`,
    `time="hours"`, `group="line"` and `min_lfc=1`; nothing is written unless `out` names a folder.
    Ready `design` and `contrasts` matrices replace the model that would be built from the sheet.
    `progress` is called with an `Update` at every step, and may raise `Cancelled`.
    With `split_by`, the result is `Parts`.
    """
    if (design is None) != (contrasts is None):
        raise InputError(
            "design= and contrasts= take ready matrices, and go together. For a comparison in "
            "your own level names, use contrast='NAME=EXPRESSION'."
        )
    request = request_for("run", counts, samples, config, out, options)
    if design is None or contrasts is None:
        return carry_out(request, out, progress)
    settings = cast(RunSettings, request.settings)
    if settings.split_by:
        raise InputError("A ready design= fits one set of samples, so it cannot go with split_by=.")
    return carry_out(
        request,
        out,
        progress,
        lambda study: design_from_matrices(study, settings, design, contrasts),
    )


def profiles(
    counts: CountsInput = None,
    samples: SheetInput | None = None,
    *,
    config: str | Path | None = None,
    out: str | Path | None = None,
    progress: Callback | None = None,
    **options: Any,
) -> Result | Parts:
    """Find which genes follow which shape over time, and in which group.

    The inputs are those of `run`, and the options those of `kairoseq profiles`.
    """
    request = request_for("profiles", counts, samples, config, out, options)
    return carry_out(request, out, progress)


def carry_out(
    request: Request,
    out: str | Path | None,
    progress: Callback | None,
    design_for: Callable[[Dataset], Design] | None = None,
) -> Result | Parts:
    counts, samples, settings, stages = (
        request.counts,
        request.samples,
        request.settings,
        Progress(progress),
    )
    result: Result | Parts
    if settings.split_by:
        result = analyse_parts(counts, samples, settings, stages, inputs=request.files)
    else:
        dataset = read(counts, samples, settings, stages)
        design = design_for(dataset) if design_for else None
        result = analyse(dataset, settings, stages, inputs=request.files, design=design)
    if out is not None:
        result.save(out, progress)
    return result
