"""Which sample each cell belongs to, and the sample sheet that the cells' table implies."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints, Mask
from kairoseq.dataset import find_column
from kairoseq.errors import Choice, InputError, listing
from kairoseq.reading import limits
from kairoseq.reading.cells import as_text, header_key
from kairoseq.reading.id_column import names_samples
from kairoseq.reading.refusal import lowered, refusal
from kairoseq.reading.roles import ColumnFinder
from kairoseq.reading.selection import level_codes
from kairoseq.reading.sheet import Sheet, sheet_from_frame
from kairoseq.settings import StudySettings

_GLANCE = 20_000  # cells that are enough to see that a column varies


@dataclass(frozen=True)
class CellSamples:
    of_cell: Ints  # each cell's sample, or -1
    names: list[str]
    sheet: Sheet
    id_column: str  # of that sheet
    notes: list[str]


def samples_in_obs(obs: pd.DataFrame, source: str, settings: StudySettings) -> CellSamples:
    """A sample is a value of the sample column, or else a subject at one time in one group."""
    finder = ColumnFinder(Sheet(obs[:0], source))
    roles, given = finder.roles(settings), finder.one("sample-column", settings.sample_column)
    if finder.problems:
        raise refusal(finder.problems, "samples")
    design = list(filter(None, (roles.subject, roles.time, *roles.group_columns)))
    codes = {name: level_codes(obs[name])[0] for name in design}
    labelled = np.all([np.ones(len(obs), bool), *(c >= 0 for c in codes.values())], axis=0)

    def by_column(name: str) -> Ints | None:
        """The samples, if this column's values could name them."""
        if not 1 < obs[name][:_GLANCE].nunique() + (len(obs) > _GLANCE) <= limits.MAX_SAMPLES:
            return None
        samples = _numbered([_id_codes(obs[name])], labelled)
        several = 1 < samples.max() + 1 <= min(limits.MAX_SAMPLES, len(obs) // 2)
        whole = several and all(_constant(own, samples) for own in codes.values())
        return samples if whole else None

    headed = (n for n in obs if names_samples(n) or header_key(n) in ("origident", "library"))
    column = given or next((name for name in headed if by_column(name) is not None), None)
    if column:
        samples, keys = _numbered([_id_codes(obs[column])], labelled), [column]
    elif roles.subject:
        samples, keys = _numbered(list(codes.values()), labelled), design
    else:
        fitting = [n for n in obs if n not in design and by_column(n) is not None]
        raise InputError(
            f"Nothing says which cells of {lowered(source)} form a sample. Name the donors' "
            "column with --subject, or the samples' with --sample-column"
            + (f"; {listing(fitting)} could be it." if fitting else "."),
            source="samples",
            choices=[Choice(name, {"sample_column": name}) for name in fitting[:6]],
        )
    if not 0 < samples.max() + 1 <= limits.MAX_SAMPLES:
        raise InputError(
            f"{listing(keys)} in {lowered(source)} make {samples.max() + 1:,} samples, and "
            f"--pseudobulk takes 1 to {limits.MAX_SAMPLES:,}. Name a column that all the cells "
            "of a sample share.",
            source="samples",
        )
    varying = [
        name
        for name in obs
        if not _constant(codes[name] if name in codes else _plain(obs[name]), samples)
    ]
    words = re.split(r"[^\w.]+", getattr(settings, "formula", None) or "")
    if needed := [name for name in varying if name in (*roles.in_use, *words)]:
        raise InputError(
            f"{source}: {listing(needed)} varies among the cells of one sample, where the samples "
            f"are told apart by {listing(keys)}. "
            + (
                "If each of its values is a sample of its own, leave out --sample-column."
                if given and roles.subject and needed[0] in design
                else "The model takes only what describes a whole sample: leave it out, or name "
                "a column that tells those cells apart with --sample-column."
            ),
            source="samples",
        )
    first = _first_cells(samples)
    # Varying columns stay, blank, so that the others keep their numbers.
    rows = obs.iloc[first].reset_index(drop=True).assign(**dict.fromkeys(varying, ""))
    if not column:
        column = next(name for name in ("sample", "_".join([*keys, "id"])) if name not in rows)
        joined = pd.Series(["_".join(map(as_text, row)) for row in rows[keys].to_numpy(object)])
        again = joined.groupby(joined).cumcount()
        rows[column] = joined.where(again == 0, joined + "." + again.astype(str))
    sheet = sheet_from_frame(rows, source)
    sheet.table.index = obs.index[first]  # messages cite the row of a sample's first cell
    notes = [f"Added up {(samples >= 0).sum():,} cells by {listing(keys)}."]
    if unlabelled := (samples < 0).sum():
        named = listing(dict.fromkeys(keys + design))
        notes.append(f"Left out {unlabelled:,} cells that lack a value in one of {named}.")
    if lost := [name for name in varying if name != getattr(settings, "split_by", None)]:
        notes.append(f"Not in the sheet, since they vary within a sample: {listing(lost, 20)}.")
    return CellSamples(samples, sheet.table[column].tolist(), sheet, column, notes)


def samples_in_sheet(
    obs: pd.DataFrame, source: str, sheet: Sheet, settings: StudySettings
) -> CellSamples:
    """The user's own sheet has the samples' ids, and so has one column of the cells' table."""
    names, headers = list(obs.columns), list(sheet.table.columns)
    if typed := settings.sample_column:
        names = [find_column(typed, names, source)] if typed in names else names
        headers = [sheet.column(typed)] if typed in headers or len(names) > 1 else headers
    headers = [name for name in headers if sheet.table[name].is_unique]
    few = (name for name in names if obs[name][:_GLANCE].nunique() <= limits.MAX_SAMPLES)
    values = {name: set(map(as_text, obs[name].unique())) for name in few}

    def fit(pair: tuple[str, str]) -> tuple[float, bool]:
        own, listed = values[pair[0]], set(sheet.table[pair[1]])
        alike = header_key(pair[0]) == header_key(pair[1])
        counted = all(map(str.isdecimal, own)) and not (alike or typed)  # clusters are numbered too
        return 0 if counted else len(own & listed) / len(own | listed), alike

    best = max(((name, header) for name in values for header in headers), key=fit, default=None)
    if best is None or not fit(best)[0]:
        raise InputError(
            f"No column of {lowered(source)} holds the sample ids of {lowered(sheet.source)}. "
            "Give both a column of one name with each sample's id, or leave out the sheet.",
            source="samples",
        )
    samples = _numbered([_id_codes(obs[best[0]])], np.ones(len(obs), bool))
    ids = [as_text(cell) for cell in obs[best[0]].iloc[_first_cells(samples)]]
    note = f"Added up {(samples >= 0).sum():,} cells by '{best[0]}'."
    return CellSamples(samples, ids, sheet, best[1], [note])


def within(samples: CellSamples, kept: Mask) -> CellSamples:
    """For all cells, of which `samples` describes those that are `kept`."""
    of_cell = np.full(len(kept), -1, np.int64)
    of_cell[kept] = samples.of_cell
    return replace(samples, of_cell=of_cell)


def _id_codes(cells: pd.Series) -> Ints:
    codes, distinct = pd.factorize(cells)
    blank = np.flatnonzero(pd.Index(distinct, object) == "")
    return np.where(np.isin(codes, blank), -1, codes).astype(np.int64)


def _numbered(codes: list[Ints], labelled: Mask) -> Ints:
    """Each combination's number, in the order of their first cells."""
    labelled = labelled & np.all([own >= 0 for own in codes], axis=0)
    numbers = np.zeros(labelled.sum(), np.int64)
    for own in codes:
        numbers = pd.factorize(numbers * (own.max() + 1) + own[labelled])[0]
    samples = np.full(len(labelled), -1, np.int64)
    samples[labelled] = numbers
    return samples


def _first_cells(samples: Ints) -> Ints:
    """Samples are numbered as they first appear, so the largest number so far steps up there."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(samples), prepend=-1))


def _plain(cells: pd.Series) -> np.ndarray:
    categorical = isinstance(cells.dtype, pd.CategoricalDtype)
    return np.asarray(cells.cat.codes if categorical else cells.to_numpy())


def _constant(values: np.ndarray, samples: Ints) -> bool:
    for count in (_GLANCE, len(samples)):
        own, codes = samples[:count], pd.factorize(values[:count])[0]
        inside = own >= 0
        if (codes[inside] != codes[_first_cells(own)][own[inside]]).any():
            return False
    return True
