"""The sentences of the report."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import kairoseq
from kairoseq.report.content import compose
from kairoseq.report.document import Notice, Text
from kairoseq.report.glossary import glossary
from kairoseq.report.methods import methods_text
from kairoseq.report.references import REFERENCES
from kairoseq.report.sensitivity import CHANGED_SHARE, POWER, detectable_change, power_command

WITHOUT_SUBJECTS = {"subject": None, "as_is": "subject", "bootstraps": None}


@pytest.mark.parametrize(
    ("analysis", "options", "present", "absent"),
    [
        (
            kairoseq.run,
            {},
            ["TMM", "then corrected", "each group", "Benjamini", "10 replicates", "5%"],
            ["q-values", "McCarthy", "fifth"],
        ),
        (
            kairoseq.run,
            {
                "method": "rmrnaseq",
                "time_model": "spline",
                "spline_df": 2,
                "time_positions": "observed",
            },
            ["reads at the median depth", "spline", "observed times"],
            ["estimated time"],
        ),
        (
            kairoseq.run,
            {"method": "rmrnaseq", "fdr": 0.1, "min_lfc": 0.5, "filter": "none", "seed": 7},
            ["upper quartile", "q-values", "autoregressive", "10%", "change of 0.5", "seed 7"],
            ["TMM", "Chen et al."],
        ),
        (
            kairoseq.profiles,
            {"method": "masigpro", "theta": 5, "covariate": (), "step": "forward"}
            | WITHOUT_SUBJECTS,
            ["θ = 5", "R² above 0.7", "forward selection", "hierarchical"],
            ["bootstrap", "voom", "then corrected"],
        ),
        (
            kairoseq.profiles,
            WITHOUT_SUBJECTS,
            ["quasi-likelihood", "then corrected"],
            ["bootstrap", "subjects"],
        ),
    ],
)
def test_the_methods_follow_the_settings(analyse, analysis, options, present, absent):
    result = analyse(analysis, options)
    text = methods_text(result)
    assert [words for words in present if words not in text] == []
    assert [words for words in absent if words in text] == []
    cited = re.findall(r"[A-Z]\w+(?: and \w+| et al\.)? (?:19|20)\d\d", text)
    assert cited and set(cited) <= set(REFERENCES)

    explained = dict(glossary(result))
    tables = [*result.tests.values(), *result.contrasts.values(), result.fits]
    assert {c for table in tables for c in table if c not in explained} == set()


def test_finding_nothing_is_said_with_what_could_have_been_found(analyse):
    found = compose(analyse(changed=0, options={"fdr": 0.001})).sections[0].blocks
    assert isinstance(found[0], Text) and found[0].text.startswith("No gene is significant")
    (notice,) = [block for block in found if isinstance(block, Notice)]
    assert sum("-fold" in item for item in notice.items) == 3


def test_the_detectable_change_is_found_as_often_as_promised(result):
    error, df, genes = 0.3, 20, 200_000
    reach = error * stats.t.ppf(0.975, df)
    table = pd.DataFrame({"SE": [error], "CI.L": -reach, "CI.R": reach})
    study = replace(result, contrasts=dict.fromkeys(result.contrasts, table))
    change = detectable_change(study, "time").log2_change

    random = np.random.default_rng(1)
    changed = np.arange(genes) < CHANGED_SHARE * genes
    t = random.normal(changed * change / error) / np.sqrt(random.chisquare(df, genes) / df)
    adjusted = stats.false_discovery_control(2 * stats.t.sf(np.abs(t), df))
    assert np.mean(adjusted[changed] <= 0.05) == pytest.approx(POWER, abs=0.04)


def test_the_power_command_plans_the_study_s_own_design(analyse, result):
    assert "--cage" not in power_command(result, 1)
    caged = analyse(subjects=9, cage_size=3, cage_share=0.4, randomised=True, genes=200)
    command, _, share = power_command(caged, 1).partition(" --cage-share=")
    assert command.endswith(" --randomised --cage-size=3")
    assert float(share) == pytest.approx(0.35, abs=0.15)


def test_no_change_is_detectable_where_gaps_leave_every_comparison_open(result):
    table = pd.DataFrame(np.nan, [0], ["SE", "CI.L", "CI.R"])
    study = replace(result, contrasts=dict.fromkeys(result.contrasts, table))
    assert detectable_change(study, "time") is None
