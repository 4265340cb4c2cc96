"""The order of visit labels: from what they say, else from the rows, else from the user."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, permutations

from kairoseq.dataset import folded
from kairoseq.errors import Choice, InputError, listing, suggestion
from kairoseq.layout.questions import question
from kairoseq.layout.reference import precedes_by_name
from kairoseq.layout.row_order import Pairs, RowOrder, only_order
from kairoseq.layout.time_labels import CLOCK, Reading, readings
from kairoseq.words import natural_key

MOST_UNTIMED_VISITS = 200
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
_SEQUENCES = (
    ("early", "mid", "middle", "late"),
    ("first", "second", "third", "fourth", "fifth", "last"),
    ("during", "mid", "after", "post"),
    ("e", "p"),  # embryonic and postnatal days
)
# Such a visit may still precede others, so these only vouch for rows that list it last.
_END = re.compile(
    r"eo[sft]\b|end|final|last|post|after|termin|necro|sac|harvest|discharge|washout|relapse"
)
_LETTERED = re.compile(r"(.*[\W_]|)(?:[a-z]|[ivx]{2,4})")  # `A`, `visit B`, `phase III`


def order_labels(
    labels: Sequence[str], subjects: Sequence[object], stated: Sequence[str] = ()
) -> tuple[list[str], Reading | None, bool]:
    """The distinct labels in order; their times, if all have one; and whether that was plain."""
    distinct = sorted(set(labels), key=natural_key)
    possible = [_with_start(reading, distinct) for reading in readings(distinct)]
    if not possible[0].covers(distinct) and len(distinct) > MOST_UNTIMED_VISITS:
        unread = [label for label in distinct if label not in possible[0].values] or distinct
        raise InputError(
            f"The time column has {len(distinct):,} different labels that cannot be read as times, "
            f"such as {listing(unread, most=3)}; the limit is {MOST_UNTIMED_VISITS}. Give times "
            "as numbers, or as 2h, day 7 and so on.",
            source="samples",
        )
    if stated:
        ordered = _stated_order(stated, distinct)
        possible.sort(key=lambda reading: -len(set(reading.values.values())))
        return ordered, next((each for each in possible if rises(each, ordered)), None), True
    rows = RowOrder(labels, subjects)
    reading = possible[0] if len(possible) == 1 else _choose(possible, rows, distinct)
    if reading.covers(distinct):
        if len(set(subjects)) > 1:
            _check_midnight(distinct, reading, rows)
        plain = len(possible) == 1 and all(re.search(r"\d", label) for label in distinct)
        return _by_value(reading, distinct), reading, plain
    return _untimed_order(distinct, reading, rows), None, len(distinct) == 1


def rises(reading: Reading, ordered: Sequence[str]) -> bool:
    values = reading.values
    return reading.covers(ordered) and all(values[a] <= values[b] for a, b in pairwise(ordered))


def are_before_and_after(labels: Sequence[str]) -> bool:
    """Groups such as `Pre` and `Post` are occasions, so their subjects are the same."""
    words = {word for label in labels for word in re.findall("[a-z]+", label.casefold())}
    return bool(words & {"pre", "before"} and words & {"post", "after"})


def _with_start(reading: Reading, labels: list[str]) -> Reading:
    """A lone `baseline` before positive times is time 0."""
    words = [label for label in labels if label not in reading.values]
    if len(words) != 1 or _rank(words[0]) >= 0 or min(reading.values.values(), default=0) <= 0:
        return reading
    scale = reading.scale | {words[0]: next(iter(reading.scale.values()))}
    timed = replace(reading, values=reading.values | {words[0]: 0.0}, scale=scale)
    return timed if timed.covers(labels) else reading


def _by_value(reading: Reading, labels: list[str]) -> list[str]:
    return sorted(labels, key=lambda label: (reading.values[label], len(label), label))


def _check_midnight(labels: list[str], reading: Reading, rows: RowOrder) -> None:
    """Subjects whose rows run `ZT18, ZT22, ZT2` may have been followed into the next day."""
    hours = reading.values
    if reading.unit not in (None, "hours") or not all(0 <= hour < 24 for hour in hours.values()):
        return
    listed, settled = only_order(labels, rows.pairs)
    steps = [hours[b] - hours[a] for a, b in pairwise(listed)]
    back = [step for step in steps if step < 0]
    if not settled or len(back) != 1 or sum(step % 24 for step in steps) >= 24:
        return
    of_the_day = {scale.rstrip(":") for scale in reading.scale.values()} <= {"zt", "ct", CLOCK}
    if (of_the_day or back[0] + 24 in steps) and not rows.sorted_by_name:
        raise _ask(
            f"Each subject's rows run {listing(listed)}, so the later ones may be of the next day.",
            listed,
            _by_value(reading, labels),
        )


def _choose(possible: list[Reading], rows: RowOrder, labels: list[str]) -> Reading:
    """Between a hyphen and a minus sign, or minutes and months."""
    apart = [each for each in possible if not _merges_visits(each, possible, rows)] or possible
    natural = [each for each in apart if each.strain == apart[0].strain]
    followed = [each for each in apart if not _contradicts(each, rows.pairs)]
    chosen = [each for each in natural if each in followed] if followed else natural
    if not chosen and not rows.sorted_by_name:
        chosen = [each for each in followed if each.strain < 2]
    elif not chosen and all(each.strain == 2 for each in followed):
        chosen = natural
    if len(chosen) == 1:
        return chosen[0]
    doubtful = [n for n in labels if len({each.values.get(n) for each in apart}) > 1]
    kind = "minutes or months" if "m" in folded(doubtful[0]).lstrip("0123456789. ")[:1] else None
    raise _ask(
        f"{listing(doubtful, most=4)} may mean {kind or 'a time before zero or after it'}, and "
        "the order of the rows does not settle which.",
        *(only_order(labels, _known_pairs(labels, each))[0] for each in apart[:3]),
    )


def _merges_visits(reading: Reading, possible: list[Reading], rows: RowOrder) -> bool:
    """`D-7` and `D7` are one visit if the hyphen means nothing."""
    ordered = _by_value(reading, list(reading.values))
    return any(
        any(other.values[a] != other.values[b] for other in possible) and rows.tells_apart(a, b)
        for a, b in pairwise(ordered)
        if reading.values[a] == reading.values[b] and reading.scale[a] == reading.scale[b]
        if all(a in other.values and b in other.values for other in possible)
    )


def _contradicts(reading: Reading, pairs: Pairs) -> bool:
    values, scale = reading.values, reading.scale
    return any(a in scale and scale[a] == scale.get(b) and values[a] > values[b] for a, b in pairs)


def _untimed_order(labels: list[str], reading: Reading, rows: RowOrder) -> list[str]:
    known = _known_pairs(labels, reading)
    ordered, certain = only_order(labels, known)
    against = [(a, b) for a, b in sorted(rows.pairs) if (b, a) in known]
    # Clock times and days of the month start again, so rows that were arranged by hand count.
    wraps = all(re.fullmatch(r"\d+[:./]\d+\D*", label) for label in labels)
    if certain and not (wraps and against and not rows.sorted_by_name):
        return ordered
    listed = rows.pairs | {(a, b) for a, b in rows.between_courses if (b, a) not in known}
    by_rows, settled = only_order(labels, listed | (set() if against else known))
    lettered = {match and match[1] for match in map(_LETTERED.fullmatch, map(folded, labels))}
    in_sequence = len(lettered) == 1 and None not in lettered
    by_hand = in_sequence or not rows.sorted_by_name or _ends_in_a_word(by_rows, reading)
    if settled and not against and by_hand:
        return by_rows
    if len(labels) == 2 and not re.search(r"\d", "".join(labels)):
        return by_rows  # it only sets a sign, and the tables' names say which
    if against:
        why = f"the rows put '{against[0][0]}' before '{against[0][1]}'"
    elif rows.sorted_by_name:
        why = "the rows are merely in alphabetical order"
    else:
        why = "neither does the order of the rows"
    raise _ask(
        f"The labels {listing(by_rows)} do not say in which order the visits came, and {why}.",
        *([ordered, by_rows] if against else [by_rows]),
        *([by_rows[::-1]] if len(labels) == 2 else []),
    )


def _ends_in_a_word(listed: list[str], reading: Reading) -> bool:
    """Whether `0, 7, 14, EOS` is more than a spreadsheet's putting words after numbers."""
    words = [label for label in listed if label not in reading.values]
    timed = listed[: -len(words)]
    if not timed or not all(label in reading.values for label in timed):
        return False
    if len(words) == 1 and _END.match(folded(words[0])):
        return True
    # The start is there already, and a spreadsheet would have put `12h` before `2h`.
    as_text = timed == sorted(timed) or not re.search(r"[^\W\d_]", "".join(timed))
    return reading.values[timed[0]] <= 0 and not as_text


