"""Who was sampled when: visits, groups, subjects and covariates, whatever the model."""

from kairoseq.layout.build import build_layout
from kairoseq.layout.guess import guess_columns
from kairoseq.layout.model import SHARED_SERIES, Factor, Layout
from kairoseq.layout.sample_grid import subject_visit_grid
from kairoseq.layout.subjects import tied_samples

__all__ = [
    "SHARED_SERIES",
    "Factor",
    "Layout",
    "build_layout",
    "guess_columns",
    "subject_visit_grid",
    "tied_samples",
]
