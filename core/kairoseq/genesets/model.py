"""Repeated-measures tests of set scores.

Sets share their noise, so that thousands of them hold a handful of independent series: they can
neither lend each other a prior, nor be drawn independently for a bootstrap. Each is therefore
judged by its own variance, which is estimated twice. The split-plot mean squares have more degrees
of freedom; the sandwich over subjects (Bell and McCaffrey 2002) is right under any covariance.
The sandwich is shrunk toward the mean squares, and so takes over as the study grows.

Series are columns here: samples × series.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.special import fdtrc

from kairoseq.arrays import Floats, Ints
from kairoseq.parallel import chunks

# How far one comparison's variance strays from that of the others, as a χ² distribution's df.
_ALIKE_DF = 20.0
_MOST_VARIANCE_RATIO = 50.0
_TINY = 1e-9
_VALUES_AT_ONCE = 2_000_000


@dataclass(frozen=True)
class Fitted:
    effects: Floats  # along the model's orthonormal basis
    residuals: Floats  # whitened
    mean_squares: Floats  # strata × series
    hidden: Floats  # likewise: variance that the residuals are known not to show

    def __getitem__(self, series: np.ndarray) -> "Fitted":
        return Fitted(*(part[:, series] for part in vars(self).values()))


@dataclass(frozen=True)
class Tested:
    statistic: Floats  # F
    numerator_df: Floats
    df: Floats
    variance: Floats  # of a whitened effect

    @property
    def p_value(self) -> Floats:
        return np.maximum(fdtrc(self.numerator_df, self.df, self.statistic), 1e-300)


class ScoreModel:
    """Generalised least squares under one working covariance: a level for each subject."""

    def __init__(
        self, matrix: Floats, nesting: Sequence[Ints], weights: Floats, ratio: float = 0.0
    ) -> None:
        """`nesting` numbers each sample's subject, then whatever holds the subjects.

        `ratio` is the variance of a subject's level over that of a sample's noise.
        """
        root, count = np.sqrt(weights), len(matrix)
        subjects = _unit_columns(nesting[0], root)
        lost = 1 - 1 / np.sqrt(1 + ratio * np.bincount(nesting[0], weights))
        self._whitener = sparse.csr_array(
            (sparse.eye_array(count) - subjects @ sparse.diags_array(lost) @ subjects.T)
            @ sparse.diags_array(root)
        )
        self._basis, triangle = np.linalg.qr(self._whitener @ matrix)
        self._to_coefficients = np.linalg.inv(triangle)
        self._unit = nesting[-1]
        self._levels = [_unit_columns(each, self._whitener @ np.ones(count)) for each in nesting]
        self._inner_bases = [
            _orthonormal(self._basis - level @ (level.T @ self._basis)) for level in self._levels
        ]
        left = [
            count - level.shape[1] - basis.shape[1]
            for level, basis in zip(self._levels, self._inner_bases, strict=True)
        ]
        # Within subjects, between them, and between what holds them.
        self.strata_df = np.diff([0, *left, count - matrix.shape[1]]).astype(float)
        # A stratum without residuals takes the variance of them all.
        self.variance_df = np.where(self.strata_df > 0, self.strata_df, self.strata_df.sum())
        self._unshrink = self._leverage_correction()

    @classmethod
    def learnt(
        cls, matrix: Floats, nesting: Sequence[Ints], weights: Floats, genes: Floats
    ) -> "ScoreModel":
        """With the subjects' share of the variance that is typical of these genes."""
        plain = cls(matrix, nesting, weights)
        if not plain.strata_df[:2].all():
            return plain
        within, between = plain.fit(genes).mean_squares[:2]
        samples_each = len(matrix) / (nesting[0].max() + 1)
        ratio = (np.mean(between / (within + between)) / np.mean(within / (within + between))) - 1
        return cls(matrix, nesting, weights, np.clip(ratio / samples_each, 0, _MOST_VARIANCE_RATIO))

    def fit(self, series: Floats) -> Fitted:
        residuals = self._whitener @ series
        effects = self._basis.T @ residuals
        residuals -= self._basis @ effects
        total = _squares(residuals)
        left = [
            total - _squares(level.T @ residuals) - _squares(basis.T @ residuals)
            for level, basis in zip(self._levels, self._inner_bases, strict=True)
        ]
        sums = np.diff([np.zeros_like(total), *left, total], axis=0)
        overall = total / self.strata_df.sum()
        mean_squares = [
            part / df if df else overall for part, df in zip(sums, self.strata_df, strict=True)
        ]
        floored = np.maximum(mean_squares, _TINY**2)
        return Fitted(effects, residuals, floored, np.zeros_like(floored))

    def estimates(self, fitted: Fitted, rows: Floats) -> Floats:
        return rows @ self._to_coefficients @ fitted.effects

    def unscaled_errors(self, rows: Floats) -> Floats:
        return np.linalg.norm(rows @ self._to_coefficients, axis=1)

    def shares(self, hypothesis: Floats) -> Floats:
        """How much of the hypothesis lies in each stratum."""
        directions = self._basis @ self._directions(hypothesis)
        held = [np.sum((level.T @ directions) ** 2) / len(hypothesis) for level in self._levels]
        return np.maximum(-np.diff([1, *held, 0]), 0)

    def pooled(self, fitted: Fitted, hypothesis: Floats) -> tuple[Floats, Floats]:
        """The split-plot variance of a whitened effect, and Satterthwaite's df."""
        parts = self.shares(hypothesis)[:, None] * fitted.mean_squares
        variance = parts.sum(axis=0)
        df = variance**2 / (1 / self.variance_df @ parts**2)
        return variance, np.minimum(df, self.strata_df.sum())

    def test(self, fitted: Fitted, hypothesis: Floats, genes: Fitted) -> Tested:
        """`genes` tell whether these visits and groups are noisier than the others."""
        directions, size = self._directions(hypothesis), len(hypothesis)
        variance, df = self.pooled(fitted, hypothesis)
        sphericity = np.ones(len(variance))
        sandwich = _Sandwich(self._unshrink @ self._basis @ directions, self._basis, self._unit)
        if own_df := sandwich.df:
            typical = sandwich.variance(genes.residuals) / self.pooled(genes, hypothesis)[0]
            other_df = np.maximum(df - own_df, 0)
            prior_df = 1 / (1 / _ALIKE_DF + 1 / (other_df + _TINY))
            # The mean squares hold the sandwich's own residuals too.
            borrowed = np.minimum(_ALIKE_DF * df / (_ALIKE_DF + other_df) / (own_df + prior_df), 1)
            borrowed *= np.minimum(other_df, 1)
            variance = borrowed * max(typical.mean(), 1) * variance
            variance += (1 - borrowed) * sandwich.variance(fitted.residuals) + _TINY**2
            df = np.minimum(own_df + prior_df, self.strata_df.sum())
            if size > 1 and self.strata_df[0]:
                sphericity = sandwich.sphericity(fitted.residuals)
        variance = variance + self.shares(hypothesis) @ fitted.hidden
        statistic = _squares(directions.T @ fitted.effects) / size / variance
        return Tested(statistic, size * sphericity, df * sphericity, variance)

    def stratum_residuals(self, fitted: Fitted, stratum: int) -> Floats:
        def inside(level: int) -> Floats:
            if level == len(self._levels):
                return fitted.residuals
            units, basis = self._levels[level], self._inner_bases[level]
            rest = fitted.residuals - units @ (units.T @ fitted.residuals)
            return rest - basis @ (basis.T @ rest)

        if not self.strata_df[stratum]:
            return fitted.residuals
        return inside(stratum) - inside(stratum - 1) if stratum else inside(0)

    def _directions(self, hypothesis: Floats) -> Floats:
        return np.linalg.qr((hypothesis @ self._to_coefficients).T)[0]

    def _leverage_correction(self) -> sparse.csr_array:
        """(I − H)^−½ within each unit: fitting has shrunk its residuals by the inverse."""
        order = np.argsort(self._unit, kind="stable")
        blocks = []
        for start, stop in pairwise(np.r_[0, np.cumsum(np.bincount(self._unit))]):
            own = self._basis[order[start:stop]]
            values, vectors = np.linalg.eigh(np.eye(stop - start) - own @ own.T)
            kept = values > 1e-6
            blocks.append(vectors[:, kept] / np.sqrt(values[kept]) @ vectors[:, kept].T)
        back = np.argsort(order)
        return sparse.csr_array(sparse.block_diag(blocks))[back][:, back]


