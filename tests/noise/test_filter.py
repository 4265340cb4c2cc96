import numpy as np
import pytest

import kairoseq
from tests.noise.studies import analyse, log_means, sheet_of

SHEET = sheet_of((3, 3), 2)


def kept(sheet=SHEET, **options):
    """Which of three genes are tested: on in one sample, on in two, and faint in all."""
    rng = np.random.default_rng(1)
    logs = log_means(sheet, rng, genes=200)
    logs[:3] = -30
    logs[0, -1] = logs[1, -2:] = 8
    logs[2] = 1.5
    result = analyse(logs, sheet, rng, **options)
    return list(result.fits["status"][:3] == "ok")


def test_the_thresholds_are_options():
    assert kept() == [False, False, False]
    assert kept(min_samples=2) == [False, True, False]
    assert kept(min_count=1) == [False, False, True]
    assert kept(min_count=1, min_samples=2, min_total_count=100) == [False, True, False]
    with pytest.raises(kairoseq.InputError, match="more than the study's 12 samples"):
        kept(min_samples=13)


def test_a_cell_of_one_does_not_let_in_genes_that_one_sample_has():
    assert kept(SHEET.drop(["s0_1", "s1_1"])) == [False, True, False]
