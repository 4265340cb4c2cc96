"""Features whose missing values leave a question open."""

import numpy as np
import pandas as pd

from kairoseq.results import Results
from kairoseq.steps.step import Analysis, Section

UNANSWERED = "too many missing values for this question"


def unanswered(analysis: Analysis, results: Results) -> Section | None:
    if analysis.fit.assay.counts is not None:
        return None

    def with_status(tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
        return {
            name: table.rename(columns={"status": "status_input"}).assign(
                status=np.where(table["P.Value"].isna(), UNANSWERED, "ok").astype(object)
            )
            for name, table in tables.items()
        }

    return Section(tests=with_status(results.tests), contrasts=with_status(results.contrasts))
