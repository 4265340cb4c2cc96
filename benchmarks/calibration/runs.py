"""Which answers are wanted, and keeping them on disk so that each is computed once."""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from math import ceil
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.calibration.cache import CACHE, kept
from benchmarks.calibration.methods import DEFAULT, Answer, answer
from benchmarks.calibration.truths import TRUTHS, generator
from kairoseq.errors import InputError
from kairoseq.planning import SimulatedStudy

# Few discoveries make a noisy FDP, so small studies get more data sets. So do real ones, whose
# genes rise and fall together.
_OUR_DATA_SETS = {3: 60, 4: 60, 5: 36, 10: 20, 12: 40, 19: 20, 20: 12}
# Here the interaction finds about three genes, so that one data set's FDP is either 0 or large.
_SPARSEST_CELL, _ITS_DATA_SETS = ("irregular", 3), 600
_PEER_DATA_SETS = {"voom": 12, "voomLmFit": 6, "lmerTest": 4}


@dataclass(frozen=True)
class DataSet:
    seeds: str
    truth: str
    subjects: int
    number: int
    methods: tuple[str, ...]

    def path(self, method: str) -> Path:
        name = f"{self.truth}-{self.subjects}-{self.number}.pickle"
        return CACHE / self.seeds / method / name


def usual_count(method: str, truth: str, subjects: int) -> int:
    if method == DEFAULT and (truth, subjects) == _SPARSEST_CELL:
        return _ITS_DATA_SETS
    count = _PEER_DATA_SETS.get(method, _OUR_DATA_SETS[subjects])
    if method == "rmrnaseq":  # it is compared on the same data sets, which takes fewer
        count //= 2
    return 2 * count if TRUTHS[truth].real and method != "lmerTest" else count


def data_sets(
    seeds: str,
    truths: Iterable[str],
    sizes: list[int] | None,
    methods: list[str],
    count: int | None,
    scale: float,
) -> list[DataSet]:
    """In rounds over all the cells, so that a run cut short has covered them evenly."""
    wanted = []
    for truth in truths:
        for subjects in TRUTHS[truth].sizes:
            if sizes and subjects not in sizes:
                continue
            counts = {m: count or ceil(scale * usual_count(m, truth, subjects)) for m in methods}
            most = max(counts.values())
            for number in range(most):
                due = tuple(method for method in methods if number < counts[method])
                wanted.append((number / most, DataSet(seeds, truth, subjects, number, due)))
    return [data_set for _, data_set in sorted(wanted, key=lambda pair: pair[0])]


def answers(
    wanted: list[DataSet], redo: list[str], cached_only: bool, jobs: int
) -> Iterator[tuple[DataSet, dict[str, Answer]]]:
    work = partial(_answers_to, redo=redo, cached_only=cached_only)
    with ProcessPoolExecutor(jobs, initializer=threadpool_limits, initargs=(1,)) as pool:
        for done, pair in enumerate(zip(wanted, pool.map(work, wanted), strict=True), 1):
            if done % 50 == 0:
                print(f"{done} of {len(wanted)} data sets", file=sys.stderr)
            yield pair


def _answers_to(data_set: DataSet, redo: list[str], cached_only: bool) -> dict[str, Answer]:
    @cache
    def study() -> SimulatedStudy:
        rng = generator(data_set.seeds, data_set.truth, data_set.subjects, data_set.number)
        return TRUTHS[data_set.truth].draw(data_set.subjects, rng)

    def ask(method: str) -> Answer:
        return answer(method, study())

    found = {}
    for method in data_set.methods:
        path = data_set.path(method)
        in_development = method == DEFAULT and data_set.seeds == "development"
        work = None if cached_only else partial(ask, method)
        try:
            if answered := kept(path, work, method in redo or in_development):
                found[method] = answered
        except InputError as refusal:
            print(f"{method} refused {path.stem}: {refusal}", file=sys.stderr)
    if len({each.checksum for each in found.values()}) > 1:
        raise RuntimeError(f"The data sets have changed since they were cached. Delete {CACHE}.")
    return found
