"""Significant genes that owe most of their effect to one subject.

Refitting without each subject would take as many analyses as there are subjects. Under least
squares with one correlation for all genes, what a subject's removal does has a closed form.
"""

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.results import Results
from kairoseq.steps.step import Analysis, Section

MOST_OF_THE_EFFECT = 0.5
_GENES_FOR_CORRELATION = 1000


def one_subject(analysis: Analysis, results: Results) -> Section | None:
    fit, design = analysis.fit, analysis.fit.design
    asked = [
        (h, results.significant_rows(h.question.name)) for h in design.tests + design.contrasts
    ]
    found = np.unique(np.concatenate([rows for _, rows in asked]))
    if not len(found):
        return None
    subject = design.layout.subject
    weights = fit.record.quality_weights
    scale = np.ones(len(subject)) if weights is None else np.sqrt(weights)
    values = _completed(fit.assay.values[np.searchsorted(fit.assay.rows, found)], design.matrix)
    influence = Influence(values * scale, design.matrix * scale[:, None], subject)
    samples = design.layout.samples
    names = samples["subject"] if design.layout.repeated else samples.index.to_series()
    names = names.astype(str).to_numpy()[influence.starts]
    tables = []
    for hypothesis, rows in asked:
        shares = influence.shares(hypothesis.matrix, np.searchsorted(found, rows))
        if hypothesis.smooth is not None:
            fits = ~fit.bent[np.searchsorted(fit.assay.rows, rows)]
            shares[fits] = influence.shares(hypothesis.smooth, np.searchsorted(found, rows[fits]))
        most = shares.max(axis=1)
        table = {
            "gene_id": results.fits["gene_id"][rows],
            "question": hypothesis.question.name,
            "rests_on": names[shares.argmax(axis=1)],
            "share": most,
        }
        tables.append(pd.DataFrame(table, rows)[most > MOST_OF_THE_EFFECT])
    return Section(diagnostics={"one_subject": pd.concat(tables)})


class Influence:
    """`subject` numbers the samples 0, 1, … and never decreases."""

    def __init__(
        self, values: Floats, matrix: Floats, subject: Ints, correlation: float | None = None
    ) -> None:
        self.starts = np.flatnonzero(np.diff(subject, prepend=-1))
        sizes = np.bincount(subject)
        if correlation is None:
            correlation = self._typical_correlation(values, matrix, sizes)
        # Taking this share of a subject's mean from its samples leaves them uncorrelated.
        share = (1 - np.sqrt((1 - correlation) / (1 + (sizes - 1) * correlation))) / sizes
        values, columns = (
            rows - (np.add.reduceat(rows, self.starts, axis=1) * share)[:, subject]
            for rows in (values, matrix.T)
        )
        self._inverse = np.linalg.pinv(columns @ columns.T)
        solver = columns.T @ self._inverse
        self._coefficients = values @ solver
        self._residuals = values - self._coefficients @ columns
        # Without a subject, the coefficients fall by its residuals times its rows of this.
        self._leverage = np.empty_like(solver)
        self._only_source: dict[int, Floats] = {}
        for number, (start, size) in enumerate(zip(self.starts, sizes, strict=True)):
            own = slice(start, start + size)
            freedom, axes = np.linalg.eigh(np.eye(size) - solver[own] @ columns[:, own])
            free = freedom > 1e-8
            self._leverage[own] = axes[:, free] / freedom[free] @ axes[:, free].T @ solver[own]
            if not free.all():
                self._only_source[number] = axes[:, ~free].T @ solver[own]

    def _typical_correlation(self, values: Floats, matrix: Floats, sizes: Ints) -> float:
        if not (pairs := (sizes * (sizes - 1)).sum()):
            return 0.0
        some = values[:: 1 + len(values) // _GENES_FOR_CORRELATION]
        residuals = some - some @ np.linalg.pinv(matrix).T @ matrix.T
        squares = (residuals**2).sum(axis=1)
        products = (np.add.reduceat(residuals, self.starts, axis=1) ** 2).sum(axis=1) - squares
        return float(np.clip(np.median(products / (squares + 1e-12)) * sizes.sum() / pairs, 0, 0.9))

    def shares(self, matrix: Floats, genes: Ints) -> Floats:
        """Genes × subjects: how much of the estimated effect Lβ goes with each subject."""
        effect = self._coefficients[genes] @ matrix.T
        along = effect @ np.linalg.pinv(matrix @ self._inverse @ matrix.T)
        lost = self._residuals[genes] * (along @ (matrix @ self._leverage.T))
        shares = np.add.reduceat(lost, self.starts, axis=1)
        shares /= np.maximum((along * effect).sum(axis=1), 1e-300)[:, None]
        if len(matrix) == 1:
            for number, directions in self._only_source.items():
                if np.abs(directions @ matrix[0]).max() > 1e-6 * np.abs(matrix).max():
                    shares[:, number] = 1  # without it, the comparison cannot be made at all
        return shares


def _completed(values: Floats, matrix: Floats) -> Floats:
    """A missing value takes its fitted one, and so has no influence."""
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    inverse = np.linalg.pinv(matrix)
    filled = np.where(gaps, np.nanmean(values, axis=1, keepdims=True), values)
    for _ in range(10):
        filled = np.where(gaps, filled @ inverse.T @ matrix.T, values)
    return filled
