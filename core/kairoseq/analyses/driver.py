"""From a data set to its results."""

from dataclasses import replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from kairoseq.analyses.engines import engine_for
from kairoseq.analyses.output_size import check_table_rows, repeatable_annotation
from kairoseq.analyses.plans import PLANS
from kairoseq.analyses.sheet_columns import other_columns
from kairoseq.assay import Assay, build_assay
from kairoseq.assay.libraries import without_failed_libraries
from kairoseq.dataset import Dataset
from kairoseq.design import Design, build_design
from kairoseq.engines.fit import Engine, Fit
from kairoseq.progress import Progress
from kairoseq.results import Curves, Results, Units
from kairoseq.settings import ProfileSettings, RunSettings
from kairoseq.settings.command import analysis_of
from kairoseq.steps.step import Analysis, Step
from kairoseq.steps.tables import fits_table, normalised_table

NOT_FITTED = "the fit did not converge"


def analyse_study(
    dataset: Dataset,
    settings: RunSettings | ProfileSettings,
    progress: Progress,
    design: Design | None = None,
) -> Results:
    # We run our own threads, and a threaded BLAS would sum in an order that varies with them.
    with threadpool_limits(1, user_api="blas"):
        dataset = without_failed_libraries(dataset, settings, may_leave_out=design is None)
        design = design or build_design(dataset, settings)
        with progress.stage("Normalising"):
            assay = build_assay(dataset, design, settings)
        check_table_rows(len(assay.rows), design)
        engine, plan = engine_for(design, settings), PLANS[analysis_of(settings)]
        return fit_and_follow(dataset, settings, progress, design, assay, engine, plan)


def fit_and_follow(
    dataset: Dataset,
    settings: RunSettings | ProfileSettings,
    progress: Progress,
    design: Design,
    assay: Assay,
    engine: Engine,
    plan: tuple[Step, ...],
    units: Units | None = None,
) -> Results:
    """Fit the assay, and take each step of the plan."""
    fit = engine.fit(assay, design, progress)
    genes, notes = repeatable_annotation(dataset.genes, assay.rows, design)
    results = _fitted(replace(dataset, notes=dataset.notes + notes), fit, settings)
    results = replace(results, units=units or results.units)
    analysis = Analysis(replace(dataset, genes=genes), settings, engine, fit, progress)
    for step in plan:
        if section := step(analysis, results):
            results = section.added_to(results, step.__name__)
    return results


def _fitted(dataset: Dataset, fit: Fit, settings: RunSettings | ProfileSettings) -> Results:
    """What the fit alone says, for the steps to add to."""
    assay, design, record = fit.assay, fit.design, fit.record
    ok = slice(None) if fit.converged.all() else fit.converged  # a slice copies nothing
    status, rows = assay.status.copy(), assay.rows[ok]
    status[assay.rows[~fit.converged]] = NOT_FITTED
    samples = assay.samples
    if record.quality_weights is not None:
        samples = samples.assign(quality_weight=record.quality_weights)
    others = np.delete(np.arange(len(status)), rows)
    inputs = dataset.counts[others].take(design.layout.columns, axis=1)
    untested = assay.on_scale(inputs).astype(np.float32)
    estimates = {name: values[ok] for name, values in record.gene_estimates.items()}
    sheet = other_columns(dataset, samples.index)
    no_curves = np.empty((len(rows), 0))
    return Results(
        settings=settings,
        design=design.summary,
        samples=samples,
        questions={},
        tests={},
        contrasts={},
        fits=fits_table(dataset.genes, status, rows, estimates),
        normalised=normalised_table(dataset.genes, rows, assay.values[ok], samples.index),
        curves=Curves(design.grid[:0], no_curves, no_curves),
        untested=pd.DataFrame(untested, dataset.genes.index[others], list(samples.index)),
        units=Units() if assay.counts is not None else Units("feature", "Normalised value"),
        methods={"assay": assay.methods, "fit": record.methods},
        diagnostics=record.diagnostics | ({} if sheet.empty else {"sheet": sheet}),
        time_positions=record.time_positions,
        estimates=assay.estimates | record.estimates,
        warnings=dataset.notes + design.notes + assay.notes + record.notes,
    )
