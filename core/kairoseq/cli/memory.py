"""The command's use of memory, and what it does under a cap."""

import ctypes
import gc
import mmap
import sys
from importlib import import_module

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h
_LEAST_ADDRESS_SPACE = 540 << 20  # the libraries map this much before any data
_ROOM_TO_WORK = 256 << 20  # more than any one library or thread asks for


def free_lazily() -> None:
    # Imports make objects by the hundred thousand and free none: collecting them is time lost.
    gc.set_threshold(700_000)
    if sys.platform == "linux":
        # glibc hands a freed array back to the system, and the next one faults its pages in anew.
        mallopt = getattr(ctypes.CDLL(None), "mallopt", lambda *_: 0)
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 128 << 20)


def load_blas_while_there_is_room() -> None:
    """Under `ulimit -v`, as on clusters, SciPy's OpenBLAS loops for ever if it loads too late."""
    if sys.platform == "linux":
        import resource

        cap, _ = resource.getrlimit(resource.RLIMIT_AS)
        if cap != resource.RLIM_INFINITY:
            if cap < _LEAST_ADDRESS_SPACE:
                raise MemoryError
            import_module("scipy.special")


def ran_out(error: BaseException) -> bool:
    """Libraries and threads that find no room raise errors of their own, so the system is asked."""
    if isinstance(error, MemoryError) or isinstance(error.__cause__, MemoryError):
        return True
    try:
        mmap.mmap(-1, _ROOM_TO_WORK).close()
    except (OSError, MemoryError):
        return True
    return False
