"""A small version of benchmarks/profiles/screening.py."""

import pandas as pd
import pytest

from benchmarks.profiles.screening import TRUTHS, scores


@pytest.mark.parametrize(
    "truth", ["Gene-wise dispersions", "Depth doubles over time", "Gene-wise, drift and subjects"]
)
def test_the_default_holds_its_rate_and_finds_no_less(truth):
    means = pd.DataFrame(scores(TRUTHS[truth], seed) for seed in range(3)).mean()
    assert means["moderated: FDP"] < 0.08  # 0.05, and three standard errors of 600 discoveries
    assert means["masigpro screening: FDP"] > 0.15
    assert means["moderated: true"] >= means["masigpro R² > 0.7: true"]
