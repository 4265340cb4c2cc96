"""The analyses of one study that was split by a column, such as tissue or cell type."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from kairoseq.results import Results
from kairoseq.settings import ProfileSettings, RunSettings

# A column of every part's tests and contrasts: the adjustment over that question in all parts.
ACROSS_PARTS = "adj.P.Val.parts"


@dataclass(frozen=True)
class PartResults:
    settings: RunSettings | ProfileSettings  # resolved; `split_by` names the column
    parts: Mapping[str, Results]  # by value, in the sheet's order
    failures: dict[str, str]  # why each of the other values could not be analysed
    folders: dict[str, str]  # where each of `parts` lies in the result folder: "parts/liver"
    # Of single cells, the parts' shares tested with the same design. Its "genes" are the parts.
    proportions: Results | None = None
    warnings: tuple[str, ...] = ()
    provenance: dict[str, Any] = field(default_factory=dict)

    def responses(self) -> pd.DataFrame:
        """Parts × joint tests: the number of significant genes, missing where it was not asked."""
        counts = {
            value: {name: len(part.significant_rows(name)) for name in part.tests or part.contrasts}
            for value, part in self.parts.items()
        }
        return pd.DataFrame(list(counts.values()), list(counts)).astype("Int64")
