"""The samples of a GEO series matrix, whose rows are a sample sheet's columns."""

from collections.abc import Sequence

import pandas as pd

_PREFIX = "!Sample_"


def series_samples(rows: Sequence[Sequence[str]]) -> pd.DataFrame | None:
    """Each characteristic is a column, and so is any other field that tells samples apart."""
    fields = [(row[0].removeprefix(_PREFIX), row[1:]) for row in rows if row[0].startswith(_PREFIX)]
    if not fields:
        return None
    samples = max(len(cells) for _, cells in fields)
    columns: dict[str, list[str]] = {}
    for field, cells in fields:
        if field.startswith("characteristics"):
            # A sample that lacks one has its later ones a row higher, so each cell names its own.
            for sample, cell in enumerate(cells):
                name, colon, value = map(str.strip, cell.partition(":"))
                name, value = (name, value) if colon else (field, name)
                while value and columns.setdefault(name, [""] * samples)[sample]:
                    name += "_"
                if value:
                    columns[name][sample] = value
        elif len(set(cells)) > 1 or field == "geo_accession":
            while field in columns:
                field += "_"
            columns[field] = [*cells, *[""] * (samples - len(cells))]
    return pd.DataFrame(columns) if columns else None
