"""Questions and genes of a `Results`, found the way a user names them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from kairoseq.arrays import Mask
from kairoseq.errors import InputError, suggestion
from kairoseq.questions import Question
from kairoseq.results import Results, Units

_SYMBOL_COLUMNS = ("symbol", "gene_symbol", "gene_name", "external_gene_name", "name")
# Only these accessions have versions: SPAC1002.18 and AC012345.1 differ from their neighbours in
# the last number alone. The page's script reads the pattern too.
VERSIONED = r"^(ens[a-z]*\d{6,}|[nx][mrp]_\d+|fb[a-z]{2}\d+|wbgene\d+|at[1-5cm]g\d{5})\.\d+$"
_MOST_SPECIFIC_FIRST = ("profile", "trait_by_time", "trait", "term", "interaction", "time", "group")
_SHORT_TITLES = {
    "group": "Group",
    "time": "Time",
    "interaction": "Group × time",
    "profile": "Any change",
}


class Tally(NamedTuple):
    total: int
    up: int
    down: int


def table_of(results: Results, question: str | None = None) -> pd.DataFrame:
    tables = results.tests | results.contrasts
    question = question or main_question(results)
    if question not in tables:
        raise InputError(
            f"There is no test or contrast '{question}'. {suggestion(question, tables)}"
        )
    return tables[question]


def is_significant(results: Results, question: str) -> Mask:
    return table_of(results, question)["adj.P.Val"].to_numpy() <= results.settings.fdr


def count_significant(results: Results, question: str) -> Tally:
    change = table_of(results, question)["logFC"].to_numpy()[is_significant(results, question)]
    return Tally(len(change), int((change > 0).sum()), int((change < 0).sum()))


def main_question(results: Results) -> str:
    """The most specific joint test that found something, or else the most specific one."""
    ranks = {kind: rank for rank, kind in enumerate(_MOST_SPECIFIC_FIRST, 1)} | {"rhythm": 0}

    def rank(name: str) -> int:
        kind = "rhythm" if name == "rhythm" else results.questions[name].kind
        return ranks.get(kind, len(ranks))

    names = sorted(results.tests, key=rank)
    names = names or list(results.contrasts)
    return next((name for name in names if is_significant(results, name).any()), names[0])


def short_title(question: str) -> str:
    """A word or two for a panel or a legend."""
    return _SHORT_TITLES.get(question) or question.replace("_x_", " × ")


def gene_names(results: Results) -> pd.Series:
    """Every input gene's symbol where the input has one, or else its id."""
    ids = results.fits["gene_id"]
    columns = {str(column).casefold().replace(" ", "_"): column for column in results.fits}
    for wanted in _SYMBOL_COLUMNS:
        if wanted in columns:
            symbols = results.fits[columns[wanted]]
            return symbols.where(symbols.notna() & ~symbols.isin(["", "NA"]), ids).astype(str)
    return ids


def gene_rows(results: Results, genes: Sequence[str | int]) -> list[int]:
    """The rows of genes, given by row, id or symbol. A repeated id gives all its tested rows."""
    fits = results.fits
    rows: list[int] = []
    for gene in genes:
        found = _named(results, gene) if isinstance(gene, str) else fits.index.intersection([gene])
        if found.empty:
            raise InputError(f"There is no gene in row {gene}.")
        tested = found.intersection(results.normalised.index)
        if tested.empty and not (tested := found.intersection(results.untested.index)).size:
            name, status = fits.loc[found[0], ["gene_id", "status"]]
            raise InputError(
                f"'{name}' was not tested ({status}), and this result folder is too old to hold "
                "its values. Repeat the analysis to plot it."
            )
        rows.extend(tested)
    return rows


def plain_name(name: str) -> str:
    """Without letter case, or the version of an accession."""
    return re.sub(VERSIONED, r"\1", name.casefold())


def _named(results: Results, gene: str) -> pd.Index:
    ids, names = results.fits["gene_id"], gene_names(results)
    matches = (ids == gene) | (names == gene)
    if not matches.any():
        folded = gene.casefold()
        matches = (ids.str.casefold() == folded) | (names.str.casefold() == folded)
    if not matches.any():
        matches = ids.map(plain_name) == plain_name(gene)
    if not matches.any():
        from difflib import get_close_matches

        # Comparing a name with 60,000 others takes seconds; those that start alike are enough.
        known = pd.concat([ids, names])
        alike = known[known.str[:2].str.casefold() == gene[:2].casefold()].unique()[:5000]
        by_folded = {name.casefold(): name for name in alike}
        nearest = get_close_matches(gene.casefold(), by_folded, n=1)
        hint = (
            f"Did you mean '{by_folded[nearest[0]]}'?"
            if nearest
            else f"Names here are like '{ids.iloc[0]}'."
        )
        raise InputError(f"There is no {noun(results)} '{gene}'. {hint}")
    return ids.index[np.flatnonzero(matches)]


