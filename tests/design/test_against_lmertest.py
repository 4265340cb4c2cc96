"""On 48 subjects, moderation hardly matters, so each F should be a mixed model's."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kairoseq

REFERENCE = Path(__file__).parents[1] / "reference/lmertest"
OPTIONS = {
    "factors": {"group": ["strain", "diet"]},
    "trait": {"trait": "titre"},
    "varying": {"trait": "score"},
    "rhythm": {"period": 24},
    "randomised": {"randomised": True},
    "formula": {"formula": "~ diet + time * titre"},
}


@pytest.mark.parametrize("question", OPTIONS)
def test_f_statistics_agree_with_lmertest(question):
    options = {"subject": "subject", "time": "time", "group": "diet"} | OPTIONS[question]
    files = REFERENCE / "values.tsv", REFERENCE / "samples.tsv"
    result = kairoseq.run(*files, family="gaussian", bootstraps=10, threads=1, **options)
    expected = pd.read_table(REFERENCE / "f.tsv").filter(regex=rf"^{question}\.")
    assert len(expected.columns)
    for column, theirs in expected.items():
        table = (result.tests | result.contrasts)[column.partition(".")[2]].sort_index()
        ours = table["F"] if "F" in table else table["t"] ** 2
        assert np.corrcoef(ours**0.5, theirs**0.5)[0, 1] > 0.97, column
        assert ours.mean() == pytest.approx(theirs.mean(), rel=0.1), column
