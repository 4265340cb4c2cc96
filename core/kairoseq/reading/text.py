"""A file as lines of text, whether it is plain, gzipped or a workbook."""

import gzip
import hashlib
import zlib
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from kairoseq.errors import InputError, Source
from kairoseq.reading import limits

_GZIP, _ZIP, _OLD_EXCEL, HDF5 = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x89HDF"
_FIRST_CHUNK, _CHUNK = 1 << 16, 1 << 21  # small at first, for callers that want only the head


class InputFile:
    """A user's file, with the name that messages give it."""

    most_characters = limits.MAX_CHARACTERS

    def __init__(self, path: Path, source: Source, label: str | None = None) -> None:
        self.path, self.source, self.label = path, source, label or path.name
        self.notes: list[str] = []
        try:
            if path.exists() and not path.is_file():
                raise self.error("is a folder or a pipe. Give the path of a file.")
            with path.open("rb") as stream:
                self.magic = stream.read(4)
        except FileNotFoundError:
            raise InputError(f"{path} does not exist. Check the path.", source=source) from None
        except OSError as error:
            raise self.error(f"cannot be opened: {error.strerror}.") from None

    def error(self, problem: str) -> InputError:
        return InputError(f"{self.label} {problem}", source=self.source)

    def checksum(self) -> dict[str, str]:
        with self.path.open("rb") as stream:
            return {self.label: hashlib.file_digest(stream, "sha256").hexdigest()}

    def line_batches(self) -> Generator[list[str], None, None]:
        """Every line in order, a few megabytes at a time, so that a reader can stop early."""
        if self.magic == _OLD_EXCEL:
            raise self.error(
                "is an old .xls or a password-protected workbook. Save it as .xlsx or CSV."
            )
        try:
            yield from self._workbook_lines() if self.magic == _ZIP else self._text_lines()
        except UnicodeDecodeError:
            raise self.error(
                "is not a table in UTF-8 text. Save it as 'CSV UTF-8' or as .xlsx."
            ) from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise self.error("is truncated or damaged. Download or copy it again.") from None
        except OSError as error:
            raise self.error(f"cannot be read: {error.strerror}.") from None

    def _text_lines(self) -> Iterator[list[str]]:
        opener: Any = gzip.open if self.magic.startswith(_GZIP) else open
        unfinished, size = "", 0
        with opener(self.path, "rt", encoding="utf-8-sig") as stream:
            while chunk := stream.read(min(_CHUNK, _FIRST_CHUNK + size)):
                size += len(chunk)
                if "\0" in chunk:
                    raise self.error("is not a text table, or is damaged. Save it as CSV or TSV.")
                *lines, unfinished = (unfinished + chunk).split("\n")
                if size > self.most_characters or len(unfinished) > limits.MAX_LINE:
                    raise self.error(
                        f"is past the limit of {self.most_characters:,} characters, or of "
                        f"{limits.MAX_LINE:,} in a line. Give only what the analysis needs."
                    )
                yield lines
        yield [unfinished]

    def _workbook_lines(self) -> Iterator[list[str]]:
        from kairoseq.reading.workbook import open_worksheet  # openpyxl is slow to import

        try:
            with open_worksheet(self.path, numeric=self.source == "counts") as (title, lines):
                if title:
                    self.notes.append(f"{self.label}: read the worksheet '{title}'.")
                yield from ([line] for line in lines)
        except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise
            raise self.error(
                "is a zip archive or a damaged workbook. Unpack it, or save it again as .xlsx or "
                "CSV."
            ) from error
