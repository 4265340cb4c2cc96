"""Compiled kernels on disk.

Numba's own cache cannot be read from a read-only folder, misses edits to the files that a kernel
calls into, and keeps an index that a cluster's different CPUs race to write. Here a kernel is one
file, named after everything that went into it.
"""

import pickle
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import llvmlite.binding
import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from kairoseq.cache_folders import private_folders
from kairoseq.kernels.fingerprint import fingerprint

_CONFIG: Any = numba.config  # filled from the NUMBA_* variables
# LLVM's names for families of CPUs, fastest first, with the features that a member must have.
_FAMILIES = {
    "x86-64-v3": ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe", "xsave"),
    "generic": (),
}


@cache
def portable_targets() -> list[str]:
    """The families that this CPU belongs to. It can run kernels built in for any of them."""
    features: dict[str, bool] = {}
    with suppress(RuntimeError):  # LLVM cannot list them on every platform
        features = llvmlite.binding.get_host_cpu_features()
    return [family for family, needs in _FAMILIES.items() if all(map(features.get, needs))]


class KernelCache(NullCache):
    """What a Numba dispatcher asks before it compiles, and tells afterwards."""

    def __init__(self, function: Any) -> None:
        self._function = function
        # Taken now, while the files are the ones that were imported.
        self._fingerprint = fingerprint(function.__module__)
        self._installed = Path(sys.modules[function.__module__].__file__ or "").parent

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        system, *cpu = context.codegen().magic_tuple()
        targets = [(system, *cpu)]
        if _CONFIG.CPU_NAME is None:
            targets += [(system, family, "") for family in portable_targets()]
        for folder in self._folders(writing=False):
            for target in targets:
                try:
                    stored = pickle.loads((folder / self._name(signature, target)).read_bytes())
                except (OSError, EOFError, pickle.UnpicklingError):
                    continue
                # Finished code needs only the runtime, not the compiler, which is slow to import.
                rtsys.initialize(context)
                return CompileResult._rebuild(context, *stored)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses, which hold in this process alone
            return
        name = self._name(signature, compiled.codegen.magic_tuple())
        stored = dumps(compiled._reduce())
        for folder in self._folders(writing=True):
            partial = folder / f"{uuid4().hex}.partial"
            try:
                folder.mkdir(parents=True, exist_ok=True)
                partial.write_bytes(stored)
                partial.replace(folder / name)
                return
            except OSError:
                with suppress(OSError):
                    partial.unlink()

    def _folders(self, writing: bool) -> Iterator[Path]:
        if _CONFIG.CACHE_DIR:
            yield Path(_CONFIG.CACHE_DIR, "kairoseq")
        if not (writing and getattr(sys, "frozen", False)):  # a signed bundle must not change
            yield self._installed / "__pycache__"
        yield from private_folders()

    def _name(self, signature: Any, target: tuple[str, ...]) -> str:
        function = self._function
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        versions = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__
        # macOS names its release in the target, and every release runs the same code.
        system = re.sub(r"(?<=darwin)[\d.]+", "", target[0])
        compiler = versions, (system, *target[1:]), _CONFIG.BOUNDSCHECK
        key = self._fingerprint, function.__qualname__, enclosed, signature, compiler
        return f"{function.__name__}-{sha256(repr(key).encode()).hexdigest()[:32]}.kernel"
