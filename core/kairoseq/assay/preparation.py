from kairoseq.assay import Assay as Prepared
from kairoseq.assay import build_assay as prepare

__all__ = ["Prepared", "prepare"]
