"""rmrnaseq against the authors' package, on their study."""

import numpy as np
import pytest

from kairoseq.analyses import analyse_study
from kairoseq.engines.gls.correlations import Decay, Unstructured
from kairoseq.progress import Progress
from tests.gls.studies import from_files, table, weighted_genes, weights

POSITIONS = np.array([0.26, 0.52, 1, 0])
TESTS = ("group", "time", "interaction")


@pytest.fixture(scope="module")
def study(shared):
    folder = shared / "data" / "lps"
    return from_files(folder / "counts.tsv.gz", folder / "samples.tsv")


@pytest.fixture(scope="module")
def expected(shared):
    return lambda name: table(shared / "expected" / "lps" / f"{name}.tsv.gz")


@pytest.fixture(scope="module")
def genes(study):
    return weighted_genes(*study)


@pytest.fixture(scope="module")
def results(study):
    dataset, settings = study
    held = settings.model_copy(update={"time_positions": tuple(map(str, POSITIONS))})
    return analyse_study(dataset, held, Progress())


def likelihood_gain(genes, model, theirs):
    """Our log-likelihood less nlme's, once the constant that they differ by is taken out."""
    batch = genes.batch(np.arange(genes.blocks))
    solutions = genes.solver.solve(batch, model.fit(batch).correlations)
    deviances = genes.unblock(solutions.deviances(batch.df))
    gain = (np.log(weights(genes).to_numpy()).sum(axis=1) - deviances[:, 0]) / 2 - theirs.to_numpy()
    return gain - np.median(gain)


def test_weights(genes, expected):
    theirs = expected("voom_weights")
    np.testing.assert_allclose(weights(genes)[theirs.columns][::20], theirs, rtol=1e-6)


def test_car1_fits(genes, results, expected):
    theirs = expected("car1")
    ours = np.column_stack([results.tests[test]["F"].sort_index() for test in TESTS])
    agrees = np.abs(ours / theirs[[f"F_{test}" for test in TESTS]].to_numpy() - 1) < 0.005
    gain = likelihood_gain(
        genes,
        Decay(genes.solver, genes.solver.schedule.distances(POSITIONS)),
        theirs["reml_loglik"],
    )
    assert agrees.mean() > 0.99
    assert gain.min() > -1e-4
    # Wherever F differs, nlme stopped at a lower likelihood.
    assert gain[~agrees.all(axis=1)].min() > 1e-4
    assert results.estimates["prior_df"] == pytest.approx(4.4565, abs=0.002)
    assert results.estimates["prior_variance"] == pytest.approx(0.80437, abs=0.0005)


def test_unstructured_fits(genes, results, expected):
    gain = likelihood_gain(
        genes, Unstructured(genes.solver), expected("unstructured")["reml_loglik"]
    )
    # With 8 subjects the likelihood can have several peaks, and either program can miss the top.
    assert np.mean(gain > -1e-3) > 0.99
    assert np.sum(gain > 1e-3) > np.sum(gain < -1e-3)
    medians = results.diagnostics["visit_correlation"]["median"]
    assert list(medians) == pytest.approx([0.540, 0.326, 0.567, 0.353, 0.399, 0.221], abs=0.004)


@pytest.mark.parametrize("test", TESTS)
def test_bootstrap_p_values(results, expected, test):
    ours = results.tests[test]["P.Value"].sort_index().to_numpy()
    theirs = expected("bootstrap_p")[f"p_{test}"].to_numpy()
    draws = 100 * len(ours)
    error = np.sqrt(2 * (theirs * (1 - theirs) + 1 / draws) / draws)
    # The rest are the genes whose F differs from nlme's.
    assert np.mean(np.abs(ours - theirs) < 4 * error) > 0.98


def test_the_papers_answer(study):
    results = analyse_study(*study, Progress())
    assert list(results.time_positions.values()) == pytest.approx([0.259, 0.523, 1, 0], abs=0.01)
    found = {name: (test["adj.P.Val"] <= 0.05).sum() for name, test in results.tests.items()}
    assert 2 <= found["group"] <= 10
    assert found["time"] > 9000
    assert found["interaction"] == 0
