"""Each screened gene's own model."""

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.model import Design
from kairoseq.engines.fit import Fit
from kairoseq.results import Curves, Results
from kairoseq.settings import ProfileSettings
from kairoseq.stats.fdr import adjust
from kairoseq.steps.profile_tables import Selection, profile_tables
from kairoseq.steps.step import Analysis, Section
from kairoseq.steps.stepwise import select_terms

_SEARCHES = {
    "backward": "backward elimination",
    "forward": "forward selection",
    "two-ways-backward": "two-way stepwise regression from the full model",
    "two-ways-forward": "two-way stepwise regression from the intercept",
}


def term_selection(analysis: Analysis, results: Results) -> Section:
    fit, design, settings = analysis.fit, analysis.fit.design, analysis.settings
    assert isinstance(settings, ProfileSettings) and design.terms
    screened = np.flatnonzero(np.isin(fit.assay.rows, results.significant_rows("profile")))
    with analysis.progress.stage("Selecting terms") as stage:
        fit.heartbeat = stage.heartbeat
        misfits = _misfits(fit, screened, settings)
        selection = _select(fit, screened, _barred(fit, screened, misfits, results), settings)
        mean, margin = _curves(fit, selection, screened[misfits])
        if not settings.published:
            unknown = _beyond_the_values(fit)
            mean[unknown] = margin[unknown] = np.nan
    return Section(
        methods=_methods(settings, results.units.feature),
        tables=profile_tables(selection, analysis.dataset.genes, results, design, settings),
        curves=Curves(design.grid, mean[fit.converged], margin[fit.converged]),
        estimates={
            "time_model": design.terms.basis.kind,
            "degree": design.terms.basis.degree,
            "terms": list(design.coefficients[: len(design.terms)]),
            "screened": len(screened),
            "selected": int(selection.selected.sum()),
            "beyond_the_curve": int(misfits.sum()),
        },
        notes=tuple(_notes(selection, design, settings)),
    )


def _misfits(fit: Fit, genes: Ints, settings: ProfileSettings) -> Mask:
    """Which of these genes no curve follows. They are drawn and clustered by the whole model."""
    if not (fit.design.departures and len(genes)):
        return np.zeros(len(genes), dtype=bool)
    return adjust(fit.test(fit.design.misfit).p_value[genes], "bh") <= settings.fdr


def _beyond_the_values(fit: Fit) -> Mask:
    """Features × the grid's rows: the means that a feature's gaps leave open."""
    matrix, grid = fit.design.matrix, fit.design.grid_matrix
    unknown = np.zeros((len(fit.coefficients), len(grid)), dtype=bool)
    for row in np.flatnonzero(np.isnan(fit.coefficients).any(axis=1) & fit.converged):
        seen = matrix[np.isfinite(fit.assay.values[row])]
        unknown[row] = np.abs(grid @ np.linalg.pinv(seen, 1e-10) @ seen - grid).max(axis=1) > 1e-6
    return unknown


def _curves(fit: Fit, selection: Selection, misfits: Ints) -> tuple[Floats, Floats]:
    """The selected curves; the whole model's means where a curve misfits or gaps leave none."""
    coefficients, margin, grid = (
        selection.fits.coefficients,
        selection.fits.margin,
        fit.design.grid_matrix,
    )
    gappy = (np.isnan(margin).all(axis=1) & fit.converged)[:, None]
    whole = np.isin(np.arange(len(margin)), misfits)[:, None]
    if (whole | gappy).any():
        coefficients = np.where(whole, fit.coefficients, coefficients)
        margin = np.where(whole | gappy, fit.margins(grid), margin)
    mean, margin = fit.means(coefficients, margin)
    return np.where(gappy, fit.estimates(grid), mean) if gappy.any() else mean, margin


def _barred(fit: Fit, genes: Ints, misfits: Mask, results: Results) -> Mask:
    """Genes × columns that no curve may have: a misfit must not pass for a group's difference."""
    design = fit.design
    assert design.terms
    barred = np.tile(design.departing, (len(genes), 1))
    for test in design.tests:
        if test.question.kind == "group":
            differs = np.isin(fit.assay.rows[genes], results.significant_rows(test.question.name))
            own = design.terms.group == design.layout.groups.index(test.question.group)
            barred[:, : len(own)] |= np.outer(misfits & ~differs, own)
    return barred


def _select(fit: Fit, genes: Ints, barred: Mask, settings: ProfileSettings) -> Selection:
    design, hierarchical = fit.design, settings.method == "moderated"
    assert design.terms
    width, terms = len(design.free), len(design.terms)
    alpha = (settings.alpha or settings.fdr) / (terms - 1 if settings.nvar_correction else 1)
    requires = np.zeros((width, width), dtype=bool)
    if hierarchical:
        requires[:terms, :terms] = design.terms.requirements()
    # The published backward search keeps inestimable terms, which a drop may make estimable.
    keep_all = not hierarchical and settings.step == "backward"
    free = design.free & ~barred & (keep_all | ~np.isnan(fit.coefficients[genes]))
    included = select_terms(fit.term_p, genes, ~design.free, free, requires, settings.step, alpha)
    if hierarchical:
        # Screening has already rejected the flat model, even if no single term stands out.
        flat = ~(included & free).any(axis=1)
        included[flat] |= free[flat]

    everywhere = np.tile(~design.departing, (len(fit.coefficients), 1))
    everywhere[genes] = included
    # Our intercept is a level of expression, which no one doubts.
    reported = design.free if hierarchical else np.ones(width, dtype=bool)
    fits = fit.submodels(everywhere)
    return Selection(
        fits=fits,
        rows=fit.assay.rows[genes],
        terms=design.terms,
        included=included,
        estimates=fits.reported[genes, :terms] * design.terms.basis.units[design.terms.order],
        term_p=fit.term_p(genes, included, included & reported)[:, :terms],
        r2=fits.r2[genes],
        selected=fits.r2[genes] > (settings.rsq or 0.0),
        model_p=fit.submodel_p(genes, included),
        influential=fit.influential(genes, included),
        alpha=alpha,
    )


def _methods(settings: ProfileSettings, feature: str) -> str:
    alpha = f"{settings.alpha or settings.fdr:g}"
    alpha += " divided by the number of terms" * settings.nvar_correction
    origin = ", as in maSigPro (Conesa et al. 2006)" * (settings.method != "masigpro")
    text = (
        f"The terms of each significant {feature} were chosen by {_SEARCHES[settings.step]} at "
        f"p ≤ {alpha}{origin}."
    )
    if settings.rsq:
        text += f" Those whose final model had R² above {settings.rsq:g} were selected."
    return text


def _notes(selection: Selection, design: Design, settings: ProfileSettings) -> list[str]:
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
            f"Of the {len(selection.rows):,} genes that passed the screening, {flat:,} kept no "
            f"term and so are not selected. {remedy}"
        )
    times = design.layout.visit_times
    if abs(times[0]) > np.ptp(times) / 2:
        notes.append(
            f"Time starts at {times[0]:g}, and masigpro's choice of terms depends on where time is "
            "zero. Count time from the first visit, or use the default method."
        )
    return notes
