"""The one callback through which every stage reports, and through which a run is cancelled."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from time import perf_counter


class Cancelled(Exception):
    """Raise this from a progress callback to stop the analysis."""


@dataclass(frozen=True)
class NullPreview:
    """One joint test, as far as the bootstrap has come."""

    edges: Sequence[float]  # histogram bin edges of the F statistic
    null: Sequence[float]  # share of bootstrap statistics in each bin
    observed: Sequence[float]  # share of the genes' own statistics in each bin
    significant: int


@dataclass(frozen=True)
class Update:
    stage: str
    done: int
    total: int
    seconds_left: float | None  # of this stage; unknown until its first step is done
    # Computed only when called, so that a plain progress bar does not pay for it.
    preview: Callable[[], Mapping[str, NullPreview]] | None = None


Callback = Callable[[Update], object]


class Stage:
    """A running stage. Advance it from the thread that started the analysis."""

    def __init__(self, name: str, total: int, callback: Callback | None) -> None:
        self.name, self.total, self.done = name, total, 0
        self.started = perf_counter()
        self._callback = callback

    def advance(
        self, steps: int = 1, preview: Callable[[], Mapping[str, NullPreview]] | None = None
    ) -> None:
        """Report `steps` more steps; with 0, only give the callback a chance to cancel."""
        self.done = min(self.done + steps, self.total)
        if self._callback:
            elapsed = perf_counter() - self.started
            left = elapsed * (self.total - self.done) / self.done if self.done else None
            self._callback(Update(self.name, self.done, self.total, left, preview))

    def heartbeat(self) -> None:
        self.advance(0)


class Progress:
    """Hands out stages, and remembers how long each took."""

    def __init__(self, callback: Callback | None = None) -> None:
        self._callback = callback
        self.timings: dict[str, float] = {}

    @contextmanager
    def stage(self, name: str, total: int = 1) -> Iterator[Stage]:
        stage = Stage(name, total, self._callback)
        stage.advance(0)
        yield stage
        if stage.done < total:
            stage.advance(total)
        self.timings[name] = self.timings.get(name, 0.0) + perf_counter() - stage.started


def as_progress(progress: Callback | Progress | None) -> Progress:
    return progress if isinstance(progress, Progress) else Progress(progress)
