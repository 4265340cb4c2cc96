"""With three subjects, power rests on what is learnt from the other genes."""

import numpy as np
import pandas as pd

from tests.noise.studies import analyse, excess, log_means, sheet_of

SHEET = sheet_of((3,), visits=2).drop(columns="group")


def changes(rng, genes):
    """Subjects differ far more in some genes than in others, which says nothing of a change."""
    lasting, passing = np.exp(rng.normal([[[-0.9]], [[-1.6]]], [[[0.6]], [[0.4]]], (2, genes, 1)))
    logs = log_means(SHEET, rng, genes, lasting, passing)
    return analyse(logs, SHEET, rng).contrasts["time1_vs_time0"]


def test_p_values_are_neither_liberal_nor_strict():
    rng = np.random.default_rng(1)
    assert 0.93 < excess(pd.concat(changes(rng, 2000) for _ in range(50)), 0.01) < 1.1


def test_errors_are_right_at_every_level_of_expression():
    table = changes(np.random.default_rng(1), 40_000)
    rates = (table["P.Value"] < 0.2).groupby(pd.qcut(table["AveExpr"], 20), observed=True).mean()
    assert rates.between(0.16, 0.24).all()
