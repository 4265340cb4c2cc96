"""What an analysis found: plain data, enough to draw every plot without the inputs.

Every per-gene table is indexed by the gene's row in the input, since gene ids may repeat.
"""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.questions import DesignSummary, Question
from kairoseq.sets import SetResults
from kairoseq.settings import ProfileSettings, RunSettings


@dataclass(frozen=True)
class Curves:
    """Each group's fitted mean in log2 CPM, with covariates at their average."""

    grid: pd.DataFrame  # `group` ("" without groups), `time`; dense for a spline or polynomial
    mean: Floats  # rows of `Results.normalised` × rows of `grid`
    margin: Floats  # half the width of the 95% interval


@dataclass(frozen=True)
class Units:
    """The words for what was measured."""

    feature: str = "gene"
    values: str = "log2 CPM"


@dataclass(frozen=True)
class Results:
    settings: RunSettings | ProfileSettings  # resolved
    design: DesignSummary
    # Indexed by sample id: `subject`, `group` ("" where there is none), `visit`, `time`,
    # `library_size`, `effective_size`, and `quality_weight` where one was estimated.
    samples: pd.DataFrame
    questions: dict[str, Question]  # one for each key of `tests` and `contrasts`
    tests: dict[str, pd.DataFrame]  # tested genes, most significant first
    contrasts: dict[str, pd.DataFrame]
    fits: pd.DataFrame  # every input gene: `gene_id`, `status`, estimates, annotation
    normalised: pd.DataFrame  # tested genes: `gene_id`, then log2 CPM in the order of `samples`
    curves: Curves
    # The other genes' values, like `normalised` without its ids, so that they can be plotted too.
    untested: pd.DataFrame = field(default_factory=pd.DataFrame)
    units: Units = Units()
    methods: dict[str, str] = field(default_factory=dict)  # each step's sentences, in order
    # Saved as <key>.tsv. `clusters`: gene_id, cluster. `cluster_summary`: cluster, size,
    # description. `profiles` adds its own, the table `profiles` first.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    # Saved as diagnostics/<key>.tsv; a key is absent where it does not apply.
    #   mean_variance: mean_log_count, sqrt_sd, trend; one row a tested gene
    #   visit_correlation: first, second (visit labels), q05, q25, median, q75, q95 over genes
    #   null_quantiles: test, probability, bootstrap, f_distribution
    #   sheet: the sample sheet's other columns, as text, indexed like `samples`
    #   ignoring_subjects: test, significant (had samples been taken as independent)
    diagnostics: dict[str, pd.DataFrame] = field(default_factory=dict)
    sets: SetResults | None = None
    time_positions: dict[str, float] = field(default_factory=dict)  # visit label → τ
    estimates: dict[str, Any] = field(default_factory=dict)  # study-wide values, JSON types
    warnings: tuple[str, ...] = ()
    # Filled in by the API layer: versions, input names and checksums, timings.
    provenance: dict[str, Any] = field(default_factory=dict)

    def significant_rows(self, question: str) -> pd.Index:
        table = self.tests[question] if question in self.tests else self.contrasts[question]
        return table.index[table["adj.P.Val"] <= self.settings.fdr]
