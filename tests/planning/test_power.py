import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kairoseq
from kairoseq.planning import simulate_study
from kairoseq.planning.pilot import Pilot
from kairoseq.planning.population import Population
from kairoseq.planning.scoring import discoveries
from kairoseq.planning.simulation import simulate_population
from kairoseq.settings.planning import SimulationSettings

QUICK = {"genes": 400, "simulations": 2}
LASTING, PASSING = 0.12, 0.06


def analyse(study, **options):
    return kairoseq.run(study.counts, study.samples, **{**study.options, **options}, bootstraps=10)


def pilot_of_like_genes(subjects, lasting=LASTING, **options):
    settings = SimulationSettings(genes=600, subjects=subjects, covariates=0, **options)
    values = np.outer([1, lasting, 0, 0, PASSING], np.ones(settings.genes))
    values[0] = np.geomspace(40, 4000, settings.genes)
    return analyse(simulate_population(Population(*values), settings, np.random.default_rng(1)))


def test_unscored_genes_count_neither_way():
    called = pd.Series([True, True, True, True, False])
    assert discoveries(called, pd.Series([1, 1, 0, np.nan, 1])) == (2, pytest.approx(1 / 3))
    assert discoveries(called & False, pd.Series([1, 1, 0, 0, 1])) == (0, 0)


def test_power_rises_with_subjects_and_falls_with_dropout():
    table = kairoseq.power(subjects="12,3", **QUICK)
    assert list(table) == ["subjects", "test", "power", "power_se", "fdr", "fdr_se"]
    power = table.pivot(index="subjects", columns="test", values="power")
    assert (power.loc[12] > power.loc[3] + 0.1).all()
    thinned = kairoseq.power(subjects=12, dropout=0.8, **QUICK).set_index("test")["power"]
    assert thinned["interaction"] < power.loc[12, "interaction"] - 0.05


def test_one_group_has_only_the_time_test_on_any_number_of_threads():
    one, two = (kairoseq.power(subjects=4, groups=1, threads=n, **QUICK) for n in (1, 2))
    assert list(one["test"]) == ["time"]
    pd.testing.assert_frame_equal(one, two)


@pytest.mark.parametrize("options", [{}, {"dropout": 0.3}, {"groups": 1, "times": "0,1"}])
def test_a_pilot_gives_back_the_variances_it_was_drawn_with(options):
    population = Pilot(pilot_of_like_genes(6, **options)).population(
        2000, None, np.random.default_rng(1)
    )
    assert population.lasting.mean() == pytest.approx(LASTING, rel=0.15)
    assert population.passing.mean() == pytest.approx(PASSING, rel=0.15)
    assert np.median(population.reads) == pytest.approx(400, rel=0.25)


def test_predicted_power_matches_normal_theory():
    """With genes alike, the variance is as good as known, and the group test is a z-test."""
    subjects, effect, changed, fdr = 8, 0.6, 0.2, 0.05
    pilot = pilot_of_like_genes(10)
    options = {"subjects": subjects, "effect_size": effect, "changed": changed, "depth": 1e5}
    table = kairoseq.power(pilot=pilot, simulations=3, **options).set_index("test")
    shift = effect / np.sqrt(2 * (LASTING + PASSING / 4) / subjects)
    power = 1.0
    for _ in range(50):  # Benjamini and Hochberg's threshold depends on how many are found
        level = fdr * changed * power / (1 - fdr * (1 - changed))
        power = stats.norm.sf(stats.norm.isf(level / 2) - shift)
    assert table.loc["group", "power"] == pytest.approx(power, abs=0.08)


def test_cages_cost_power_between_groups_but_not_within_subjects():
    options = {"subjects": "4,12", "effect_size": 0.7, **QUICK}
    alone = kairoseq.power(**options).set_index(["subjects", "test"])
    caged = kairoseq.power(cage_size=4, cage_share=0.4, **options).set_index(["subjects", "test"])
    assert caged.index.unique("subjects").tolist() == [12]
    loss = (alone["power"] - caged["power"])[12]
    assert loss["group"] > 0.2 and abs(loss["time"]) < 0.1
    assert caged["fdr"].max() < 0.12


def test_adjusting_for_the_baseline_gains_power():
    options = {"subjects": 8, "effect_size": 0.6, "subject_share": 0.7, "randomised": True}
    group = kairoseq.power(**options, **QUICK).set_index("test").loc["group"]
    assert group["power"] > group["power_unadjusted"] + 0.2
    assert group["fdr"] < 0.12


def test_a_pilot_without_repeats_is_refused():
    study = simulate_study(SimulationSettings(genes=200, subjects=3, covariates=0))
    with pytest.raises(kairoseq.InputError, match="too few repeatedly sampled subjects"):
        kairoseq.power(pilot=analyse(study, subject=None, as_is="subject"), **QUICK)


def test_cancelling_does_not_wait_for_a_study_to_finish():
    seen = []

    def cancel(update):
        if update.stage == "Simulating studies":
            seen.append(update.done)
            if len(seen) == 3:
                raise kairoseq.Cancelled

    with pytest.raises(kairoseq.Cancelled):
        kairoseq.power(progress=cancel, **QUICK)
    assert seen == [0, 0, 0]
