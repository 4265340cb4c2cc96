"""One analysis for each part of a study, side by side."""

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from dataclasses import replace
from threading import Event
from typing import TypeVar

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from kairoseq.errors import InputError
from kairoseq.parts import ACROSS_PARTS
from kairoseq.progress import Cancelled, Progress
from kairoseq.results import Results
from kairoseq.settings.common import Adjustment
from kairoseq.stats.fdr import adjust

_SECONDS_BETWEEN_HEARTBEATS = 0.1
SomeResults = TypeVar("SomeResults", bound=Results)


def analyse_each(
    analyse: Callable[[str, int, Progress], SomeResults],
    values: list[str],
    threads: int,
    progress: Progress,
) -> dict[str, SomeResults | InputError]:
    """`analyse(value, threads, progress)` for each value. A refusal stops only its own part."""
    at_once, stopped = max(min(threads, len(values)), 1), Event()

    def unless_stopped(_: object) -> None:
        if stopped.is_set():
            raise Cancelled

    def attempt(value: str) -> SomeResults | InputError:
        try:
            return analyse(value, threads // at_once, Progress(unless_stopped))
        except InputError as error:
            return error

    # BLAS has one limit for the process, which the first part to finish would otherwise lift.
    with (
        threadpool_limits(1, user_api="blas"),
        progress.stage("Analysing the parts", len(values)) as stage,
        ThreadPoolExecutor(at_once) as pool,
    ):
        futures = {value: pool.submit(attempt, value) for value in values}
        running = set(futures.values())
        try:
            while running:
                done, running = wait(running, _SECONDS_BETWEEN_HEARTBEATS, FIRST_COMPLETED)
                stage.advance(len([future.result() for future in done]))
        finally:
            stopped.set()
            pool.shutdown(cancel_futures=True)
    return {value: future.result() for value, future in futures.items()}


def adjusted_across(
    parts: Mapping[str, SomeResults], adjustment: Adjustment
) -> dict[str, SomeResults]:
    """The parts, with each question's p-values also adjusted as one list over all of them."""
    tests, contrasts = (
        _pooled({value: getattr(part, kind) for value, part in parts.items()}, adjustment)
        for kind in ("tests", "contrasts")
    )
    return {
        value: replace(part, tests=tests[value], contrasts=contrasts[value])
        for value, part in parts.items()
    }


def _pooled(
    tables: Mapping[str, Mapping[str, pd.DataFrame]], adjustment: Adjustment
) -> dict[str, dict[str, pd.DataFrame]]:
    widened = {
        value: {name: table.copy(deep=False) for name, table in own.items()}
        for value, own in tables.items()
    }
    for name in {name for own in tables.values() for name in own}:
        alike = [own[name] for own in widened.values() if name in own]
        adjusted = adjust(np.concatenate([table["P.Value"] for table in alike]), adjustment)
        ends = np.cumsum([len(table) for table in alike])
        for table, column in zip(alike, np.split(adjusted, ends[:-1]), strict=True):
            table[ACROSS_PARTS] = column
    return widened
