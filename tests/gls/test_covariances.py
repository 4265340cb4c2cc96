"""What each part of the default's covariance model is for, on studies whose truth is known."""

import numpy as np
import pandas as pd
import pytest

from kairoseq.engines.gls.choice import cheapest_solver
from kairoseq.engines.gls.genes import Genes
from kairoseq.engines.gls.moderated.learning import learn_mixture
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.progress import Progress
from tests.design.sheets import design_of, irregular, parallel, shared_baseline
from tests.gls.studies import null_counts, run


def learnt(design, values):
    schedule = Schedule(design.layout)
    genes = Genes(values, None, cheapest_solver(design.matrix, schedule), threads=1)
    return learn_mixture(genes, [schedule.observed_positions], 1, Progress())


def effects(random, genes, *labels):
    unit = pd.factorize(pd.Series(zip(*labels, strict=True)))[0]
    return random.normal(size=(genes, unit.max() + 1))[:, unit]


@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        ("slope", parallel(times=range(6), subjects=5)),
        ("slope", irregular(subjects=6, visits=20)),
        ("serial", parallel(times=range(6), subjects=5)),
        ("serial", parallel(times=range(30), subjects=2)),
        ("arm", shared_baseline(times=(1, 2, 3), donors=6)),
        ("visit", shared_baseline(times=(1, 2, 3), donors=6)),
    ],
)
def test_the_component_that_the_genes_have_is_the_one_learnt(name, sheet):
    design, random = design_of(sheet), np.random.default_rng(0)
    layout, genes = design.layout, 300
    times = (layout.times - layout.times.min()) / np.ptp(layout.times)
    serial = 0.03 ** np.abs(times[:, None] - times) * (layout.subject[:, None] == layout.subject)
    own = {
        "slope": lambda: 3 * effects(random, genes, layout.subject) * times,
        "serial": lambda: 3 * random.multivariate_normal(0 * times, serial, genes),
        "arm": lambda: 2 * effects(random, genes, layout.subject, layout.series),
        "visit": lambda: 2 * effects(random, genes, layout.subject, layout.visit),
    }[name]()
    mixture = learnt(design, own + random.normal(size=own.shape))
    pool = mixture.pool
    using = pool.shares[:, [each.name == name for each in pool.components]].any(axis=1)
    assert mixture.within_shares[using].sum() > 0.8


def test_a_slow_decay_under_noise_is_no_trend():
    sheet, random = parallel(times=range(30), subjects=4), np.random.default_rng(0)
    root = np.linalg.cholesky(0.9 ** np.abs(np.subtract.outer(range(30), range(30))))
    serial = (random.normal(size=(1500, 8, 30)) @ root.T).reshape(1500, -1)
    counts = null_counts(sheet, 1500, lasting=0.1, passing=0.25, change=0.25 * serial)
    tests = run(sheet, counts, time_model="spline", bootstraps=10).tests
    assert np.mean(pd.concat(tests)["P.Value"] < 0.01) < 0.017


def test_each_band_of_expression_has_its_own_correlations():
    design, random = design_of(parallel(subjects=3)), np.random.default_rng(0)
    high = np.arange(1600)[:, None] >= 800
    values = 30 * high + 2 * high * effects(random, 1600, design.layout.subject)
    mixture = learnt(design, values + random.normal(size=values.shape))
    shared = mixture.prior.shares @ mixture.pool.variance_shares(mixture.solver.schedule)["subject"]
    assert shared[0] < 0.2
    assert shared[-1] > 0.7


def test_a_gene_that_varies_beyond_the_trend_is_not_trusted_more_where_it_is_high():
    sheet, random = parallel(times=(0, 24), subjects=6), np.random.default_rng(0)
    sd = np.where(np.arange(1500) < 60, 1.0, 0.05)[:, None]
    levels = np.repeat(random.uniform(1.5, 8, (1500, 1)), len(sheet), axis=1)
    levels[:60] = np.where(sheet["time"] == "24", 8, 3)
    counts = random.poisson(np.exp(levels + sd * random.normal(size=levels.shape)))
    results = run(sheet, counts, filter="none", normalise="none", renormalise=False)
    low, high = (
        results.contrasts[question.name].eval("`CI.R` - `CI.L`").sort_index()[:60]
        for question in results.questions.values()
        if question.kind == "groups_at_visit"
    )
    assert np.median(high / low) > 0.8


def test_thirteen_visits_keep_what_twelve_have():
    sheet, random = parallel(times=range(13), subjects=9), np.random.default_rng(0)
    truth = random.permutation(13) / 12
    root = np.linalg.cholesky(0.05 ** np.abs(truth[:, None] - truth))
    serial = (random.normal(size=(300, 18, 13)) @ root.T).reshape(300, -1)
    own = np.exp(random.normal(0, 0.4, (300, 13)))[:, sheet["time"].astype(int)]
    counts = null_counts(sheet, 300, lasting=0, passing=0, change=0.4 * serial * own)
    default = run(sheet, counts, bootstraps=10)
    assert default.estimates["distortion"] > 0.01
    assert abs(np.corrcoef(list(default.time_positions.values()), truth)[0, 1]) > 0.9
    published = run(sheet, counts[:40], method="rmrnaseq", bootstraps=10)
    assert published.estimates["bootstrap_world"] == "unstructured"
