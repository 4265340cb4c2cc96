"""From inputs and `split_by` to `Parts`."""

from itertools import count

from kairoseq.api.analysing import analyse
from kairoseq.api.parts import Parts
from kairoseq.api.provenance import provenance_of
from kairoseq.api.result import Result
from kairoseq.dataset import Dataset
from kairoseq.design.naming import file_stem
from kairoseq.errors import InputError, listing
from kairoseq.progress import Callback, Progress, as_progress
from kairoseq.reading import CountsInput, SheetInput, read_parts, subset_of
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.settings.inputs import Inputs

MOST_PARTS = 200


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
    if len(studies) > MOST_PARTS:
        raise InputError(
            f"'{column}' has {len(studies):,} values, and --split-by takes up to {MOST_PARTS}. "
            "Name a column such as tissue or cell type."
        )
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
    return Parts(
        settings=settings,
        parts=adjusted_across(results, settings.adjust or "bh"),
        failures={value: " ".join(error.problems) for value, error in failures.items()},
        folders=_folders(list(results)),
        provenance=provenance_of(dataset, settings, inputs, stages.timings, given_design=False),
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


def _folders(values: list[str]) -> dict[str, str]:
    """Names that differ even where letter case does not count."""
    folders, taken = {}, set()
    for value in values:
        stem = file_stem(value) if any(map(str.isalnum, value)) else "part"
        names = (f"{stem}_{copy}" if copy > 1 else stem for copy in count(1))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        folders[value] = f"parts/{name}"
    return folders
