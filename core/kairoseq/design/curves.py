"""The model of `profiles`: the reference's curve, and each other group's difference from it."""

from dataclasses import replace

import numpy as np

from kairoseq.dataset import Dataset
from kairoseq.design.departures import at_visits, between_visits
from kairoseq.design.estimability import independent_columns
from kairoseq.design.flexibility import choose_basis
from kairoseq.design.means import Columns, MeanModel, each_group, model_of_terms
from kairoseq.design.terms import Terms
from kairoseq.design.time_model import interleaving_notes, replicated_visits
from kairoseq.errors import InputError, listing
from kairoseq.layout.limits import check_coefficient_count
from kairoseq.layout.model import Layout
from kairoseq.settings import ProfileSettings

MOST_JOINED_VISITS = 12


def profile_model(dataset: Dataset, layout: Layout, settings: ProfileSettings) -> MeanModel:
    if settings.method != "masigpro":
        _check_sharing(layout)
    notes = []
    if not layout.timed:
        notes.append("The visits have no numeric times, so the curves take them as evenly spaced.")
    basis = choose_basis(dataset, layout, settings)
    terms = Terms.differences(layout, basis)
    check_coefficient_count(len(terms), "Lower --degree, or use fewer groups.")
    estimable = independent_columns(terms.rows(layout.membership, layout.times))
    if lost := np.delete(terms.names, estimable).tolist():
        notes.append(
            f"Some groups have too few different times for {listing(lost)}; the groups share "
            "that part of the curve."
        )
    terms = replace(terms.only(estimable), basis=replace(basis, raw=settings.method == "masigpro"))
    blocks: list[Columns] = [terms]
    description = each_group(layout, basis.description)
    imposed = settings.method == "masigpro" or settings.degree or settings.time_model != "auto"
    if not imposed:
        replicated = replicated_visits(layout)
        departures = (at_visits if replicated else between_visits)(layout, terms)
        blocks.append(departures)
        notes += interleaving_notes(layout) if replicated and departures.count else []
        if departures.count:
            finer = "a mean at each visit" if replicated else "a finer curve that all samples share"
            description += f", tested with {finer}"
    model = model_of_terms(layout, blocks, basis.kind, description)
    # Through a few uneven visits a spline can swing far out where nothing was measured, so its
    # values at the visits are joined by straight lines.
    joined = basis.kind == "spline" and len(layout.visits) <= MOST_JOINED_VISITS
    return replace(
        model,
        smooth=not joined,
        notes=(*notes, *model.notes),
        terms=terms,
        departures=sum(len(block.names) for block in blocks[1:]),
    )


def _check_sharing(layout: Layout) -> None:
    shared = layout.membership.sum(axis=1) > 1
    if (odd := shared & ((layout.visit > 0) | ~layout.membership[:, 0])).any():
        raise InputError(
            "Groups can share samples only at the first time, and only with the reference "
            f"'{layout.groups[0]}'. Give each of {listing(layout.samples.index[odd])} to one group."
        )
