"""Whose samples are whose."""

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints, Mask
from kairoseq.errors import Choice, InputError, listing
from kairoseq.layout.evidence import Evidence
from kairoseq.layout.groups import GroupColumn
from kairoseq.layout.model import Layout
from kairoseq.layout.questions import question
from kairoseq.layout.resemblance import NEGLIGIBLE, Excess, codes
from kairoseq.layout.visit_order import are_before_and_after


def subject_labels(evidence: Evidence) -> tuple[list[str], list[str]]:
    """Each sample's subject ("" without a subject column), and notes on ids that were reused."""
    names, sheet = evidence.dataset.columns, evidence.dataset.samples
    if names.subject is None:
        return [""] * len(sheet), []
    ids, notes = list(sheet[names.subject]), []
    if names.nested_in and _restarts_in_cages(evidence, ids, list(sheet[names.nested_in])):
        ids = qualified(ids, list(sheet[names.nested_in]))
        notes.append(f"The ids in '{names.subject}' start afresh in each '{names.nested_in}'.")
    restarts = []
    for column in evidence.groups.columns:
        afresh, note = _restarts(evidence, ids, column)
        restarts += [column.cells] * afresh
        notes += note
    return qualified(ids, *restarts), notes


def qualified(labels: list[str], *places: list[str]) -> list[str]:
    """`1 (KO)`, for a numbering that restarts in each place."""
    rows = zip(labels, *places, strict=True)
    return [f"{label} ({', '.join(rest)})" if rest else label for label, *rest in rows]


def _restarts_in_cages(evidence: Evidence, ids: list[str], cages: list[str]) -> bool:
    """Nobody is in two cages at once."""
    moment = codes(ids, evidence.groups.labels, evidence.visits.index)
    return bool(codes(moment, cages).max() > moment.max())


def _restarts(evidence: Evidence, ids: list[str], column: GroupColumn) -> tuple[bool, list[str]]:
    """Whether the numbering starts afresh in each level of the column."""
    rows = pd.DataFrame({"id": ids, "level": column.cells, "visit": evidence.visits.index})
    own = rows["level"].isin(column.levels)
    levels = rows[own].groupby("id", sort=False)["level"].nunique()
    reused = list(levels.index[levels > 1])
    if not reused:
        return False, []
    if evidence.settings.subject_ids != "auto":
        return evidence.settings.subject_ids == "per-group", []
    if set(reused) <= set(rows["id"][~own]):
        return False, []  # their shared baseline samples settle it
    if rows["level"].nunique() == rows["visit"].nunique() == len(rows.groupby(["level", "visit"])):
        return False, []  # the groups are the visits, which is the fault to name
    found = (
        f"Some subject ids occur in more than one group of '{column.name}' "
        f"({listing(reused, most=4)})."
    )
    at_once = rows[own].groupby(["id", "visit"])["level"].nunique().max() > 1
    if not at_once and len(reused) < len(levels) / 2 and len(evidence.visits.labels) > 1:
        raise _question(
            f"{found} The other subjects stay in one group, so look for a slip in those rows, and "
            "correct it. If there is none:"
        )
    across, among_own = _resemblances(evidence, ids, column, own.to_numpy())
    are_occasions = len(evidence.visits.labels) == 1 and are_before_and_after(column.levels)
    if across.clear or are_occasions:
        reason = "Their samples resemble each other, so e" if across.clear else "E"
        return False, [
            f"{found} {reason}ach id is taken as one individual. If the numbering merely restarts "
            "in each group, set --subject-ids=per-group."
        ]
    if across.high < max(NEGLIGIBLE, among_own.size / 2):
        return True, [
            f"{found} From one group to another, samples with one id resemble each other no more "
            "than any others do, so they are taken as unrelated individuals. If each id is one "
            "individual, set --subject-ids=shared."
        ]
    raise _question(f"{found} The data cannot tell whether each id is one individual or several.")


def _resemblances(
    evidence: Evidence, ids: list[str], column: GroupColumn, own: Mask
) -> tuple[Excess, Excess]:
    """Of samples with one id: in different levels of the column, and in the same group."""
    alike = evidence.resemblance
    series = codes(ids, alike.group)
    others = [other.cells for other in evidence.groups.columns if other is not column]
    across = alike.among(
        codes(ids),
        np.where(own, series, -1),
        strata=codes(column.cells),
        across=True,
        within=_where_comparable(ids, column, others),
    )
    return across, alike.among(series, strata=alike.cell, across=True, within=alike.group)


def _where_comparable(ids: list[str], column: GroupColumn, others: list[list[str]]) -> Ints | None:
    """Hold the other factors equal, since the ids may restart in one of those."""
    if others and codes(ids, *others, column.cells).max() > codes(ids, *others).max():
        return codes(*others)
    return None


def _question(cause: str) -> InputError:
    return question(
        f"{cause} Add --subject-ids=shared if each id is one individual, or "
        "--subject-ids=per-group if the numbering restarts in each group.",
        Choice("Each id is one individual", {"subject_ids": "shared"}),
        Choice("The numbering restarts in each group", {"subject_ids": "per-group"}),
    )


def tied_samples(layout: Layout) -> list[list[str]]:
    """The ids of samples that were taken from one subject, in one series, at one visit."""
    ids = pd.Series(layout.samples.index)
    keys = pd.DataFrame({"subject": layout.subject, "series": layout.series, "visit": layout.visit})
    tied = keys.duplicated(keep=False)
    return [list(tie) for _, tie in ids[tied].groupby([keys[key][tied] for key in keys])]


def sampling_notes(layout: Layout) -> list[str]:
    names = layout.names
    unrelated = "independent" + (f" apart from their '{names.nested_in}'" * bool(names.nested_in))
    if names.subject is None:
        return [f"No subject column is named, so the samples are taken as {unrelated}."]
    if not layout.repeated:
        return [f"No value of '{names.subject}' repeats, so the samples are taken as {unrelated}."]
    notes = []
    sizes = np.bincount(layout.subject)
    if not layout.longitudinal and len(layout.visits) > 1:
        notes.append(
            "Each subject was sampled at one visit only. Its samples are taken as paired, and "
            "different visits as independent."
        )
    elif once := int(np.sum(sizes == 1)):
        notes.append(f"Subjects with a single sample ({once} of {len(sizes)}) are kept.")
    if ties := tied_samples(layout):
        notes.append(
            f"Some samples come from the same subject, group and visit ({listing(ties[0], most=4)}"
            f"{', and others' if len(ties) > 1 else ''}). They are modelled as repeated "
            "measurements of that visit, and do not count as more subjects."
        )
    return notes