def _known_pairs(labels: list[str], reading: Reading) -> Pairs:
    """What the labels themselves say of their order."""
    numbers = {label: [int(n[:18]) for n in re.findall(r"\d+", label)] for label in labels}
    shape = {label: re.sub(r"\d+", "0", folded(label)) for label in labels}
    word = {label: re.sub(r"[\W\d_]", "", folded(label)) for label in labels}
    rank = {label: _rank(label) for label in labels}
    values, scale = reading.values, reading.scale

    def precedes(a: str, b: str) -> bool:
        if a in scale and scale[a] == scale.get(b):
            return values[a] < values[b]
        if shape[a] == shape[b]:
            return numbers[a] < numbers[b]  # `C1D8, C1D15, C2D1`
        if rank[a] != rank[b]:
            # A baseline may come before day -7 or after it.
            return rank[a] < rank[b] and not (rank[a] == -1 and values.get(b, 0) < 0)
        return precedes_by_name(a, b) or any(
            word[a] in words and word[b] in words[words.index(word[a]) + 1 :]
            for words in _SEQUENCES
        )

    return {(a, b) for a, b in permutations(labels, 2) if precedes(a, b)}


def _rank(label: str) -> int:
    words = re.findall(r"[^\W_]+", folded(label))
    is_before = words[:1] in (["pre"], ["before"]) and not re.search(r"\d", label)
    return _RANKS.get("".join(words), -is_before)


def _ask(cause: str, *orders: list[str]) -> InputError:
    distinct = list(dict.fromkeys(map(tuple, orders)))
    return question(
        f"{cause} Give --time-order all the visits from first to last, with commas between them.",
        *(Choice(" → ".join(order), {"time_order": order}) for order in distinct),
    )


def _stated_order(order: Sequence[str], labels: list[str]) -> list[str]:
    by_folded = {folded(label): label for label in labels}
    ordered = []
    for typed in order:
        if folded(typed) not in by_folded:
            raise InputError(
                f"--time-order names '{typed}', which is not a visit. {suggestion(typed, labels)}"
            )
        ordered.append(typed if typed in labels else by_folded[folded(typed)])
    if twice := [label for label, count in Counter(ordered).items() if count > 1]:
        raise InputError(f"--time-order names {listing(twice)} more than once.")
    if left_out := [label for label in labels if label not in ordered]:
        raise InputError(f"--time-order must name every visit, and leaves out {listing(left_out)}.")
    return ordered
