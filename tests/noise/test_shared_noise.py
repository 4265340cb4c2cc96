"""Genes that move together are one witness, however many they are."""

import numpy as np
import pandas as pd

from kairoseq.engines.gls.moderated.learning import _chance_spread, _split_noise
from tests.noise.studies import analyse, called, excess, log_means, sheet_of


def with_factors(sheet, rng, factors, genes=600):
    hidden = rng.normal(size=(genes, factors)) @ rng.normal(size=(factors, len(sheet)))
    return log_means(sheet, rng, genes, passing=0.1, level=10) + 0.4 * hidden / np.sqrt(factors)


def test_visits_are_reordered_only_on_the_word_of_enough_subjects():
    def positions(subjects):
        sheet, rng = sheet_of((subjects,), 5).drop(columns="group"), np.random.default_rng(1)
        return list(analyse(with_factors(sheet, rng, 2), sheet, rng).time_positions.values())

    assert positions(4) == [0, 0.25, 0.5, 0.75, 1]
    assert positions(8) != [0, 0.25, 0.5, 0.75, 1]


def test_a_sample_or_a_visit_must_stand_out_from_the_others_spread():
    class Schedule:
        occasions, occasion, common = 4, np.arange(40) % 4, True

    def split(spread):
        logs = spread * np.linspace(-1.7, 1.7, 40) + 0.5 * (Schedule.occasion == 3)
        logs[36] = 1.5
        return _split_noise(Schedule, logs, _chance_spread(Schedule, logs), 0.1)

    usual, excess = split(0.05)
    assert usual[3] > 0.3 and excess[36] > 0.5
    assert not np.concatenate(split(0.6)).any()


def crossover():
    arms = [sheet_of((5,), 4).assign(group=arm).rename(lambda x, arm=arm: arm + x) for arm in "ab"]
    return pd.concat(arms)


def test_arms_that_part_around_a_steady_mean():
    sheet, rng = crossover(), np.random.default_rng(1)
    apart = 0.25 * rng.normal(size=(1500, 20))
    logs = log_means(sheet, rng, passing=0.1, level=10) + np.hstack([apart, -apart])
    result = analyse(logs, sheet, rng, subject_ids="shared")
    assert excess(result.tests["interaction"]) < 2


def test_genes_that_are_noisy_in_one_arm_are_judged_by_that_arm():
    sheet, rng = crossover(), np.random.default_rng(1)
    noisy = (np.arange(1500) % 2)[:, None] == (sheet["group"] == "b").to_numpy()
    logs = log_means(sheet, rng, passing=0.1 + 0.3 * noisy, level=10)
    errors = analyse(logs, sheet, rng, subject_ids="shared").contrasts["time1_vs_time0_in_a"]["SE"]
    assert errors[errors.index % 2 == 0].median() > 2.2 * errors[errors.index % 2 == 1].median()


def test_a_visit_that_no_odd_sample_fell_on_is_no_change():
    """Each subject has one sample that is off in all genes. Half have it first, and half last."""
    sheet, rng = sheet_of((4,), 3).drop(columns="group"), np.random.default_rng(1)
    odd = np.eye(3)[[0, 2, 0, 2]].ravel()
    logs = log_means(sheet, rng, passing=0.1, level=10) + 0.5 * rng.normal(size=(1500, 1)) * odd
    assert called(analyse(logs, sheet, rng).tests["time"]).empty


def test_chance_along_one_factor_seldom_marks_a_sample_that_sways_a_mean():
    class Schedule:
        occasions, occasion, common = 3, np.arange(30) % 3, True

    def marked(logs, leverage):
        return _split_noise(Schedule, logs, _chance_spread(Schedule, logs), leverage)[1] > 0

    studies = np.log(1 + 0.3 * np.random.default_rng(1).chisquare(1, (400, 30)))
    among_few, among_many = (np.mean([marked(x, h) for x in studies]) for h in (1 / 4, 1 / 40))
    assert among_few < 0.01 < among_many
