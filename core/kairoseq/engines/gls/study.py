"""Fitting a study by either method, and testing its hypotheses."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay.preparation import Prepared
from kairoseq.design.model import Design
from kairoseq.engines.gls import diagnostics
from kairoseq.engines.gls.bootstrap import bootstrap, preview_test
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.method import Description, Method
from kairoseq.engines.gls.moderated import Moderated
from kairoseq.engines.gls.null import Null
from kairoseq.engines.gls.rmrnaseq import Published, check_applicable
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.solver import Solver
from kairoseq.engines.gls.wald import Wald
from kairoseq.errors import InputError
from kairoseq.kernels.blocks import unpack
from kairoseq.kernels.warm import prepare_kernels
from kairoseq.progress import NullPreview, Progress
from kairoseq.results import Curves
from kairoseq.settings import RunSettings

FEWEST_GENES = 10


@dataclass(frozen=True)
class Outcome:
    """One hypothesis, for every gene."""

    statistic: Floats  # F
    p_value: Floats
    null: Null
    log_fold_change: Floats  # the largest component
    standard_error: Floats | None  # of a contrast


@dataclass(frozen=True)
class StudyFit:
    """Genes are in the order of `Prepared`. Where not `ok`, their values are NaN."""

    ok: Mask
    coefficients: Floats
    covariance: Floats | None  # of the coefficients
    outcomes: dict[str, Outcome]
    curves: Curves
    description: Description
    diagnostics: dict[str, pd.DataFrame]


def fit_study(
    prepared: Prepared,
    design: Design,
    settings: RunSettings,
    progress: Progress,
    keep_covariance: bool = False,
) -> StudyFit:
    if len(prepared.rows) < FEWEST_GENES:
        raise InputError(
            f"Only {len(prepared.rows)} of the genes can be tested, and the method needs at least "
            f"{FEWEST_GENES}, since it learns from all genes together. Give the whole table of "
            "counts, not a selection.",
            source="counts",
        )
    solver = Solver(design.matrix, Schedule(design.layout))
    if settings.method == "rmrnaseq":
        check_applicable(solver, settings)
    prepare_kernels(progress)
    with progress.stage("Weighting"):
        genes = Genes(prepared, solver, settings.thread_count)
    method = (Published if settings.method == "rmrnaseq" else Moderated)(genes, settings, progress)
    return _test(method, design, settings, progress, keep_covariance)


def _test(
    method: Method,
    design: Design,
    settings: RunSettings,
    progress: Progress,
    keep_covariance: bool,
) -> StudyFit:
    genes = method.genes
    solver, hypotheses = genes.solver, design.tests + design.contrasts
    # One fitted mean is bootstrapped with the hypotheses, for the intervals around the curves.
    typical_mean = design.grid_matrix[len(design.grid_matrix) // 2][None]
    wald = Wald([*(each.matrix for each in hypotheses), typical_mean], solver.rank)
    single_rows = [*(each.matrix for each in design.contrasts), *design.grid_matrix[:, None]]
    row_wald = Wald(single_rows, solver.rank)

    def work(values: Floats, blocks: np.ndarray) -> tuple[Floats, ...]:
        solutions = solver.solve(values, method.covariances(values, blocks))[0]
        solver.coefficients(solutions)[:] += genes.ordinary_coefficients[blocks]
        variances = method.variances[blocks]
        return (
            solver.coefficients(solutions),
            wald.statistics(solutions) / variances,
            np.sqrt(row_wald.variances(solutions) * variances),
            solutions[:, : -1 - solver.rank if keep_covariance else 0] * variances,
        )

    with progress.stage("Testing", genes.blocks) as stage:
        coefficients, statistics, errors, packed = map(genes.unblock, genes.map(work, stage))
    ok = np.isfinite(statistics.sum(axis=1) + errors.sum(axis=1))
    coefficients[~ok] = statistics[~ok] = errors[~ok] = np.nan
    statistics = np.maximum(statistics.T, 0, order="C")

    def preview(counts: Ints) -> dict[str, NullPreview]:
        return {
            test.question.name: preview_test(
                own, observed, len(test.matrix), method.tail_df, settings
            )
            for test, own, observed in zip(design.tests, counts, statistics, strict=False)
        }

    *nulls, mean_null = bootstrap(method, wald, settings, progress, preview)
    contrast_errors = [None] * len(design.tests) + list(errors.T[: len(design.contrasts)])
    outcomes = {
        each.question.name: Outcome(
            statistic,
            null.p_value(statistic),
            null,
            _largest(coefficients @ each.components.T),
            error,
        )
        for each, statistic, null, error in zip(
            hypotheses, statistics, nulls, contrast_errors, strict=False
        )
    }
    margins = errors[:, len(design.contrasts) :] * np.sqrt(mean_null.quantile(0.05))
    with progress.stage("Checking the fit") as stage:
        tables = diagnostics.collect(genes, design, method.description, nulls, settings, stage)
    return StudyFit(
        ok=ok,
        coefficients=coefficients,
        covariance=unpack(packed, solver.rank) if keep_covariance else None,
        outcomes=outcomes,
        curves=Curves(design.grid, coefficients @ design.grid_matrix.T, margins),
        description=method.description,
        diagnostics=tables,
    )


def _largest(components: Floats) -> Floats:
    return components[np.arange(len(components)), np.abs(components).argmax(axis=1)]
