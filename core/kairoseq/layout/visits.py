"""From the labels in the time column to ordered visits."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from kairoseq.arrays import Floats, Ints
from kairoseq.errors import InputError, listing, suggestion
from kairoseq.words import natural_key

_DAY = 86_400.0
_UNITS = {
    "seconds": (1.0, "s sec secs second"),
    "minutes": (60.0, "min mins minute mpi"),
    "hours": (3_600.0, "h hr hrs hour hpi hpf hpt"),
    "days": (_DAY, "d day dpi dpf dpt"),
    "weeks": (7 * _DAY, "w wk wks week wpi"),
    "months": (30.4375 * _DAY, "mo mos mon mth month"),
    "years": (365.25 * _DAY, "y yr yrs year"),
}
_UNIT_OF = {word: unit for unit, (_, words) in _UNITS.items() for word in [unit, *words.split()]}
_NUMBER = r"\d+(?:[.,]\d+)?(?:e[-+]?\d+)?|\.\d+"
_LABEL = re.compile(rf"(?P<before>\D*?)(?P<number>{_NUMBER})(?P<after>\D*)")
_SUM_OF_TIMES = re.compile(rf"({_NUMBER})\s*([a-z]+)\s*")
_STARTS = """
    baseline base basal bl pre before start initial rest untreated naive pretreatment
    preop predose preexercise uninfected unstimulated control ctrl mock
"""
# Words with a place of their own; any other label has rank 0.
_RANKS = {
    **dict.fromkeys(["screening", "screen"], -2),
    **dict.fromkeys(_STARTS.split(), -1),
    **dict.fromkeys(["followup", "fu", "recovery", "rec"], 1),
}
_SEQUENCES = (("early", "mid", "middle", "late"), ("during", "after"), ("during", "post"))
MOST_UNTIMED_VISITS = 200


@dataclass(frozen=True)
class Visits:
    labels: tuple[str, ...]
    times: Floats
    index: Ints  # each sample's visit
    timed: bool
    unit: str | None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Reading:
    value: float
    unit: str | None
    rest: str  # the label without its number and unit: the `t` of `T2`


def order_visits(labels: Sequence[str], series: Sequence[object], order: Sequence[str]) -> Visits:
    """Order the visits of a sheet. `series` says which rows follow one subject through time."""
    distinct = list(dict.fromkeys(labels))
    values, unit = label_values(distinct)
    notes = []
    if order:
        ordered = _stated_order(order, distinct)
        timed = len(values) == len(distinct) and _never_falls([values[name] for name in ordered])
    elif timed := len(values) == len(distinct):
        ordered = sorted(distinct, key=lambda label: (values[label], len(label), label))
    else:
        ordered = _sheet_order(labels, series, values)
    if not order and len(ordered) > 1 and (not timed or _hyphens_join(distinct)):
        notes.append(
            f"The visits are taken in the order {listing(ordered, most=20)}. "
            "Set --time-order if that is wrong."
        )
    position = values if timed else {label: float(place) for place, label in enumerate(ordered)}
    times, first, index = np.unique(
        [position[label] for label in ordered], return_index=True, return_inverse=True
    )
    if len(times) < len(ordered):
        same = [label for label, at in zip(ordered, index, strict=True) if (index == at).sum() > 1]
        notes.append(f"Labels that name the same time are one visit: {listing(same)}.")
    visit_of = dict(zip(ordered, index, strict=True))
    return Visits(
        labels=tuple(ordered[place] for place in first),
        times=times,
        index=np.array([visit_of[label] for label in labels], dtype=np.int64),
        timed=timed,
        unit=unit if timed else None,
        notes=tuple(notes),
    )


def label_values(labels: Sequence[str]) -> tuple[dict[str, float], str | None]:
    """The times of those labels that state one on a common scale, and the scale's unit."""
    signed = not _hyphens_join(labels)
    readings = {label: found for label in labels if (found := _read(label, signed))}
    units = Counter(reading.unit for reading in readings.values())
    if units.keys() - {None}:  # `30m` beside `2h` is minutes, and `6m` beside `2w` is months
        guess = "minutes" if {"seconds", "hours"} & units.keys() else "months"
        readings |= {
            label: _Reading(found.value, guess, "")
            for label, found in readings.items()
            if (found.unit, found.rest) == (None, "m")
        }
    # Zero is zero in any unit, so `0` or `T0` may stand beside `2h`; `P0` beside `E18` may not.
    scaled = [r for r in readings.values() if r.value != 0 or r.rest not in ("", "t", "time")]
    scaled = scaled or list(readings.values())
    units = Counter(reading.unit for reading in scaled)
    if len({reading.rest for reading in scaled}) > 1 or (None in units and len(units) > 1):
        return {}, None
    unit = max(sorted(filter(None, units)), key=units.__getitem__, default=None)
    values = {
        label: round(found.value * _UNITS[found.unit][0] / _UNITS[unit][0], 9)
        if unit and found.unit
        else found.value
        for label, found in readings.items()
    }
    words = [label for label in labels if label not in values]
    if len(words) == 1 and _rank(words[0]) < 0 and values and min(values.values()) > 0:
        values[words[0]] = 0.0
    return values, unit


