import numpy as np
import pandas as pd
import pytest

from kairoseq.stats.zeros import settle_zeros
from tests.noise.studies import analyse, called, excess, log_means, sheet_of

SHEET = sheet_of((6, 6))
OFF = np.arange(40)


@pytest.mark.parametrize("group", ["group", None])
def test_genes_that_are_off_do_not_follow_the_depth(group):
    rng = np.random.default_rng(1)
    logs = log_means(SHEET, rng) + np.log2(0.4) * (SHEET["time"] == 2).to_numpy()
    logs[OFF] = np.where(SHEET["group"] == "a", -30, logs[OFF] + 3)
    result = analyse(logs, SHEET if group else SHEET.drop(columns="group"), rng)
    for name, table in (result.tests | result.contrasts).items():
        on_against_off = result.questions[name].kind in ("group", "groups_at_visit")
        found = np.isin(OFF, called(table)).sum()
        assert found == len(OFF) if on_against_off else found <= 2, name


@pytest.mark.parametrize("reads", [0.2, 1, 3, 10])
@pytest.mark.parametrize("depth", [0.2, 0.5])
def test_the_mean_of_few_reads_hardly_depends_on_depth(reads, depth):
    shallow = np.arange(40) < 20
    log_scale = np.log2(depth) * (shallow - 0.5)
    counts = np.random.default_rng(0).poisson(reads * np.exp2(log_scale), (500, 40)).astype(float)
    values = np.log2(counts + 0.5) - log_scale
    basis = np.column_stack([shallow, ~shallow]) / np.sqrt(20)
    settle_zeros(values, counts, log_scale, basis, np.arange(40))
    assert abs(values[:, shallow].mean() - values[:, ~shallow].mean()) < 0.1 * -np.log2(depth)


def test_silent_samples_do_not_make_a_gene_look_precise():
    rng = np.random.default_rng(1)
    logs = log_means(SHEET, rng, 8000, level=10)
    logs[:600, SHEET["group"] == "a"] = -30
    errors = analyse(logs, SHEET, rng).contrasts["time1_vs_time0_in_b"]
    assert excess(errors[errors.index < 600], 0.05) < 1.7
    assert errors["SE"][errors.index < 600].median() > 0.9 * errors["SE"].median()


def test_a_gene_with_reads_only_in_lone_samples_is_not_tested():
    sheet = SHEET[(SHEET["time"] == 0) | (SHEET["subject"] == "s0")].drop(columns="group")
    rng = np.random.default_rng(1)
    logs = log_means(sheet, rng, 300, level=10)
    logs[0, sheet["time"] == 0] = -30
    status = analyse(logs, sheet[["time"]], rng).fits["status"]
    assert list(status[:2]) == ["no reads in replicated samples", "ok"]


def test_a_high_count_at_a_lone_sample_is_not_trusted_for_being_high():
    sheet = SHEET[(SHEET["time"] < 2) | (SHEET["subject"] == "s0")].drop(columns="group")
    rng = np.random.default_rng(1)
    logs = log_means(sheet, rng, 1000, 0, 0.1, level=6)
    logs[:40] = 4
    logs[:20, sheet["time"] == 2] = 10
    errors = analyse(logs, sheet[["time"]], rng, renormalise=False).contrasts["time2_vs_time0"][
        "SE"
    ]
    assert errors.loc[range(20)].median() > 0.8 * errors.loc[range(20, 40)].median()


def test_weights_do_not_follow_random_dropouts():
    sheet, rng = sheet_of((8, 8), visits=4), np.random.default_rng(1)
    logs = log_means(sheet, rng, 4000, 0, 0.5, level=6)
    dropping = 1 / (1 + np.exp(logs.mean(axis=1, keepdims=True) - 5))
    logs[rng.random(logs.shape) < dropping] = -np.inf
    assert excess(pd.concat(analyse(logs, sheet, rng).tests)) < 1.2


def test_shallow_libraries_cost_the_deep_ones_nothing():
    sheet, rng = sheet_of((6,), visits=2).drop(columns="group"), np.random.default_rng(1)
    logs = log_means(sheet, rng, 3000, 0.1, 0.1, level=7)
    logs[:, 8:] -= 5
    every, deep = (
        analyse(logs[:, :count], sheet[:count], rng, keep_failed=True).contrasts["time1_vs_time0"]
        for count in (12, 8)
    )
    assert every["logFC"].std() < 1.05 * deep["logFC"].std()


def three_pairs(dropping):
    """Forty genes switch on, and the others drop out at this rate."""
    sheet, rng = sheet_of((3,), visits=2).drop(columns="group"), np.random.default_rng(1)
    logs = log_means(sheet, rng, 4000, 0, 0.4, level=6)
    logs[40:][rng.random(logs[40:].shape) < dropping * (logs[40:] < 8)] = -np.inf
    logs[OFF] = np.where(sheet["time"] == 0, -np.inf, logs[OFF] / 4 + 5)
    return analyse(logs, sheet, rng).contrasts["time1_vs_time0"]


def test_three_dropouts_at_one_visit_are_no_switch_where_dropouts_abound():
    assert len(called(three_pairs(0.3))) <= 1


def test_the_same_zeros_are_a_switch_where_nothing_drops_out():
    assert np.isin(OFF, called(three_pairs(0))).all()
