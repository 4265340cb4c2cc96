"""From inputs and `split_by` to `Parts`."""

from collections.abc import Iterable
from dataclasses import replace

from kairoseq.api.analysing import analyse
from kairoseq.api.parts import Parts
from kairoseq.api.provenance import provenance_of
from kairoseq.api.result import Result
from kairoseq.dataset import Dataset
from kairoseq.design.naming import file_stem, unused_name
from kairoseq.errors import InputError, listing
from kairoseq.layout import build_layout
from kairoseq.progress import Callback, Progress, as_progress
from kairoseq.reading import CountsInput, SheetInput, read_parts, subset_of
from kairoseq.reading import Parts as Studies
from kairoseq.settings import AnalysisSettings, ProfileSettings, RunSettings
from kairoseq.settings.inputs import Inputs


def analyse_parts(
    counts: CountsInput,
    samples: SheetInput | None,
    settings: RunSettings | ProfileSettings,
    progress: Callback | Progress | None = None,
    *,
    inputs: Inputs | None = None,
) -> Parts:
    """Read a study once, and analyse each value of `settings.split_by` by itself."""
    from kairoseq.analyses.splitting import adjusted_across, analyse_each

    settings, stages, column = settings.resolved(), as_progress(progress), settings.split_by or ""
    studies = read_parts(
        counts,
        samples,
        settings,
        column,
        values_are_counts=settings.values_are_counts,
        progress=stages,
    )
    settings, notes = settled_for_all(studies, settings)
    datasets = {value: study for value, study in studies.items() if isinstance(study, Dataset)}

    def analyse_part(value: str, threads: int, progress: Progress) -> Result:
        own = part_settings(settings, value)
        return analyse(datasets[value], own, progress, inputs=inputs, threads=threads)

    outcomes = {
        **studies,
        **analyse_each(analyse_part, list(datasets), settings.thread_count, stages),
    }
    failures = {value: each for value, each in outcomes.items() if isinstance(each, InputError)}
    results = {value: each for value, each in outcomes.items() if isinstance(each, Result)}
    if not results:
        raise _all_failed(failures)
    dataset = datasets[next(iter(results))]
    proportions, left_out = proportions_of(studies, settings, stages, inputs)
    return Parts(
        settings=settings,
        parts=adjusted_across(results, settings.adjust or "bh"),
        failures={value: " ".join(error.problems) for value, error in failures.items()},
        folders={value: f"parts/{name}" for value, name in part_names(list(results)).items()},
        proportions=proportions,
        warnings=notes + left_out,
        provenance=provenance_of(dataset, settings, inputs, stages.timings, given_design=False),
    )


def proportions_of(
    studies: Studies,
    settings: RunSettings | ProfileSettings,
    progress: Progress,
    inputs: Inputs | None,
) -> tuple[Result | None, tuple[str, ...]]:
    """The analysis of the cell types' shares, or a note on why cell types have none."""
    if not (studies.proportions and studies.pooled):
        return None, ()
    try:
        return _proportions(studies.proportions, studies.pooled, settings, progress, inputs), ()
    except InputError as error:
        return None, (f"The cell types' proportions were not tested. {' '.join(error.problems)}",)


def _proportions(
    numbers: Dataset,
    pooled: Dataset,
    settings: RunSettings | ProfileSettings,
    progress: Progress,
    inputs: Inputs | None,
) -> Result:
    """Its settings are the whole study's, which are what repeats it."""
    from kairoseq.analyses.proportions import analyse_proportions

    if isinstance(settings, ProfileSettings):
        shared = settings.model_dump(include=set(AnalysisSettings.model_fields))
        settings = RunSettings(**shared).without_ignored()
    with progress.stage("Testing the proportions") as stage:
        results = analyse_proportions(
            numbers, pooled, settings, Progress(lambda _: stage.heartbeat())
        )
    provenance = provenance_of(pooled, settings, inputs, progress.timings, given_design=False)
    return Result(**vars(replace(results, provenance=provenance)))


def settled_for_all(
    studies: Studies, settings: RunSettings | ProfileSettings
) -> tuple[RunSettings | ProfileSettings, tuple[str, ...]]:
    """Whether an id in several groups is one donor. A rare cell type alone could not tell."""
    pooled = studies.pooled
    if pooled is None:
        return settings, ()
    try:
        layout = build_layout(pooled, settings)
    except InputError as error:
        if error.choices:
            raise
        return settings, ()
    subject, groups = pooled.columns.subject, pooled.columns.group_columns
    if settings.subject_ids != "auto" or not subject or not groups:
        return settings, ()
    ids, individuals = pooled.samples[subject].nunique(), layout.samples["subject"].nunique()
    in_groups = len(pooled.samples.groupby([subject, *groups]))
    if ids == in_groups or individuals not in (ids, in_groups):
        return settings, ()
    answer = "shared" if individuals == ids else "per-group"
    meaning = "one individual" if individuals == ids else "several unrelated individuals"
    return settings.model_copy(update={"subject_ids": answer}), (
        f"Judged by all cells together, an id of '{subject}' that occurs in several groups is "
        f"{meaning} (--subject-ids={answer}).",
    )


def part_settings(
    settings: RunSettings | ProfileSettings, value: str
) -> RunSettings | ProfileSettings:
    """Those that analyse this part alone."""
    subset = (*settings.subset, subset_of(settings.split_by or "", value))
    return settings.model_copy(update={"split_by": None, "subset": subset})


def _all_failed(failures: dict[str, InputError]) -> InputError:
    by_reason: dict[str, list[str]] = {}
    for value, error in failures.items():
        by_reason.setdefault(" ".join(error.problems), []).append(value)
    first = next(iter(failures.values()))
    reasons = [f"In {listing(values)}: {reason}" for reason, values in by_reason.items()]
    problems = ("No part could be analysed.", *reasons[:8])
    return InputError(*problems, source=first.source, choices=first.choices)


def part_names(values: list[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """Names that differ even where letter case does not count."""
    folders, taken = {}, set(reserved)
    for value in values:
        stem = file_stem(value) if any(map(str.isalnum, value)) else "part"
        folders[value] = unused_name(stem, taken)
    return folders
