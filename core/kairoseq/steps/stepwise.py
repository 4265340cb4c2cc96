"""The four stepwise procedures, run for all genes at once."""

from collections.abc import Callable

import numpy as np

from kairoseq.arrays import Floats, Ints, Mask
from kairoseq.settings.profiles import Step

# (genes, the columns in each one's model, those of them asked about) → their p-values.
TermTest = Callable[[Ints, Mask, Mask], Floats]


class _Search:
    """Each gene's current model. A move acts on `rows`, and returns those that it changed."""

    def __init__(
        self, test: TermTest, genes: Ints, start: Mask, free: Mask, requires: Mask, alpha: float
    ) -> None:
        self.test, self.genes, self.free = test, genes, free
        self.included = start.copy()
        self.requires, self.alpha = requires, alpha
        self.alone = np.eye(len(requires), dtype=bool)

    def drop(self, rows: Ints) -> Ints:
        included = self.included[rows]
        asked = included & self.free[rows] & ~(included @ self.requires)
        p = self.test(self.genes[rows], included, asked)
        p = np.where(asked & ~np.isnan(p), p, -1.0)
        moved = p.max(axis=1) > self.alpha
        self.included[rows[moved], p.argmax(axis=1)[moved]] = False
        return rows[moved]

    def add(self, rows: Ints) -> Ints:
        """A term is tried with the terms that it requires, so that a symmetric peak is found."""
        brings = self.alone | self.requires
        row, term = np.nonzero(self.excluded(rows))
        trials = self.included[rows[row]] | brings[term]
        tried = self.test(self.genes[rows[row]], trials, self.alone[term])
        p = np.full((len(rows), len(brings)), 2.0)
        p[row, term] = np.nan_to_num(tried[np.arange(len(term)), term], nan=2.0)
        moved = p.min(axis=1) <= self.alpha
        self.included[rows[moved]] |= brings[p.argmin(axis=1)[moved]]
        return rows[moved]

    def excluded(self, rows: Ints) -> Mask:
        return self.free[rows] & ~self.included[rows]


def _exhaust(move: Callable[[Ints], Ints], rows: Ints) -> None:
    while len(rows):
        rows = move(rows)


def select_terms(
    test: TermTest, genes: Ints, fixed: Mask, free: Mask, requires: Mask, step: Step, alpha: float
) -> Mask:
    """The columns of each gene's model: the `fixed` ones, and a choice of its `free` ones.

    `requires[j, i]` says that column j may only be in a model that has column i.
    """
    start = fixed | (free & step.endswith("backward"))
    search = _Search(test, genes, start, free, requires, alpha)
    rows = np.arange(len(genes))
    if step == "backward":
        _exhaust(search.drop, rows)
    elif step == "forward":
        _exhaust(search.add, rows)
    else:
        # Wald tests can send a two-way search round a cycle, so its rounds are limited.
        for _ in range(4 * len(requires)):
            if not len(rows):
                break
            if step == "two-ways-backward":
                rows = search.drop(rows)
                _exhaust(search.add, rows)
            else:
                rows = search.add(rows)
                _exhaust(search.drop, rows)
                last_term = search.excluded(rows).sum(axis=1) == 1
                search.add(rows[last_term])
                rows = rows[~last_term]
    return search.included
