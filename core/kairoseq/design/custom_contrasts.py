"""What the names in a user's contrast mean in this design."""

import re
from collections.abc import Sequence

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.design.cells import Cells
from kairoseq.design.contrast_syntax import Term, UnknownTerm, parse_rows
from kairoseq.design.estimability import TOLERANCE, Estimability
from kairoseq.design.joint_tests import joint_hypothesis
from kairoseq.design.means import MeanModel
from kairoseq.design.model import Hypothesis
from kairoseq.design.scanner import Scanner
from kairoseq.errors import InputError, suggestion
from kairoseq.layout.limits import MOST_CONTRASTS
from kairoseq.layout.model import Layout
from kairoseq.layout.visits import label_values, spoken_visit
from kairoseq.questions import Question
from kairoseq.words import in_words


def custom_contrasts(
    texts: Sequence[str], layout: Layout, model: MeanModel, cells: Cells, space: Estimability
) -> list[Hypothesis]:
    """Each `NAME=EXPRESSION` as a hypothesis. Reports the problems of all of them at once."""
    if len(texts) > MOST_CONTRASTS:
        raise InputError(f"There are {len(texts):,} contrasts, and the limit is {MOST_CONTRASTS}.")
    hypotheses = []
    problems: list[str] = []
    for text in texts:
        try:
            hypotheses.append(_contrast(text, _Vocabulary(layout, model, cells), space))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems, source="design")
    return hypotheses


def _contrast(text: str, words: "_Vocabulary", space: Estimability) -> Hypothesis:
    name, equals, expression = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise InputError(
            f"The contrast '{text[:60]}' needs a name: write NAME=EXPRESSION, as in "
            "late=KO:24 - WT:24."
        )
    scanner = Scanner(expression, f"Contrast '{name[:60]}'")
    rows = np.array(parse_rows(scanner, words.names(), words.meaning))
    sizes = np.abs(rows).max(axis=1)
    if sizes.min() < TOLERANCE:
        scanner.fail("its terms cancel in this model, so there is nothing to test.")
    if not space.estimable(rows).all():
        cause = (
            f"there are no samples of {in_words(dict.fromkeys(words.empty_cells))}"
            if words.empty_cells
            else "the model confounds it with other terms"
        )
        scanner.fail(f"it cannot be estimated, because {cause}.")
    constant = np.linalg.lstsq(space.matrix, np.ones(len(space.matrix)))[0]
    totals = rows[:, space.kept] @ constant
    if (uneven := np.abs(totals) > 1e-6 * sizes).any():
        scanner.fail(
            f"its weights add up to {totals[uneven][0]:.3g}, not to 0, so it is not a comparison. "
            "Balance the two sides, as in (A + B)/2 - C."
        )
    origins = "; ".join(dict.fromkeys(words.origins))
    return custom_hypothesis(name, expression + f" ({origins})" * bool(origins), rows, space)


def custom_hypothesis(name: str, wording: str, rows: Floats, space: Estimability) -> Hypothesis:
    """A contrast, or with several rows a joint test. The rows must be estimable and not zero."""
    if len(rows) == 1:
        text, direction = f"{name}: is {wording} different from zero?", f"{wording} is above zero"
    else:
        text, direction = (
            f"{name}: does any of these differ from zero: {wording}?",
            "the largest is above zero",
        )
    question = Question(name, "custom", text, f"Positive logFC: {direction}.")
    hypothesis = joint_hypothesis(question, rows, rows, space)
    assert hypothesis is not None
    return hypothesis


