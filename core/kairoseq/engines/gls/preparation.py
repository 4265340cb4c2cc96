"""From an assay to weighted genes with a solver, or to a refusal before anything is fitted."""

import numpy as np

from kairoseq.assay import Assay
from kairoseq.design.model import Design
from kairoseq.engines.gls.choice import cheapest_solver
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.options import GlsOptions
from kairoseq.engines.gls.rmrnaseq import check_applicable
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.work import check_work
from kairoseq.errors import InputError
from kairoseq.kernels.warm import prepare_kernels
from kairoseq.progress import Progress

FEWEST_GENES = 10


def prepare_genes(assay: Assay, design: Design, options: GlsOptions, progress: Progress) -> Genes:
    counted = assay.counts is not None
    gene = "gene" if counted else "feature"
    if len(assay.rows) < FEWEST_GENES:
        raise InputError(
            f"Only {len(assay.rows)} of the {gene}s can be tested, and the method needs at least "
            f"{FEWEST_GENES}, since it learns from all {gene}s together. Give the whole table, "
            "not a selection.",
            source="counts",
        )
    gaps = not counted and bool(np.isnan(assay.values).any())
    solver = cheapest_solver(design.matrix, Schedule(design.layout, gaps=gaps))
    if options.method == "rmrnaseq":
        check_applicable(solver, options, counted=counted)
    tests = [len(each.matrix) for each in design.tests + design.contrasts]
    check_work(solver, len(assay.rows), tests, options)
    prepare_kernels(progress)
    with progress.stage("Weighting"):
        return Genes(
            assay.values, assay.log_scale if counted else None, solver, options.thread_count
        )
