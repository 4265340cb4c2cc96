"""How `run` models time: a mean for each visit, or a curve."""

from dataclasses import replace

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.design.basis import SplineBasis, VisitBasis, curve_in_words, spline_knots
from kairoseq.design.directions import FEWEST_VISITS
from kairoseq.design.estimability import rank
from kairoseq.design.local_means import FineCurve
from kairoseq.design.means import MOST_FACTOR_VISITS, MeanModel, each_group, model_of_terms
from kairoseq.design.terms import Terms, cell_numbers
from kairoseq.errors import InputError
from kairoseq.layout.covariates import covariate_columns
from kairoseq.layout.limits import MOST_COEFFICIENTS, check_coefficient_count
from kairoseq.layout.model import Layout
from kairoseq.layout.visits import spoken_visit
from kairoseq.settings import RunSettings
from kairoseq.words import in_words

STATED_TIMES = 5  # at which a curve's ready-made contrasts are made
_MOST_COMMON_DF = 18
_TIMES_PER_COMMON_DF = 3


def standard_model(layout: Layout, settings: RunSettings) -> MeanModel:
    df = choose_time_model(layout, settings)
    if df is None:
        return _factor_model(layout, settings)
    auto, own = settings.time_model == "auto", np.zeros(len(layout.visits), dtype=bool)
    if auto:
        own = visits_with_own_means(layout)
        df = _affordable_df(layout, settings.spline_df, own)
    basis = _spline(layout, df, own)
    terms = [Terms.per_group(layout, basis, cell_numbers(layout)[:, :1])]
    check_coefficient_count(len(terms[0]), "Lower --spline-df, or use fewer groups.")
    description, notes = each_group(layout, curve_in_words("spline", df)), []
    if auto:
        notes.append(
            f"Time is modelled as a curve, because the {len(layout.visits)} times are too "
            "irregular, too thinly replicated or too many for a mean at each."
        )
    if auto and (finer := finer_terms(layout, df, own, len(terms[0]))):
        terms.append(finer)
        description = f"{curve_in_words('spline', df + len(finer))} in {layout.names.time}"
        if len(layout.groups) > 1:
            description += f", from which each group differs by {curve_in_words('spline', df)}"
    if own.any():
        visits = (
            spoken_visit(visit, layout.names.time) for visit in np.compress(own, layout.visits)
        )
        description += f", with separate means at {in_words(visits)}"
    if df < settings.spline_df:
        notes.append(
            f"The samples and their times allow the curve {df} of the {settings.spline_df} "
            "degrees of freedom asked for."
        )
    model = model_of_terms(layout, terms, "spline", description)
    if len(terms) > 1 and not layout.shared_schedule:
        columns = len(terms[0]) + np.arange(len(terms[1]))
        fine = FineCurve.of(model.matrix, columns, layout, basis, layout.visit_times[own])
        model = replace(model, fine=fine)
    return replace(
        model, notes=(*notes, *model.notes), basis=basis, own_means=layout.visit_times[own]
    )


def choose_time_model(layout: Layout, settings: RunSettings) -> int | None:
    """The spline's degrees of freedom, or None where time is a factor."""
    obstacle, nowhere = _spline_obstacle(layout), np.zeros(len(layout.visits), dtype=bool)
    if settings.time_model == "spline":
        if obstacle:
            raise InputError(f"A spline cannot be fitted: {obstacle}", source="design")
        return _affordable_df(layout, settings.spline_df, nowhere)
    few = len(layout.visits) <= settings.spline_df + 1 and _spare_samples(layout) > 0
    if settings.time_model == "factor" or obstacle or few or replicated_visits(layout):
        return None
    df = _affordable_df(layout, settings.spline_df, nowhere)
    # A sparsely sampled group would force a stiff curve on all the others.
    return None if df < min(settings.spline_df, 3) and _affords_means(layout) else df


def replicated_visits(layout: Layout) -> bool:
    """Whether the samples fall on visits that can each be given a mean."""
    return layout.shared_schedule and _affords_means(layout)


def _spare_samples(layout: Layout) -> int:
    return len(layout.visit) - len(np.unique(cell_numbers(layout)[layout.observed]))


def _affords_means(layout: Layout) -> bool:
    spare, samples = _spare_samples(layout), len(layout.visit)
    small = len(layout.visits) <= MOST_FACTOR_VISITS and samples - spare <= MOST_COEFFICIENTS
    return small and spare >= max(1, samples / 4)


def common_times(layout: Layout, among: Mask) -> Floats:
    """Those of these visits' times that lie within every group's own range of them."""
    spans = [layout.visit_times[seen & among] for seen in layout.observed]
    start, end = max(span[0] for span in spans), min(span[-1] for span in spans)
    return layout.visit_times[among & (layout.visit_times >= start) & (layout.visit_times <= end)]


def evenly_among(count: int, most: int) -> Ints:
    return np.unique(np.linspace(0, count - 1, most).round().astype(int))


