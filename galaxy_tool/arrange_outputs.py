"""Arrange a result folder as a Galaxy job's outputs.

Usage: arrange_outputs.py RESULTS [goseq] [fgsea]. Lists each collection's elements in galaxy.json,
and prints what a dataset's info must say first.
"""

import csv
import json
import sys
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from enrichment_inputs import write_fgsea, write_goseq

OWN_DATASETS = ("normalised", "clusters", "profiles", "rhythms")
REPORTS = {"report.pdf": "report", "results.xlsx": "workbook"}
FLAGS = ("outlying", "mismatched")
Element = tuple[str, str, Path]  # the collection, the identifier and the file


def record_of(folder: Path) -> dict:
    return json.loads((folder / "run.json").read_text(encoding="utf-8"))


def analyses(results: Path) -> dict[str, Path]:
    """Each ordinary result folder, by the words that start its elements' identifiers."""
    parts = record_of(results).get("parts", {})
    return {f"{Path(folder).name} ": results / folder for folder in parts.values()} or {"": results}


def questions(folder: Path) -> list[Path]:
    """In the summary's order, which is time's. By name, 24h would come before 6h."""
    contents = record_of(folder)["contents"]
    return [Path(kind, f"{name}.tsv") for kind in ("tests", "contrasts") for name in contents[kind]]


def elements(results: Path, wanted: Collection[str]) -> Iterator[Element]:
    for part, folder in analyses(results).items():
        yield from question_elements(part, folder, wanted)
        for table in sorted(folder.glob("*.tsv")):
            if table.stem not in (*OWN_DATASETS, "summary"):
                yield "details", part + table.stem, table
            elif part and table.stem in OWN_DATASETS:
                yield "part_tables", part + table.stem, table
        for table in sorted(folder.glob("sets/*.tsv")):
            yield "details", f"{part}set_{table.stem}", table
        for file, name in REPORTS.items():
            if part and (folder / file).exists():
                yield "part_reports", part + name, folder / file
    if (shares := results / "proportions").exists():
        for table in [*questions(shares), Path("cell_numbers.tsv")]:
            yield "proportions", table.stem, shares / table
        yield "part_reports", "proportions", shares / "report.pdf"


def question_elements(part: str, folder: Path, wanted: Collection[str]) -> Iterator[Element]:
    fdr = record_of(folder)["settings"]["fdr"]
    for question in questions(folder):
        name, table = part + question.stem, folder / question
        yield "tables", name, table
        if (of_sets := folder / "sets" / question).exists():
            yield "set_tables", name, of_sets
        if "goseq" in wanted:
            yield "goseq", name, write_goseq(table, fdr)
        if "fgsea" in wanted and question.parent.name == "contrasts":  # a test has no direction
            yield "fgsea", name, write_fgsea(table)


def warnings(results: Path) -> Iterator[str]:
    """The gravest, since a dataset shows only the first few lines. The engine's notes follow."""
    for value, why in record_of(results).get("failures", {}).items():
        yield f"Not analysed: '{value}'. {why}"
    flagged = []
    for folder in analyses(results).values():
        for checks in folder.glob("diagnostics/sample_checks.tsv"):
            with checks.open(encoding="utf-8", newline="") as file:
                rows = list(csv.DictReader(file, delimiter="\t"))
            flagged += [row["sample"] for row in rows if "TRUE" in map(row.get, FLAGS)]
    if flagged:
        yield f"Samples to check, as the report explains: {', '.join(dict.fromkeys(flagged))}."


def main(results: Path, wanted: Collection[str]) -> None:
    outputs: dict[str, dict[str, list]] = defaultdict(lambda: {"datasets": []})
    for collection, name, file in elements(results, wanted):
        kind = file.suffix[1:].replace("tsv", "tabular")
        outputs[collection]["datasets"].append(
            {"identifier_0": name, "filename": str(file), "ext": kind}
        )
    Path("galaxy.json").write_text(json.dumps(outputs))
    for warning in warnings(results):
        print(warning)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
