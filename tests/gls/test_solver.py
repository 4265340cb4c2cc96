"""Both kernels against dense linear algebra and statsmodels, on random ragged designs."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import CubicSpline
from scipy.stats import kstest

from kairoseq.engines.gls.chain_solver import ChainSolver
from kairoseq.engines.gls.choice import cheapest_solver
from kairoseq.engines.gls.components import Components
from kairoseq.engines.gls.correlations import Decay
from kairoseq.engines.gls.pair_solver import PairSolver
from kairoseq.engines.gls.plan import NormalLayout
from kairoseq.engines.gls.schedule import Schedule
from kairoseq.engines.gls.solver import standard_normal
from kairoseq.engines.gls.state_solver import StateSolver
from kairoseq.engines.gls.wald import Wald
from kairoseq.kernels.blocks import from_blocks, to_blocks, unpack
from kairoseq.layout.model import SHARED_SERIES
from tests.design.sheets import irregular, layout_of, parallel, shared_baseline, sheet_of

seeds = st.integers(0, 10_000)
both_solvers = pytest.mark.parametrize("kind", [PairSolver, StateSolver])
FIRST_BLOCK = np.arange(1)


def in_blocks(values, genes=32):
    return to_blocks(np.tile(values, (genes, 1)))


class Case:
    """Missed visits, ties, arms, noisy samples, cages and gaps, and a design that is partly zeros.

    Every gene is the same.
    """

    def __init__(self, seed, kind=PairSolver):
        self.random = random = np.random.default_rng(seed)
        arms, ties, fork, cages, gaps = random.random(5) < 0.5
        rows = [
            (f"p{subject}", "A", time)
            for subject in range(9)
            for time in random.choice(5, random.integers(2, 6), replace=ties)
        ]
        layout, samples = layout_of(sheet_of(rows).drop(columns="group")), len(rows)
        series = random.integers(3, size=samples) * arms
        series[(layout.visit == 0) & arms & fork] = SHARED_SERIES
        self.layout = replace(layout, series=series, cage=layout.subject // 3 if cages else None)
        self.inflation = np.where(random.random(samples) < 0.1, 2.5, 1.0)
        self.schedule = schedule = Schedule(self.layout, self.inflation, gaps=gaps)
        self.seen = (random.random(samples) > 0.2 * gaps) | (np.arange(samples) < 9)
        cells = np.eye(3)[np.arange(samples) % 3]
        self.matrix = np.column_stack([cells, random.normal(size=(samples, seed % 3))])
        self.root_weights, self.y = random.uniform(0.5, 2, samples), random.normal(size=samples)

        self.positions = random.permutation(len(layout.visits)) / 4
        make = Components(schedule, self.positions)
        parts = make.level(), make.noise(), make.serial(1.5), make.slope(self.positions), make.arm()
        self.shares = random.uniform(0.1, 1, 6) * [1, 1, *(random.random(4) < 0.5)]
        self.solver, within = kind(self.matrix, schedule).express(
            (*parts, make.visit()), self.shares[None]
        )
        self.cage_variance = 0.7 * cages
        self.candidates = self.solver.candidates(
            within, np.array([0.1, 0.7]) if cages else np.zeros(1)
        )
        self.own = self.candidates.covariances[-1]
        self.batch = self.load()

    def load(self):
        weighted = np.tile(self.root_weights * self.seen, 2) * np.append(
            np.ones(len(self.y)), self.y
        )
        df = in_blocks([self.seen.sum() - self.solver.rank])
        return self.solver.load(in_blocks(weighted), FIRST_BLOCK, df)

    def covariance(self):
        """Of all samples, written out from the definitions."""
        layout = self.layout
        at = self.positions[layout.visit]

        def same(values):
            return values[:, None] == values

        across = np.inf
        if SHARED_SERIES in layout.series:
            across = np.add.outer(*[np.abs(at - self.positions[0])] * 2)
        distances = np.where(same(layout.series), np.abs(at[:, None] - at), across)
        parts = 1, np.eye(len(at)), np.exp(-1.5 * distances), np.outer(at, at)
        parts += same(layout.series), same(layout.visit)
        dense = sum(map(np.multiply, self.shares, parts)) * same(layout.subject)
        dense[np.diag_indices_from(dense)] *= self.inflation
        return dense + self.cage_variance * same(layout.subject // 3)

    def seen_covariance(self):
        return self.covariance()[np.ix_(self.seen, self.seen)]

    def solve(self, covariance):
        return self.solver.solve(self.batch, in_blocks(covariance))


@both_solvers
@given(seed=seeds)
def test_fits_and_wald_tests_are_statsmodels(kind, seed):
    case = Case(seed, kind)
    sigma = case.seen_covariance() / np.outer(*[case.root_weights[case.seen]] * 2)
    theirs = sm.GLS(case.y[case.seen], case.matrix[case.seen], sigma).fit()
    ours = case.solve(case.own)
    assert ours.coefficients[0, :, 0] == pytest.approx(theirs.params)
    assert ours.squares[0, 0, 0] == pytest.approx(theirs.ssr)
    determinants = np.linalg.slogdet(case.seen_covariance())[1]
    determinants -= np.linalg.slogdet(theirs.normalized_cov_params)[1]
    assert ours.log_determinants[0, 0, 0] == pytest.approx(determinants)
    hypotheses = [case.random.normal(size=(rows, case.solver.rank)) for rows in (1, 2, 3)]
    statistics = Wald(hypotheses, case.solver.rank).statistics(ours)[0, :, 0] / theirs.scale
    assert statistics == pytest.approx([theirs.f_test(each).fvalue for each in hypotheses])


@both_solvers
@given(seed=seeds)
def test_shared_candidates_have_the_likelihood_of_a_genes_own_covariance(kind, seed):
    case = Case(seed, kind)
    scales = np.arange(1, 2 + seed % 6)[:, None]
    candidates = case.solver.candidates(
        scales * case.candidates.within, case.candidates.cage_variances
    )
    shared = case.solver.likelihoods(case.batch, candidates)
    for k, covariance in enumerate(candidates.covariances):
        own = case.solve(covariance)
        assert shared.log_determinants[:, [k]] == pytest.approx(own.log_determinants)
        assert shared.squares[:, [k]] == pytest.approx(own.squares)


@given(seeds)
def test_scores_are_the_likelihoods_gradient(seed):
    case = Case(seed)
    direction = case.random.normal(size=len(case.schedule.first))
    padded = np.pad(direction, (0, len(case.own) - len(direction)))
    above, below = (
        case.solve(case.own + step * padded).deviances(case.batch.df)[0, 0, 0]
        for step in (1e-6, -1e-6)
    )
    scores = case.solver.scores(case.batch, in_blocks(case.own))
    slope = np.sum(scores[0, :, 0] * direction * (2 - case.schedule.diagonal))
    assert slope == pytest.approx((below - above) / 2e-6, rel=1e-4, abs=1e-4)


@both_solvers
@given(seed=seeds)
def test_draws_have_the_covariance_and_decorrelating_undoes_it(kind, seed):
    case = Case(seed, kind)
    noise = case.solver.draw(in_blocks(case.own, 6400), case.random)
    scale = np.sqrt(np.outer(*[np.diag(case.covariance())] * 2))
    assert np.abs((np.cov(from_blocks(noise).T) - case.covariance()) / scale).max() < 0.09
    residuals = noise[:1] * case.seen[:, None]
    decorrelated = from_blocks(case.solver.decorrelate(case.batch, in_blocks(case.own), residuals))
    np.testing.assert_allclose(decorrelated[:, ~case.seen], 0)
    np.testing.assert_allclose(
        decorrelated[:, case.seen] @ case.seen_covariance(),
        from_blocks(residuals)[:, case.seen],
        atol=1e-9,
    )


@both_solvers
@given(seed=seeds)
def test_a_gene_without_a_whole_cell_is_fitted_on_the_other_columns(kind, seed):
    case = Case(seed, kind)
    if not case.schedule.gaps:
        return
    case.seen &= case.matrix[:, 1] == 0
    case.batch, kept = case.load(), np.arange(case.solver.rank) != 1
    sigma = case.seen_covariance() / np.outer(*[case.root_weights[case.seen]] * 2)
    theirs = sm.GLS(case.y[case.seen], case.matrix[np.ix_(case.seen, kept)], sigma).fit()
    ours = case.solve(case.own)
    assert ours.coefficients[0, kept, 0] == pytest.approx(theirs.params)
    covariance = unpack(ours.covariance[0, :, 0], case.solver.rank)
    assert covariance[np.ix_(kept, kept)] == pytest.approx(theirs.normalized_cov_params)


@pytest.mark.parametrize(
    "sheet",
    [parallel(times=range(5)).iloc[2:], irregular(subjects=2, visits=20), shared_baseline()],
)
def test_car1_link_by_link_is_car1(sheet):
    schedule, random = Schedule(layout_of(sheet)), np.random.default_rng(0)
    solver = PairSolver(random.normal(size=(len(sheet), 3)), schedule)
    full = Decay(solver, schedule.distances(schedule.observed_positions))
    chain = Decay.serial(solver, schedule.observed_positions)
    weighted = to_blocks(random.uniform(1, 2, (32, 2 * len(sheet))))

    def solutions(model):
        batch = model.solver.load(weighted, FIRST_BLOCK, in_blocks([solver.df]))
        return model.solver.solve(batch, model.fit(batch).correlations).packed

    assert isinstance(chain.solver, ChainSolver)
    np.testing.assert_allclose(solutions(chain), solutions(full), rtol=1e-5, atol=1e-8)


def test_a_chains_scores_are_the_likelihoods_gradient():
    layout, random = (
        layout_of(parallel(times=range(5)).iloc[2:].drop("s8")),
        np.random.default_rng(0),
    )
    schedule, samples = Schedule(layout), len(layout.subject)
    full = PairSolver(random.normal(size=(samples, 3)), schedule)
    solver = ChainSolver.at(full, schedule.distances(random.random(5)), pooled=False)
    weighted, df = in_blocks(random.uniform(1, 2, 2 * samples)), in_blocks([solver.df])
    batch = solver.load(weighted, FIRST_BLOCK, df)
    correlations, direction = random.uniform(0.1, 0.9, (2, len(solver.pairs)))
    above, below = (
        solver.solve(batch, in_blocks(correlations + step * direction)).deviances(df)[0, 0, 0]
        for step in (1e-6, -1e-6)
    )
    scores = solver.scores(batch, in_blocks(correlations))[0, :, 0]
    assert scores @ direction == pytest.approx((below - above) / 4e-6, rel=1e-5)


def test_columns_that_all_groups_share_are_eliminated_last_and_returned_in_place():
    layout, random = layout_of(parallel(groups="abcdefgh")), np.random.default_rng(0)
    curve, samples = np.eye(3)[layout.visit], len(layout.subject)
    departures = curve[:, :, None] * layout.membership[:, None, 1:]
    matrix, y = np.hstack([curve, departures.reshape(samples, -1)]), random.normal(size=samples)
    solver = PairSolver(matrix, Schedule(layout))
    batch = solver.load(in_blocks(np.append(np.ones(samples), y)), FIRST_BLOCK, in_blocks([1]))
    ours = solver.solve(batch, in_blocks(solver.schedule.diagonal))
    theirs = sm.OLS(y, matrix).fit()
    assert list(NormalLayout(matrix, solver.schedule).order[-3:]) == [0, 1, 2]
    assert ours.coefficients[0, :, 0] == pytest.approx(theirs.params)
    assert unpack(ours.covariance[0, :, 0], 24) == pytest.approx(theirs.normalized_cov_params)


@both_solvers
def test_a_dense_spline_is_fitted_in_brief_curves_and_returned_as_given(kind):
    layout, random = layout_of(irregular(subjects=4, visits=60)), np.random.default_rng(0)
    curve = CubicSpline(np.linspace(10, 40, 18), np.eye(18), bc_type="natural")(layout.times)
    matrix = np.column_stack([curve, layout.membership[:, 1] * layout.times])
    schedule, y = Schedule(layout), random.normal(size=len(matrix))
    make = Components(schedule, schedule.observed_positions)
    solver, within = kind(matrix, schedule).express((make.level(), make.noise()), np.ones((1, 2)))
    batch = solver.load(in_blocks(np.append(np.ones(len(y)), y)), FIRST_BLOCK, in_blocks([1]))
    ours = solver.solve(batch, in_blocks(within[0]))
    theirs = sm.GLS(y, matrix, np.eye(len(y)) + (layout.subject[:, None] == layout.subject)).fit()
    assert np.count_nonzero(solver.normal.factors) < 0.4 * matrix.size
    assert ours.coefficients[0, :, 0] == pytest.approx(theirs.params, abs=1e-5)
    covariance = unpack(ours.covariance[0, :, 0], solver.rank)
    assert covariance == pytest.approx(theirs.normalized_cov_params, abs=1e-5)


def test_normal_variates_are_normal_and_independent():
    values = standard_normal(np.random.default_rng(0), 3001, 3)
    assert kstest(values.ravel(), "norm").pvalue > 0.01
    assert np.mean(np.abs(values) > 3) == pytest.approx(0.0027, abs=0.0004)
    assert np.abs(np.corrcoef(from_blocks(values**2).T) - np.eye(3)).max() < 0.015


def test_a_curve_with_departures_at_every_visit_is_fitted_as_means_and_returned_as_given():
    layout, random = layout_of(parallel(times=range(14), subjects=2)), np.random.default_rng(0)
    curve = np.hstack([np.vander(layout.times / 13, 3), np.eye(14)[layout.visit, 3:]])
    covariate, y = random.normal(size=(2, len(curve)))
    matrix = np.column_stack([curve, covariate, curve * layout.membership[:, 1:]])
    solver = PairSolver(matrix, Schedule(layout))
    batch = solver.load(in_blocks(np.append(np.ones(len(y)), y)), FIRST_BLOCK, in_blocks([1]))
    ours, theirs = solver.solve(batch, in_blocks(solver.schedule.diagonal)), sm.OLS(y, matrix).fit()
    assert (np.count_nonzero(solver.normal.factors, axis=1) == 3).all()
    assert ours.coefficients[0, :, 0] == pytest.approx(theirs.params)
    assert unpack(ours.covariance[0, :, 0], 29) == pytest.approx(
        theirs.normalized_cov_params, abs=1e-7
    )


def test_three_arms_without_their_baseline_sample_are_no_chain():
    schedule = Schedule(layout_of(shared_baseline(arms="abc").iloc[1:], subject_ids="shared"))
    matrix, distances = np.ones((len(schedule.occasion), 1)), schedule.distances(np.arange(3.0))
    assert type(ChainSolver.at(PairSolver(matrix, schedule), distances, pooled=True)) is PairSolver


def test_the_cost_of_many_visits_is_linear_in_the_samples():
    def cheapest(visits):
        layout = layout_of(irregular(subjects=4, visits=visits))
        return cheapest_solver(np.vander(layout.times / 40, 5), Schedule(layout))

    assert isinstance(cheapest(3), PairSolver)
    assert isinstance(cheapest(50), StateSolver)
    assert cheapest(200).operations(24, 1) <= 4 * cheapest(50).operations(24, 1)
