"""The tables behind the report's "can I trust it?" (see `Results.diagnostics`)."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc, fdtri

from kairoseq.arrays import Floats
from kairoseq.design.model import Design
from kairoseq.engines.gls.correlations import Independent, residual_correlations
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.method import Description
from kairoseq.engines.gls.null import Null
from kairoseq.engines.gls.options import GlsOptions
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.solver import Batch
from kairoseq.progress import Stage
from kairoseq.stats.fdr import adjust
from kairoseq.stats.moderation import fit_prior

_MEAN_VARIANCE = ["mean_log_count", "sqrt_sd", "trend"]
_QUANTILES = {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95}
_PROBABILITIES = np.array([*np.arange(1, 20) / 20, 0.975, 0.99, 0.995, 0.998, 0.999, 0.9999])


def collect(
    genes: Genes,
    design: Design,
    description: Description,
    nulls: list[Null],
    options: GlsOptions,
    stage: Stage,
) -> dict[str, pd.DataFrame]:
    schedule = genes.solver.schedule
    tables = {"mean_variance": pd.DataFrame(genes.mean_variance, columns=_MEAN_VARIANCE)}
    if schedule.common:
        correlations = description.correlations
        if correlations is None:
            correlations = residual_correlations(genes, stage)
        tables["visit_correlation"] = _visit_correlation(schedule, correlations)
    if design.tests:
        names = [test.question.name for test in design.tests]
        tables["null_quantiles"] = _null_quantiles(names, nulls, genes.solver.df)
        if design.layout.repeated:
            significant = _ignoring_subjects(genes, design, options, stage)
            tables["ignoring_subjects"] = pd.DataFrame({"test": names, "significant": significant})
    return tables


def _visit_correlation(schedule: Schedule, correlations: Floats) -> pd.DataFrame:
    order = np.lexsort((schedule.second, schedule.first))
    pairs = order[((schedule.pair_counts > 0) & ~schedule.diagonal)[order]]
    labels = np.array(schedule.labels, dtype=object)
    quantiles = np.nanquantile(correlations[:, pairs], list(_QUANTILES.values()), axis=0)
    return pd.DataFrame(
        {"first": labels[schedule.first[pairs]], "second": labels[schedule.second[pairs]]}
        | dict(zip(_QUANTILES, quantiles, strict=True))
    )


def _null_quantiles(names: list[str], nulls: list[Null], df: float) -> pd.DataFrame:
    tables = []
    for name, null in zip(names, nulls, strict=False):
        reached = _PROBABILITIES[(1 - _PROBABILITIES) * null.draws >= 10]
        columns = {
            "test": name,
            "probability": reached,
            "bootstrap": null.quantile(1 - reached),
            "f_distribution": fdtri(null.numerator_df, df, reached),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _ignoring_subjects(
    genes: Genes, design: Design, options: GlsOptions, stage: Stage
) -> list[int]:
    """How many genes each test finds by moderated F tests of independent samples."""
    genes = genes.independent()
    solver, wald = genes.pair_solver, genes.wald([test.matrix for test in design.tests])

    def work(batch: Batch) -> tuple[Floats, Floats]:
        solutions = solver.solve(batch, Independent(solver).fit(batch).correlations)
        solutions.coefficients[:] += genes.ordinary_coefficients[batch.blocks]
        return wald.statistics(solutions), solutions.squares / batch.df

    statistics, variances = map(genes.unblock, genes.map(work, stage, np.arange(genes.blocks)))
    own_df = genes.unblock(genes.df)
    prior = fit_prior(variances[:, 0], own_df[:, 0])
    df = np.minimum(own_df + prior.df, solver.df * genes.count)
    p_values = fdtrc(wald.sizes, df, statistics / prior.moderate(variances, own_df))
    return [int(np.sum(adjust(p, options.adjust) <= options.fdr)) for p in p_values.T]
