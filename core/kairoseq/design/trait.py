"""A measured trait: its slope at each visit, and the questions about those slopes."""

from dataclasses import replace
from typing import NoReturn

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.design.basis import Basis
from kairoseq.design.cells import Cells
from kairoseq.design.checks import subjects_used_up
from kairoseq.design.directions import Directions
from kairoseq.design.estimability import Estimability, independent_columns, rank
from kairoseq.design.joint_tests import joint_hypothesis
from kairoseq.design.means import MeanModel
from kairoseq.design.model import Hypothesis
from kairoseq.design.ready_contrasts import Candidates, estimable_contrasts, visit_steps
from kairoseq.errors import InputError
from kairoseq.layout.limits import check_coefficient_count
from kairoseq.layout.model import Layout
from kairoseq.questions import Question

_LOPSIDED = 0.5  # one subject's share of the trait's variation


class Trait:
    """A subject's mean has a slope at each visit. What varies around it has one of its own.

    The slopes are common to the groups, whose means are then those at the trait's average.
    """

    def __init__(self, layout: Layout, values: pd.Series, model: MeanModel) -> None:
        assert model.basis
        self.name, self._layout, self._basis = str(values.name), layout, model.basis
        self._unit, self._start = 1 / float(values.std()), len(model.names)
        scaled = ((values - values.mean()) * self._unit).to_numpy()
        self._between = pd.Series(scaled).groupby(layout.subject).transform("mean").to_numpy()
        self._between = self._between * (np.ptp(self._between) > 1e-9)
        between = self._between[:, None] * self._basis.at(layout.times)
        within = (scaled - self._between)[:, None][:, : int(layout.trait_within)]
        self._check(model.matrix, scaled[:, None], between, within)
        self.model = self._extended(model, np.hstack([between, within]), self._basis)

    def _extended(self, model: MeanModel, columns: Floats, basis: Basis) -> MeanModel:
        labels = [*basis.names("time"), *["within"] * self._layout.trait_within]
        check_coefficient_count(len(model.names) + len(labels), "Use --time-model=spline.")
        padding = (0, len(labels))
        slopes = f"a slope on {'the mean ' * self._layout.trait_within}{self.name}"
        slopes += " at each time" * (len(self._layout.visits) > 1)
        slopes += ", and one on its changes within subjects" * self._layout.trait_within
        return replace(
            model,
            matrix=np.hstack([model.matrix, columns]),
            names=(*model.names, *(f"{self.name}:{label}" for label in labels)),
            at=lambda group, times: np.pad(model.at(group, times), ((0, 0), padding)),
            description=f"{model.description}, with {slopes}",
            effects={key: np.pad(row, padding) for key, row in model.effects.items()},
            notes=(*model.notes, *self._notes()),
        )

    def _check(self, means: Floats, whole: Floats, between: Floats, within: Floats) -> None:
        def refuse(cause: str) -> NoReturn:
            raise InputError(f"'{self.name}' {cause}", source="design")

        layout, matrix = self._layout, np.hstack([means, between])
        if rank(np.hstack([means, whole])) == rank(means) < len(means):
            roles = (layout.names.group, layout.names.time, *layout.covariates)
            refuse(
                f"is determined by {' and '.join(repr(role) for role in roles if role)}, so its "
                "effect cannot be told from theirs. Leave out --trait, or what it repeats."
            )
        if within.size and rank(np.hstack([matrix, within])) == rank(matrix) < len(matrix):
            refuse(
                "takes the same course in every subject, apart from its size, so its changes "
                "cannot be told from the subjects' levels. Write one value for each subject, such "
                "as its last, on all of that subject's rows."
            )
        matrix = matrix[:, independent_columns(matrix)]
        if between.any() and subjects_used_up(layout, matrix):
            refuse(
                f"needs more subjects: after the groups, the covariates and its own slope, "
                f"{layout.subject[-1] + 1} leave nothing to measure how much individuals vary."
            )

    def _notes(self) -> list[str]:
        subjects = pd.Series(self._between).groupby(self._layout.samples["subject"].values).first()
        squares = (subjects - subjects.mean()) ** 2
        if len(subjects) < 6 or not squares.max() > _LOPSIDED * squares.sum():
            return []
        return [
            f"Most of the variation in '{self.name}' comes from '{squares.idxmax()}', so its "
            "slopes rest on that one individual. If the values span orders of magnitude, as "
            "titres do, give their logarithms."
        ]

    def questions(
        self,
        tested: Cells,
        stated: Cells,
        space: Estimability,
        directions: Directions,
        consecutive: bool,
    ) -> tuple[list[Hypothesis], list[Hypothesis]]:
        """Its tests, and its contrasts."""
        name, slopes = self.name, self._slopes(tested.times)
        slopes = slopes[space.estimable(slopes)]
        whose = f"a subject's mean {name}" if self._layout.trait_within else name
        per_unit = f"for each unit of {name}"
        overall = dict(self._overall(slopes))
        averaged = ", averaged over time" * (len(tested.visits) > 1)
        if self._layout.trait_within:
            averaged, per_unit = ", within subjects or between them", f"{per_unit} (the largest)"
        rows = np.array(list(overall.values()))
        question = Question(
            name,
            "trait",
            f"Does expression go with {name}{averaged}?",
            f"logFC is a slope, {per_unit}. Positive: higher where {name} is higher.",
        )
        tests = [joint_hypothesis(question, rows, rows, space)]
        question = Question(
            f"{name}_x_time",
            "trait_by_time",
            f"Does the change over time go with {whose}?",
            f"logFC is the slope of a change from the first visit, for each unit of {name}"
            f"{' (the largest)' * (len(slopes) > 2)}. Positive: rises more, or falls less, where "
            f"{name} is higher.",
        )
        changes = slopes[1:] - slopes[:1]
        if test := joint_hypothesis(question, changes, changes, space):
            tests.append(directions.added_to(test, self._between[:, None]))
        candidates = [*overall.items(), *self._at_visits(stated, whose, consecutive)]
        return [test for test in tests if test], estimable_contrasts(candidates, space)

    def _slopes(self, times: Floats) -> Floats:
        padding = (self._start, int(self._layout.trait_within))
        return np.pad(self._basis.at(times) * self._unit, ((0, 0), padding))

    def _overall(self, slopes: Floats) -> Candidates:
        name, varies = self.name, self._layout.trait_within
        direction = (
            f"logFC is a slope, for each unit of {name}. Positive: higher where it is higher."
        )
        if varies:
            text = f"Does a subject's expression follow its own changes in {name}?"
            row = np.eye(len(self.model.names))[-1] * self._unit
            yield Question(f"{name}_within_subjects", "slope", text, direction), row
        if len(slopes):
            text = f"Does expression go with {name}" + ", from one subject to another" * varies
            text += ", averaged over time?" if len(slopes) > 1 else "?"
            stem = f"{name}_between_subjects" if varies else f"{name}_slope"
            yield Question(stem, "slope", text, direction), slopes.mean(axis=0)

    def _at_visits(self, cells: Cells, whose: str, consecutive: bool) -> Candidates:
        stem = self.name + "_mean" * self._layout.trait_within
        slopes, slope = self._slopes(cells.times), f"logFC is a slope, for each unit of {self.name}"
        for visit, spoken in enumerate(cells.spoken if len(cells.visits) > 1 else ()):
            question = Question(
                f"{stem}_at_{cells.tag(visit)}",
                "slope_at_visit",
                f"Does expression at {spoken} go with {whose}?",
                f"{slope}. Positive: higher where it is higher.",
                visit=cells.visits[visit],
            )
            yield question, slopes[visit]
        for start, end in visit_steps(np.ones(len(slopes), dtype=bool), consecutive):
            question = Question(
                f"{stem}_{cells.tag(end)}_vs_{cells.tag(start)}",
                "slope_of_change" if start == 0 else "slope_of_step",
                f"Does the change from {cells.spoken[start]} to {cells.spoken[end]} go with "
                f"{whose}?",
                f"{slope}. Positive: rises more, or falls less, where it is higher.",
                visit=cells.visits[end],
            )
            yield question, slopes[end] - slopes[start]
