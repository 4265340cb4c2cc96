"""Can I trust it?"""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

import kairoseq
from kairoseq.planning import simulate_study
from kairoseq.report.sensitivity import detectable_change, power_command
from kairoseq.report.verdict import verdict
from kairoseq.settings.planning import SimulationSettings
from kairoseq.steps.one_subject import Influence


@pytest.fixture(scope="module")
def study():
    plan = {"genes": 600, "effect_size": 1.5, "missed": 0, "dropout": 0, "subjects": 8}
    return simulate_study(SimulationSettings(**plan, covariates=0))


def run(study, counts, **options):
    options = study.options | {"bootstraps": 10, "threads": 1} | options
    return kairoseq.run(counts, study.samples, **options)


@pytest.fixture(scope="module")
def spoilt(study):
    """Three noisy samples of one group at one visit."""
    samples = study.samples
    last = samples[["group", "time"]].iloc[-1]
    names = samples["sample"][(samples[["group", "time"]] == last).all(axis=1)].tolist()[:3]
    counts = study.counts.copy()
    noise = np.random.default_rng(1).normal(0, 2, (len(counts), 3))
    counts[names] = np.round(counts[names] * 2**noise).astype(int)
    return counts, names, "{} at time {}".format(*last)


def test_a_clean_study_is_trusted_without_a_refit(study):
    result = run(study, study.counts)
    assert result.verdict().startswith("Yes") and len(verdict(result)) == 3
    assert not any("Refitting" in stage for stage in result.provenance["timings"])


def test_the_refit_is_what_excluding_the_flagged_samples_gives(study, spoilt):
    counts, names, place = spoilt
    result, without = run(study, counts), run(study, counts, exclude=names)
    for name, *numbers in result.diagnostics["without_flagged"].to_numpy():
        one, other = (set(each.significant(name).index) for each in (result, without))
        assert numbers == [len(one), len(other), len(one & other)]
    sentences = verdict(result)
    assert sentences[1].endswith(f"3 lie far from their peers, all {place}.")
    assert sentences[2].startswith("Without them, ") and len(sentences) == 4


def test_without_a_report_nothing_is_refitted_or_claimed(study, spoilt):
    result = run(study, spoilt[0], report="none")
    assert "without_flagged" not in result.diagnostics
    assert result.verdict().startswith("Check the unusual samples first.")


def test_finding_nothing_comes_with_the_reason(analyse):
    sentences = verdict(analyse(changed=0, options={"fdr": 0.001}))
    assert sentences[0].startswith("Nothing was found") and len(sentences) == 4
    assert "chance alone" in sentences[2] and "-fold to be found" in sentences[3]


@pytest.mark.parametrize("correlation", [0, 0.6])
def test_a_subjects_share_is_what_a_refit_without_it_loses(correlation):
    random = np.random.default_rng(2)
    subject = np.repeat(np.arange(7), [3, 2, 3, 1, 3, 2, 3])
    matrix = sm.add_constant(random.normal(size=(len(subject), 3)))
    values, contrast = random.normal(size=(4, len(subject))), np.array([[0, 1, -1, 0.5]])
    covariance = np.where(subject == subject[:, None], correlation, 0.0)
    np.fill_diagonal(covariance, 1)

    def effect(gene, kept):
        fit = sm.GLS(values[gene, kept], matrix[kept], covariance[np.ix_(kept, kept)]).fit()
        return (contrast @ fit.params)[0]

    expected = [
        [1 - effect(gene, subject != own) / effect(gene, subject >= 0) for own in range(7)]
        for gene in range(4)
    ]
    shares = Influence(values, matrix, subject, correlation).shares(contrast, np.arange(4))
    assert shares == pytest.approx(np.array(expected))


def test_a_gene_that_one_subject_carries_is_marked(study):
    samples, counts = study.samples, study.counts.copy()
    one = samples[samples["subject"] == samples["subject"].iloc[0]]
    unchanged = ~study.truth[["group", "time", "interaction"]].any(axis=1).to_numpy()
    row = int(np.argmax(counts.mean(axis=1).to_numpy() * unchanged))
    counts.iloc[row] = 300
    counts.iloc[row, counts.columns.get_indexer(one["sample"].iloc[1:])] = 30_000
    marked = run(study, counts, fdr=0.5).diagnostics["one_subject"]
    assert set(marked.loc[[row], "rests_on"]) == {one["subject"].iloc[0]}


def test_one_marginal_gene_among_many_lists_is_not_vouched_for(analyse):
    result = analyse(changed=0, options={"fdr": 0.001})
    time = result.tests["time"].copy()
    time.loc[time.index[0], "adj.P.Val"] = 0.0009
    assert verdict(replace(result, tests=result.tests | {"time": time}))[0].startswith("Little was")


def test_the_power_command_agrees_with_the_page(analyse):
    result = analyse(genes=2000, changed=0, subjects=4, missed=0, dropout=0, covariates=0)
    change = detectable_change(result, "time").log2_change
    flags = (flag[2:].split("=") for flag in power_command(result, change).split()[3:])
    options = {name.replace("-", "_"): value for name, value in flags}
    table = kairoseq.power(result, subjects="4", simulations=3, threads=1, **options)
    assert 0.5 < table.set_index("test").at["time", "power"] < 0.95
