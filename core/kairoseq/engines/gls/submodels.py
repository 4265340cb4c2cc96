"""Smaller models, fitted by generalised least squares with the full model's covariance."""

from functools import cached_property

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.directions import whitened
from kairoseq.design.model import Design
from kairoseq.engines.fit import Fit, Submodels
from kairoseq.kernels.sweep import sweep_to
from kairoseq.parallel import chunks

_CELLS_AT_ONCE = 2**24


def term_rows(design: Design) -> dict[int, Floats]:
    """What each free column adds to those before it. That F's null judges it in any model."""
    if not design.free.any():
        return {}
    columns = np.flatnonzero(~design.departing)
    order = np.argsort(design.free[columns], kind="stable")
    rows = np.linalg.qr(design.matrix[:, columns[order]]).R @ _nearest_curve(design)[order]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return {
        int(column): row[None]
        for column, row in zip(columns[order], rows, strict=True)
        if design.free[column]
    }


def _nearest_curve(design: Design) -> Floats:
    """The rows that turn the coefficients into those of the model without departures."""
    rows = np.eye(len(design.free))[~design.departing]
    if design.departures:
        matrix = whitened(design.matrix, design.layout)
        rows[:, design.departing] = np.linalg.lstsq(
            matrix[:, ~design.departing], matrix[:, design.departing]
        )[0]
    return rows


class Restrictions:
    """Keeps each gene's last model, since a search next asks for one that differs little."""

    def __init__(self, fit: Fit) -> None:
        self._fit, self._columns = fit, ~fit.design.departing
        rows = _nearest_curve(fit.design)
        estimates = fit.estimates(rows)
        self._matrices = np.concatenate([-fit.covariance(rows), estimates[:, :, None]], axis=2)
        self._matrices[~fit.converged] = np.nan
        self._swept = np.ones(estimates.shape, dtype=bool)

    def statistics(self, genes: Ints, included: Mask) -> Floats:
        """The F of each included column, in each of these genes' models."""
        chosen = np.ascontiguousarray(included[:, self._columns])
        statistics, every = np.empty(chosen.shape), np.full(included.shape, np.nan)
        for part in chunks(len(genes), max(1, _CELLS_AT_ONCE // self._matrices[0].size)):
            sweep_to(self._matrices, self._swept, genes[part], chosen[part], statistics[part])
            self._fit.heartbeat()
        every[:, self._columns] = statistics
        return every

    def submodels(self, included: Mask) -> Submodels:
        fit, design, chosen = self._fit, self._fit.design, included[:, self._columns]
        self.statistics(np.arange(len(included)), included)
        coefficients = np.zeros(included.shape)
        coefficients[:, self._columns] = self._matrices[:, :, -1] * chosen
        (first, second), products = self._grid_products
        variances = (
            self._matrices[:, first, second] * (chosen[:, first] & chosen[:, second]) @ products
        )
        critical = fit.margins(design.grid_matrix) / fit.standard_errors(design.grid_matrix)
        margin = critical * np.sqrt(-variances)
        # The curves' share of the variance that covariates leave, between and within subjects.
        explained = np.var((coefficients * design.free) @ design.matrix.T, axis=1)
        fitted = np.nan_to_num(coefficients) @ design.matrix.T
        unexplained = np.nanvar(fit.assay.values - fitted, axis=1)
        return Submodels(coefficients, coefficients, margin, explained / (explained + unexplained))

    @cached_property
    def _grid_products(self) -> tuple[tuple[Ints, ...], Floats]:
        """The pairs of columns that some row of the grid joins, and their weight in each row."""
        rows = self._fit.design.grid_matrix[:, self._columns]
        first, second = np.nonzero(np.tril(np.abs(rows.T) @ np.abs(rows)))
        return (first, second), (rows[:, first] * rows[:, second] * (2 - (first == second))).T
