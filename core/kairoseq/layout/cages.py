"""What subjects share: a cage, a litter, a tank or a site."""

import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.errors import Choice, InputError, listing
from kairoseq.layout.evidence import Evidence
from kairoseq.layout.groups import GroupColumn
from kairoseq.layout.questions import is_settled, option, question
from kairoseq.layout.resemblance import codes
from kairoseq.layout.subjects import qualified


def cage_labels(evidence: Evidence, subject: Ints) -> tuple[list[str] | None, list[str]]:
    """Each sample's cage, or None where there is no such level; and notes."""
    dataset, settings = evidence.dataset, evidence.settings
    name = dataset.columns.nested_in
    if name is None:
        return None, []
    cages = list(dataset.samples[name])
    moves = pd.Series(cages).groupby(subject).transform("nunique").to_numpy() > 1
    if moves.any():
        movers = dataset.samples[dataset.columns.subject][moves].unique()
        raise question(
            f"--nested-in needs each subject to stay in one '{name}', and {listing(movers, 4)} "
            "did not. Correct the sheet, or give subjects in different places different ids. If "
            f"'{name}' does change from sample to sample, give {option('covariate', name)}.",
            Choice(
                f"Adjust for '{name}' as a covariate",
                {"nested_in": None, "covariate": (*settings.covariate, name)},
            ),
        )
    notes, restarts = [], []
    for column in evidence.groups.columns:
        if not is_settled(name, dataset, settings) and _restarts(evidence, cages, subject, column):
            restarts.append(column.cells)
            notes.append(
                f"Some labels of '{name}' occur in several groups of '{column.name}', and their "
                "samples are not clearly alike, so the numbering is taken to restart in each "
                f"group. If each label is one '{name}', add {option('as-is', name)}."
            )
    cages = qualified(cages, *restarts)
    _check_replication(evidence, name, codes(cages))
    if len(set(cages)) in (1, subject.max() + 1):
        holds = "all subjects" if len(set(cages)) == 1 else "one subject"
        return None, [f"Each '{name}' holds {holds}, so that level adds nothing and is left out."]
    return cages, notes


def _restarts(evidence: Evidence, cages: list[str], subject: Ints, column: GroupColumn) -> bool:
    """Tank 1 of each treatment is several tanks; a site or a litter may well hold every group.

    Where the counts leave it open, separate cages are the cautious reading.
    """
    parts = codes(cages, column.cells)
    by_subject = codes(subject, column.cells).max() == subject.max()
    if not by_subject or parts.max() in (len(set(cages)) - 1, subject.max()):
        return False
    alike = evidence.resemblance
    return not alike.among(codes(cages), parts, strata=codes(column.cells), across=True).clear


def _check_replication(evidence: Evidence, name: str, cage: Ints) -> None:
    between = [c for c in evidence.groups.columns if codes(cage, c.cells).max() == cage.max()]
    if between and cage.max() > 0 and codes(*(c.cells for c in between)).max() == cage.max():
        raise InputError(
            f"Each group of {listing(column.name for column in between)} has only one '{name}', "
            f"so a difference between groups cannot be told from one between {name} and {name}. "
            f"No analysis can mend that: the study needs more than one '{name}' in a group.",
            source="design",
        )
