"""The steps of `profiles`: fit, screen, select terms, cluster."""

import numpy as np

from kairoseq.analyses.run import NOT_FITTED
from kairoseq.assay.preparation import Prepared
from kairoseq.assay.values import prepare_values
from kairoseq.dataset import Dataset
from kairoseq.design.curves import build_curve_design
from kairoseq.design.model import Design
from kairoseq.engines.glm.masigpro import fit_published
from kairoseq.engines.glm.model import CurveModel
from kairoseq.engines.glm.quasi import fit_moderated
from kairoseq.engines.gls.subjects import fit_subjects
from kairoseq.kernels.glm_warm import prepare_regressions
from kairoseq.progress import Progress
from kairoseq.results import Curves, Results
from kairoseq.settings import ProfileSettings
from kairoseq.steps.clusters import cluster_profiles
from kairoseq.steps.profile_tables import influence_table, list_table, profile_table, series_table
from kairoseq.steps.screening import screen
from kairoseq.steps.selection import select, selected_curves, selection_notes
from kairoseq.steps.tables import fits_table, normalised_table


def analyse(dataset: Dataset, settings: ProfileSettings, progress: Progress) -> Results:
    design = build_curve_design(dataset, settings)
    if not design.layout.repeated:
        prepare_regressions(progress)
    with progress.stage("Normalising"):
        prepared = prepare_values(dataset, design, settings)
    model = _fit(prepared, design, settings, progress)
    genes, ok = dataset.genes, model.converged
    ids = genes["gene_id"].iloc[prepared.rows]
    status = prepared.status.copy()
    status[prepared.rows[~ok]] = NOT_FITTED

    with progress.stage("Screening", len(design.tests)) as stage:
        model.watch(stage)
        tests = screen(model, genes, prepared, settings, stage)
    significant = {
        name: table.index[table["adj.P.Val"] <= settings.fdr] for name, table in tests.items()
    }

    with progress.stage("Selecting terms") as stage:
        model.watch(stage)
        screened = np.flatnonzero(ids.index.isin(significant["profile"]))
        selection = select(model, screened, ids.iloc[screened], settings)
        curves = selected_curves(model, selection, prepared, settings)

    with progress.stage("Clustering"):
        clusters, cluster_notes = cluster_profiles(model, selection, curves, settings)

    tables = {
        "profiles": profile_table(genes, status, tests["profile"], selection, clusters, design),
        "gene_lists": list_table(selection, significant, design, settings),
        "series_coefficients": series_table(selection, design),
        **clusters,
    }
    if selection.influential is not None:
        tables["influential_samples"] = influence_table(selection, design)
    samples, rows, basis = prepared.samples, prepared.rows[ok], design.terms.basis
    if model.quality_weights is not None:
        samples = samples.assign(quality_weight=model.quality_weights)
    estimates = {
        "time_model": basis.kind,
        "degree": basis.degree,
        "terms": list(design.coefficients[: len(design.terms)]),
        "screened": len(screened),
        "selected": int(selection.selected.sum()),
    }
    notes = (*selection_notes(selection, design, settings), *cluster_notes)
    return Results(
        settings=settings,
        design=design.summary,
        samples=samples,
        questions={test.question.name: test.question for test in design.tests},
        tests=tests,
        contrasts={},
        fits=fits_table(genes, status, rows, {n: v[ok] for n, v in model.gene_estimates.items()}),
        normalised=normalised_table(genes, rows, prepared.log_cpm[ok], samples.index),
        curves=Curves(curves.grid, curves.mean[ok], curves.margin[ok]),
        tables=tables,
        diagnostics=model.diagnostics,
        time_positions=model.time_positions,
        estimates=model.estimates | estimates,
        warnings=dataset.notes + design.notes + notes,
    )


def _fit(
    prepared: Prepared, design: Design, settings: ProfileSettings, progress: Progress
) -> CurveModel:
    if design.layout.repeated:
        return fit_subjects(prepared, design, settings, progress)
    fit = fit_published if settings.method == "masigpro" else fit_moderated
    with progress.stage("Fitting curves") as stage:
        return fit(prepared, design, settings, lambda: stage.advance(0))
