"""Confounding and replication, explained in the user's terms before any fitting."""

from itertools import islice, product

import numpy as np
import pandas as pd

from kairoseq.arrays import Floats
from kairoseq.design.estimability import independent_columns, rank
from kairoseq.errors import InputError, listing
from kairoseq.layout.covariates import covariate_columns
from kairoseq.layout.model import Layout
from kairoseq.layout.visits import spoken_visit
from kairoseq.words import in_words

# A covariate with this share of its variance explained multiplies some variances by five.
NEARLY_CONFOUNDED = 0.8


def check_covariates(layout: Layout, means: Floats) -> list[str]:
    """Refuse covariates that cannot be told from `means`, the model's group and time columns.

    Returns notes on those that nearly cannot, and on those that repeat other covariates.
    """
    covariates = covariate_columns(layout.covariates)
    owners = np.array(covariates.owners, dtype=object)
    means = means[:, independent_columns(means)]
    ones = np.ones((len(means), 1))
    if means.shape[1] >= len(means):
        return []  # too little replication is the cause to name
    factors = {
        layout.names.group or "group": np.hstack([ones, layout.membership]),
        layout.names.time or "time": np.eye(len(layout.visits))[layout.visit]
        if len(layout.visits) <= means.shape[1]
        else np.column_stack([ones, layout.times - layout.times.mean()]),
    }
    both = " and ".join(f"'{name}'" for name, span in factors.items() if rank(span) > 1)
    spans = {f"'{name}'": span for name, span in factors.items()} | {both: means}
    problems, notes = [], []
    for name in layout.covariates.columns:
        own = covariates.matrix[:, owners == name]
        if layout.covariates[name].dtype == "category" and own.shape[1] == len(own) - 1:
            problems.append(
                f"'{name}' has a different label for every sample, so it cannot be adjusted for. "
                "Leave it out, or write it as plain numbers if it is a measurement."
            )
        elif _overlap(means, own):
            factor = max(spans, key=lambda factor: _overlap(spans[factor], own))
            problems.append(_confounded(name, factor, own, spans[factor]))
        elif (share := _explained(means, own)) > NEARLY_CONFOUNDED:
            factor = next(
                f for f, span in spans.items() if _explained(span, own) > NEARLY_CONFOUNDED
            )
            notes.append(
                f"'{name}' is nearly determined by {factor} ({min(share, 0.99):.0%} of its "
                "variation), so adjusting for it leaves little power for those comparisons."
            )
    if problems:
        raise InputError(*problems, source="design")
    kept = independent_columns(covariates.matrix)
    if means.shape[1] + len(kept) < len(means) and _overlap(means, covariates.matrix):
        raise InputError(
            f"Together, {listing(layout.covariates.columns)} cannot be told apart from {both}. "
            "Leave out one of these covariates.",
            source="design",
        )
    for name in dict.fromkeys(np.delete(owners, kept)):
        notes.append(
            f"'{name}' repeats, wholly or in part, what the covariates before it say; the "
            "repeated part is left out, which changes no test."
        )
    return notes


def _overlap(first: Floats, second: Floats) -> int:
    """How many dimensions two sets of columns have in common."""
    return rank(first) + rank(second) - rank(np.hstack([first, second]))


def _explained(span: Floats, centred: Floats) -> float:
    """The largest share of variance that `span` explains in any mixture of `centred`."""
    first, second = (np.linalg.qr(m[:, independent_columns(m)])[0] for m in (span, centred))
    return float(np.linalg.norm(first.T @ second, ord=2) ** 2)


def _confounded(name: str, factor: str, own: Floats, span: Floats) -> str:
    common = _overlap(span, own)
    if common == own.shape[1] == rank(span) - 1:
        relation = f"is the same as {factor}"
    elif common == own.shape[1]:
        relation = f"is determined by {factor}"
    elif common == rank(span) - 1:
        relation = f"is nested in {factor}: each of its levels occurs with only one of theirs"
    else:
        relation = f"is confounded with {factor}: some of its levels share no samples with the rest"
    return (
        f"'{name}' {relation}, so their effects cannot be told apart. Leave '{name}' out of the "
        "covariates, and bear in mind that the results then include its effect."
    )


