import numpy as np
import pandas as pd
import pytest

import kairoseq
from tests.noise.studies import analyse, called, excess, log_means, sheet_of

SHEET = sheet_of()


def with_depth(share, **options):
    rng = np.random.default_rng(1)
    logs = log_means(SHEET, rng)
    logs[:, 4] += np.log2(share)
    return analyse(logs, SHEET, rng, **options)


@pytest.mark.parametrize("command", [kairoseq.run, kairoseq.profiles])
@pytest.mark.parametrize("share", [0.0001, 0.001])
def test_a_failed_library_is_left_out_and_named(command, share):
    result = with_depth(share, command=command)
    assert list(SHEET.index.difference(result.samples.index)) == ["s1_1"]
    assert any("s1_1" in note and "--keep-failed" in note for note in result.warnings)
    assert sum(len(called(t)) for t in (result.tests | result.contrasts).values()) <= 3


@pytest.mark.parametrize("share", [0.01, 0.05])
def test_a_shallow_library_stays_and_does_no_harm(share):
    result = with_depth(share)
    assert len(result.samples) == len(SHEET)
    assert sum(len(called(t)) for t in (result.tests | result.contrasts).values()) <= 5


@pytest.mark.parametrize(
    "options", [{"keep_failed": True}, {"method": "masigpro", "bootstraps": 100}]
)
def test_it_stays_when_asked_and_in_a_published_method(options):
    rng, sheet = np.random.default_rng(1), SHEET.drop(columns="subject")
    logs = log_means(SHEET, rng, genes=200) - 9 * (np.arange(len(SHEET)) == 4)
    assert len(analyse(logs, sheet, rng, kairoseq.profiles, **options).samples) == len(SHEET)


def test_shallow_libraries_that_are_also_poor_weigh_less():
    sheet, rng = sheet_of((8,), visits=3).drop(columns="group"), np.random.default_rng(1)
    poor = np.arange(len(sheet)) % 4 == 1  # too many for any to stand out by itself
    logs = log_means(sheet, rng, 3000, 0.3, np.where(poor, 0.8, 0.15), level=9) - 3 * poor
    result = analyse(logs, sheet, rng)
    weights = result.samples["quality_weight"][sheet.index].to_numpy()
    assert weights[poor].max() < 0.8 < weights[~poor].min()
    assert 0.6 < excess(pd.concat(result.contrasts), 0.05) < 1.3
