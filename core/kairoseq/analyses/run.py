"""`run`: from a data set to its results."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.assay.preparation import prepare
from kairoseq.clustering import cluster_genes
from kairoseq.dataset import Dataset
from kairoseq.design import build_design
from kairoseq.design.model import Design
from kairoseq.engines.gls.study import Outcome, fit_study
from kairoseq.progress import Progress
from kairoseq.results import Curves, Results
from kairoseq.settings import RunSettings
from kairoseq.steps.tables import fits_table, normalised_table, ranked_table

NOT_FITTED = "the fit did not converge"


def analyse(
    dataset: Dataset, settings: RunSettings, progress: Progress, design: Design | None = None
) -> Results:
    design = design or build_design(dataset, settings)
    with progress.stage("Normalising"):
        prepared = prepare(dataset, design, settings)
    fit = fit_study(prepared, design, settings, progress)

    ok = slice(None) if fit.ok.all() else fit.ok  # a slice copies nothing
    status, rows = prepared.status.copy(), prepared.rows[ok]
    status[prepared.rows[~fit.ok]] = NOT_FITTED
    log_cpm, described = prepared.log_cpm[ok], fit.description
    curves = replace(fit.curves, mean=fit.curves.mean[ok], margin=fit.curves.margin[ok])
    average = log_cpm.mean(axis=1)

    with progress.stage("Ranking genes", len(fit.outcomes)) as stage:
        tables = {}
        for name, outcome in fit.outcomes.items():
            tables[name] = _table(dataset.genes, rows, ok, average, outcome, settings)
            stage.advance()
    tests = {test.question.name: tables.pop(test.question.name) for test in design.tests}
    with progress.stage("Clustering"):
        ids = dataset.genes["gene_id"].iloc[rows]
        clusters = _cluster(ids, list((tests or tables).values()), curves, settings)

    samples = prepared.samples
    if described.quality_weights is not None:
        samples = samples.assign(quality_weight=described.quality_weights)
    positions = [] if described.positions is None else described.positions.tolist()
    return Results(
        settings=settings,
        design=design.summary,
        samples=samples,
        questions={each.question.name: each.question for each in design.tests + design.contrasts},
        tests=tests,
        contrasts=tables,
        fits=fits_table(
            dataset.genes,
            status,
            rows,
            {name: each[ok] for name, each in described.columns.items()},
        ),
        normalised=normalised_table(dataset.genes, rows, log_cpm, samples.index),
        curves=curves,
        tables=clusters,
        diagnostics=fit.diagnostics
        | {"mean_variance": fit.diagnostics["mean_variance"][ok].reset_index(drop=True)},
        time_positions=dict(zip(design.layout.visits, positions, strict=False)),
        estimates=described.estimates,
        warnings=dataset.notes + design.notes + described.notes,
    )


def _table(
    genes: pd.DataFrame,
    rows: Ints,
    ok: slice | np.ndarray,
    average: Floats,
    outcome: Outcome,
    settings: RunSettings,
) -> pd.DataFrame:
    change, p_value = outcome.log_fold_change[ok], outcome.p_value[ok]
    statistic, interval = ("F", outcome.statistic[ok]), {}
    if outcome.standard_error is not None:
        error = outcome.standard_error[ok]
        margin = error * np.sqrt(outcome.null.quantile(0.05))
        interval = {"SE": error, "CI.L": change - margin, "CI.R": change + margin}
        beyond = np.abs(change) - settings.min_lfc
        statistic = "t", np.sign(change) * np.maximum(beyond, 0) / error
        if settings.min_lfc:
            # TREAT (McCarthy and Smyth 2009): how often a true change at the threshold would
            # look this large, in either direction.
            near = outcome.null.p_value((beyond / error) ** 2) / 2
            far = outcome.null.p_value(((beyond + 2 * settings.min_lfc) / error) ** 2) / 2
            p_value = np.where(beyond > 0, near, 1 - near) + far
    return ranked_table(
        genes,
        rows,
        settings,
        log_fold_change=change,
        average=average,
        statistic=statistic,
        p_value=p_value,
        further=interval,
    )


def _cluster(
    ids: pd.Series, tables: list[pd.DataFrame], curves: Curves, settings: RunSettings
) -> dict[str, pd.DataFrame]:
    """Of the genes that are significant in any of the tables."""
    found = np.zeros(len(ids), dtype=bool)
    for table in tables:
        found |= ids.index.isin(table.index[table["adj.P.Val"] <= settings.fdr])
    return cluster_genes(ids[found], curves.mean[found], curves.grid, settings)
