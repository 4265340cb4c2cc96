"""The loop of a child process, and the messages that it exchanges with the window."""

import os
import signal
import threading
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from multiprocessing import parent_process
from time import monotonic
from typing import TYPE_CHECKING, Any

from kairoseq.errors import Choice, InputError, Source
from kairoseq.progress import Cancelled, NullPreview, Update

if TYPE_CHECKING:
    from ctypes import c_bool
    from multiprocessing.connection import Connection

TICK_SECONDS = 0.08
PREVIEW_SHARE = 0.05  # of a run's time, at most, goes to computing previews


@dataclass(frozen=True)
class Resident:
    """A large argument that the child keeps, so that it crosses the pipe only once."""

    value: Any = None  # None: the one that was sent before


@dataclass(frozen=True)
class Request:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    reports_progress: bool


@dataclass(frozen=True)
class Tick:
    stage: str
    done: int
    total: int
    seconds_left: float | None
    previews: Mapping[str, NullPreview] | None


@dataclass(frozen=True)
class Failure:
    problems: tuple[str, ...]
    source: Source = "settings"
    details: str | None = None  # the traceback of an error that the user cannot mend
    choices: tuple[Choice, ...] = ()


class Reporter:
    """The engine's progress callback: forwards some updates, and raises when asked to stop."""

    def __init__(self, send: Callable[[Tick], object], stop: "c_bool") -> None:
        self._send, self._stop = send, stop
        self._next_tick = self._next_preview = 0.0

    def __call__(self, update: Update) -> None:
        if self._stop.value:
            raise Cancelled
        started = monotonic()
        if 0 < update.done < update.total and started < self._next_tick:
            return
        previews = None
        if update.preview and (started >= self._next_preview or update.done == update.total):
            previews = dict(update.preview())
            self._next_preview = started + (monotonic() - started) / PREVIEW_SHARE
        self._send(Tick(update.stage, update.done, update.total, update.seconds_left, previews))
        self._next_tick = started + TICK_SECONDS


def serve(pipe: "Connection", stop: "c_bool") -> None:
    """Answer each request with any number of `Tick`s, then its value or a `Failure`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C in a terminal is the window's to handle
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the engine runs threads of its own
    kept = None
    while True:
        try:
            request: Request = pipe.recv()
        except EOFError:
            return
        for argument in request.arguments:
            if isinstance(argument, Resident) and argument.value is not None:
                kept = argument.value
        arguments = [kept if isinstance(each, Resident) else each for each in request.arguments]
        keywords = {"progress": Reporter(pipe.send, stop)} if request.reports_progress else {}
        try:
            pipe.send(request.function(*arguments, **keywords))
        except Cancelled:
            pipe.send(Failure(("Cancelled.",)))
        except InputError as error:
            pipe.send(Failure(error.problems, error.source, choices=error.choices))
        except MemoryError:
            pipe.send(Failure(("The computer ran out of memory. Close other programs.",)))
        except Exception as error:
            pipe.send(Failure((f"Unexpected error: {error}",), details=traceback.format_exc()))


def _exit_with_parent() -> None:
    parent = parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
