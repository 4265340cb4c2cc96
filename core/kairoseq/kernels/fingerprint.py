"""What a kernel was compiled from: its module, and each module of ours that this imports.

Bytecode is read in place of source, as a frozen application has none, and comments do not count.
"""

import dis
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib.util import find_spec, resolve_name
from itertools import takewhile
from types import CodeType
from typing import Any

_NOT_COMPILED_IN = {"kairoseq.kernels.cache"}


@cache
def fingerprint(module: str) -> str:
    """Changes whenever the code of `module`, or of anything of ours that it imports, does."""
    reached, waiting = set(), {module}
    while waiting:
        name = waiting.pop()
        reached.add(name)
        waiting |= _imported(name) - reached - _NOT_COMPILED_IN
    return sha256(b"".join(map(_digest, sorted(reached)))).hexdigest()


@cache
def _code(module: str) -> CodeType:
    spec: Any = find_spec(module)
    return spec.loader.get_code(module)


@cache
def _digest(module: str) -> bytes:
    return sha256(repr(_meaning(_code(module))).encode()).digest()


@cache
def _imported(module: str) -> frozenset[str]:
    return frozenset(_own_imports(module))


def _own_imports(module: str) -> Iterator[str]:
    code = _code(module)
    last = 2 * code.co_code[::2].rfind(dis.opmap["IMPORT_NAME"])  # disassembling is slow
    head = takewhile(lambda step: step.offset <= last, dis.get_instructions(code))
    steps = [step for step in head if step.opname != "EXTENDED_ARG"]
    importer: Any = find_spec(module)
    for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname != "IMPORT_NAME":
            continue
        name = resolve_name("." * level.argval + step.argval, importer.parent)
        if name.partition(".")[0] not in ("kairoseq", module.partition(".")[0]):
            continue
        yield name
        imported: Any = find_spec(name)
        if imported.submodule_search_locations is not None:
            yield from filter(find_spec, (f"{name}.{member}" for member in members.argval or ()))


def _meaning(value: object) -> object:
    """A constant or a piece of code, without file names, line numbers or the order of sets."""
    if isinstance(value, CodeType):
        constants = [_meaning(constant) for constant in value.co_consts]
        return value.co_code, value.co_names, value.co_varnames, constants
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value
