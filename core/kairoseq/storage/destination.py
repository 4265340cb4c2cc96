"""Writing all or nothing: a folder or file appears whole, and an earlier one is never spoilt."""

import errno
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from kairoseq.errors import InputError, listing
from kairoseq.storage.manifest import MANIFEST, foreign_entries

# A workspace is a hidden folder on the destination's disk. It holds `new` while that is being
# written, and `old` from the moment that the two change places.
_WORKSPACE = ".kairoseq-partial-"


def check_destination(folder: str | Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a folder unless it is new, empty, or an earlier result just as we left it."""
    folder = Path(folder)
    with _explained(folder):
        target = folder.resolve()
        nearest = next(path for path in (target, *target.parents) if path.exists())
        if not nearest.is_dir():
            raise _refusal(f"'{nearest}' is a file, so '{folder}' cannot be the result folder.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise _refusal(f"You may not write in '{nearest}'.")
        if nearest != target:
            return
        if foreign := foreign_entries(target, ignoring=_WORKSPACE):
            raise _refusal(
                f"'{folder}' holds files that kairoseq did not write, or that were changed since "
                f"({listing(foreign, most=4)}), so it will not be overwritten."
            )
        if inside := [path for path in inputs if path.resolve().is_relative_to(target)]:
            raise _refusal(f"Replacing '{folder}' would delete the input {listing(inside)}.")


@contextmanager
def replacing_folder(folder: str | Path, inputs: Iterable[Path] = ()) -> Iterator[Path]:
    """Give an empty folder to fill, which takes the place of `folder` if all goes well."""
    folder, inputs = Path(folder), tuple(inputs)
    check_destination(folder, inputs)
    target = folder.resolve()
    # A container's volume cannot be renamed, and the shell that stands in a folder would be lost.
    stays = target.exists() and (
        os.path.ismount(target) or target == Path.cwd() or not os.access(target.parent, os.W_OK)
    )
    with _explained(folder), _workspace(target if stays else target.parent) as workspace:
        new, old = workspace / "new", workspace / "old"
        new.mkdir()
        yield new
        check_destination(folder, inputs)
        if stays:
            old.mkdir()
            # Only a whole result has a manifest, so it is the first to go and the last to come.
            moves = [(path, old / path.name) for path in _manifest_first(target)]
            moves += [(path, target / path.name) for path in reversed(_manifest_first(new))]
        elif target.exists():
            shutil.copymode(target, new)
            moves = [(target, old), (new, target)]
        else:
            moves = [(new, target)]
        _move_all_or_none(moves)


@contextmanager
def replacing_file(path: str | Path) -> Iterator[Path]:
    """Give a path of the same name to write, which takes the place of `path` if all goes well."""
    target = Path(path).resolve()
    with _explained(Path(path)), _workspace(target.parent) as workspace:
        new = workspace / "new" / Path(path).name
        new.parent.mkdir()
        yield new
        if target.exists():
            shutil.copymode(target, new)
        new.replace(target)


def _manifest_first(folder: Path) -> list[Path]:
    entries = [path for path in folder.iterdir() if not path.name.startswith(_WORKSPACE)]
    return sorted(entries, key=lambda path: path.name != MANIFEST)


def _move_all_or_none(moves: list[tuple[Path, Path]]) -> None:
    try:
        for source, target in moves:
            source.rename(target)
    except BaseException:
        # Ctrl-C may come between a move and any note of it, so the disk tells what has moved.
        for source, target in reversed(moves):
            if target.exists() and not source.exists():
                target.rename(source)
        raise


@contextmanager
def _workspace(parent: Path) -> Iterator[Path]:
    parent.mkdir(parents=True, exist_ok=True)
    _clear_abandoned(parent)
    # Not tempfile's: on Windows, what is made inside would keep its owner-only permissions.
    workspace = parent / f"{_WORKSPACE}{uuid4().hex[:12]}"
    workspace.mkdir()
    try:
        with _locked(workspace):
            yield workspace
    finally:
        shutil.rmtree(workspace, ignore_errors=True)


def _clear_abandoned(parent: Path) -> None:
    """Remove the workspaces of killed runs: those that are in use, yet locked by nobody."""
    for workspace in {part.parent for part in parent.glob(f"{_WORKSPACE}*/*")}:
        with _locked(workspace) as abandoned:
            # Killed between two renames, a run leaves the only copy of the earlier result here.
            mid_swap = any(workspace.glob("old/*")) and any(workspace.glob("new/*"))
            if abandoned and not mid_swap:
                shutil.rmtree(workspace, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[bool]:
    """Try for a lock that ends with the process. Not every file system has them."""
    with ExitStack() as release:
        held = False
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                handle = os.open(folder, os.O_RDONLY)
                release.callback(os.close, handle)
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
                held = True
        yield held


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "the disk is full. Free some space or choose another place"
        else:
            cause = f"{error.strerror or error}. Choose another place"
        raise InputError(
            f"Could not write '{path}': {cause}. Nothing already there was changed.",
            source="output",
        ) from error


def _refusal(problem: str) -> InputError:
    return InputError(f"{problem} Choose another folder.", source="output")
