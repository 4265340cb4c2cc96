"""The files that an analysis reads."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Inputs:
    counts: tuple[Path, ...] = ()  # none where the sheet names each sample's file
    samples: Path | None = None  # none where an .h5ad file carries its own
    fixed: bool = False  # the result is going to move without them, as a workflow task's does

    @property
    def paths(self) -> tuple[Path, ...]:
        return (*self.counts, self.samples) if self.samples else self.counts
