"""The life of a `kairoseq` process: a quick start, signals, and every failure's exit status."""

import atexit
import errno
import os
import signal
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from typing import NoReturn

from kairoseq.cli import memory
from kairoseq.cli.terminal import cancellation, tell
from kairoseq.errors import InputError
from kairoseq.progress import Cancelled
from kairoseq.version import __version__

DONE, BUG, MENDABLE = 0, 1, 2
_SIGNALLED = 128  # plus the signal's number, as in a shell
OUT_OF_MEMORY = _SIGNALLED + 9  # that of a job killed for its memory, which schedulers retry

_signals_received: list[int] = []


def main() -> NoReturn:
    arguments = sys.argv[1:]
    if os.name == "nt":  # whose shells leave that to the program
        arguments = with_wildcards_expanded(arguments)
    if arguments[:1] != ["gui"]:  # a window lives long, and Qt's loop passes no exceptions on
        _start_lean()
        _cancel_on_signals()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace", line_buffering=True)
    status = execute(arguments)
    # Tidy up as usual, but leave freeing the libraries' objects one by one to the system.
    atexit._run_exitfuncs()
    os._exit(status)


def execute(arguments: Sequence[str]) -> int:
    """Run one command, and give its exit status."""
    try:
        from kairoseq.cli.app import dispatch

        dispatch(arguments)
    except (KeyboardInterrupt, Exception) as error:
        return _explain(error)
    return DONE


def with_wildcards_expanded(arguments: Sequence[str]) -> list[str]:
    """As a POSIX shell does it: a word that matches no file stays as it is."""
    from glob import glob

    def matches(word: str) -> list[str]:
        is_pattern = not word.startswith("-") and ("*" in word or "?" in word)
        return sorted(glob(word.replace("[", "[[]"))) if is_pattern else []  # noqa: PTH207

    return [name for word in arguments for name in matches(word) or [word]]


def _start_lean() -> None:
    # Set before NumPy loads, this spares BLAS starting threads that we would not let it use.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # Else pydantic reads the metadata of every installed package, in search of plugins.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "__all__"
    memory.free_lazily()


def _cancel_on_signals() -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)


def _interrupt(number: int, _: object) -> NoReturn:
    _signals_received.append(number)
    # Compiled libraries may swallow the exception, or turn it into another; the flag remains.
    cancellation.set()
    raise KeyboardInterrupt


def _explain(error: BaseException) -> int:
    if isinstance(error, KeyboardInterrupt | Cancelled) or cancellation.is_set():
        tell("Cancelled.")
        return _SIGNALLED + next(iter(_signals_received), signal.SIGINT)
    if isinstance(error, InputError):
        tell("\n".join(f"Error: {problem}" for problem in error.problems))
        return MENDABLE
    if memory.ran_out(error):
        tell(
            "Error: there is not enough memory for this analysis. Allow it more, or use fewer "
            "--threads. Nothing was written."
        )
        return OUT_OF_MEMORY
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        tell("Error: the disk is full. Free some space and try again.")
        return MENDABLE
    import traceback

    tell("".join(traceback.format_exception(error)))
    tell(f"This is a bug in kairoseq {__version__}. Please report it, with the lines above.")
    return BUG
