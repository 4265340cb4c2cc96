"""The mean model, and the hypotheses about it."""

from kairoseq.design.build import build_design
from kairoseq.design.contrast_syntax import cell_term, write_contrast, write_difference_of_changes
from kairoseq.design.matrices import design_from_matrices
from kairoseq.design.model import Design, Hypothesis

__all__ = [
    "Design",
    "Hypothesis",
    "build_design",
    "cell_term",
    "design_from_matrices",
    "write_contrast",
    "write_difference_of_changes",
]
