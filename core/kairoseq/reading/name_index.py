"""Look up count columns by a sample's id, under the spellings that tools give it."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from kairoseq.reading.count_table import CountColumn
from kairoseq.reading.folders import names_reads
from kairoseq.reading.names import path_parts, signs_agree, stems, unmangled

LANE = re.compile(r"_L00\d(_R1)?(_001)?$")  # as Illumina's software names a lane's files
_ACCESSION = re.compile(r"(GSM\d+|[SED]R[RXS]\d+)[\W_](.+)")

Spellings = Callable[[str], Iterable[str]]


def _verbatim(name: str) -> list[str]:
    return [name]


def _endings(name: str) -> list[str]:
    parts = [part for part in path_parts(name) if part not in (".", "..")]
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _folder_endings(name: str) -> list[str]:
    return _endings("/".join(path_parts(name)[:-1]))


def _whole_path(name: str) -> list[str]:
    return _endings(name)[:1]


def _mangled_stems(name: str) -> list[str]:
    return [unmangled(spelling) for spelling in (name, *stems(name))]


def _last_stem(name: str) -> list[str]:
    return stems(name)[-1:]


def _mangled(name: str) -> list[str]:
    return [unmangled(name)]


def _geo_parts(name: str) -> list[str]:
    """GEO puts a sample's accession before the name that its file had."""
    found = _ACCESSION.match(stems(name)[-1])
    return list(found.groups()) if found else []


def _accession(name: str) -> list[str]:
    return _geo_parts(name)[:1]


def _without_lane(name: str) -> list[str]:
    mate = r"_R1(_001)?$|_1$" if names_reads(name) else r"_R1_001$"
    bare = re.sub(mate, "", LANE.sub("", stems(name)[-1]))
    return [bare, re.sub(r"_S\d+$", "", bare)]


# From strict to loose: how a sheet's id is looked up, and how a count column is indexed.
_RULES: tuple[tuple[Spellings, Spellings], ...] = (
    (_whole_path, _endings),
    (_verbatim, stems),
    (_whole_path, _folder_endings),
    (_last_stem, _last_stem),
    (_mangled, _mangled_stems),
    (_verbatim, _geo_parts),
    (_accession, _verbatim),
    (_verbatim, _without_lane),
)


class NameIndex:
    def __init__(self, columns: Sequence[CountColumn]) -> None:
        self._columns = columns
        self._exact: dict[str, set[int]] = defaultdict(set)
        for number, column in enumerate(columns):
            self._exact[column.name].add(number)

    def __len__(self) -> int:
        return len(self._columns)

    @cached_property
    def _loose(self) -> list[dict[str, set[int]]]:
        indexes: list[dict[str, set[int]]] = [defaultdict(set) for _ in _RULES]
        for index, (_, spellings) in zip(indexes, _RULES, strict=True):
            for number, column in enumerate(self._columns):
                for name in (column.name, *column.aliases):
                    for spelling in filter(None, spellings(name)):
                        index[spelling].add(number)
        return indexes

    def find(self, name: str) -> set[int]:
        """The columns that the strictest successful rule gives for this id."""
        if not name or name in self._exact:
            return self._exact[name] if name else set()
        for index, (spellings, _) in zip(self._loose, _RULES, strict=True):
            found = {number for spelling in spellings(name) for number in index.get(spelling, ())}
            if spellings is _mangled:
                found = {number for number in found if self._plausible(name, number)}
            if found:
                return found
        return set()

    def extending(self, name: str) -> set[int]:
        """The columns that are named by this id, a separator and something more."""
        return self._beginnings.get(name, set())

    @cached_property
    def _beginnings(self) -> dict[str, set[int]]:
        index: dict[str, set[int]] = defaultdict(set)
        for number, column in enumerate(self._columns):
            name = stems(column.name)[-1]
            for separator in re.finditer(r"[\W_]", name):
                index[name[: separator.start()]].add(number)
        return index

    def _plausible(self, name: str, number: int) -> bool:
        column = self._columns[number]
        return any(
            unmangled(spelling) == unmangled(name) and signs_agree(spelling, name)
            for known in (column.name, *column.aliases)
            for spelling in (known, *stems(known))
        )
