"""Whose samples are whose, and what was assumed about it."""

import re

import numpy as np
import pandas as pd

from kairoseq.dataset import Dataset
from kairoseq.errors import listing
from kairoseq.layout.groups import Groups
from kairoseq.layout.guess import subject_like_column
from kairoseq.layout.model import Layout
from kairoseq.settings import StudySettings

# No individual can belong to two groups of these kinds.
_INBORN_COLUMN = r"genotype|strain|sex|gender|breed|species|ecotype|cultivar|variety|accession"
_INBORN_LEVEL = r"wt|wild.?type|ko|knock.?out|mut|mutant|male|female"


def subject_labels(
    dataset: Dataset, groups: Groups, settings: StudySettings
) -> tuple[list[str], list[str]]:
    """Each sample's subject ("" without a subject column), and notes on ids in several groups."""
    names = dataset.columns
    if names.subject is None:
        return [""] * len(groups.labels), []
    labels = list(dataset.samples[names.subject])
    rows = pd.DataFrame({"subject": labels, "group": groups.labels})
    own = rows["group"].isin(groups.levels)
    arms = rows[own].groupby("subject")["group"].nunique()
    reused = list(arms.index[arms > 1])
    if not reused:
        return labels, []
    if settings.subject_ids != "per-group" and set(reused) <= set(rows["subject"][~own]):
        return labels, []  # their shared baseline samples settle it
    inborn = _is_inborn(names.group or "", groups.levels) and own.all()
    found = f"Some subject ids occur in more than one group ({listing(reused, most=4)})."
    if settings.subject_ids == "per-group" or (settings.subject_ids == "auto" and inborn):
        note = (
            f"{found} They are taken as different individuals, numbered afresh in each group. If "
            "each id is one individual, set --subject-ids=shared."
        )
        return [f"{a} ({b})" for a, b in zip(labels, groups.labels, strict=True)], [note]
    note = (
        f"{found} Each id is taken as one individual, sampled in each of its groups. If the "
        "numbering merely restarts in each group, set --subject-ids=per-group."
    )
    if len(reused) < len(arms) / 2:
        note += " Most subjects are in one group only, so check these for a slip in the sheet."
    return labels, [note] * (settings.subject_ids == "auto")


def _is_inborn(column: str, levels: tuple[str, ...]) -> bool:
    if re.search(_INBORN_COLUMN, column, re.IGNORECASE):
        return True
    # `WT_drug` and `WT_vehicle` may be one mouse, so every level must differ in its inborn word.
    words = [re.findall(rf"(?<![a-z])(?:{_INBORN_LEVEL})(?![a-z])", x.casefold()) for x in levels]
    return any(words) and len(set(map(tuple, words))) == len(levels)


def tied_samples(layout: Layout) -> list[list[str]]:
    """The ids of samples that were taken from one subject, in one group, at one visit."""
    ids = pd.Series(layout.samples.index)
    keys = pd.DataFrame({"subject": layout.subject, "series": layout.series, "visit": layout.visit})
    tied = keys.duplicated(keep=False)
    return [list(tie) for _, tie in ids[tied].groupby([keys[key][tied] for key in keys])]


def sampling_notes(dataset: Dataset, layout: Layout) -> list[str]:
    names = layout.names
    if names.subject is None:
        note = "No subject column is named, so the samples are taken as independent."
        if column := subject_like_column(dataset.samples, names.time, names.group):
            note += (
                f" '{column}' looks like one: if samples with the same '{column}' came from one "
                f"individual, add --subject={column}, or the p-values will be wrong."
            )
        return [note]
    if not layout.repeated:
        return [f"No value of '{names.subject}' repeats, so the samples are taken as independent."]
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
            f"{', and others' if len(ties) > 1 else ''}). They are taken as separate measurements; "
            "if they are one library sequenced twice, add their counts up first."
        )
    return notes
