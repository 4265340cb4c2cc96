"""Each screened gene's own model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.assay.preparation import Prepared
from kairoseq.design.model import Design
from kairoseq.engines.glm.model import CurveModel, Selected
from kairoseq.results import Curves
from kairoseq.settings import ProfileSettings
from kairoseq.steps.stepwise import select_terms


@dataclass(frozen=True)
class Selection:
    fits: Selected  # of all fitted genes; those that failed the screening keep the full model
    genes: Ints  # those that passed it. What follows has a row for each of them.
    gene_ids: pd.Series
    included: Mask
    # For each term, per unit of the user's time: ours in log2, masigpro's on the link's scale.
    estimates: Floats
    term_p: Floats  # NaN for a term that is left out or not estimable
    r2: Floats
    selected: Mask
    model_p: Floats | None
    influential: Mask | None
    alpha: float


def select(
    model: CurveModel, genes: Ints, gene_ids: pd.Series, settings: ProfileSettings
) -> Selection:
    design, hierarchical = model.design, settings.method == "moderated"
    width, terms = len(design.free), len(design.terms)
    alpha = (settings.alpha or settings.fdr) / (terms - 1 if settings.nvar_correction else 1)
    requires = np.zeros((width, width), dtype=bool)
    if hierarchical:
        requires[:terms, :terms] = design.terms.requirements()
    # The published backward search keeps inestimable terms, which a drop may make estimable.
    keep_all = not hierarchical and settings.step == "backward"
    free = design.free & (keep_all | ~np.isnan(model.coefficients[genes]))
    included = select_terms(model.term_p, genes, ~design.free, free, requires, settings.step, alpha)
    if hierarchical:
        # Screening has already rejected the flat model, even if no single term stands out.
        flat = ~(included & free).any(axis=1)
        included[flat] |= free[flat]

    everywhere = np.ones(model.coefficients.shape, dtype=bool)
    everywhere[genes] = included
    # Our intercept is a level of expression, which no one doubts.
    reported = design.free if hierarchical else np.ones(width, dtype=bool)
    fits = model.refit(everywhere)
    units = design.terms.basis.units[design.terms.order] * (model.gain if hierarchical else 1.0)
    return Selection(
        fits=fits,
        genes=genes,
        gene_ids=gene_ids,
        included=included,
        estimates=fits.coefficients[genes, :terms] * units,
        term_p=model.term_p(genes, included, included & reported)[:, :terms],
        r2=fits.r2[genes],
        selected=fits.r2[genes] > (settings.rsq or 0.0),
        model_p=model.model_p(genes, included),
        influential=model.influential(genes, included),
        alpha=alpha,
    )


def selected_curves(
    model: CurveModel, selection: Selection, prepared: Prepared, settings: ProfileSettings
) -> Curves:
    design, fits = model.design, selection.fits
    mean = model.gain * np.nan_to_num(fits.coefficients) @ design.grid_matrix.T + model.shift
    margin = model.gain * fits.margin
    if settings.values_are_counts:
        # Where there are no reads, the fit runs off to minus infinity; draw it where zeros lie.
        floor = -1 - prepared.log_scale.max()
        ceiling = prepared.log_cpm.max(axis=1, keepdims=True) + 2
        margin = np.fmin(margin, np.where(mean < floor, 1.0, ceiling - floor))
        mean = np.clip(mean, floor, ceiling)
    return Curves(design.grid, mean, margin)


def selection_notes(selection: Selection, design: Design, settings: ProfileSettings) -> list[str]:
    """Where the published search, which knows no hierarchy, has misled."""
    if settings.method != "masigpro":
        return []
    notes = []
    if flat := np.count_nonzero(~(selection.included & design.free).any(axis=1)):
        remedy = (
            "A forward search misses peaks and dips: use --step=backward, or the default method."
            if settings.step.endswith("forward")
            else "The default method keeps such genes."
        )
        notes.append(
            f"Of the {len(selection.genes):,} genes that passed the screening, {flat:,} kept no "
            f"term and so are not selected. {remedy}"
        )
    times = design.layout.visit_times
    if abs(times[0]) > np.ptp(times) / 2:
        notes.append(
            f"Time starts at {times[0]:g}, and masigpro's choice of terms depends on where time is "
            "zero. Count time from the first visit, or use the default method."
        )
    return notes
