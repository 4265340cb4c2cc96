"""A result's gene sets, arranged for tables and plots."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.errors import InputError
from kairoseq.report.lookup import main_question, on_log_scale, table_of
from kairoseq.results import Curves, Results, Units
from kairoseq.sets import SetResults

# With so many changing genes nearly every set moves, and a p-value mostly measures its size.
MANY_GENES = 1000
_COLLECTION = re.compile(r"^(HALLMARK|GO(BP|CC|MF)?|REACTOME|KEGG|WP|BIOCARTA|PID)_(?=.)")


def sets_of(results: Results) -> SetResults:
    if results.sets is None:
        raise InputError("This analysis has no gene sets. Run it again with --gene-sets.")
    return results.sets


def sets_as_genes(results: Results) -> Results:
    """The same study with sets in the genes' place, for whatever tabulates or draws genes."""
    sets = sets_of(results)

    def renamed(table: pd.DataFrame) -> pd.DataFrame:
        view = table.copy(deep=False)
        view.columns = pd.Index(["gene_id", *table.columns[1:]])
        return view

    return replace(
        results,
        tests={name: renamed(table) for name, table in sets.tests.items()},
        contrasts={name: renamed(table) for name, table in sets.contrasts.items()},
        fits=pd.DataFrame({"gene_id": sets.members["set"], "status": "ok"}),
        normalised=renamed(sets.scores),
        curves=Curves(results.curves.grid, sets.mean, sets.margin),
        untested=pd.DataFrame(),
        units=Units("gene set", "Score (log2)" if on_log_scale(results) else "Score"),
        tables={},
        sets=None,
    )


def set_question(results: Results) -> str:
    """The most specific joint test in which a set's score moves."""
    return main_question(sets_as_genes(results))


def set_table(results: Results, question: str | None = None) -> pd.DataFrame:
    """Every tested set, the most significant first."""
    question, sets = question or set_question(results), sets_of(results)
    table_of(results, question)  # refuses an unknown name
    return (sets.tests | sets.contrasts)[question]


def ranks_by_enrichment(results: Results, question: str) -> bool:
    return len(results.significant_rows(question)) >= MANY_GENES


def set_findings(results: Results, question: str | None = None) -> pd.DataFrame:
    """The significant sets that repeat no better one, with how many repeat each as `similar`.

    Where very many genes change, those whose genes change most come first.
    """
    question = question or set_question(results)
    table = set_table(results, question)
    table = table[np.minimum(table["adj.P.Val"], table["adj.P.Val.mixed"]) <= results.settings.fdr]
    found = table[table["similar_to"] == ""]
    similar = table["similar_to"].value_counts().reindex(found["set"], fill_value=0)
    found = found.drop(columns="similar_to").assign(similar=similar.to_numpy())
    if ranks_by_enrichment(results, question):
        return found.sort_values("enrichment", ascending=False, kind="stable")
    return found


def member_rows(results: Results, rows: Iterable[int]) -> list[Ints]:
    """These sets' tested genes, as rows of the input."""
    sets = sets_of(results)
    starts = np.append(0, sets.members["size"].cumsum())
    return [sets.gene_rows[starts[row] : starts[row + 1]] for row in rows]


def short_names(results: Results, rows: Iterable[int]) -> list[str]:
    """For a plot: without the HALLMARK_ or GOBP_ that a collection's sets start with."""
    names = sets_of(results).members["set"]
    full = [names[row] for row in rows]
    short = [_COLLECTION.sub("", name) for name in full]
    return [own if short.count(own) == 1 else name for own, name in zip(short, full, strict=True)]
