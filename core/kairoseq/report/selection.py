"""Which genes are listed: cut-offs, pasted names, and the lists that figures lead to."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from kairoseq.arrays import Mask
from kairoseq.errors import InputError
from kairoseq.report.lookup import gene_names, plain_name, table_of
from kairoseq.report.marks import Link
from kairoseq.results import Results
from kairoseq.words import in_words

# The page's script reads these patterns too, so they keep to what both languages mean alike.
SEPARATORS = [r"[\t\r\n]+", r"[,;]+", r"\s+"]  # between cells, between items, between words
AROUND_A_NAME = r"^(?:c\(|[\s\"'“”‘’`(\[{])+|[\s\"'“”‘’`)\]}]+$"
MOST_NAMED = 40


@dataclass(frozen=True)
class Cutoffs:
    fdr: float
    log2_change: float = 0
    direction: Literal["up", "down"] | None = None

    def __post_init__(self) -> None:
        if not (0 <= self.fdr <= 1 and self.log2_change >= 0):
            raise InputError("An FDR lies between 0 and 1, and a cut on |logFC| is 0 or more.")


def passes(results: Results, question: str, cutoffs: Cutoffs | None = None) -> Mask:
    """Over the rows of the question's table. An FDR of 1 lets unanswered rows pass too."""
    cutoffs = cutoffs or Cutoffs(results.settings.fdr)
    table = table_of(results, question)
    change = np.nan_to_num(table["logFC"].to_numpy())
    kept = np.nan_to_num(table["adj.P.Val"].to_numpy(), nan=1) <= cutoffs.fdr
    kept &= np.abs(change) >= cutoffs.log2_change
    return kept & {None: True, "up": change > 0, "down": change < 0}[cutoffs.direction]


def linked_rows(results: Results, link: Link, cutoffs: Cutoffs | None = None) -> list[int]:
    if link.genes is not None:
        return np.asarray(link.genes).tolist()
    cutoffs = cutoffs or Cutoffs(results.settings.fdr)
    chosen = Cutoffs(cutoffs.fdr, cutoffs.log2_change, link.direction)
    table = table_of(results, link.question)
    return table.index[passes(results, link.question or "", chosen)].tolist()


def split_names(text: str, known: Container[str] = ()) -> list[str]:
    """The names in a pasted column, row or vector. Those `known` in lower case stay whole."""

    def pieces(piece: str, separators: list[str]) -> list[str]:
        if piece.strip().casefold() in known:
            return [piece.strip()]
        bare = re.sub(AROUND_A_NAME, "", piece)
        if bare.casefold() in known or not separators:
            return [bare]
        parts = re.split(separators[0], piece)
        return [name for part in parts for name in pieces(part, separators[1:])]

    return list(dict.fromkeys(filter(None, pieces(text, SEPARATORS))))


@dataclass
class Account:
    """What became of each name of a list."""

    rows: list[int] = field(default_factory=list)  # of the tested genes, listed or hidden
    found: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    untested: dict[str, str] = field(default_factory=dict)  # with the reason
    unknown: list[str] = field(default_factory=list)

    def sentences(self) -> list[str]:
        total = len(self.found) + len(self.hidden) + len(self.untested) + len(self.unknown)
        groups = {"hidden by the filters": self.hidden}
        for name, why in self.untested.items():
            groups.setdefault(f"not tested ({why})", []).append(name)
        groups["not in the study"] = self.unknown
        return [
            f"{len(self.found):,} of {total:,} found.",
            *(
                f"{len(names):,} {fate}: {in_words(names, MOST_NAMED)}."
                for fate, names in groups.items()
                if names
            ),
        ]


def _stem(name: str) -> str:
    """Any name matches one that only adds a version to it."""
    return re.sub(r"\.\d+$", "", name.casefold())


class Names:
    """A study's ids and symbols, indexed once for any number of lists."""

    def __init__(self, results: Results) -> None:
        self._status, self._tested = results.fits["status"], set(results.normalised.index)
        self._exact: dict[str, dict[int, None]] = {}
        self._loose: dict[str, dict[int, None]] = {}
        labels = pd.concat([results.fits["gene_id"], gene_names(results)]).astype(str)
        for row, label in dict.fromkeys(zip(labels.index.tolist(), labels, strict=True)):
            self._exact.setdefault(label.casefold(), {})[row] = None
            for key in (plain_name(label), _stem(label)) if "." in label else (label.casefold(),):
                self._loose.setdefault(key, {})[row] = None

    def account(self, text: str, listed_rows: Iterable[int] | None = None) -> Account:
        """`listed_rows` are those that the filters leave; by default, every tested gene."""
        exact, loose, tested = self._exact, self._loose, self._tested
        listed = tested if listed_rows is None else set(listed_rows)
        account = Account()
        for name in split_names(text, exact):
            found = exact.get(name.casefold()) or loose.get(plain_name(name))
            rows = list(found or exact.get(_stem(name), {}))
            account.rows += [row for row in rows if row in tested]
            if listed.intersection(rows):
                account.found.append(name)
            elif tested.intersection(rows):
                account.hidden.append(name)
            elif rows:
                account.untested[name] = self._status[rows[0]]
            else:
                account.unknown.append(name)
        account.rows = list(dict.fromkeys(account.rows))
        return account


def account_for(results: Results, text: str, listed_rows: Iterable[int] | None = None) -> Account:
    return Names(results).account(text, listed_rows)
