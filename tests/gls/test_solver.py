"""The kernels against dense linear algebra and statsmodels, on random ragged designs."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from kairoseq.engines.gls.correlations import Decay
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.solver import Solver
from kairoseq.engines.gls.wald import Wald
from kairoseq.kernels.blocks import from_blocks, to_blocks
from tests.design.sheets import design_of, irregular, layout_of, parallel, shared_baseline, sheet_of

seeds = st.integers(0, 10_000)


class Case:
    """Gaps, ties, two arms and noisy samples, with a design matrix that is partly zeros."""

    def __init__(self, seed):
        self.random = random = np.random.default_rng(seed)
        rows = [
            (f"p{subject}", "AB"[random.integers(2) if seed % 2 else subject % 2], time)
            for subject in range(8)
            for time in random.choice(5, random.integers(2, 6), replace=seed % 3 == 0)
        ]
        layout, samples = layout_of(sheet_of(rows)), len(rows)
        inflation = np.where(random.random(samples) < 0.1, 2.5, 1.0)
        self.schedule = schedule = Schedule(layout, inflation)
        cells = np.eye(3)[np.arange(samples) % 3]
        self.matrix = np.column_stack([cells, random.normal(size=(samples, seed % 3))])
        self.solver = Solver(self.matrix, schedule)
        self.root_weights, self.y = random.uniform(0.5, 2, samples), random.normal(size=samples)
        weighted = np.concatenate([self.root_weights, self.root_weights * self.y])
        self.values = self.solver.cross_products(to_blocks(np.tile(weighted, (32, 1))))
        root = random.normal(size=(schedule.slots, 2 * schedule.slots + 2))
        self.by_slot = root @ root.T / root.shape[1]
        self.entries = self.by_slot[schedule.first, schedule.second]

    def covariance(self):
        slot, subject = self.schedule.slot, self.schedule.layout.subject
        dense = self.by_slot[np.ix_(slot, slot)] * (subject[:, None] == subject)
        dense[np.diag_indices_from(dense)] *= self.schedule.inflation
        return dense

    def solve(self, entries):
        return self.solver.solve(self.values, to_blocks(np.tile(entries, (32, 1))))


@given(seeds)
def test_fits_and_wald_tests_are_statsmodels(seed):
    case = Case(seed)
    sigma = case.covariance() / np.outer(case.root_weights, case.root_weights)
    theirs = sm.GLS(case.y, case.matrix, sigma).fit()
    solutions, penalties = case.solve(case.entries)
    assert case.solver.coefficients(solutions)[0, :, 0] == pytest.approx(theirs.params)
    assert solutions[0, -1, 0] == pytest.approx(theirs.ssr)
    determinants = (
        np.linalg.slogdet(case.covariance())[1] - np.linalg.slogdet(theirs.normalized_cov_params)[1]
    )
    assert penalties[0, 0, 0] == pytest.approx(determinants)
    hypotheses = [case.random.normal(size=(rows, case.solver.rank)) for rows in (1, 2, 3)]
    statistics = Wald(hypotheses, case.solver.rank).statistics(solutions)[0, :, 0] / theirs.scale
    assert statistics == pytest.approx([theirs.f_test(each).fvalue for each in hypotheses])


@given(seeds)
def test_shared_candidates_rate_as_a_genes_own_covariance_does(seed):
    case = Case(seed)
    penalties, squares = case.solver.rate(case.values, case.solver.candidates(case.entries[None]))
    solutions, own_penalties = case.solve(case.entries)
    assert penalties == pytest.approx(own_penalties)
    assert squares == pytest.approx(solutions[:, -1:])


@given(seeds)
def test_scores_are_the_likelihoods_gradient(seed):
    case = Case(seed)
    direction = case.random.normal(size=len(case.entries))
    above, below = (
        case.solver.deviances(*case.solve(case.entries + step * direction))[0, 0, 0]
        for step in (1e-6, -1e-6)
    )
    scores = case.solver.scores(case.values, to_blocks(case.entries[None]), up_to_scale=True)
    slope = np.sum(scores[0, :, 0] * direction * (2 - case.schedule.diagonal))
    assert slope == pytest.approx((below - above) / 2e-6, rel=1e-4, abs=1e-4)


@given(seeds)
def test_draws_have_the_covariance_and_decorrelating_undoes_it(seed):
    case = Case(seed)
    covariances = to_blocks(np.tile(case.entries, (6400, 1)))
    noise = case.solver.draw(covariances, case.random)
    scale = np.sqrt(np.outer(*[np.diag(case.covariance())] * 2))
    assert np.abs((np.cov(from_blocks(noise).T) - case.covariance()) / scale).max() < 0.09
    decorrelated = from_blocks(case.solver.decorrelate(noise, covariances))
    np.testing.assert_allclose(decorrelated @ case.covariance(), from_blocks(noise), atol=1e-9)


@pytest.mark.parametrize("sheet", [parallel(times=range(5)), irregular(), shared_baseline()])
def test_leaving_out_the_zeros_of_car1_changes_no_fit(sheet):
    design = design_of(sheet)
    schedule = Schedule(design.layout)
    full = Decay(Solver(design.matrix, schedule), schedule.distances(schedule.observed_positions))
    banded = full.banded()
    weighted = to_blocks(np.random.default_rng(0).uniform(1, 2, (32, 2 * len(sheet))))

    def solutions(model):
        values = model.solver.cross_products(weighted)
        return model.solver.solve(values, model.fit(values).entries)[0]

    assert len(banded.solver.terms.cell) < len(full.solver.terms.cell)
    np.testing.assert_allclose(solutions(banded), solutions(full), rtol=1e-5, atol=1e-8)
