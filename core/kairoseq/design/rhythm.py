"""A rhythm of known period: a cosine for each group (cosinor), and the questions about it."""

from dataclasses import dataclass, replace

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.design.cells import Cells
from kairoseq.design.estimability import Estimability, rank
from kairoseq.design.joint_tests import joint_hypothesis, joint_tests, table_terms, term_effects
from kairoseq.design.means import Columns, MeanModel, model_of_terms
from kairoseq.design.model import Hypothesis
from kairoseq.design.term_wording import averaged_over_factors, term_name, term_text
from kairoseq.design.terms import Terms, cell_numbers
from kairoseq.errors import InputError
from kairoseq.layout.limits import check_coefficient_count
from kairoseq.layout.model import Layout
from kairoseq.questions import Question
from kairoseq.words import in_words

_CYCLES_FOR_A_DRIFT = 1.5  # over fewer, a trend cannot be told from the rhythm
_WORST_CONDITION = 12  # of samples spread over about a third of the cycle
_POINTS_A_CYCLE, _MOST_POINTS = 16, 200
_HALF_CYCLE = np.linspace(0, np.pi, 24, endpoint=False)


@dataclass(frozen=True)
class Harmonic:
    """A level, a cosine, a sine and a straight line across `times`."""

    period: float
    times: Floats

    def at(self, times: Floats) -> Floats:
        angle = 2 * np.pi * (times / self.period % 1)
        line = (times - self.times.mean()) / np.ptp(self.times)
        return np.column_stack([np.ones(len(times)), np.cos(angle), np.sin(angle), line]).round(14)

    def names(self, time: str) -> list[str]:
        return ["mesor", f"cos{self.period:g}", f"sin{self.period:g}", "drift"]


def rhythm_model(layout: Layout, period: float) -> MeanModel:
    basis = _checked_basis(layout, period)
    cycles = [float(np.ptp(layout.visit_times[seen])) / period for seen in layout.observed]
    drifts = min(cycles) >= _CYCLES_FOR_A_DRIFT and all(
        rank(basis.at(layout.visit_times[seen])) == 4 for seen in layout.observed
    )
    terms = Terms.per_group(layout, basis, cell_numbers(layout)[:, :0])
    terms = terms.only(np.flatnonzero(terms.order < 3 + drifts))
    check_coefficient_count(len(terms), "Use fewer groups.")
    blocks: list[Columns] = [terms]
    description = f"a cosine of period {period:g}{' and a steady drift' * drifts}"
    description += " for each group" * (len(layout.groups) > 1)
    # Groups that were sampled at different times would differ in how a cosine misses one shape.
    if (layout.observed != layout.observed[0]).any():
        for harmonic in (2, 3):
            overtone = Terms.common(layout, replace(basis, period=period / harmonic))
            trial = [*blocks, overtone.only(np.array([1, 2]))]
            matrix = np.hstack([each.rows(layout.membership, layout.times) for each in trial])
            if 2 * matrix.shape[1] <= len(matrix) and np.linalg.cond(matrix) < _WORST_CONDITION:
                blocks = trial
        description += ", with overtones that the groups share" * (len(blocks) > 1)
    model = model_of_terms(layout, blocks, "rhythm", description)
    rows = np.eye(len(model.names))[np.flatnonzero(terms.order < 3)]
    return replace(
        model,
        rhythms=rows.reshape(len(layout.group_labels), 3, -1),
        points=int(np.clip(_POINTS_A_CYCLE * max(cycles), model.points, _MOST_POINTS)),
    )


def _checked_basis(layout: Layout, period: float) -> Harmonic:
    if not layout.timed or len(layout.visits) < 3:
        raise InputError(
            "A rhythm needs samples from at least three times, given as numbers or as 4h, ZT8. "
            "Name their column with --time.",
            source="design",
        )
    if layout.names.dated:
        raise InputError(
            f"'{layout.names.time}' holds dates, which are counted from a first visit and so lose "
            "their place in the cycle. Give --time a column of numbers on a clock that all "
            "samples share, such as hours since the first midnight.",
            source="design",
        )
    if (layout.membership.sum(axis=1) > 1).any():
        raise InputError(
            "A rhythm has no start, so the groups cannot share a baseline. Give each sample one "
            "group, or leave the shared ones out with --exclude.",
            source="design",
        )
    basis = Harmonic(period, layout.visit_times)
    for group, seen in zip(layout.group_labels, layout.observed, strict=True):
        times = layout.visit_times[seen]
        phases = np.unique((times / period % 1).round(6) % 1)
        if len(phases) < 3 or np.linalg.cond(basis.at(phases * period)[:, :3]) > _WORST_CONDITION:
            raise InputError(
                f"The times{f' of {group}' * bool(group)} ({in_words(f'{t:g}' for t in times)}) "
                f"cannot show a rhythm of period {period:g}: that takes three or more points of "
                "the cycle, spread over a good part of it. Check that --period is in the unit of "
                f"{layout.time_label}.",
                source="design",
            )
    return basis


def rhythm_tests(
    rhythms: Floats, period: float, cells: Cells, space: Estimability
) -> list[Hypothesis]:
    """Whether there is a rhythm, in any group and in each; and whether its level or form differ."""
    everyone = np.ones((len(rhythms), 1), dtype=bool)
    timeless = replace(cells, visits=("",), spoken=("",), present=everyone, weights=np.ones(1))
    levels, cosines, sines = (replace(timeless, rows=rhythms[:, [part]]) for part in range(3))
    sign = f"Positive: it peaks between 0 and {period / 2:g}; negative: in the other half."

    def test(
        question: Question, spanning: Floats, cosine: Floats, sine: Floats
    ) -> Hypothesis | None:
        swings = [np.cos(angle) * cosine + np.sin(angle) * sine for angle in _HALF_CYCLE]
        return joint_hypothesis(question, spanning, 2 * np.vstack(swings), space)

    def cycles(name: str, where: str, label: str | None, own: Floats) -> Hypothesis | None:
        text = f"Does expression cycle with a period of {period:g}{where}?"
        swing = f"logFC is the {'largest ' * (len(own) > 1)}swing from trough to peak. {sign}"
        question = Question(name, "time", text, swing, label)
        return test(question, np.vstack([own[:, 1], own[:, 2]]), own[:, 1], own[:, 2])

    several = len(rhythms) > 1
    tests = [cycles("rhythm", ", in any group" * several, None, rhythms)]
    for group, label in enumerate(cells.groups if several else ()):
        tests.append(cycles(f"rhythm_in_{label}", f" in {label}", label, rhythms[[group]]))
    for level in joint_tests(levels, space)[0]:
        text = level.question.text.replace("?", ", over a whole cycle?")
        tests.append(replace(level, question=replace(level.question, text=text)))
    for factors, _ in table_terms(levels):
        over = averaged_over_factors(cells, factors)
        question = Question(
            term_name(cells, factors, True),
            "interaction",
            term_text(factors, "the rhythm", f", averaged over {in_words(over)}" if over else ""),
            f"logFC is the swing, over a cycle, of the difference from the reference. {sign}",
        )
        cosine, sine = (term_effects(part, factors, False) for part in (cosines, sines))
        tests.append(test(question, np.vstack([cosine[0], sine[0]]), cosine[1], sine[1]))
    return [each for each in tests if each]
