import numpy as np
import pandas as pd

from tests.noise.studies import analyse, excess, log_means, sheet_of


def test_a_slope_that_both_arms_share_is_not_taken_for_a_difference_between_them():
    sheet, rng, genes = sheet_of((8, 8)), np.random.default_rng(1), 30_000
    arm = pd.factorize(sheet["subject"])[0]
    sheet["subject"] = [f"s{number % 8}" for number in arm]

    def levels(unit, sd):
        own = sd * np.exp(rng.normal(0, 0.5, (genes, 1)))
        return own * rng.normal(size=(genes, unit.max() + 1))[:, unit]

    logs = log_means(sheet, rng, genes, 0.3, 0.15, level=10) + levels(arm, 0.15)
    logs += levels(arm % 8, 0.15) * (sheet["time"].to_numpy() - 1)
    tests = analyse(logs, sheet, rng, subject_ids="shared").tests
    for name in "group", "time", "interaction":
        assert 0.75 < excess(tests[name], 0.05) < 1.35, name
