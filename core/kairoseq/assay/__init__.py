"""From a data set to the values that are fitted."""

from kairoseq.assay.counts import count_assay
from kairoseq.assay.gaussian import gaussian_assay
from kairoseq.assay.model import OK, Assay
from kairoseq.dataset import Dataset
from kairoseq.design.model import Design
from kairoseq.settings import AnalysisSettings

__all__ = ["OK", "Assay", "build_assay"]


def build_assay(dataset: Dataset, design: Design, settings: AnalysisSettings) -> Assay:
    return (count_assay if settings.values_are_counts else gaussian_assay)(
        dataset, design, settings
    )
