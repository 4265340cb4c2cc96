"""A cluster's mean profile in plain words."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.words import in_words

# A swing or a gap is mentioned when it exceeds this share of the profile's whole range.
NOTICEABLE = 0.2
MOST_MOVES = 3


def describe_all(
    profiles: list[Floats], grid: pd.DataFrame, visits: Mapping[float, str], levels: Iterable[bool]
) -> list[str]:
    """Descriptions, with as much of the timing as it takes to tell them apart.

    `levels` says of each profile whether its groups' levels differ significantly.
    """
    plain = [describe(each, grid, level) for each, level in zip(profiles, levels, strict=True)]
    worded = list(plain)
    for shown in (1, 2):
        for words in {words for words in worded if worded.count(words) > 1}:
            alike = [place for place, own in enumerate(worded) if own == words]
            details = [", ".join(_details(profiles[n], grid, visits)[:shown]) for n in alike]
            if len(set(details)) > 1:
                for place, detail in zip(alike, details, strict=True):
                    worded[place] = plain[place] + (f" ({detail})" if detail else "")
    return worded


def describe(profile: Floats, grid: pd.DataFrame, level: bool = True) -> str:
    """Such as "rises, then falls; higher in KO", for one value at each row of `grid`."""
    noticeable, series = _noticeable(profile), _by_group(profile, grid)
    table = pd.DataFrame(series)
    gaps = table.sub(table.mean(axis=1), axis=0)
    # Parallel groups share one description, lest a swing at the threshold set them apart.
    parallel = table.notna().all(axis=None) and (gaps.max() - gaps.min()).max() <= noticeable / 2
    groups_by_course: dict[str, list[str]] = {}
    for group, values in series.items():
        course = _course((table.mean(axis=1) if parallel else values).to_numpy(), noticeable)
        groups_by_course.setdefault(course, []).append(group)
    if len(groups_by_course) == 1:
        parts = list(groups_by_course)
    else:
        parts = [f"{course} in {in_words(names)}" for course, names in groups_by_course.items()]
    levels = _level(table, noticeable) if level else []
    return "; ".join(levels if levels and len(table) == 1 else parts + levels)


def _noticeable(profile: Floats) -> float:
    return max(NOTICEABLE * float(np.ptp(profile)), 1e-9)


def _by_group(profile: Floats, grid: pd.DataFrame) -> dict[str, pd.Series]:
    groups, times = grid["group"].to_numpy(), grid["time"].to_numpy()
    return {
        str(group): pd.Series(profile[groups == group], times[groups == group]).sort_index()
        for group in dict.fromkeys(groups)
    }


def _details(profile: Floats, grid: pd.DataFrame, visits: Mapping[float, str]) -> list[str]:
    """Of the group that moves most: when it turns and where it ends, or when it is under way."""
    moving = max(_by_group(profile, grid).values(), key=lambda values: np.ptp(values.to_numpy()))
    values, noticeable = moving.to_numpy(), _noticeable(profile)

    def when(place: np.intp) -> str:
        label = visits[min(visits, key=lambda time: abs(time - moving.index[place]))]
        return label if any(map(str.isalpha, label)) else f"time {label}"

    course = _course(values, noticeable)
    if course == "flat":
        return []
    if course in ("rises", "falls"):
        done = np.abs(values - values[0]) / np.abs(values - values[0]).max()
        half, most = np.argmax(done >= 0.5), np.argmax(done >= 0.9)
        return [f"halfway by {when(half)}", f"nearly all by {when(most)}"]
    peaks, dips = _prominence(values), _prominence(-values)
    event, heights = ("peak", peaks) if peaks.max() >= dips.max() else ("dip", dips)
    net = values[-1] - values[0]
    end = "above" if net > noticeable else "below" if net < -noticeable else "near"
    return [f"{event} at {when(heights.argmax())}", f"ends {end} its start"]


def _prominence(values: Floats) -> Floats:
    """How far each value stands above the lowest on both of its sides."""
    before, after = np.minimum.accumulate(values), np.minimum.accumulate(values[::-1])[::-1]
    return values - np.maximum(before, after)


def _course(values: Floats, noticeable: float) -> str:
    """One large swing among ripples is no oscillation."""
    moves = _moves(values, noticeable)
    if len(moves) > MOST_MOVES:
        moves = _moves(values, max(noticeable, 0.45 * np.ptp(values)))
    return "oscillates" if len(moves) > MOST_MOVES else ", then ".join(moves) or "flat"


def _moves(values: Floats, noticeable: float) -> list[str]:
    moves: list[str] = []
    low = high = values[0]  # the extremes since the last turn
    for value in values:
        low, high = min(low, value), max(high, value)
        move = "rises" if value - low > noticeable else "falls" if high - value > noticeable else ""
        if move:
            low = high = value
            if moves[-1:] != [move]:
                moves.append(move)
    return moves


def _level(table: pd.DataFrame, noticeable: float) -> list[str]:
    """The groups that stand apart, over the times that all groups share."""
    shared = table.dropna()
    means = (shared if len(shared) else table).mean().sort_values()
    if len(means) < 2:
        return []
    gaps = np.diff(means.to_numpy())
    if gaps.max() <= noticeable:
        return []
    lower, higher = np.split(means.index.to_numpy(), [gaps.argmax() + 1])
    word, names = ("higher", higher) if len(higher) <= len(lower) else ("lower", lower)
    return [f"{word} in {in_words([name for name in table if name in names])}"]
