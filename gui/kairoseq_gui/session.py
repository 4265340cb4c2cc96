"""The open analysis, shared by the pages, and the two processes that work on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QDateTime, QFileInfo, QObject, QTimer, Signal

from kairoseq.errors import Choice, InputError
from kairoseq.settings.roles import RoleSettings
from kairoseq_gui.jobs import analysis, figures
from kairoseq_gui.jobs.child import Failure, Tick
from kairoseq_gui.jobs.study import Study, inspect
from kairoseq_gui.state import Draft, Table
from kairoseq_gui.task import Task
from kairoseq_gui.worker import Job, Worker

if TYPE_CHECKING:
    from kairoseq import Parts, Result
    from kairoseq.results import Results

TYPING_MILLISECONDS = 120


@dataclass(eq=False)
class Outcome:
    result: "Result | Parts"
    draft: Draft  # as it stood when the analysis ran
    folder: Path | None = None  # once saved
    viewed: "Results | None" = None  # of a split study, the part on view

    def __post_init__(self) -> None:
        self._stamps = self._stamps_now()

    @property
    def inputs_changed(self) -> bool:
        return self._stamps != self._stamps_now()

    def _stamps_now(self) -> list[QDateTime]:
        return [QFileInfo(path).lastModified() for path in self.draft.inputs.paths]


class Session(QObject):
    changed = Signal()  # the draft, or what is known about it
    outcome_changed = Signal()
    loaded = Signal()  # another study
    engine_status = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.viewer = Worker(self)  # short jobs: previews, figures, files
        self.analyst = Worker(self)  # kernels, and whatever may have to be killed
        self.analysis = Task(self.analyst)
        self.draft = Draft()
        self.study = Study()
        self.outcome: Outcome | None = None
        self.path: Path | None = None  # of the saved analysis
        self.modified = False
        self._inspection: Job | None = None
        self._timer = QTimer(self, singleShot=True, interval=TYPING_MILLISECONDS)
        self._timer.timeout.connect(self._inspect)

    @property
    def inspecting(self) -> bool:
        return self._timer.isActive() or self._inspection is not None

    @property
    def runnable(self) -> bool:
        """One part that cannot be analysed does not stop the others."""
        return bool(self.study.summary or self.study.parts) and not self.analysis.running

    @property
    def sheet(self) -> Table | None:
        return self.draft.edited_sheet or self.study.sheet

    @property
    def outcome_is_unsaved(self) -> bool:
        return bool(self.outcome and not self.outcome.folder)

    @property
    def outcome_is_current(self) -> bool:
        if not self.outcome or self.outcome.inputs_changed or self.draft.edited_sheet:
            return False
        then, now = self.outcome.draft, self.draft
        try:
            return (then.inputs, then.settings()) == (now.inputs, now.settings())
        except InputError:
            return False

    def warm_up(self) -> None:
        """Load the libraries and compile the kernels while the user chooses files and columns."""

        def announce(tick: Tick) -> None:
            self.engine_status.emit(f"{tick.stage}…")

        def finish(_: object) -> None:
            self.engine_status.emit("")

        self.viewer.submit(Job(figures.warm_up, (), lambda _: None, lambda _: None))
        self.analyst.submit(Job(analysis.warm_up, (), finish, finish, announce))

    def close(self) -> None:
        self._timer.stop()
        self.viewer.close()
        self.analyst.close()

    def load(self, draft: Draft, outcome: Outcome | None = None, path: Path | None = None) -> None:
        self.analysis.reset()
        self.study, self.outcome, self.path = Study(), outcome, path
        self._change(draft, modified=False)
        self.loaded.emit()
        self.outcome_changed.emit()

    def set_counts(self, paths: Sequence[Path]) -> None:
        self.study = Study(sheet=self.study.sheet)
        self._change(self.draft.with_counts(paths))

    def set_sheet(self, path: Path | None, edited: Table | None = None) -> None:
        self.study = Study(counts=self.study.counts)
        self._change(self.draft.with_sheet(path, edited))

    def edit_sheet(self, table: Table) -> None:
        self._change(replace(self.draft, edited_sheet=table))

    def sheet_was_saved(self, path: Path) -> None:
        self.study.sheet = self.sheet
        self._change(replace(self.draft, samples=path, edited_sheet=None))

    def set_analysis(self, name: str) -> None:
        self._change(replace(self.draft, analysis=name))

    def set_options(self, **options: Any) -> None:
        chosen = self.draft.roles_chosen or not options.keys().isdisjoint(RoleSettings.model_fields)
        self._change(replace(self.draft, roles_chosen=chosen).with_options(options))

    def set_option(self, name: str, value: Any) -> None:
        self.set_options(**{name: value})

    def preview_part(self, name: str) -> None:
        self._change(replace(self.draft, part=name), self.modified)

    def answer(self, choice: Choice) -> None:
        self._change(self.draft.with_answer(choice))

    def take_answers_back(self) -> None:
        self._change(self.draft.without_answers())

    def run(self) -> None:
        draft = self.draft
        finish = partial(self._finish, draft)
        self.analysis.start(analysis.analyse, draft.inputs, draft.settings(), then=finish)

    def mark_saved(self, path: Path, folder: Path) -> None:
        self.path, self.modified = path, False
        if self.outcome:
            self.outcome.folder = folder
        self.changed.emit()

    def refresh(self) -> None:
        """Look at the files again: they may have been mended in another program."""
        if self._inspection:
            self._inspection.cancelled = True  # not stopped: the counts that it reads are kept
        self._inspection = None
        self._timer.start()

    def _finish(self, draft: Draft, result: "Result | Parts") -> None:
        self.outcome = Outcome(result, draft)
        self.outcome_changed.emit()

    def _change(self, draft: Draft, modified: bool = True) -> None:
        if draft.counts != self.draft.counts:
            self.viewer.cancel(self._inspection)
        self.draft, self.modified = draft, modified
        self.refresh()
        self.changed.emit()

    def _inspect(self) -> None:
        def fail(failure: Failure) -> None:
            self._inspected(
                replace(self.study, summary=None, problems={"counts": failure.problems})
            )

        job = Job(inspect, (self.draft,), self._inspected, fail, lambda _: None)
        self._inspection = self.viewer.submit(job)

    def _inspected(self, study: Study) -> None:
        self.study, self._inspection = study, None
        self.draft = self.draft.with_options(study.roles)
        self.changed.emit()
