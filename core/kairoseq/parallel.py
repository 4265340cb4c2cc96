"""Threads for kernels that release the GIL. Numba's own pool is unsafe under several callers."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")

_worker = threading.local()


def in_order(
    work: Callable[[Item], Output], items: Iterable[Item], threads: int
) -> Iterator[Output]:
    """Yield `work(item)` in order, running little ahead, to save memory and cancel quickly."""
    if threads == 1:
        yield from map(work, items)
        return
    abandoned = threading.Event()
    # A pool inside a pool's worker stops with either.
    reasons = (*getattr(_worker, "reasons_to_stop", ()), abandoned)
    with ThreadPoolExecutor(
        threads, initializer=setattr, initargs=(_worker, "reasons_to_stop", reasons)
    ) as pool:
        running: deque[Future[Output]] = deque()
        try:
            for item in items:
                running.append(pool.submit(work, item))
                if len(running) > threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            abandoned.set()
            for future in running:
                future.cancel()


def checkpoint() -> None:
    """Call this between the steps of long work. It ends a worker whose result nobody awaits."""
    if any(reason.is_set() for reason in getattr(_worker, "reasons_to_stop", ())):
        raise CancelledError


def chunks(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]
