"""The times that visit labels state, in every way that they can be read."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

from kairoseq.dataset import folded

CLOCK = "clock"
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
_NUMBER = r"\d+(?:[.,]\d+)?(?:e[-+]?\d+)?|(?<![^\W\d])\.\d+"
_LABEL = re.compile(rf"(?P<before>\D*?)(?P<number>{_NUMBER})(?P<after>\D*)")
_SUM_OF_TIMES = re.compile(rf"({_NUMBER})\s*([a-z]+)\s*")
_CLOCK = re.compile(r"(0?[1-9]|1[0-2])(?:[:.]([0-5]\d))? ?([ap])\.?m\.?")
_DASH = re.compile("[\u2010-\u2015\u2043]")
_IDLE_WORDS = ("minus", "plus", "st", "nd", "rd", "th")
_COUNTS_DOWN = {"before", "prior"}
# How many times wider its widest gap must be for a reading of `m` to be unlikely, and absurd.
_UNLIKELY, _ABSURD = 10, 1000


@dataclass(frozen=True)
class Reading:
    """Only labels of one `scale` can be compared: `E18` says nothing of when `P2` was."""

    values: dict[str, float]
    scale: dict[str, str]
    unit: str | None  # of the labels that have one
    strain: int = 0  # 0: natural; 1: unlikely; 2: far-fetched

    def covers(self, labels: Sequence[str]) -> bool:
        return len(self.values) == len(labels) and len(set(self.scale.values())) == 1


@dataclass(frozen=True)
class _Time:
    value: float
    unit: str | None
    rest: str  # the label without its number and unit: the `t` of `T2`
    dash: str = ""  # before the number: "sign" in `Day -7`, "open" in `Day-7`


def readings(labels: Sequence[str]) -> list[Reading]:
    """One for each order that the labels allow, the most natural first."""
    times = {label: time for label in labels if (time := _read(label))}
    found = [
        _on_scales(_with_m(_signed(times, signs), m), max(sign_strain, m_strain))
        for (signs, sign_strain), (m, m_strain) in product(_signs(times), _units_of_m(times))
    ]
    by_order: dict[object, Reading] = {}
    for reading in sorted(found, key=lambda reading: reading.strain):
        places = sorted({(reading.scale[label], value) for label, value in reading.values.items()})
        rank = {place: number for number, place in enumerate(places)}
        order = tuple(rank[reading.scale[label], value] for label, value in reading.values.items())
        by_order.setdefault(order, reading)
    return list(by_order.values())


def _signs(times: dict[str, _Time]) -> list[tuple[set[str], int]]:
    """Which kinds of dash are minus signs, and how strained that is."""
    open_values = [time.value for time in times.values() if time.dash == "open"]
    dashed = sum(bool(time.dash) for time in times.values())
    merely_joins = 0 in open_values or len(open_values) == len(times) > 1
    if not dashed:
        return [(set(), 0)]
    return [({"sign", "open"}, 2 * merely_joins), ({"sign"}, 0), (set(), 1)]


def _signed(times: dict[str, _Time], signs: set[str]) -> dict[str, _Time]:
    return {
        label: replace(time, value=-time.value) if time.dash in signs else time
        for label, time in times.items()
    }


def _units_of_m(times: dict[str, _Time]) -> list[tuple[str | None, int]]:
    """`30m` beside `2h` is minutes and `6m` beside `2w` months, or else they would be far apart."""
    if not any(time.unit for time in times.values()) or _with_m(times, "months") == times:
        return [(None, 0)]
    gaps = {}
    for unit in ("minutes", "months"):
        seconds = (
            abs(t.value) * _UNITS[t.unit][0] for t in _with_m(times, unit).values() if t.unit
        )
        gaps[unit] = max((b / a for a, b in pairwise(sorted(seconds)) if a), default=1.0)
    ratios = {unit: gaps[unit] / min(gaps.values()) for unit in sorted(gaps, key=gaps.__getitem__)}
    return [(unit, (ratio >= _UNLIKELY) + (ratio >= _ABSURD)) for unit, ratio in ratios.items()]


def _with_m(times: dict[str, _Time], unit: str | None) -> dict[str, _Time]:
    return {
        label: _Time(time.value, unit, "")
        if unit and (time.unit, time.rest) == (None, "m")
        else time
        for label, time in times.items()
    }


def _on_scales(times: dict[str, _Time], strain: int) -> Reading:
    units = Counter(time.unit for time in times.values() if time.unit and time.value)
    units = units or Counter(time.unit for time in times.values() if time.unit)
    unit = max(sorted(units), key=units.__getitem__, default=None)
    values = {
        label: round(time.value * _UNITS[time.unit][0] / _UNITS[unit][0], 9) + 0.0
        if unit and time.unit
        else time.value + 0.0
        for label, time in times.items()
    }
    scale = {label: time.rest + ":" * bool(time.unit) for label, time in times.items()}
    # Zero is zero in any unit, so `0` or `T0` may stand beside `2h`; `P0` beside `E18` may not.
    zeros = [n for n, time in times.items() if not time.value and time.rest in ("", "t", "time")]
    bare = [label for label in times if not scale[label] and label not in zeros]
    others = [label for label in times if scale[label] and label not in zeros]
    if len({scale[label] for label in others or bare}) == 1:
        # A `6` beside `6h` has only lost its unit.
        lost = {values[label] for label in bare} <= {values[label] for label in others}
        scale |= dict.fromkeys(zeros + bare * lost, scale[(others or bare)[0]])
    elif not others:
        scale = dict.fromkeys(scale, "")
    return Reading(values, scale, unit, strain)


def _read(label: str) -> _Time | None:
    text = _DASH.sub("-", folded(label)).replace("\u2212", " -")
    if match := _CLOCK.fullmatch(text):
        hour = int(match[1]) % 12 + 12 * (match[3] == "p") + int(match[2] or 0) / 60
        return _Time(hour, "hours", CLOCK)
    if match := _LABEL.fullmatch(text):
        before, value = match["before"], float(match["number"].replace(",", "."))
        words = re.findall(r"[^\W\d_]+", f"{before} {match['after']}")
        unit_word = next((word for word in words if word in _UNIT_OF), None)
        if unit_word == "s" and "s" in before:
            unit_word = None  # `S1` is a stage or a session
        rest = " ".join(word for word in words if word not in (unit_word, *_IDLE_WORDS))
        dash = ""
        if before.strip() == "-" or "minus" in words or _COUNTS_DOWN.intersection(words):
            value = -value
        elif before.endswith("-"):
            dash = "open" if before[-2].isalpha() else "sign"
        elif before.endswith("- "):
            dash = "open"
        elif not before and rest.startswith("pre") and unit_word and value:
            dash = "open"  # `7d pre` is a week before, or before that day's dose
        return (
            _Time(value, _UNIT_OF.get(unit_word or ""), rest, dash) if abs(value) < 1e15 else None
        )
    parts = _SUM_OF_TIMES.findall(text)
    if len(parts) > 1 and parts[0][1] in _UNIT_OF and parts[-1][1] == "m":
        parts[-1] = parts[-1][0], "months" if _UNIT_OF[parts[0][1]] == "years" else "minutes"
    if parts and not _SUM_OF_TIMES.sub("", text) and all(word in _UNIT_OF for _, word in parts):
        unit = _UNIT_OF[parts[0][1]]  # `1h30min`
        seconds = sum(float(n.replace(",", ".")) * _UNITS[_UNIT_OF[word]][0] for n, word in parts)
        return _Time(seconds / _UNITS[unit][0], unit, "") if seconds < 1e15 else None
    return None
