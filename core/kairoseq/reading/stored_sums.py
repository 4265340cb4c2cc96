"""Single cells' sums on their way from the task that added them up to the one that tests them."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import orjson
import pandas as pd

from kairoseq.errors import InputError
from kairoseq.reading.count_table import CountColumn, CountTable, SummedCells
from kairoseq.reading.sheet import Sheet
from kairoseq.settings.inputs import Inputs
from kairoseq.version import __version__

SUFFIX = ".sums.npz"


def write_sums(sums: CountTable, inputs: Inputs, path: Path) -> None:
    """`inputs` are the files that hold the cells, which a result names in place of this one."""
    sheet, summed = sums.sheet, sums.summed
    assert sheet and summed
    record = {
        "version": __version__,
        "counts": inputs.counts,
        "samples": inputs.samples,
        "genes": sums.genes.to_dict("split"),
        "names": sums.names,
        "about": [sums.kind, sums.source, sums.notes, sums.checksums],
        "rows": sheet.table.to_dict("split"),
        "sheet": [sheet.source, sheet.notes, sheet.checksums, sheet.decimal_comma, sheet.orders],
        "summed": [summed.numbers, summed.id_column, sorted(summed.applied)],
    }
    text = np.frombuffer(orjson.dumps(record, default=str), np.uint8)
    np.savez(path, values=sums.values, record=text)


def read_sums(path: Path) -> tuple[CountTable, Inputs]:
    record: dict[str, Any]
    try:
        with np.load(path, allow_pickle=False) as archive:
            values, record = archive["values"], orjson.loads(archive["record"].tobytes())
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        record = {}
    if record.get("version") != __version__:
        raise InputError(
            f"'{path}' does not hold sums written by kairoseq {__version__}. Split the study again."
        )
    genes, rows = (pd.DataFrame(**record[name], dtype=object) for name in ("genes", "rows"))
    inputs = Inputs(
        tuple(map(Path, record["counts"])), record["samples"] and Path(record["samples"])
    )
    label, notes, checksums, decimal_comma, orders = record["sheet"]
    orders = {name: tuple(levels) for name, levels in orders.items()}
    sheet = Sheet(rows, label, inputs.samples, tuple(notes), checksums, decimal_comma, orders)
    numbers, id_column, applied = record["summed"]
    summed = SummedCells(numbers, id_column, frozenset(applied))
    kind, source, notes, checksums = record["about"]
    columns = tuple(CountColumn(name, source) for name in record["names"])
    sums = CountTable(
        values, genes, columns, kind, source, tuple(notes), checksums, sheet=sheet, summed=summed
    )
    return sums, inputs
