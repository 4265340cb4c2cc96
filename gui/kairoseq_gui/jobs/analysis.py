"""The long computations, by the same calls as the command line makes."""

from pathlib import Path
from typing import TYPE_CHECKING

from kairoseq.progress import Callback, Progress
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.settings.inputs import Inputs
from kairoseq.settings.planning import PowerSettings

if TYPE_CHECKING:
    import pandas as pd

    from kairoseq import Parts, Result


def warm_up(progress: Callback) -> None:
    import kairoseq.api
    import kairoseq.engines.gls  # noqa: F401
    from kairoseq.kernels.warm import prepare_kernels

    prepare_kernels(Progress(progress))


def analyse(
    inputs: Inputs, settings: RunSettings | ProfileSettings, progress: Callback
) -> "Result | Parts":
    from kairoseq import api

    stages = Progress(progress)
    if settings.split_by:
        counts = inputs.counts or None
        return api.analyse_parts(counts, inputs.samples, settings, stages, inputs=inputs)
    dataset = api.read(inputs.counts or None, inputs.samples, settings, stages)
    return api.analyse(dataset, settings, stages, inputs=inputs)


def power(
    settings: PowerSettings, pilot: "Result | Path | None", progress: Callback
) -> "pd.DataFrame":
    import kairoseq

    return kairoseq.power(pilot=pilot, progress=progress, **settings.model_dump(exclude_unset=True))
