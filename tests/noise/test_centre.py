import numpy as np
import pytest

import kairoseq
from tests.noise.studies import analyse, called, log_means, sheet_of

SHEET = sheet_of((20,), visits=2).drop(columns="group")


def with_changes(draw, command=kairoseq.run, sheet=SHEET, **options):
    rng = np.random.default_rng(1)
    logs = log_means(SHEET, rng, lasting=0.1, passing=0.1, level=9)
    logs += np.outer(draw(rng, len(logs)), SHEET["time"])
    return analyse(logs, sheet, rng, command, **options)


def skewed(rng, genes):
    """Every gene moves, so that no place is zero."""
    return rng.gamma(1.2, 1.2, genes)


@pytest.mark.parametrize(
    ("command", "sheet"), [(kairoseq.run, SHEET), (kairoseq.profiles, SHEET[["time"]])]
)
def test_no_direction_rests_on_an_uncertain_centre(command, sheet):
    ours, plain = (with_changes(skewed, command, sheet, renormalise=x) for x in (True, False))
    table, other = (next(iter(result.tests.values())) for result in (ours, plain))
    shift = (table["logFC"] - other["logFC"]).median()
    assert shift > 0.08
    assert ours.estimates["centre_uncertainty"] == pytest.approx(shift, rel=0.1)
    assert any(f"{ours.estimates['centre_uncertainty']:.2f} log2" in x for x in ours.warnings)
    assert len(called(table)) > 900
    assert table["logFC"][called(table)].abs().min() > shift


def test_a_steady_majority_settles_the_centre():
    result = with_changes(lambda rng, genes: skewed(rng, genes) * (np.arange(genes) < 400))
    assert result.estimates["centre_uncertainty"] == 0
    assert not result.warnings
    assert (called(result.tests["time"]) >= 400).mean() < 0.08
