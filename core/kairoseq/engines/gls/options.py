"""The few options that generalised least squares needs."""

from dataclasses import dataclass
from typing import Literal

from kairoseq.settings.common import Adjustment
from kairoseq.settings.run import Correlation


@dataclass(frozen=True, kw_only=True)
class GlsOptions:
    method: Literal["moderated", "rmrnaseq"] = "moderated"
    correlation: Correlation = "car1"
    time_positions: tuple[str, ...] = ("estimate",)
    bootstraps: int
    seed: int
    thread_count: int
    # For the counts of genes that the bootstrap's preview and the diagnostics show.
    adjust: Adjustment
    fdr: float