def visits_with_own_means(layout: Layout) -> Mask:
    """The planned visits among irregular times, such as a baseline, which no curve should bend."""
    pairs = np.unique(np.column_stack([layout.visit, layout.subject]), axis=0)
    subjects = np.bincount(pairs[:, 0])
    samples = np.array([np.bincount(layout.visit, members) for members in layout.membership.T])
    replicated = (samples >= 2).all(axis=0) & (subjects >= 2)
    if layout.shared_schedule:  # too many for a mean at each: those of the ready-made contrasts
        planned = np.zeros_like(replicated)
        if replicated.any():
            planned[np.flatnonzero(replicated)[evenly_among(replicated.sum(), STATED_TIMES)]] = True
    else:
        planned = subjects > (layout.subject[-1] + 1) / 2
        planned[0] |= subjects[0] >= 3 * np.median(subjects)
    first = np.arange(len(planned)) == 0
    for own in (planned & replicated, planned & replicated & first):
        if own.sum() <= MOST_FACTOR_VISITS and _pinned(layout, 1, own):
            return own
    return np.zeros_like(first)


def common_curve(layout: Layout, df: int, own: Mask, columns: int) -> SplineBasis:
    """The finest spline that contains one of `df`, and leaves half the samples for the noise.

    All groups share it, so that what their own curves cannot follow is no difference between them.
    """
    times = layout.visit_times[~own]
    spare = len(layout.visit) // 2 - columns - len(covariate_columns(layout.covariates).names)
    most = min(_MOST_COMMON_DF, len(times) // _TIMES_PER_COMMON_DF, df + spare)
    for finer in range(most // df * df, df, -df):
        basis = _spline(layout, finer, own)
        if np.linalg.cond(basis.at(layout.visit_times)) < 1e3:
            return basis
    return _spline(layout, df, own)


def finer_terms(layout: Layout, df: int, own: Mask, columns: int) -> Terms[SplineBasis]:
    """What the common curve adds to a model that has a spline of `df` among its `columns`."""
    common, coarse = common_curve(layout, df, own, columns), _spline(layout, df, own)
    gaps = np.abs(common.columns[:, None] - coarse.columns).min(axis=1)
    return Terms.common(layout, common).only(np.flatnonzero(gaps > 1e-9 * np.ptp(common.knots)))


def planned_terms(layout: Layout) -> Terms[SplineBasis]:
    """A step, common to the groups, at each visit that should stand apart from a curve."""
    own = visits_with_own_means(layout)
    basis = _spline(layout, 1, own)
    planned = np.flatnonzero(np.isin(basis.columns, layout.visit_times[own]))
    return Terms.common(layout, basis).only(planned)


def _spline(layout: Layout, df: int, own: Mask) -> SplineBasis:
    return SplineBasis(spline_knots(layout.visit_times[~own], df), layout.visit_times, own)


def _spline_obstacle(layout: Layout) -> str | None:
    if not layout.timed:
        return "the visits are labels without times. Give times as numbers, or as 2h, day 7."
    if len(layout.visits) < 3:
        return "it needs at least three different times. Use --time-model=factor."
    if len(common_times(layout, np.ones(len(layout.visits), dtype=bool))) < 2:
        return "the groups' times do not overlap. Use --time-model=factor."
    if (layout.membership[layout.visit > 0].sum(axis=1) > 1).any():
        return "groups share samples after the first time. Use --time-model=factor."
    return None


def _affordable_df(layout: Layout, wanted: int, own: Mask) -> int:
    """The most flexible spline, up to `wanted`, that every group's times pin down."""
    return next((df for df in range(wanted, 1, -1) if _pinned(layout, df, own)), 1)


def _pinned(layout: Layout, df: int, own: Mask) -> bool:
    if (layout.observed & ~own).sum(axis=1).min() <= df:
        return False
    basis = _spline(layout, df, own)
    means = len(Terms.per_group(layout, basis, cell_numbers(layout)[:, :1]))
    spare = len(layout.visit) - means - len(covariate_columns(layout.covariates).names)
    seen = (basis.at(layout.visit_times[visits]) for visits in layout.observed)
    return spare >= 2 and all(rank(at) == at.shape[1] and np.linalg.cond(at) < 1e3 for at in seen)


def _cell_means(layout: Layout) -> Terms[VisitBasis]:
    remedy = "Use --time-model=spline, or fewer groups or visits."
    cells = cell_numbers(layout)
    check_coefficient_count(len(np.unique(cells[layout.observed])), remedy)
    if cells.size > 10 * MOST_COEFFICIENTS:
        check_coefficient_count(cells.size, remedy)
    return Terms.per_group(layout, VisitBasis(layout.visit_times, layout.visits), cells)


def _factor_model(layout: Layout, settings: RunSettings) -> MeanModel:
    terms = _cell_means(layout)
    each = " and ".join(np.compress(np.array(layout.observed.shape) > 1, ["group", "visit"]))
    model = model_of_terms(layout, [terms], "factor", "a mean" + f" for each {each}" * bool(each))
    notes = interleaving_notes(layout)
    if "spline_df" in settings.changed and len(layout.visits) < FEWEST_VISITS:
        notes.append("Each visit has its own mean, so --spline-df needs --time-model=spline.")
    return replace(model, basis=terms.basis, notes=(*notes, *model.notes))


def interleaving_notes(layout: Layout) -> list[str]:
    """For a model with a mean at each visit, where a curve could have compared the groups."""
    groups_at = layout.observed.sum(axis=0)
    apart = len(layout.groups) > 1 and np.sum(groups_at > 1) < 2 <= np.sum(groups_at == 1)
    note = (
        "The groups were sampled at different times, so a brief response that they share would "
        "look like a difference between them. If all responses are gradual, --time-model=spline "
        "compares the groups through curves."
    )
    return [note] if apart and not _spline_obstacle(layout) else []
