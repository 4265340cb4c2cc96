"""The sets' tables, as the result folder holds them."""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from kairoseq.arrays import Floats
from kairoseq.design.model import Hypothesis
from kairoseq.genesets.overlaps import leading_genes, repeated_sets
from kairoseq.genesets.study import SetStudy
from kairoseq.sets import SEPARATOR
from kairoseq.stats.fdr import adjust

_MOST_WITH_LEADERS = 2000  # and every significant set; nothing drives the others
_DIRECTIONS = np.array(["both", "up", "down"], dtype=object)


class SetTables:
    def __init__(
        self,
        study: SetStudy,
        members: sparse.csr_array,
        sets: pd.Series,
        genes: pd.Series,
        fdr: float,
    ) -> None:
        """`sets` and `genes` name the rows and the columns of `members`."""
        self._study, self._members, self._fdr = study, members.astype(np.int32), fdr
        self._rows = genes.index
        # With an empty name at −1.
        self._sets, self._genes = (np.append(names.to_numpy(object), "") for names in (sets, genes))

    def member_names(self) -> list[str]:
        names, starts = self._genes[self._members.indices].tolist(), self._members.indptr.tolist()
        return [SEPARATOR.join(names[a:b]) for a, b in pairwise(starts)]

    def table(self, hypothesis: Hypothesis, genes: pd.DataFrame, *, contrast: bool) -> pd.DataFrame:
        """`genes` is the genes' table of this hypothesis, the most significant first."""
        columns = self._study.one_way(hypothesis, contrast=contrast)
        ranking = self._rows.get_indexer(genes.index)
        enrichment, mixed_p = self._study.both_ways(hypothesis, ranking)
        adjusted, mixed = adjust(columns["P.Value"], "bh"), adjust(mixed_p, "bh")
        one_way, both_ways = adjusted <= self._fdr, mixed <= self._fdr
        sides = np.where(both_ways & ~one_way, 0, np.where(columns["logFC"] < 0, -1, 1))
        order = np.lexsort((-enrichment, columns["P.Value"]))

        found = order[(one_way | both_ways)[order]]
        repeats = np.full(len(order), -1)
        repeats[found] = np.append(found, -1)[repeated_sets(self._members[found], sides[found])]
        evidence = np.empty(len(ranking))
        evidence[ranking] = np.arange(len(ranking), 0, -1) * np.sign(genes["logFC"].fillna(0))
        named = np.union1d(order[:_MOST_WITH_LEADERS], found)
        best = self._genes[leading_genes(self._members[named], evidence, sides[named])].tolist()
        leaders = np.full(len(order), "", dtype=object)
        leaders[named] = [SEPARATOR.join(names).rstrip(SEPARATOR) for names in best]

        table: dict[str, Floats] = {
            "set": self._sets[:-1],
            "size": np.diff(self._members.indptr).astype(np.int64),
            "direction": _DIRECTIONS[sides],
        }
        for name, values in columns.items():
            table |= {name: values, "adj.P.Val": adjusted} if name == "P.Value" else {name: values}
        table |= {
            "enrichment": enrichment,
            "P.Value.mixed": mixed_p,
            "adj.P.Val.mixed": mixed,
            "similar_to": self._sets[repeats],
            "leading_genes": leaders,
        }
        return pd.DataFrame({name: each[order] for name, each in table.items()}, order, copy=False)
