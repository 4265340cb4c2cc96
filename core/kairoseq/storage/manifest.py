"""run.json: what a folder of ours holds, so that we can tell it from anything else."""

import zlib
from pathlib import Path
from typing import Any

import orjson

from kairoseq.errors import InputError
from kairoseq.version import __version__

FORMAT_VERSION = 2
MANIFEST = "run.json"
ANALYSIS_FILE = "analysis.toml"

_PROGRAM = "kairoseq"
_CRLF, _LF = b"\r\n", b"\n"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}  # left by file managers


def write_manifest(folder: Path, record: dict[str, Any]) -> None:
    """Finish a folder, noting the checksum of every file in it."""
    files = {
        path.relative_to(folder).as_posix(): checksum(path)
        for path in sorted(folder.rglob("*"))
        if path.is_file()
    }
    manifest = {"format_version": FORMAT_VERSION, "program": _PROGRAM, **record, "crc32": files}
    options = orjson.OPT_INDENT_2 | orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    (folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=options))


def read_manifest(folder: Path) -> dict[str, Any] | None:
    """The folder's run.json, if it has one of ours."""
    try:
        manifest = orjson.loads((folder / MANIFEST).read_bytes())
    except (OSError, orjson.JSONDecodeError):
        return None
    if not isinstance(manifest, dict) or manifest.get("program") != _PROGRAM:
        return None
    check_format(manifest.get("format_version"), folder)
    return manifest


def check_format(version: object, path: Path) -> None:
    if not isinstance(version, int) or version < 1:
        raise InputError(
            f"In '{path}', format_version must be a number such as 1, not {version!r}."
        )
    if version > FORMAT_VERSION:
        raise InputError(
            f"'{path}' has format_version {version}, and kairoseq {__version__} reads formats up "
            f"to {FORMAT_VERSION}. Install a later kairoseq."
        )


def checksum(path: Path) -> str:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            crc = zlib.crc32(block, crc)
    return f"{crc:08x}"


def only_line_ends_differ(path: Path, written: str) -> bool:
    """Whether the file had this checksum before its line ends became those of Windows."""
    return path.is_file() and f"{zlib.crc32(path.read_bytes().replace(_CRLF, _LF)):08x}" == written


def foreign_entries(folder: Path, ignoring: str) -> list[str]:
    """What replacing the folder would lose: all that we did not write, or that has changed since.

    Entries whose name starts with `ignoring` are passed over.
    """
    written: dict[str, str] = (read_manifest(folder) or {}).get("crc32", {})
    ours = {parent.as_posix() for name in written for parent in Path(name).parents}
    # People edit analysis.toml in order to run it again, and the new one then holds their edits.
    unchecked = {MANIFEST, ANALYSIS_FILE} & {MANIFEST, *written} if written else set()

    def search(directory: Path) -> list[str]:
        found = []
        for path in sorted(directory.iterdir()):
            name = path.relative_to(folder).as_posix()
            if name in unchecked or _is_litter(path) or name.startswith(ignoring):
                continue
            if path.is_dir() and name in ours:
                found += search(path)
            elif not (name in written and path.is_file() and checksum(path) == written[name]):
                found.append(name)
        return found

    return search(folder)


def _is_litter(path: Path) -> bool:
    # macOS keeps a file's attributes in `._name`, on a disk that has no place for them.
    return path.name in _LITTER or (path.name.startswith("._") and path.is_file())
