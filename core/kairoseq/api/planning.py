"""Simulated studies, and the power of a planned one."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from threadpoolctl import threadpool_limits

from kairoseq.api.loading import load
from kairoseq.errors import InputError
from kairoseq.parts import PartResults
from kairoseq.progress import Callback, Progress
from kairoseq.results import Results
from kairoseq.settings.inputs import Inputs
from kairoseq.settings.planning import PowerSettings, SimulationSettings
from kairoseq.settings.validation import validated
from kairoseq.storage.tsv import write_tsv

if TYPE_CHECKING:
    from kairoseq.planning import SimulatedStudy


def simulate(**options: Any) -> "SimulatedStudy":
    """A study with known truth: `counts`, `samples`, `truth`, and the `options` that analyse it."""
    from kairoseq.planning import simulate_study

    return simulate_study(validated(SimulationSettings, options))


def save_study(study: "SimulatedStudy", folder: Path) -> Inputs:
    """Write counts.tsv, samples.tsv and truth.tsv into a folder that the caller looks after."""
    folder.mkdir(parents=True, exist_ok=True)
    inputs = study_files(folder)
    for table, path in zip((study.counts.reset_index(), study.samples), inputs.paths, strict=True):
        write_tsv(table, path)
    write_tsv(study.truth, folder / "truth.tsv")
    return inputs


def study_files(folder: Path) -> Inputs:
    return Inputs((folder / "counts.tsv",), folder / "samples.tsv")


def power(
    pilot: str | Path | Results | None = None, *, progress: Callback | None = None, **options: Any
) -> pd.DataFrame:
    """Power and achieved FDR for each test and number of subjects, by simulation.

    `pilot` is a result or its folder; without one, typical values are used.
    """
    from kairoseq.planning import estimate_power

    settings = validated(PowerSettings, options)
    results = load(pilot) if isinstance(pilot, str | Path) else pilot
    if isinstance(results, PartResults):
        example = next(iter(results.folders.values()))
        raise InputError(f"This result was split. Give one part as the pilot, such as {example}.")
    with threadpool_limits(1, user_api="blas"):
        return estimate_power(settings, Progress(progress), results)
