"""Where the variance lies: for each gene, and for the samples' leading principal components."""

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.design.model import Design
from kairoseq.engines.fit import Fit
from kairoseq.layout.covariates import covariate_columns
from kairoseq.results import Results
from kairoseq.stats.components import explained, principal_scores
from kairoseq.steps.step import Analysis, Section
from kairoseq.steps.tables import gene_table
from kairoseq.words import MISSING

_COMPONENTS = 6
_MOST_NUMBERED_LEVELS = 8


def variance(analysis: Analysis, results: Results) -> Section:
    fit = analysis.fit
    parts = _variances(fit)
    total = np.maximum(sum(parts.values()), 1e-300)
    total[np.isnan(fit.coefficients).any(axis=1)] = np.nan  # gaps leave a term's size open
    shares = {name: (part / total)[fit.converged] for name, part in parts.items()}
    table = gene_table(analysis.dataset.genes, fit.assay.rows[fit.converged], shares)
    components = _components(analysis, results)
    return Section(
        tables={"variance": table},
        diagnostics={} if components is None else {"components": components},
        estimates={"variance_sources": list(shares)},
    )


def _variances(fit: Fit) -> dict[str, Floats]:
    """Of each term's fitted values over the samples, and of each level of noise."""
    design, layout = fit.design, fit.design.layout
    noise = fit.variance_components or {"residual": _residual_variance(fit)}
    units = {"subject": layout.subject, "residual": np.arange(len(layout.subject))}
    units |= {} if layout.cage is None else {"cage": layout.cage}
    coefficients, parts = np.nan_to_num(fit.coefficients), {}
    for name, directions in _terms(design).items():
        squares = np.sum((coefficients @ (directions @ design.matrix).T) ** 2, axis=1)
        # Fitted values vary by chance too: with four subjects a group, by a seventh of theirs.
        chance = sum(noise[level] * _leak(directions, units[level]) for level in noise)
        parts[name] = np.maximum(squares - chance, 0) / len(design.matrix)
    shown = {"cage": layout.names.nested_in, "subject": "subject" if layout.repeated else None}
    for level, label in (shown | {"residual": "residual"}).items():
        if label and level in noise:
            parts[_unused(label, parts)] = noise[level]
    return parts


def _residual_variance(fit: Fit) -> Floats:
    squares = fit.residuals() ** 2
    df = np.isfinite(squares).sum(axis=1) - fit.design.matrix.shape[1]
    return np.nansum(squares, axis=1) / np.maximum(df, 1)


def _leak(directions: Floats, unit: Ints) -> float:
    """The sum of squares that independent units of variance 1 are expected to put there."""
    totals = np.zeros((unit.max() + 1, len(directions)))
    np.add.at(totals, unit, directions.T)
    return float(np.sum(totals**2))


def _terms(design: Design) -> dict[str, Floats]:
    """For each term, rows × samples: their products with the values are its part of the fit.

    The main effects come from one additive model, so their order does not matter. What the design
    adds to that model is the interaction.
    """
    layout, model = design.layout, _basis(design.matrix)
    spans = {name: span for name, each in _spans(design).items() if (span := _basis(each)).size}
    additive = np.hstack([np.empty((len(model), 0)), *spans.values()])
    owner = np.repeat(list(spans), [span.shape[1] for span in spans.values()])
    solve = np.linalg.pinv(additive, 1e-8)
    terms = {name: solve[owner == name] @ model @ model.T for name in spans}
    rest = model - additive @ (solve @ model)
    if (beyond := _basis(rest, 1e-6)).size:
        crossed = len(layout.groups) > 1 or layout.trait is not None
        name = "interaction" if crossed and design.summary.time_model != "custom" else "other_terms"
        terms[_unused(name, terms)] = beyond.T @ model @ model.T
    return terms


def _spans(design: Design) -> dict[str, Floats]:
    layout, spans = design.layout, {}
    for factor in layout.factors:
        levels = layout.membership @ np.eye(len(factor.levels))[factor.of_group]
        name = factor.name if len(layout.factors) > 1 else "group"
        spans[name] = levels / levels.sum(axis=1, keepdims=True)
    spans[_unused("time", spans)] = _time_span(design)
    if layout.trait is not None:
        spans[_unused(str(layout.trait.name), spans)] = layout.trait.to_numpy()[:, None]
    covariates = covariate_columns(layout.covariates)
    for name in layout.covariates.columns:
        spans[_unused(name, spans)] = covariates.matrix[:, np.equal(covariates.owners, name)]
    return spans


def _time_span(design: Design) -> Floats:
    """The visits, or else the curves that the most widely sampled group can follow."""
    layout = design.layout
    if design.summary.time_model == "factor" or layout.shared_schedule or design.grid.empty:
        return np.eye(len(layout.visits))[layout.visit]
    times = design.grid.groupby("group")["time"]
    widest = (design.grid["group"] == (times.max() - times.min()).idxmax()).to_numpy()
    at, rows = design.grid["time"][widest], design.grid_matrix[widest]
    return np.column_stack([np.interp(layout.times, at, column) for column in rows.T])


def _basis(columns: Floats, least: float | None = None) -> Floats:
    """Orthonormal, for what the columns add to a constant."""
    left, sizes, _ = np.linalg.svd(columns - columns.mean(axis=0), full_matrices=False)
    return left[:, sizes > (least or 1e-9 * np.abs(columns).max(initial=1e-300))]


def _unused(name: str, taken: dict[str, Floats]) -> str:
    return _unused(f"{name}_", taken) if name in (*taken, "gene_id") else name


def _components(analysis: Analysis, results: Results) -> pd.DataFrame | None:
    """A row for each column of the sheet, after one with each component's share of variance."""
    layout, assay = analysis.fit.design.layout, analysis.fit.assay
    samples = len(layout.subject)
    if samples < 4 or len(assay.values) < 2:
        return None
    scores, shares = principal_scores(assay.values, min(_COMPONENTS, samples - 2))
    names, known = layout.names, results.samples
    columns = {names.subject: known["subject"]} if layout.repeated else {}
    as_visits = layout.shared_schedule or not layout.timed
    columns |= {names.time: known["visit" if as_visits else "time"]} if names.time else {}
    for name, cells in analysis.dataset.samples.iloc[layout.columns].items():
        if name not in (names.subject, names.time, names.ids):
            columns[str(name)] = _typed(cells, name in layout.labelled)
    if assay.counts is not None:
        columns.setdefault("library size", np.log(known["library_size"].astype(float)))
    modelled = {*names.in_use, *results.design.covariates}
    rows = [("", "variance", *shares)] + [
        (name, "in the model" if name in modelled else "not in the model", *r2)
        for name, column in columns.items()
        if column.notna().any() and not np.isnan(r2 := explained(scores, column)).any()
    ]
    header = ["column", "role", *(f"PC{number + 1}" for number in range(len(shares)))]
    return pd.DataFrame(rows, columns=header)


def _typed(cells: pd.Series, labelled: bool) -> pd.Series:
    cells = cells.mask(cells.str.casefold().isin(MISSING))
    numbers = pd.to_numeric(cells, errors="coerce").astype(float)
    if labelled or (numbers.abs() < 1e100).sum() < cells.notna().sum():
        return cells
    few = numbers.nunique() <= min(_MOST_NUMBERED_LEVELS, len(cells) / 2)
    return cells if few else numbers
