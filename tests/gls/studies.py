"""Studies for the engine's tests, and its parts set up on them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.analyses import analyse_study
from kairoseq.api import read
from kairoseq.assay import build_assay
from kairoseq.design import build_design
from kairoseq.engines.gls.choice import cheapest_solver
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.kernels.warm import prepare_kernels
from kairoseq.progress import Progress
from kairoseq.settings import RunSettings
from tests.design.sheets import dataset_of

ROLES = {role: role for role in ("subject", "time", "group")}


def table(path):
    return pd.read_csv(path, sep="\t", index_col=0)


def from_files(counts, samples, **options):
    settings = RunSettings(**ROLES, **{"method": "rmrnaseq", "filter": "none"} | options)
    return read(counts, samples, settings), settings.resolved()


def weighted_genes(dataset, settings):
    prepare_kernels(Progress())
    design = build_design(dataset, settings)
    solver = cheapest_solver(design.matrix, Schedule(design.layout))
    assay = build_assay(dataset, design, settings)
    return Genes(assay.values, assay.log_scale, solver, threads=1)


def weights(genes):
    values = genes.unblock(genes.weighted)[:, : genes.solver.samples] ** 2
    return pd.DataFrame(values, columns=genes.solver.schedule.layout.samples.index)


def with_counts(sheet, counts):
    ids = pd.DataFrame({"gene_id": [f"g{row}" for row in range(len(counts))]})
    return replace(dataset_of(sheet), counts=np.asarray(counts, dtype=float), genes=ids)


def null_counts(sheet, genes=600, seed=0, lasting=0.3, passing=0.2, change=0.0):
    """Poisson counts with a level for each subject; `passing` may differ between samples."""
    random = np.random.default_rng(seed)
    subject = pd.factorize(sheet["subject"])[0]
    levels = random.normal(size=(genes, subject.max() + 1))[:, subject]
    noise = lasting * levels + passing * random.normal(size=levels.shape)
    noise *= np.sqrt(8 / random.chisquare(8, (genes, 1)))
    return random.poisson(np.exp(random.uniform(3.5, 8, (genes, 1)) + noise + change))


def run(sheet, counts, **options):
    settings = RunSettings(**{"bootstraps": 20, "threads": 1} | options).resolved()
    return analyse_study(with_counts(sheet, counts), settings, Progress())
