"""Put the samples of several files side by side, by gene id."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from kairoseq.arrays import Ints
from kairoseq.errors import listing
from kairoseq.reading.count_table import Abundance, CountTable


def misfits(tables: list[CountTable]) -> dict[str, str]:
    """Why a file cannot stand beside most of the others, by the file's name."""
    # The sum of the ids' hashes stands for the genes, whatever their order.
    prints = [(table.kind, sum(map(hash, table.genes["gene_id"]))) for table in tables]
    votes = Counter(prints)
    best = max(range(len(tables)), key=lambda n: (votes[prints[n]], *tables[n].values.shape[::-1]))
    return {
        table.source: _difference(table, tables[best])
        for table, fingerprint in zip(tables, prints, strict=True)
        if fingerprint != prints[best]
    }


def _difference(table: CountTable, usual: CountTable) -> str:
    if table.kind != usual.kind:
        return (
            f"{table.source} ({table.kind}) is not of the same kind as {usual.source} "
            f"({usual.kind}). Give files that one tool made."
        )
    own, expected = Counter(table.genes["gene_id"]), Counter(usual.genes["gene_id"])
    differences = [
        f"{verb} {listing(ids, 3)}"
        for verb, ids in (("lacks", expected - own), ("adds", own - expected))
        if ids
    ]
    return (
        f"{table.source} does not have the genes of {usual.source}: it "
        f"{' and '.join(differences)}. If it is truncated, copy it again; otherwise count all "
        "samples with one annotation."
    )


def merge(tables: list[CountTable], source: str) -> CountTable:
    """The tables have the same genes. The first gives their order and annotation."""
    first = tables[0]
    if len(tables) == 1:
        return first
    rows = [_rows(table.genes["gene_id"], first.genes["gene_id"]) for table in tables]
    pairs = list(zip(tables, rows, strict=True))
    scalings = [(table.abundance, order) for table, order in pairs if table.abundance]
    abundance = None
    if scalings:
        abundance = Abundance(
            np.hstack([part.tpm[order] for part, order in scalings]),
            np.hstack([part.lengths[order] for part, order in scalings]),
        )
    return replace(
        first,
        values=np.hstack([table.values[order] for table, order in pairs]),
        columns=tuple(column for table in tables for column in table.columns),
        source=source,
        sheet=None,
        notes=tuple(dict.fromkeys(note for table in tables for note in table.notes)),
        checksums={name: digest for table in tables for name, digest in table.checksums.items()},
        abundance=abundance,
    )


def _rows(ids: pd.Series, wanted: pd.Series) -> Ints | slice:
    """Where the wanted ids are. The rows of a repeated id pair up in their order."""
    if ids.equals(wanted):
        return slice(None)
    rows = np.empty(len(ids), np.int64)
    rows[np.argsort(wanted.to_numpy(), kind="stable")] = np.argsort(ids.to_numpy(), kind="stable")
    return rows
