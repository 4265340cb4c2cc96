"""Smaller models, fitted by generalised least squares with the full model's covariance."""

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.model import Design
from kairoseq.engines.fit import Fit, Submodels
from kairoseq.parallel import chunks

_CELLS_AT_ONCE = 2**20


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
    def __init__(self, fit: Fit) -> None:
        self._fit = fit
        self._covariance = fit.covariance(np.eye(fit.coefficients.shape[1]))

    def statistics(self, genes: Ints, included: Mask) -> Floats:
        """The F of each column, in each of these genes' models."""
        statistics = np.empty(included.shape)
        for part in self._parts(genes):
            coefficients, covariance = self._restrict(genes[part], included[part])
            statistics[part] = coefficients**2 / np.einsum("gjj->gj", covariance)
        return statistics

    def submodels(self, included: Mask) -> Submodels:
        fit, design = self._fit, self._fit.design
        coefficients, margin = fit.coefficients.copy(), fit.margins(design.grid_matrix)
        simpler = np.flatnonzero(~included.all(axis=1))
        for part in self._parts(simpler):
            genes = simpler[part]
            coefficients[genes], covariance = self._restrict(genes, included[genes])
            covariance *= included[genes, None, :]
            margin[genes] *= np.sqrt(
                self._on_grid(covariance) / self._on_grid(self._covariance[genes])
            )
        # The curves' share of the variance that covariates leave, between and within subjects.
        explained = np.var((coefficients * design.free) @ design.matrix.T, axis=1)
        unexplained = np.nanvar(fit.assay.values - coefficients @ design.matrix.T, axis=1)
        return Submodels(coefficients, coefficients, margin, explained / (explained + unexplained))

    def _restrict(self, genes: Ints, included: Mask) -> tuple[Floats, Floats]:
        """Coefficients and covariances. A column left out has 0, with a variance of 1."""
        precision = np.linalg.inv(self._covariance[genes])
        scores = np.einsum("gjk,gk->gj", precision, self._fit.coefficients[genes]) * included
        both = included[:, :, None] & included[:, None, :]
        covariance = np.linalg.inv(np.where(both, precision, np.eye(included.shape[1])))
        return np.einsum("gjk,gk->gj", covariance, scores), covariance

    def _on_grid(self, covariance: Floats) -> Floats:
        rows = self._fit.design.grid_matrix
        products = np.einsum("ij,ik->ijk", rows, rows).reshape(len(rows), -1)
        return covariance.reshape(len(covariance), -1) @ products.T

    def _parts(self, genes: Ints) -> list[slice]:
        return chunks(len(genes), max(1, _CELLS_AT_ONCE // self._covariance[0].size))
