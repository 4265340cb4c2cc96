"""The lanes after the last gene are no genes."""

import numpy as np
import pytest

from tests.design.sheets import parallel
from tests.gls.studies import null_counts, run

SHEET = parallel(subjects=4)


@pytest.mark.parametrize("genes", [96, 97])
def test_one_outlying_value_of_the_last_gene_does_not_weigh_its_sample_down(genes):
    counts = null_counts(SHEET, genes)
    counts[0] = np.random.default_rng(0).poisson(20_000, len(SHEET))
    counts[0, 5] *= 30
    assert (run(SHEET, counts).samples["quality_weight"] == 1).all()
