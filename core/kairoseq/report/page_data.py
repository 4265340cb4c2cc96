"""The data behind a report's table: its genes, and its gene sets."""

from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.parts import PartResults
from kairoseq.report.gene_data import by_evidence, gene_bytes, pack_genes
from kairoseq.report.packing import Packed, as_json, codes
from kairoseq.report.schedule import cast_of
from kairoseq.report.sets import member_rows, ranks_by_enrichment, set_findings, sets_as_genes
from kairoseq.results import Results

MOST_SETS, FINDINGS_KEPT = 600, 30
MOST_QUESTIONS_A_PART = 12
_SETS_SHARE = 0.2  # of the room


def study_data(results: Results, room: int) -> Packed:
    data = {"fdr": results.settings.fdr, "cast": _cast(results)}
    sets = [_sets(results, int(_SETS_SHARE * room))] if results.sets else []
    genes, _ = pack_genes(results, room - len(as_json([data, sets])))
    return data | {"sources": [genes, *sets]}


def _cast(results: Results) -> Packed:
    cast = cast_of(results.samples, results.design)
    return {"samples": cast.samples, "paths": cast.paths}


def _sets(results: Results, room: int) -> Packed:
    view = sets_as_genes(results)
    best = by_evidence(view)
    if len(best) > MOST_SETS:  # those that the report names need not be the most significant
        named = [set_findings(results, name).index[:FINDINGS_KEPT] for name in view.tests]
        best = best[:0].append([*named, best]).unique()[:MOST_SETS]
    packed, rows = pack_genes(view, int(0.7 * room), best)
    for question in packed["questions"]:
        question["byEnrichment"] = ranks_by_enrichment(results, question["name"])
    members = member_rows(results, rows)
    fitting = np.cumsum([4 * len(own) + 30 for own in members]) < 0.3 * room
    return packed | {"idName": "set", "members": [codes(own) for own in members[: fitting.sum()]]}


def parts_data(study: PartResults, room: int) -> Packed:
    """Every part holds the same genes: those that rank highest in any."""
    parts = {
        value: part
        if len(part.questions) <= MOST_QUESTIONS_A_PART or not part.tests
        else replace(part, contrasts={})
        for value, part in study.parts.items()
    }
    casts = {value: _cast(part) for value, part in parts.items()}
    room -= len(as_json(casts))
    sets = {value: sets_as_genes(part) for value, part in parts.items() if part.sets}
    sources = _in_every_part(sets, int(_SETS_SHARE * room)) if sets else []
    sources = _in_every_part(parts, room - len(as_json(sources))) + sources
    return {"fdr": study.settings.fdr, "casts": casts, "sources": sources}


def _in_every_part(parts: dict[str, Results], room: int) -> list[Packed]:
    ranks = [pd.Series(np.arange(len(rows := by_evidence(part))), rows) for part in parts.values()]
    best = pd.concat(ranks).groupby(level=0).min().sort_values(kind="stable").index
    costs = {value: gene_bytes(part) for value, part in parts.items()}
    total = sum(costs.values())
    best = best[: max(1, int(0.85 * room / total))]
    return [
        pack_genes(part, room * costs[value] // total, best)[0] | {"part": value}
        for value, part in parts.items()
    ]