def _hyphens_join(labels: Sequence[str]) -> bool:
    """In `day-1, day-7` the hyphen joins a word to its number; in `D-1, D0, D7` it is a sign."""
    numbered = [label for label in labels if re.search(r"\d", label)]
    return bool(numbered) and all(re.search(r"[^\W\d]-\d", label) for label in numbered)


def _read(label: str, signed: bool) -> _Reading | None:
    text = label.casefold().replace("−", "-")
    if match := _LABEL.fullmatch(text):
        before, after = match["before"], match["after"]
        words = re.findall(r"[^\W\d_]+", f"{before} {after}")
        unit_word = next((word for word in words if word in _UNIT_OF), None)
        if unit_word == "s" and "s" in before:
            unit_word = None  # `S1` is a stage or a session
        negative = signed and before.endswith("-")
        value = float(match["number"].replace(",", "."))
        rest = " ".join(word for word in words if word != unit_word)
        if value > 1e15:
            return None
        return _Reading(-value if negative else value, _UNIT_OF.get(unit_word or ""), rest)
    parts = _SUM_OF_TIMES.findall(text)
    if parts and not _SUM_OF_TIMES.sub("", text) and all(word in _UNIT_OF for _, word in parts):
        unit = _UNIT_OF[parts[0][1]]  # `1h30min`
        seconds = sum(float(n.replace(",", ".")) * _UNITS[_UNIT_OF[word]][0] for n, word in parts)
        return _Reading(seconds / _UNITS[unit][0], unit, "")
    return None


def _rank(label: str) -> int:
    return _RANKS.get(re.sub(r"[\W_]", "", label.casefold()), 0)


def are_before_and_after(labels: Sequence[str]) -> bool:
    """Groups such as `Pre` and `Post` are occasions, so their subjects are the same."""
    words = {word for label in labels for word in re.findall("[a-z]+", label.casefold())}
    return bool(words & {"pre", "before"} and words & {"post", "after"})


def _never_falls(values: Sequence[float]) -> bool:
    return bool(np.all(np.diff(values) >= 0))


def _stated_order(order: Sequence[str], labels: list[str]) -> list[str]:
    by_folded = {label.casefold(): label for label in labels}
    ordered = []
    for typed in order:
        if typed.casefold() not in by_folded:
            raise InputError(
                f"--time-order names '{typed}', which is not a visit. {suggestion(typed, labels)}"
            )
        ordered.append(by_folded[typed.casefold()])
    if twice := [label for label, count in Counter(ordered).items() if count > 1]:
        raise InputError(f"--time-order names {listing(twice)} more than once.")
    if left_out := [label for label in labels if label not in ordered]:
        raise InputError(f"--time-order must name every visit, and leaves out {listing(left_out)}.")
    return ordered


def _sheet_order(
    labels: Sequence[str], series: Sequence[object], values: dict[str, float]
) -> list[str]:
    """The order that most subjects' rows follow, overruled by what the labels themselves say."""
    distinct = list(dict.fromkeys(labels))
    if len(distinct) > MOST_UNTIMED_VISITS:
        raise InputError(
            f"The time column has {len(distinct):,} different labels that cannot be read as times, "
            f"such as {listing([name for name in distinct if name not in values], most=3)}; the "
            f"limit is {MOST_UNTIMED_VISITS}. Give times as numbers, or as 2h, day 7 and so on.",
            source="samples",
        )
    rows: dict[object, dict[str, None]] = {}
    for key, label in zip(series, labels, strict=True):
        rows.setdefault(key, {})[label] = None
    before = Counter(pair for seen in rows.values() for pair in combinations(seen, 2))
    if len({re.sub(r"\d+", "0", label.casefold()) for label in distinct}) == 1:
        return sorted(distinct, key=natural_key)  # `C1D8, C1D15, C2D1`
    ordered: list[str] = []
    while distinct:
        # The label that fewest others precede; ties go to the one that the sheet names first.
        earliest = min(
            distinct, key=lambda b: sum(before[a, b] > before[b, a] for a in distinct if a != b)
        )
        ordered.append(earliest)
        distinct.remove(earliest)
    known: list[dict[str, float]] = [
        {label: words.index(label.casefold()) for label in ordered if label.casefold() in words}
        for words in _SEQUENCES
    ]
    for places in [*known, values]:
        in_order = iter(sorted(places, key=places.__getitem__))
        ordered = [next(in_order) if label in places else label for label in ordered]
    return sorted(ordered, key=_rank)


def spoken_visit(label: str, time_column: str | None) -> str:
    """A visit as a sentence names it: `day 7` as it is, a bare 7 as `time 7`."""
    return f"{time_column or 'time'} {label}" if re.fullmatch(r"[-+.\de]*\d", label) else label