class _Vocabulary:
    def __init__(self, layout: Layout, model: MeanModel, cells: Cells) -> None:
        self.layout, self.model, self.cells = layout, model, cells
        self.empty_cells: list[str] = []  # those that a term has needed
        self.groups = {label: [group] for group, label in enumerate(layout.groups)}
        self.origins: list[str] = []  # where the coefficients that were named apply
        levels = [level.casefold() for factor in cells.factors for level in factor.levels]
        for factor in cells.factors if cells.crossed else ():
            for number, level in enumerate(factor.levels):
                if levels.count(level.casefold()) == 1:
                    self.groups[level] = np.flatnonzero(factor.of_group == number).tolist()
        self.baselines = {}
        for label, members, time in zip(
            layout.samples["group"], layout.membership, layout.times, strict=True
        ):
            if label and label not in layout.groups:
                self.groups[label] = [int(members.argmax())]
                self.baselines[label.casefold()] = time
        self.visits: dict[str, float] = {}
        for label, time in zip(layout.visits, layout.visit_times, strict=True):
            spoken = spoken_visit(label, layout.names.time)
            self.visits |= dict.fromkeys((spoken, spoken.replace(" ", "")), time)
        self.visits |= zip(layout.visits, layout.visit_times, strict=True)

    def names(self) -> list[str]:
        effects = (name for key in self.model.effects for name in key)
        return list(filter(None, (*self.groups, *self.visits, *effects)))

    def meaning(self, term: Term) -> Floats:
        term = self._with_levels_joined(term)
        if len(term) == 2 and (cell := self._cell(*term)) is not None:
            return cell
        typed = sorted(":".join(map(str, term)).casefold().split(":"))
        keys = [
            key
            for key in self.model.effects
            if sorted(":".join(key).casefold().split(":")) == typed
        ]
        readings = [self.model.effects[key] for key in keys if None not in term]
        self.origins += [
            f"{':'.join(key)} {self.model.origins[key]}"
            for key in keys
            if self.model.origins.get(key)
        ]
        if len(term) == 1 and term[0] is not None:
            cells = self._cell(term[0], None), self._cell(None, term[0])
            readings += [row for row in cells if row is not None]
        elif len(term) == 2 and not readings and (cell := self._cell(*term[::-1])) is not None:
            return cell
        if len(readings) > 1:
            raise UnknownTerm(
                f"'{term[0]}' has two meanings. Write {term[0]}:* for the group, or *:{term[0]} "
                "for the visit."
            )
        if not readings:
            raise UnknownTerm(self._unknown(term))
        return readings[0]

    def _with_levels_joined(self, term: Term) -> Term:
        """`KO:HFD:6h` as a group and a visit."""
        if not self.cells.crossed:
            return term
        found = {name: self._members(name) for name in term if name and self._time(name) is None}
        levels = {name: members for name, members in found.items() if members}
        if len(levels) < 2 and len(term) < 3:
            return term
        rest = [name for name in term if name and name not in levels]
        if not levels:
            return (None, *rest)
        name = " with ".join(levels)
        self.groups[name] = sorted(set.intersection(*map(set, levels.values())))
        if not self.groups[name]:
            raise UnknownTerm(f"there are no samples of {name}.")
        return (name, *rest)

    def _cell(self, group: str | None, visit: str | None) -> Floats | None:
        """The mean of one group or of all, at one visit or over all."""
        layout = self.layout
        members = list(range(len(layout.group_labels))) if group is None else self._members(group)
        if members is None:
            return None
        baseline = self.baselines.get((group or "").casefold())
        time = baseline if visit is None else self._time(visit)
        if visit is not None and (time is None or baseline not in (None, time)):
            return None
        if not self.model.smooth:
            wanted = (
                np.ones(len(layout.visits), bool) if time is None else layout.visit_times == time
            )
            self.empty_cells += [
                f"{layout.group_labels[member]} at {self.cells.spoken[gap]}"
                for member in members
                for gap in np.flatnonzero(wanted & ~layout.observed[member])
            ]
        if time is None:
            shared = self.cells.shared_by(self.cells.factors)
            return self.cells.rows[members][:, ~shared | shared.all()].mean(axis=(0, 1))
        if self.model.smooth:
            self._check_range(members, time)
        return np.mean([self.model.at(member, np.array([time]))[0] for member in members], axis=0)

    def _members(self, name: str) -> list[int] | None:
        folded = {label.casefold(): members for label, members in self.groups.items()}
        return folded.get(name.casefold())

    def _time(self, name: str) -> float | None:
        folded = {label.casefold(): time for label, time in self.visits.items()}
        if name.casefold() in folded:
            return float(folded[name.casefold()])
        try:
            time = float(name.casefold().removeprefix((self.layout.names.time or "").casefold()))
        except ValueError:
            time = self._time_with_unit(name)
        defined = self.model.smooth or time in self.layout.visit_times
        return time if self.layout.timed and defined and np.isfinite(time) else None

    def _time_with_unit(self, name: str) -> float:
        """`90min` on the scale of visits such as `1h` and `2h`, or else NaN."""
        layout = self.layout
        farthest = int(np.abs(layout.visit_times).argmax())
        values, _ = label_values([name, layout.visits[farthest]])
        if not re.search(r"\d", name) or len(values) < 2 or not values[layout.visits[farthest]]:
            return np.nan
        return float(layout.visit_times[farthest] * values[name] / values[layout.visits[farthest]])

    def _check_range(self, members: list[int], time: float) -> None:
        for member in members:
            first, last = self.layout.visit_times[self.layout.observed[member]][[0, -1]]
            if not first <= time <= last:
                whose = f" of {self.layout.groups[member]}" if self.layout.groups else ""
                raise UnknownTerm(f"{time:g} is outside the times{whose}, {first:g} to {last:g}.")

    def _unknown(self, term: Term) -> str:
        typed = ":".join("*" if name is None else name for name in term)
        known = {name.casefold() for name in self.names()}
        strange = [name for name in term if name is not None and name.casefold() not in known]
        effects = (":".join(key) for key in self.model.effects)
        choices = filter(None, (*self.groups, *effects, *self.layout.visits))
        if strange:
            return (
                f"'{strange[0]}' is not a group, visit or term. {suggestion(strange[0], choices)}"
            )
        return f"'{typed}' is not a cell. Write GROUP:VISIT. {suggestion(typed, choices)}"
