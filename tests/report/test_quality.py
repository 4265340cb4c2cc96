from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kairoseq.report.quality import assess_samples
from kairoseq.report.schedule import subject_traces


@pytest.fixture(scope="module")
def study(analyse):
    return analyse(
        genes=2000, missed=0, subject_share=0.5, covariates=0, options={"report": "none"}
    )


def test_a_clean_study_has_no_flags(study):
    assert assess_samples(study).flags == ()


@settings(max_examples=8)
@given(st.integers(0, 47))
def test_a_noisy_sample_is_flagged_and_its_peers_are_not(study, position):
    name, values = study.samples.index[position], study.normalised.copy()
    values[name] += np.random.default_rng(position).normal(0, 1.5, len(values))
    quality = assess_samples(replace(study, normalised=values))
    assert list(quality.table.query("outlying or mismatched").index) == [name]
    assert name in quality.flags[0]


@settings(max_examples=8)
@given(st.permutations(range(6)), st.integers(0, 3))
def test_a_swap_names_both_samples_and_their_true_subjects(study, order, visit):
    samples = study.samples
    cell = samples[(samples["visit"] == study.design.visits[visit])]
    one, other = cell[cell["group"] == study.design.groups[0]].index[order[:2]]
    values = study.normalised.copy()
    values[[one, other]] = values[[other, one]].to_numpy()
    found = assess_samples(replace(study, normalised=values)).table.query("mismatched")
    expected = {one: samples.at[other, "subject"], other: samples.at[one, "subject"]}
    assert found["other_subject"].to_dict() == expected


def test_a_shared_baseline_starts_the_line_of_each_arm(result):
    samples = pd.DataFrame(
        {"subject": "a", "group": ["on", "start", "off", "on"], "time": [2.0, 0, 1, 1]}
    )
    traces = {group: list(at) for group, at in subject_traces(samples, result.design)}
    assert traces == {"off": [1, 2], "on": [1, 3, 0]}


def test_a_panel_without_complete_rows_has_its_samples_judged(study):
    rng, name = np.random.default_rng(0), study.samples.index[5]
    panel = study.normalised.iloc[:90].copy()
    panel.iloc[:, 1:] = panel.iloc[:, 1:].mask(rng.random((90, len(study.samples))) < 0.1)
    assert assess_samples(replace(study, normalised=panel)).flags == ()
    panel[name] += rng.normal(0, 2, 90)
    table = assess_samples(replace(study, normalised=panel)).table
    assert list(table.query("outlying").index) == [name]
