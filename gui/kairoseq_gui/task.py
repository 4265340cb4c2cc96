"""A long computation as the user follows it: started, watched, and finished or cancelled."""

from collections.abc import Callable
from time import monotonic
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal

from kairoseq.errors import Choice
from kairoseq_gui.jobs.child import Failure, Tick
from kairoseq_gui.worker import Job, Worker

State = Literal["idle", "running", "finished", "cancelled", "failed"]


class Task(QObject):
    changed = Signal()  # its state
    progressed = Signal(object)  # a Tick

    def __init__(self, worker: Worker) -> None:
        super().__init__(worker)
        self.state: State = "idle"
        self.problems: tuple[str, ...] = ()
        self.choices: tuple[Choice, ...] = ()
        self._worker = worker
        self._job: Job | None = None
        self._started = self._ended = 0.0
        worker.ticked.connect(self._relay)

    @property
    def running(self) -> bool:
        return self.state == "running"

    @property
    def seconds(self) -> float:
        return (monotonic() if self.running else self._ended) - self._started

    def start(
        self, function: Callable[..., Any], *arguments: Any, then: Callable[[Any], object]
    ) -> None:
        def finish(value: Any) -> None:
            then(value)
            self._become("finished")

        def fail(failure: Failure) -> None:
            self._become("failed", failure)

        self._started = monotonic()
        self._job = self._worker.submit(
            Job(function, arguments, finish, fail, lambda _: None, killable=True)
        )
        self._become("running")

    def cancel(self) -> None:
        if self.running:
            self._worker.cancel(self._job)
            self._become("cancelled")

    def reset(self) -> None:
        self.cancel()
        self._become("idle")

    def _relay(self, tick: Tick) -> None:
        """Also the ticks of a job ahead in the queue, such as compiling, which this one awaits."""
        if self.running:
            self.progressed.emit(tick)

    def _become(self, state: State, failure: Failure | None = None) -> None:
        self.state, self._ended = state, monotonic()
        self.problems, self.choices = (failure.problems, failure.choices) if failure else ((), ())
        self.changed.emit()
