"""What a step is given, and what it brings."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from kairoseq.dataset import Dataset
from kairoseq.engines.fit import Engine, Fit
from kairoseq.progress import Progress
from kairoseq.questions import Question
from kairoseq.results import Curves, Results
from kairoseq.sets import SetResults
from kairoseq.settings import ProfileSettings, RunSettings


@dataclass(frozen=True)
class Analysis:
    """A study, fitted. `Results` has rows for the genes of `fit` that converged."""

    dataset: Dataset
    settings: RunSettings | ProfileSettings
    engine: Engine  # for a step that fits something else in the same way
    fit: Fit
    progress: Progress


@dataclass(frozen=True, kw_only=True)
class Section:
    """A step's part of the `Results`. A table replaces an earlier step's of the same name.

    The step's figures, in `report/plots/`, are drawn from these tables alone.
    """

    methods: str = ""  # its sentences in the methods paragraph
    questions: dict[str, Question] = field(default_factory=dict)
    tests: dict[str, pd.DataFrame] = field(default_factory=dict)
    contrasts: dict[str, pd.DataFrame] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    diagnostics: dict[str, pd.DataFrame] = field(default_factory=dict)
    estimates: dict[str, Any] = field(default_factory=dict)
    curves: Curves | None = None
    sets: SetResults | None = None
    notes: tuple[str, ...] = ()

    def added_to(self, results: Results, step: str) -> Results:
        return replace(
            results,
            methods=results.methods | ({step: self.methods} if self.methods else {}),
            questions=results.questions | self.questions,
            tests=results.tests | self.tests,
            contrasts=results.contrasts | self.contrasts,
            tables=results.tables | self.tables,
            diagnostics=results.diagnostics | self.diagnostics,
            estimates=results.estimates | self.estimates,
            curves=self.curves or results.curves,
            sets=self.sets or results.sets,
            warnings=results.warnings + self.notes,
        )


# From the analysis and the results of the steps before it. None where it does not apply.
Step = Callable[[Analysis, Results], Section | None]
