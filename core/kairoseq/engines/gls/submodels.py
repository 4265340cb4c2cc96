"""Smaller models, fitted by generalised least squares with the full model's covariance."""

from functools import cached_property

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.model import Design
from kairoseq.engines.fit import Fit, Submodels
from kairoseq.kernels.sweep import sweep_to
from kairoseq.parallel import chunks

_CELLS_AT_ONCE = 2**24


def term_rows(design: Design) -> dict[int, Floats]:
    """What each free column adds to those before it. That F's null judges it in any model."""
    if not design.free.any():
        return {}
    order = np.argsort(design.free, kind="stable")
    rows = np.linalg.qr(design.matrix[:, order]).R[:, np.argsort(order)]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return {
        int(column): row[None]
        for column, row in zip(order, rows, strict=True)
        if design.free[column]
    }


class Restrictions:
    """Keeps each gene's last model, since a search next asks for one that differs little."""

    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        covariance = fit.covariance(np.eye(fit.coefficients.shape[1]))
        self._full_variances = self._on_grid(covariance)
        self._matrices = np.concatenate([-covariance, fit.coefficients[:, :, None]], axis=2)
        self._swept = np.ones(fit.coefficients.shape, dtype=bool)

    def statistics(self, genes: Ints, included: Mask) -> Floats:
        """The F of each included column, in each of these genes' models."""
        statistics, included = np.empty(included.shape), np.ascontiguousarray(included)
        for part in chunks(len(genes), max(1, _CELLS_AT_ONCE // self._matrices[0].size)):
            sweep_to(self._matrices, self._swept, genes[part], included[part], statistics[part])
            self._fit.heartbeat()
        return statistics

    def submodels(self, included: Mask) -> Submodels:
        fit, design = self._fit, self._fit.design
        self.statistics(np.arange(len(included)), included)
        coefficients = self._matrices[:, :, -1] * included
        first, second = self._grid_products[0]
        variances = self._on_grid(self._matrices, included[:, first] & included[:, second])
        margin = fit.margins(design.grid_matrix) * np.sqrt(-variances / self._full_variances)
        # The curves' share of the variance that covariates leave, between and within subjects.
        explained = np.var((coefficients * design.free) @ design.matrix.T, axis=1)
        unexplained = np.nanvar(fit.assay.values - coefficients @ design.matrix.T, axis=1)
        return Submodels(coefficients, coefficients, margin, explained / (explained + unexplained))

    def _on_grid(self, covariance: Floats, wanted: Mask | bool = True) -> Floats:
        (first, second), products = self._grid_products
        return covariance[:, first, second] * wanted @ products

    @cached_property
    def _grid_products(self) -> tuple[tuple[Ints, ...], Floats]:
        """The pairs of columns that some row of the grid joins, and their weight in each row."""
        rows = self._fit.design.grid_matrix
        first, second = np.nonzero(np.tril(np.abs(rows.T) @ np.abs(rows)))
        return (first, second), (rows[:, first] * rows[:, second] * (2 - (first == second))).T