def expression(results: Results, rows: Sequence[int] | pd.Index | None = None) -> np.ndarray:
    """Normalised values, genes × samples."""
    if rows is None:
        return results.normalised.iloc[:, 1:].to_numpy(dtype=float)
    at = results.normalised.index.get_indexer(rows)
    values = results.normalised.iloc[at, 1:].to_numpy(dtype=float, copy=True)
    if (at < 0).any():
        values[at < 0] = results.untested.loc[np.asarray(rows)[at < 0]]
    return values


def on_log_scale(results: Results) -> bool:
    """Whether values and curves are log2 CPM, and not in the units of the input."""
    return getattr(results.settings, "values_are_counts", True)


def noun(results: Results) -> str:
    """What a row of the input is."""
    return results.units.feature


def in_own_words(text: str, results: Results) -> str:
    """One of our own sentences about genes, for whatever the rows are. Not for users' text."""
    word = noun(results)
    spellings = {"gene": word, "Gene": word.capitalize()}
    return re.sub(r"\b[gG]ene(?=s?\b)(?! sets?\b)", lambda match: spellings[match[0]], text)


def are_reads(results: Results) -> bool:
    """Whether the rows are genes' read counts, and not proteins or shares of cells."""
    return results.units == Units()


def are_shares(results: Results) -> bool:
    return results.units.feature == "cell type"


def value_label(results: Results) -> str:
    return results.units.values


class Series(NamedTuple):
    """Ready-made contrasts that differ only in their visit."""

    kind: str
    group: str
    against: str


def contrast_series(results: Results) -> dict[Series, list[Question]]:
    series: dict[Series, list[Question]] = {}
    for name in results.contrasts:
        asked = results.questions[name]
        if asked.kind != "custom" and asked.visit is not None:
            key = Series(asked.kind, asked.group or "", asked.against or "")
            series.setdefault(key, []).append(asked)
    return series


def change_label(results: Results, question: str) -> str:
    asked, log_scale = results.questions[question], on_log_scale(results)
    change = "log2 fold change" if log_scale else "difference"
    if are_shares(results):
        change = "log2 odds ratio"
    if asked.kind.startswith(("trait", "slope")):
        change = f"slope ({'log2 ' * log_scale}per unit of {results.design.trait})"
    elif "swing" in asked.direction:
        change = f"{'log2 ' * log_scale}swing, signed by peak time"
    of_several = question in results.tests and "largest" in asked.direction
    if of_several:
        return f"Largest {change}"
    return change if change.startswith("log2") else change[0].upper() + change[1:]


def sheet_columns(results: Results) -> pd.DataFrame:
    """Whatever is known about the samples, the user's own columns included."""
    own = results.diagnostics.get("sheet", pd.DataFrame(index=results.samples.index))
    known = results.samples.drop(columns=["time", "effective_size", *own], errors="ignore")
    return known.join(own.set_axis(known.index))


def gene_lists(results: Results) -> dict[str, pd.Index]:
    """The non-empty lists that are worth comparing: the joint tests', or else the contrasts'."""
    for tables in (results.tests, results.contrasts):
        lists = {short_title(name): results.significant_rows(name) for name in tables}
        lists = {name: rows for name, rows in lists.items() if len(rows)}
        if len(lists) > 1:
            return lists
    if "gene_lists" not in results.tables:
        return {}
    # These come from the selected terms, and must not read like the tests' lists.
    table = results.tables["gene_lists"]
    lists = {
        f"Selected terms for {name}": part.index
        for name, part in table[table["kind"] == "group"].groupby("list", sort=False)
    }
    return lists if len(lists) > 1 else {}


def fragile_rows(results: Results, question: str) -> pd.Series:
    """The significant genes that rest on one subject, by row, each with that subject's name."""
    table = results.diagnostics.get("one_subject")
    if table is None:
        return pd.Series(dtype=object)
    return table.loc[table["question"] == question, "rests_on"]


def down_weighted(results: Results) -> pd.Series:
    """The weights of the samples that the fit trusted less than the others, the lowest first."""
    weights = results.samples.get("quality_weight", pd.Series(dtype=float))
    return weights[weights < 0.995].sort_values()
