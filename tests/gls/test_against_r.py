"""rmrnaseq against limma and nlme, on the study of tests/reference/nlme/make.R."""

from pathlib import Path

import numpy as np
import pytest

from kairoseq.analyses import analyse_study
from kairoseq.progress import Progress
from tests.gls.studies import from_files, table, weighted_genes, weights

FOLDER = Path(__file__).parents[1] / "reference" / "nlme"


def study(**options):
    return from_files(FOLDER / "counts.tsv", FOLDER / "samples.tsv", covariate="dose", **options)


def test_weights_are_vooms():
    expected = table(FOLDER / "weights.tsv")
    ours = weights(weighted_genes(*study()))[expected.columns][: len(expected)]
    np.testing.assert_allclose(ours, expected, rtol=1e-8)


@pytest.mark.parametrize(
    ("correlation", "column", "tolerance"),
    [
        ("independent", None, 1e-8),  # no search
        ("car1", "rho", 2e-3),
        ("exchangeable", "rho", 2e-3),
        ("unstructured", "r_0_2", 2e-3),
    ],
)
def test_fits_are_nlmes(correlation, column, tolerance):
    options = {"correlation": correlation, "bootstraps": 10}
    options |= {"time_positions": "0,0.7,1,0.3"} if correlation == "car1" else {}
    results = analyse_study(*study(**options), Progress())
    expected = table(FOLDER / f"{correlation}.tsv")
    # nlme stops short of the boundary ρ = 0, where the likelihood is flat in its parameter.
    inside = (expected["correlation"] > 1e-4).to_numpy() if correlation == "car1" else slice(None)
    ours = results.fits.assign(**{name: test["F"] for name, test in results.tests.items()})
    for name in ("s2", "s2_moderated", "group", "time", "interaction"):
        np.testing.assert_allclose(
            ours[name][inside], expected[name][inside], rtol=tolerance, atol=tolerance / 10
        )
    if column:
        np.testing.assert_allclose(ours[column], expected["correlation"], atol=tolerance)


def test_time_positions_are_found():
    positions = analyse_study(*study(bootstraps=10), Progress()).time_positions
    assert list(positions.values()) == pytest.approx([0, 0.7, 1, 0.3], abs=0.08)
