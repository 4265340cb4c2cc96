"""The tables behind the report's "can I trust it?" (see `Results.diagnostics`)."""

import numpy as np
import pandas as pd
from scipy.special import fdtrc, fdtri

from kairoseq.arrays import Floats
from kairoseq.design.model import Design
from kairoseq.engines.gls.correlations import Independent
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.method import Description
from kairoseq.engines.gls.null import Null
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.wald import Wald
from kairoseq.progress import Stage
from kairoseq.settings import RunSettings
from kairoseq.stats.fdr import adjust
from kairoseq.stats.moderation import fit_prior

_QUANTILES = {"q05": 0.05, "q25": 0.25, "median": 0.5, "q75": 0.75, "q95": 0.95}
_PROBABILITIES = np.array([*np.arange(1, 20) / 20, 0.975, 0.99, 0.995, 0.998, 0.999, 0.9999])


def collect(
    genes: Genes,
    design: Design,
    description: Description,
    nulls: list[Null],
    settings: RunSettings,
    stage: Stage,
) -> dict[str, pd.DataFrame]:
    schedule = genes.solver.schedule
    tables = {"mean_variance": _mean_variance(genes)}
    if schedule.common:
        correlations = description.correlations
        if correlations is None:
            correlations = genes.residual_correlations(stage)
        tables["visit_correlation"] = _visit_correlation(schedule, correlations)
    if design.tests:
        names = [test.question.name for test in design.tests]
        tables["null_quantiles"] = _null_quantiles(names, nulls, genes.solver.df)
        if design.layout.repeated:
            significant = _ignoring_subjects(genes, design, settings, stage)
            tables["ignoring_subjects"] = pd.DataFrame({"test": names, "significant": significant})
    return tables


def _mean_variance(genes: Genes) -> pd.DataFrame:
    trend = genes.trend
    heights = np.interp(trend.mean_log_count, trend.knots, trend.heights)
    values = genes.unsort(np.column_stack([trend.mean_log_count, trend.root_sd, heights]))
    return pd.DataFrame(values, columns=["mean_log_count", "sqrt_sd", "trend"])


def _visit_correlation(schedule: Schedule, correlations: Floats) -> pd.DataFrame:
    order = np.lexsort((schedule.second, schedule.first))
    pairs = order[((schedule.pair_counts > 0) & ~schedule.diagonal)[order]]
    labels = np.array(schedule.slot_labels, dtype=object)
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
    genes: Genes, design: Design, settings: RunSettings, stage: Stage
) -> list[int]:
    """How many genes each test finds by moderated F tests of independent samples."""
    solver = genes.solver
    independent, wald = Independent(solver), Wald([t.matrix for t in design.tests], solver.rank)

    def work(values: Floats, blocks: np.ndarray) -> tuple[Floats, Floats]:
        solutions = solver.solve(values, independent.fit(values).entries)[0]
        solver.coefficients(solutions)[:] += genes.ordinary_coefficients[blocks]
        return wald.statistics(solutions), solutions[:, -1:] / solver.df

    statistics, variances = map(genes.unblock, genes.map(work, stage, np.arange(genes.blocks)))
    prior = fit_prior(variances[:, 0], solver.df)
    df = min(solver.df + prior.df, solver.df * genes.count)
    p_values = fdtrc(wald.sizes, df, statistics / prior.moderate(variances, solver.df))
    return [int(np.sum(adjust(p, settings.adjust or "bh") <= settings.fdr)) for p in p_values.T]
