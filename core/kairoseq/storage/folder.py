"""The result folder: every part of `Results` as plain files, and back again.

Tables are TSV. What a TSV cannot say (each row's place in the input, which `NA` is a missing
text) lies in arrays.npz beside the fitted curves, and the column types in run.json.
"""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from kairoseq.errors import InputError, listing
from kairoseq.questions import DesignSummary, Question
from kairoseq.results import Curves, Results, Units
from kairoseq.settings.command import MODELS, analysis_of
from kairoseq.settings.validation import validated
from kairoseq.storage.manifest import MANIFEST, checksum, only_line_ends_differ, read_manifest
from kairoseq.storage.sets import read_sets, set_arrays, set_tables
from kairoseq.storage.tsv import kind_of, read_tsv, write_tsv

# The keys of `Results.provenance`, which run.json holds at its top level.
PROVENANCE = ("versions", "command", "files", "inputs", "timings", "given_design")
_ARRAYS = "arrays.npz"
# Where each of `Results`' collections of tables lies.
_PREFIXES = {
    "tests": "tests/",
    "contrasts": "contrasts/",
    "diagnostics": "diagnostics/",
    "tables": "",
}


def table_files(results: Results) -> dict[str, pd.DataFrame]:
    """Every table, by its path in the folder."""
    tables = {
        f"{prefix}{key}.tsv": table
        for collection, prefix in _PREFIXES.items()
        for key, table in getattr(results, collection).items()
    }
    return tables | {
        "fits.tsv": results.fits,
        "normalised.tsv": results.normalised,
        "samples.tsv": results.samples,
        "diagnostics/curve_grid.tsv": results.curves.grid,
        **set_tables(results.sets),
    }


def with_labels(table: pd.DataFrame) -> pd.DataFrame:
    """The table as people see it: an index of names becomes its first column."""
    if kind_of(table.index.dtype) == "integer":
        return table
    return table.reset_index(names=table.index.name or "sample", allow_duplicates=True)


def write_results(results: Results, folder: Path, advance: Callable[[], None]) -> dict[str, Any]:
    """Write the tables and arrays, advancing after each table. Return the rest, for run.json."""
    arrays: dict[str, Any] = {"mean": results.curves.mean, "margin": results.curves.margin}
    arrays |= set_arrays(results.sets)
    if len(results.untested):
        arrays["untested"] = results.untested.to_numpy()
    layouts = {}
    for name, table in table_files(results).items():
        shown = with_labels(table)
        kinds = [kind_of(dtype) for dtype in shown.dtypes]
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_tsv(shown, folder / name)
        if shown is table:
            arrays[f"{name}/rows"] = table.index.to_numpy(np.int32)
        for position in [i for i, kind in enumerate(kinds) if kind == "text"]:
            if (missing := shown.iloc[:, position].isna()).any():
                arrays[f"{name}/missing/{position}"] = missing.to_numpy()
        columns = [str(column) for column in shown.columns]
        layouts[name] = {"index": table.index.name, "columns": columns, "types": kinds}
        advance()
    np.savez(folder / _ARRAYS, **arrays)
    return {
        "analysis": analysis_of(results.settings),
        "settings": results.settings.model_dump(mode="json"),
        "design": asdict(results.design),
        "units": asdict(results.units),
        "methods": results.methods,
        "time_positions": results.time_positions,
        "estimates": results.estimates,
        "warnings": results.warnings,
        "questions": {key: asdict(question) for key, question in results.questions.items()},
        "contents": {collection: list(getattr(results, collection)) for collection in _PREFIXES},
        "tables": layouts,
    }


def read_results(folder: Path) -> Results:
    record = read_manifest(folder)
    if record is None or record.get("analysis") not in MODELS:
        raise InputError(
            f"'{folder}' is not a result folder. Give the folder, holding {MANIFEST}, that "
            "kairoseq run or kairoseq profiles wrote."
        )
    damaged = [
        name
        for name in [*record["tables"], _ARRAYS]
        if not (folder / name).is_file() or checksum(folder / name) != record["crc32"][name]
    ]
    if damaged and all(only_line_ends_differ(folder / n, record["crc32"][n]) for n in damaged):
        raise InputError(
            f"In '{folder}', the line ends of {listing(damaged, most=3)} were changed to those of "
            "Windows, as git (core.autocrlf) and some transfers do; nothing else differs. Copy "
            "the folder again unchanged, for instance in a zip file."
        )
    if damaged:
        raise InputError(
            f"In '{folder}', these files are missing or were changed after kairoseq wrote them: "
            f"{listing(damaged)}. Put the originals back, or repeat the analysis with --config."
        )
    with np.load(folder / _ARRAYS, allow_pickle=False) as archive:
        arrays = dict(archive)
    tables = {
        name: _read_table(folder, name, layout, arrays) for name, layout in record["tables"].items()
    }
    collections: dict[str, Any] = {
        collection: {key: tables[f"{prefix}{key}.tsv"] for key in record["contents"][collection]}
        for collection, prefix in _PREFIXES.items()
    }
    fits, normalised, samples = (
        tables[f"{name}.tsv"] for name in ("fits", "normalised", "samples")
    )
    untested = pd.DataFrame()
    if "untested" in arrays:
        untested = pd.DataFrame(
            arrays["untested"], fits.index.drop(normalised.index), list(samples.index)
        )
    results = Results(
        settings=validated(MODELS[record["analysis"]], record["settings"]),
        design=TypeAdapter(DesignSummary).validate_python(record["design"]),
        samples=samples,
        questions=TypeAdapter(dict[str, Question]).validate_python(record["questions"]),
        fits=fits,
        normalised=normalised,
        untested=untested,
        sets=read_sets(tables, arrays, record["contents"]),
        units=Units(**record.get("units", {})),
        methods=record.get("methods", {}),
        curves=Curves(tables["diagnostics/curve_grid.tsv"], arrays["mean"], arrays["margin"]),
        time_positions=record["time_positions"],
        estimates=record["estimates"],
        warnings=tuple(record["warnings"]),
        provenance={key: record[key] for key in PROVENANCE if key in record},
        **collections,
    )
    if record["format_version"] == 1:
        from kairoseq.storage.format_1 import upgraded

        return upgraded(results)
    return results


def _read_table(
    folder: Path, name: str, layout: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> pd.DataFrame:
    table = read_tsv(folder / name, layout["types"])
    for position in table.columns:
        if (missing := arrays.get(f"{name}/missing/{position}")) is not None:
            table.loc[missing, position] = None
    rows = arrays.get(f"{name}/rows")
    table.index = pd.Index(table.pop(0) if rows is None else rows.astype(np.int64))
    table.index.name = layout["index"]
    table.columns = [layout["columns"][position] for position in table.columns]
    return table
