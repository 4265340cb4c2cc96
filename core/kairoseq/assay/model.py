"""The values that every engine fits."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints

OK = "ok"


@dataclass(frozen=True)
class Assay:
    """Samples are in the design's order."""

    status: np.ndarray  # of every input gene: OK, or why it is not tested
    rows: Ints  # the input rows of the genes to test
    values: Floats  # those genes × samples: log2 CPM, or the input's own values with NaN for gaps
    counts: Floats | None  # their reads; None for values that came normalised
    log_scale: Floats  # for counts, values + log_scale is log2(count + 0.5), except at zeros
    samples: pd.DataFrame  # as in `Results`
    methods: str  # what was done, for the paper
    estimates: dict[str, Any] = field(default_factory=dict)  # study-wide, as run.json holds them
    notes: tuple[str, ...] = ()
    # Errors that all genes' values share, as rows × samples of one SD each: the centre's.
    shared_errors: Floats | None = None

    @property
    def log_sizes(self) -> Floats:
        """Natural logarithms of the effective library sizes, about their mean."""
        sizes = self.samples["effective_size"].to_numpy()
        relative = np.log(sizes / sizes[0])
        return relative - relative.mean()

    def shared_errors_of(self, matrix: Floats) -> Floats:
        """The shared errors as rows × coefficients of this design."""
        if self.shared_errors is None:
            return np.empty((0, matrix.shape[1]))
        return self.shared_errors @ np.linalg.pinv(matrix).T

    def on_scale(self, inputs: Floats) -> Floats:
        """Any rows of the input, in the design's order, on the scale of `values`."""
        return inputs if self.counts is None else np.log2(inputs + 0.5) - self.log_scale
