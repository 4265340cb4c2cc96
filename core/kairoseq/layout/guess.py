"""Guessing which columns of a sample sheet hold the subject, the time and the group."""

import re
from collections.abc import Callable

import pandas as pd

from kairoseq.dataset import Columns
from kairoseq.layout.time_labels import readings

# The surest first.
_SUBJECT = (
    "subject|subj|usubjid|patient|participant|donor|individual|volunteer|person",
    "animal|mouse|mice|rat|pig|cow|monkey|fish|plant|pid|ptid",
)
_TIME = (
    "time|timepoint|timepoints|visit",
    "tp|day|days|hour|hours|week|weeks|month|months|minute|minutes|dpi|hpi|stage|date",
)
_GROUP = (
    "group|condition|treatment|arm",
    "genotype|strain|line|diet|disease|diagnosis|status|cohort|response|stimulus|tissue",
)
_TECHNICAL = "rep|replicate|batch|lane|flowcell|plate|run|well|index|barcode|file|path"
_LABEL = "batch|lane|plate|run|flowcell|site|center|centre|cage|litter|block|pool|chip|id"
_CAGE = "cage|litter|tank|pen|pot|plot|dam|family|household|hive|nest"
_TRAIT = "age|sex|gender|weight|bmi|rin"


def guess_columns(sheet: pd.DataFrame) -> Columns:
    """Guess from the headers, and failing that from the cells. A role may stay unfilled."""
    varied = [name for name in sheet.columns if sheet[name].nunique() > 1]
    repeating = [name for name in varied if sheet[name].duplicated().any()]
    time = _by_name(varied, _TIME) or _first(
        repeating, lambda name: not is_named_as_subject(name) and holds_times(sheet[name])
    )
    subject = _by_name([n for n in repeating if n != time and not _says(n, _TRAIT)], _SUBJECT)
    few = [
        name
        for name in repeating
        if name not in (time, subject) and sheet[name].nunique() <= min(12, len(sheet) / 2)
    ]
    group = _by_name(few, _GROUP)
    subject = subject or _subject_like_column(sheet, time, group)
    group = group or _first(
        few,
        lambda name: (
            name != subject
            and not _says(name, f"{_TECHNICAL}|{_TRAIT}")
            and pd.to_numeric(sheet[name], errors="coerce").isna().all()
            and (time is None or sheet.groupby(time)[name].nunique().median() > 1)
        ),
    )
    return Columns(subject=subject, time=time, group=group)


def _subject_like_column(sheet: pd.DataFrame, time: str | None, group: str | None) -> str | None:
    """A column named like subjects, or whose values each turn up once at several times."""
    others = [
        name
        for name in sheet.columns
        if name not in (time, group) and 1 < sheet[name].nunique() < len(sheet)
        if not _says(name, _TRAIT)
    ]

    def follows_individuals(name: str) -> bool:
        cell = [name, *filter(None, (time, group))]
        in_one_group = group is not None and sheet.groupby(name)[group].nunique().max() == 1
        return (
            3 <= sheet[name].nunique() <= len(sheet) / 1.5
            and not sheet.duplicated(cell).any()
            and (in_one_group or not _says(name, _TECHNICAL))
        )

    return _by_name(others, _SUBJECT) or (_first(others, follows_individuals) if time else None)


def is_named_as_subject(header: str) -> bool:
    """`Mouse ID`, but not `mouse line` or `age of donor`."""
    return _is_only(header, "|".join(_SUBJECT))


def is_named_as_cage(header: str) -> bool:
    return _is_only(header, _CAGE)


def is_named_as_time(header: str) -> bool:
    return _says(header, "|".join((*_TIME, "age")))


def is_named_as_technical(header: str) -> bool:
    return _says(header, _TECHNICAL)


def is_named_as_label(header: str) -> bool:
    """`SeqBatch` or `plate no`: its last word says that its numbers count nothing."""
    words = [word for word in _words(header) if word not in ("no", "number")]
    return bool(words) and _says(words[-1], _LABEL)


def _is_only(header: str, words: str) -> bool:
    own = [word for word in _words(header) if word not in ("id", "no", "number", "name", "code")]
    return len(own) == 1 and _says(own[0], words)


def _words(header: str) -> list[str]:
    return re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", str(header)).lower())


def _says(header: str, words: str) -> bool:
    return any(re.fullmatch(f"(?:{words})(?:id)?", word) for word in _words(header))


def _by_name(headers: list[str], ranked_words: tuple[str, ...]) -> str | None:
    """The shortest header with the surest word: `time`, not `time_order`."""
    for words in ranked_words:
        if named := [header for header in headers if _says(header, words)]:
            return min(named, key=lambda header: len(_words(header)))
    return None


def _first(headers: list[str], fits: Callable[[str], bool]) -> str | None:
    return next(filter(fits, headers), None)


def holds_times(cells: pd.Series) -> bool:
    """Labels with a unit of time, or such as `T2`; bare numbers could be anything."""
    labels = [str(label) for label in cells.unique()]
    reading = readings(labels)[0]
    visits = all(re.fullmatch(r"(?i)(t|tp|v|visit|zt|ct)\W?\d+", label) for label in labels)
    return reading.covers(labels) and (reading.unit is not None or visits)
