"""Our default: each gene's whole covariance, moderated across genes."""

from kairoseq.engines.gls.moderated.method import Moderated

__all__ = ["Moderated"]
