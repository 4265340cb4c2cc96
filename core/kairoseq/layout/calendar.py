"""From dates to days since each subject's start, which it may have missed."""

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats, Ints
from kairoseq.dataset import Dataset
from kairoseq.errors import Choice, InputError, listing
from kairoseq.layout.questions import as_is, is_settled, option, question
from kairoseq.layout.resemblance import codes
from kairoseq.layout.row_order import RowOrder, only_order
from kairoseq.settings import StudySettings

_REACH = 0.45  # a sample belongs to a visit within this share of the way to the nearest other
_KEEP_TO_THE_PLAN = 0.7


def days_since_start(dataset: Dataset, settings: StudySettings) -> tuple[Floats, list[str]]:
    sheet, names = dataset.samples, dataset.columns
    days = sheet[names.time].to_numpy(dtype=float)
    said = f"Read the dates in '{names.time}' as days since"
    owner = _owners(dataset, days)
    dates = [np.unique(own) for _, own in pd.Series(days).groupby(owner)]
    if max(map(len, dates)) == 1 or (
        _share_a_calendar(days, owner) and not is_settled(names.time, dataset, settings)
    ):
        return days - days.min(), [f"{said} the earliest."]
    firsts = np.array([own[0] for own in dates])
    in_group = " in each group" * (len(dates) > sheet[names.subject].nunique())
    notes = [f"{said} each subject's first visit{in_group}."]
    if is_settled(names.time, dataset, settings):
        return days - firsts[owner], notes

    def named(which: np.ndarray) -> str:
        return listing(sheet[names.subject][which[owner]].unique(), most=12)

    missed, planned = _days_missed(dates), _visit_columns(dataset, days, owner)
    unclear = np.isnan(missed)
    for column in list(planned)[:1]:
        # The dates alone cannot show a missed baseline if nobody came to every visit.
        first = sheet[column].iloc[pd.Series(days).groupby(owner).idxmin()]
        unclear |= (first != planned[column]).to_numpy() & (missed == 0)
    if unclear.any():
        raise _question(settings, names.time or "", named(unclear), list(planned)[:2])
    if missed.any():
        notes.append(
            f"By their dates, {named(missed > 0)} missed the first visit, so their samples are "
            "placed at the later visits that they match."
        )
    return days - (firsts - missed)[owner], notes


def _owners(dataset: Dataset, days: Floats) -> Ints:
    """Whose course each sample is part of: an id in several groups has one in each."""
    sheet, names = dataset.samples, dataset.columns
    if names.subject is None:
        return np.arange(len(days))
    ids = codes(sheet[names.subject])
    courses = codes(ids, *(sheet[name] for name in (names.group, names.nested_in) if name))
    lengths = pd.Series(days).groupby(courses).transform("nunique")
    is_course = lengths.groupby(sheet[names.group].to_numpy() if names.group else ids).max() > 1
    return courses if courses.max() + 1 >= 1.5 * (ids.max() + 1) and is_course.all() else ids


def _share_a_calendar(days: Floats, owner: Ints) -> bool:
    """On every date, most subjects were sampled."""
    return bool(pd.Series(owner).groupby(days).nunique().min() > 0.6 * (owner.max() + 1))


def _days_missed(dates: list[Floats]) -> Floats:
    """For each subject, the planned day of its first sample; NaN where that is in doubt."""
    lengths = np.array([len(own) for own in dates])
    complete = [own for own in dates if len(own) == lengths.max()]
    missed = np.zeros(len(dates))
    if len(complete) == len(dates):
        return missed
    plan = np.median([own - own[0] for own in complete], axis=0)
    gaps = np.diff(plan)
    reach = _REACH * np.minimum(np.append(gaps, np.inf), np.append(np.inf, gaps))
    misfits = np.array([_misfits(own - own[0], plan, reach) for own in dates])
    best = misfits.min(axis=1)
    # The plan was drawn from the complete subjects, so a lone one is no witness to it.
    witnesses = (lengths > 1) & ((lengths < lengths.max()) | (len(complete) > 1))
    if witnesses.any() and np.isfinite(best[witnesses]).mean() < _KEEP_TO_THE_PLAN:
        return missed  # there is no plan, so a subject starts when it is first seen
    usual = np.quantile(best[np.isfinite(best) & (lengths > 1)], 0.9)
    starts = np.array([own[0] for own in complete])
    in_cohorts = len(np.unique(np.round(starts - starts[0]))) <= len(starts) / 3
    for number in np.flatnonzero(lengths < lengths.max()):
        fits = np.isfinite(misfits[number]) & (misfits[number] <= 3 * usual + 0.2 * reach.min())
        if in_cohorts and fits.sum() > 1:
            fits &= (np.abs(dates[number][0] - plan - starts[:, None]) < reach).any(axis=0)
        missed[number] = plan[fits][0] if fits.sum() == 1 else np.nan
    return missed


def _misfits(elapsed: Floats, plan: Floats, reach: Floats) -> Floats:
    """How far the samples fall from planned visits, if the first was at each visit in turn."""
    shifted = plan[:, None] + elapsed
    visit = np.searchsorted((plan[1:] + plan[:-1]) / 2, shifted)
    error = np.abs(shifted - plan[visit])
    fits = (error <= reach[visit]).all(axis=1) & (np.diff(visit) > 0).all(axis=1)
    return np.where(fits, error.max(axis=1), np.inf)


def _visit_columns(dataset: Dataset, days: Floats, owner: Ints) -> dict[str, str]:
    """Other columns whose labels every subject passes through in one order, with the first."""
    by_date, occasions = np.lexsort((days, owner)), codes(owner, days)
    found: dict[str, str] = {}
    for name, cells in dataset.samples.items():
        visit = codes(cells)
        one_a_date = codes(occasions, visit).max() == occasions.max() == codes(owner, visit).max()
        few = visit.max() < 2 * np.bincount(owner).max() and visit.max() < occasions.max() / 2
        if name not in dataset.columns.in_use and one_a_date and few:
            pairs = RowOrder(list(cells.iloc[by_date]), list(owner[by_date])).pairs
            ordered, certain = only_order(list(cells.unique()), pairs)
            found |= {str(name): ordered[0]} if certain else {}
    return found


def _question(settings: StudySettings, name: str, who: str, visit_columns: list[str]) -> InputError:
    example = f", as in {option('time', visit_columns[0])}" if visit_columns else ""
    return question(
        f"The dates in '{name}' do not show which visits were missed by {who}: the first, or "
        f"later ones. Give --time a column that names each sample's visit{example}. Only if "
        f"every subject's earliest sample is its baseline, add {option('as-is', name)}.",
        *(Choice(f"Use '{column}' as the time", {"time": column}) for column in visit_columns),
        as_is("Every subject's earliest sample is its baseline", name, settings),
    )
