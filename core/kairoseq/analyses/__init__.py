"""`run` and `profiles`: one design, one assay, one fit, and a list of steps."""

from kairoseq.analyses.driver import analyse_study
from kairoseq.analyses.engines import engine_for

__all__ = ["analyse_study", "engine_for"]
