"""A finished analysis, in a few plain lines."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from kairoseq.api import Parts, Result
from kairoseq.cli.terminal import show, tell
from kairoseq.errors import listing
from kairoseq.settings import ProfileSettings

_MOST_CONTRASTS = 24


def present(result: Result | Parts, out: Path) -> None:
    for warning in result.warnings:
        tell(f"Note: {warning}")
    blocks = _of_parts(result) if isinstance(result, Parts) else _of_one(result)
    reports = [f"Report: {path}" for path in sorted(out.glob("report.*"))]
    show("\n" + "\n\n".join([*blocks, "\n".join([f"Tables: {out}", *reports])]))


def _of_parts(split: Parts) -> list[str]:
    noted: dict[str, list[str]] = {}
    for value, part in split.parts.items():
        for warning in part.warnings:
            noted.setdefault(warning, []).append(value)
    for warning, values in noted.items():
        where = "" if len(values) == len(split.parts) else f" on {listing(values, most=4)}"
        tell(f"Note{where}: {warning}")
    counts = split.responses()
    rows = [
        (value, str(len(split[value].samples)), *("-" if n is pd.NA else f"{n:,}" for n in row))
        for value, *row in counts.itertuples()
    ]
    header = (split.settings.split_by or "", "samples", *counts.columns)
    blocks = [
        f"Significant at an FDR of {split.settings.fdr:g}, within each part and test:",
        aligned([header, *rows], "<" + ">" * (len(header) - 1)),
    ]
    if shares := split.proportions:
        found = {name: shares.significant(name)["gene_id"] for name in shares.tests}
        lines = [(name, listing(types) or "none") for name, types in found.items()]
        blocks.append("Proportions that differ:\n" + aligned(lines, "<<"))
    return blocks + [f"Not analysed: '{value}'. {why}" for value, why in split.failures.items()]


def _of_one(result: Result) -> list[str]:
    things = f"{result.units.feature}s"
    summary = result.summary()
    joint = summary["name"].isin(result.tests)
    tests = [(r.name, f"{r.significant:,}", r.question) for r in summary[joint].itertuples()]
    contrasts = [
        (r.name, f"{r.up:,}", f"{r.down:,}", r.direction) for r in summary[~joint].itertuples()
    ]
    blocks = [
        f"Tested {len(result.normalised):,} of {len(result.fits):,} {things} in "
        f"{len(result.samples):,} samples. Significant at an FDR of {result.settings.fdr:g}:"
    ]
    if tests:
        blocks.append(aligned([("test", things, ""), *tests], "<><"))
    blocks += [
        f"No single {result.units.feature} passes in {r.name}, but small p-values are in excess: "
        f"roughly {r.probable:,} {things} probably differ."
        for r in summary[joint].dropna(subset="probable").itertuples()
    ]
    if isinstance(result.settings, ProfileSettings) and result.settings.rsq:
        selected = result.tables["profiles"]["selected"].sum()
        blocks.append(f"Selected, with an R² above {result.settings.rsq:g} too: {selected:,}")
    if contrasts:
        blocks.append(
            aligned([("contrast", "up", "down", ""), *contrasts[:_MOST_CONTRASTS]], "<>><")
        )
    if len(contrasts) > _MOST_CONTRASTS:
        blocks[-1] += f"\n  and {len(contrasts) - _MOST_CONTRASTS:,} more, in summary.tsv"
    if (clusters := result.tables.get("cluster_summary")) is not None and len(clusters):
        rows = [
            (str(r["cluster"]), f"{r['size']:,}", r["description"]) for _, r in clusters.iterrows()
        ]
        blocks.append(aligned([("cluster", things, ""), *rows], "<><"))
    return [*blocks, _of_sets(result)] if result.sets else blocks


def _of_sets(result: Result) -> str:
    """Overlapping sets count as one."""
    found = {name: result.set_findings(name)["set"] for name in result.tests or result.contrasts}
    rows = [(name, f"{len(sets):,}", ", ".join(sets.head(2))) for name, sets in found.items()]
    return aligned([("test", "gene sets", ""), *rows[:_MOST_CONTRASTS]], "<><")


def aligned(rows: Sequence[Sequence[str]], alignments: str) -> str:
    """Rows in columns, each aligned `<` or `>`. Unlike a drawn table, it never wraps a name."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    specs = [f"{side}{width}" for side, width in zip(alignments, widths, strict=True)]
    return "\n".join("  " + "  ".join(map(format, row, specs)).rstrip() for row in rows)
