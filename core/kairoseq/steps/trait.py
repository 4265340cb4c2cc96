"""The trait's values, for its figure, and how its slopes were defined."""

import pandas as pd

from kairoseq.results import Results
from kairoseq.steps.step import Analysis, Section


def trait(analysis: Analysis, results: Results) -> Section | None:
    layout = analysis.fit.design.layout
    if layout.trait is None:
        return None
    methods = f"Groups and visits were compared at the average of {layout.trait.name}."
    if layout.trait_within:
        methods += (
            " Its associations between and within subjects were separated by centring on each "
            "subject's mean."
        )
    values = pd.DataFrame({"sample": layout.samples.index, "value": layout.trait.to_numpy()})
    return Section(methods=methods, diagnostics={"trait": values})