def check_replication(
    layout: Layout, matrix: Floats, compares_groups: bool = True, remedy: str = ""
) -> list[str]:
    """Refuse a full-rank `matrix` that leaves no way to measure noise; note thin replication."""
    samples, coefficients = matrix.shape
    if samples <= coefficients:
        alone = not layout.samples.duplicated(["group", "visit"]).any()
        cause = remedy or (
            "No group has two samples at the same visit. Replicates are needed, or enough "
            "numeric times to fit a curve (--time-model=spline with a low --spline-df)."
            if alone
            else "Use fewer covariates or a simpler model, or add samples."
        )
        raise InputError(
            f"There is too little replication: {samples} samples for a model with {coefficients} "
            f"coefficients leave nothing to measure the noise with. {cause}",
            source="design",
        )
    notes = []
    if samples - coefficients < 3:
        notes.append(
            f"With {samples} samples for {coefficients} coefficients, each gene's noise is mostly "
            "judged from other genes. Take the results as a first look."
        )
    subjects = int(layout.subject[-1]) + 1
    if subjects == 1:
        notes.append("There is one subject, so the results hold for that subject alone.")
    used_up = subjects_used_up(layout, matrix)
    if used_up and subjects == len(layout.visits) > 1 and not layout.longitudinal:
        raise InputError(
            f"'{layout.names.subject}' is the same as '{layout.names.time}': each visit has one "
            "subject of its own, so change over time cannot be told from a difference between "
            "individuals. Check that the subject column names individuals.",
            source="design",
        )
    between = [f.name for f in layout.factors if len(f.levels) > 1 and not f.within]
    if used_up and between and layout.groups_within and compares_groups:
        raise InputError(
            f"{subjects} subjects are too few to compare the levels of {listing(between)}: nothing "
            "is left to measure how much individuals vary. More subjects are needed; without "
            "that --group, the rest can still be tested.",
            source="design",
        )
    if len(layout.groups) < 2 or not compares_groups or layout.groups_within:
        return notes
    return notes + _check_group_sizes(layout, used_up)


def subjects_used_up(layout: Layout, matrix: Floats) -> bool:
    """Whether a full-rank `matrix` leaves no way to measure how subjects differ."""
    within = matrix - pd.DataFrame(matrix).groupby(layout.subject).transform("mean").to_numpy()
    return int(layout.subject[-1]) + 1 <= matrix.shape[1] - rank(within)


def _check_group_sizes(layout: Layout, used_up: bool) -> list[str]:
    """For groups that each have their own subjects."""
    own = layout.membership & (layout.membership.sum(axis=1) == 1)[:, None]
    sizes = [len(np.unique(layout.subject[members])) for members in own.T]
    lonely = [group for group, size in zip(layout.groups, sizes, strict=True) if size == 1]
    if len(lonely) == len(sizes):
        raise InputError(
            f"Each group ({listing(layout.groups)}) has only one subject, so a difference between "
            "groups cannot be told from a difference between individuals. More subjects are "
            "needed; without --group, change over time can still be tested.",
            source="design",
        )
    if used_up:
        raise InputError(
            f"{sum(sizes)} subjects are too few to compare the groups and also adjust for what "
            "differs between subjects: nothing is left to measure how much individuals vary. "
            "Leave out a covariate.",
            source="design",
        )
    note = (
        f"There is only one subject in {listing(lonely)}; comparisons there rest on that one "
        "individual, and on how much the other groups' subjects vary."
    )
    return [note] if lonely else []


def empty_cell_notes(layout: Layout, at_visits: bool = True) -> list[str]:
    observed = layout.observed
    sampled = set(zip(*(factor.of_group.tolist() for factor in layout.factors), strict=True))
    numbered = (enumerate(factor.levels) for factor in layout.factors if len(layout.factors) > 1)
    unsampled = (
        " with ".join(level for _, level in levels)
        for levels in product(*numbered)
        if levels and tuple(number for number, _ in levels) not in sampled
    )
    gaps = list(islice(unsampled, 7)) + [
        f"{group} at "
        + in_words(spoken_visit(layout.visits[v], layout.names.time) for v in np.flatnonzero(~seen))
        for group, seen in zip(layout.group_labels, observed, strict=True)
        if at_visits and not seen.all()
    ]
    if not gaps:
        return []
    note = (
        f"There are no samples of {'; '.join(gaps[:6])}{'; and more' if len(gaps) > 6 else ''}. "
        "Comparisons that need them are left out, and the joint tests use the cells that remain."
    )
    if at_visits and observed[:, 0].sum() == 1:
        note += (
            " If the first visit's samples are the start of every group, give them a label of "
            f"their own in '{layout.names.group}', such as 'baseline'."
        )
    return [note]
