"""Evidence from the sheet: the order in which each subject's rows list the visits."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import combinations, groupby, pairwise, product

from kairoseq.words import natural_key

Pairs = set[tuple[str, str]]  # (earlier, later)

_AGREEMENT = 0.9
_ENOUGH_TO_RULE_OUT_CHANCE = 8


class RowOrder:
    def __init__(self, labels: Sequence[str], subjects: Sequence[object]) -> None:
        """Without subjects, give every row the same one."""
        self._labels, self._subjects = labels, subjects

    @cached_property
    def pairs(self) -> Pairs:
        """Those on which the rows agree; none if the rows are in no particular order."""
        votes = Counter(pair for course in self._courses for pair in combinations(course, 2))
        pairs = {(a, b) for (a, b), count in votes.items() if count >= 3 * votes[b, a]}
        agreeing = sum(votes[pair] for pair in pairs)
        return pairs if agreeing >= _AGREEMENT * votes.total() and self._arranged else set()

    @cached_property
    def sorted_by_name(self) -> bool:
        """A spreadsheet or a file listing may have put the rows so, knowing nothing of time."""
        labels = set(self._labels)
        for key in (str, str.casefold, natural_key):
            place = {label: number for number, label in enumerate(sorted(labels, key=key))}
            directions = {place[a] < place[b] for a, b in self.pairs}
            if directions == {True} or (directions == {False} and len(labels) > 3):
                return True
        return False

    @property
    def between_courses(self) -> Pairs:
        """Where groups have visits of their own, the sheet lists one group's before the other's."""
        linked = {label: {label} for label in self._labels}
        for a, b in self.pairs:
            joined = linked[a] | linked[b]
            linked |= dict.fromkeys(joined, joined)
        courses = list(dict.fromkeys(frozenset(own) for own in linked.values() if len(own) > 1))
        return {pair for first, then in combinations(courses, 2) for pair in product(first, then)}

    def tells_apart(self, one: str, other: str) -> bool:
        """Two labels are two visits, not two spellings, if the same subjects have both in full."""
        counts = Counter(self._labels)
        having = [
            {who for who, label in zip(self._subjects, self._labels, strict=True) if label == each}
            for each in (one, other)
        ]
        usual = sorted(counts.values())[len(counts) // 2]
        both = len(having[0] & having[1]) > min(map(len, having)) / 2
        return both and min(counts[one], counts[other]) > 0.6 * usual

    @cached_property
    def _courses(self) -> list[list[str]]:
        """A subject's labels, begun anew where one recurs: another tissue, arm or replicate."""
        courses: dict[object, list[list[str]]] = {}
        for subject, label in zip(self._subjects, self._labels, strict=True):
            own = courses.setdefault(subject, [[]])
            if own[-1][-1:] == [label]:
                continue
            if label in own[-1]:
                own.append([])
            own[-1].append(label)
        return [course for own in courses.values() for course in own]

    @property
    def _arranged(self) -> bool:
        """A few shuffled rows can agree by chance, so they must also come in blocks."""
        if len(self._courses) >= _ENOUGH_TO_RULE_OUT_CHANCE:
            return True
        by_visit = _blocks(self._labels) <= len(self._labels) / 2
        subjects = len(set(self._subjects))
        if subjects > 1:
            return by_visit or _blocks(self._subjects) <= max(subjects, len(self._courses)) + 1
        lengths = [len(course) for course in self._courses]
        return by_visit or sum(lengths) >= max(lengths) * len(lengths) - 1


def _blocks(values: Iterable[object]) -> int:
    return sum(1 for _ in groupby(values))


def only_order(labels: Sequence[str], pairs: Pairs) -> tuple[list[str], bool]:
    """An order that follows the pairs as far as it can, and whether no other would."""
    left, ordered = list(labels), []
    ahead = Counter(later for _, later in pairs)
    certain = True
    while left:
        first = min(left, key=ahead.__getitem__)
        certain &= not ahead[first]
        left.remove(first)
        ordered.append(first)
        ahead.subtract(label for label in left if (first, label) in pairs)
    return ordered, certain and all(pair in pairs for pair in pairwise(ordered))
