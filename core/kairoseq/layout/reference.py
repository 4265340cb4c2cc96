"""Which level the others are compared with. It only sets signs, so a guess may stand."""

import re
from collections.abc import Iterable, Sequence

from kairoseq.words import natural_key

# The surest first.
_CONTROL_NAMES = """
    control controls ctrl ctr ctl cntrl con reference ref wildtype wt untreated vehicle veh
    placebo mock sham dmso pbs saline healthy hc normal naive uninfected unstimulated unstim
    scrambled scramble scr baseline basal pre before none negative neg no false
"""
_CONTROL_WORDS = _CONTROL_NAMES.split()


def reference_first(levels: Iterable[str], stated_order: Sequence[str] = ()) -> list[str]:
    """In the stated order, or else the one named most like a control and then the others sorted."""
    ordered = sorted(set(levels), key=_by_number_or_name)
    if set(ordered) <= set(stated_order):
        return sorted(ordered, key=list(stated_order).index)
    reference = min(ordered, key=lambda level: _control_rank(level, ordered))
    return [reference, *(level for level in ordered if level != reference)]


def precedes_by_name(level: str, other: str) -> bool:
    """`non-lesional` before `lesional`, and `PreOp` before `PostOp`, whatever the stem."""
    first, second = (re.sub(r"[\W_]", "", label.casefold()) for label in (level, other))
    denies = any(first == prefix + second for prefix in ("non", "un", "no", "not", "pre"))
    return denies or ("pre" in first and first.replace("pre", "post", 1) == second)


def _by_number_or_name(level: str) -> tuple[float, object]:
    is_number = re.fullmatch(r"-?\d+(\.\d+)?", level)
    return abs(float(level)) if is_number else float("inf"), natural_key(level)


def _control_rank(level: str, levels: list[str]) -> tuple[int, int]:
    words = re.findall(r"[^\W\d_]+", level.casefold())
    whole = "".join(words)
    if whole in _CONTROL_WORDS:
        return 0, _CONTROL_WORDS.index(whole)
    # `WT_vehicle` is more of a control than `WT_drug` or `KO_vehicle`.
    found = [word for word in words if word in _CONTROL_WORDS or word.endswith(("ctrl", "control"))]
    is_start = len(levels) <= 12 and any(precedes_by_name(level, other) for other in levels)
    return 1, -len(found) - is_start