class _Sandwich:
    """The variance of a hypothesis's effects, from what each independent unit adds to them."""

    def __init__(self, loadings: Floats, basis: Floats, unit: Ints) -> None:
        (count, self._size), self._units = loadings.shape, int(unit.max()) + 1
        rows = unit[:, None] * self._size + np.arange(self._size)
        self._parts = sparse.csr_array(
            (loadings.ravel(), (rows.ravel(), np.repeat(np.arange(count), self._size))),
            shape=(self._units * self._size, count),
        )
        # The moments of its trace, were the working covariance the true one.
        self._form = sparse.csr_array(self._parts.T @ self._parts)
        turned = self._form @ basis
        inner = basis.T @ turned
        self._expected = self._form.trace() - np.trace(inner)
        spread = np.sum(self._form.data**2) - 2 * np.sum(turned**2) + np.sum(inner**2)
        self.df = self._expected**2 / spread if self._expected > 1e-6 else 0.0

    def variance(self, residuals: Floats) -> Floats:
        if self._size == 1:
            return _squares(self._parts @ residuals) / self._expected
        return np.einsum("ij,ij->j", residuals, self._form @ residuals) / self._expected

    def sphericity(self, residuals: Floats) -> Floats:
        """Huynh and Feldt's ε: the share of its dimensions that the noise really fills."""
        count, size = residuals.shape[1], self._size
        filled = np.empty(count)
        for part in chunks(count, 1 + _VALUES_AT_ONCE // (self._units * size)):
            each = (self._parts @ residuals[:, part]).T.reshape(-1, self._units, size)
            each = each if size < self._units else each.transpose(0, 2, 1)
            products = each.transpose(0, 2, 1) @ each
            squares = np.sum(products**2, axis=(1, 2))
            filled[part] = np.einsum("sii->s", products) ** 2 / (squares + _TINY**4)
        df = self.df / size
        unbiased = ((df + 1) * filled - 2) / np.maximum(df - filled, _TINY)
        return np.clip(unbiased, 1, size) / size


def _unit_columns(labels: Ints, values: Floats) -> sparse.csr_array:
    """For each label, its samples' values at unit length."""
    scaled = values / np.sqrt(np.bincount(labels, values**2))[labels]
    return sparse.csr_array((scaled, (np.arange(len(labels)), labels)))


def _orthonormal(columns: Floats) -> Floats:
    vectors, values, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, values > 1e-7]


def _squares(columns: Floats) -> Floats:
    return np.einsum("ij,ij->j", columns, columns)
