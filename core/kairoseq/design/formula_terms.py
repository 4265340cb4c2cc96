"""A test for each term that a formula's author wrote, and where each coefficient applies."""

from collections.abc import Iterator, Sequence

import numpy as np

from kairoseq.arrays import Floats
from kairoseq.design.estimability import independent_columns
from kairoseq.design.formula_variables import Coding
from kairoseq.design.model import Hypothesis
from kairoseq.questions import Question
from kairoseq.words import in_words

Term = tuple[int, ...]  # its variables' numbers


def term_tests(
    wanted: Sequence[Term],
    columns: Sequence[Term],
    names: Sequence[str],
    codings: Sequence[Coding],
    matrix: Floats,
    units: Floats,
) -> Iterator[Hypothesis]:
    """Each term is tested after all others but those that contain it (type II).

    `columns` gives each column's term, and `units` turns its coefficient into the user's.
    """
    for term in wanted:
        own = np.flatnonzero([set(column) == set(term) for column in columns])
        others = matrix[:, [not set(term) <= set(column) for column in columns]]
        others = np.column_stack([np.ones(len(matrix)), others])
        kept = independent_columns(np.hstack([others, matrix[:, own]]))
        added = own[kept[kept >= others.shape[1]] - others.shape[1]]
        model = np.hstack([others[:, kept[kept < others.shape[1]]], matrix[:, added]])
        rows = np.linalg.lstsq(model, matrix)[0][len(kept) - len(added) :] * units[added, None]
        above = [codings[v].title for v in _partners(term, columns)]
        question = _question([codings[v] for v in term], above, [names[k] for k in added])
        yield Hypothesis(question, rows / units[added, None], rows)


def _partners(term: Term, columns: Sequence[Term]) -> list[int]:
    """The other variables of the terms that contain this one."""
    return sorted({v for column in columns if set(term) < set(column) for v in column} - {*term})


def _question(variables: list[Coding], above: list[str], coefficients: list[str]) -> Question:
    *first, last = variables = sorted(variables, key=lambda coding: coding.role == "time")
    text = f"Does expression {'differ' if last.categorical else 'go'} with {last.title}"
    if first:
        effect = f"{'joint ' * (len(first) > 1)}effect of {in_words(v.title for v in first)}"
        text = f"Does the {effect} depend on {last.title}"
    if len(coefficients) > 1:
        direction = f"logFC is the largest of the coefficients {in_words(coefficients, most=4)}."
    elif first or last.categorical:
        direction = f"logFC is the coefficient {''.join(coefficients)}."
    else:
        direction = f"logFC is a slope, for each unit of {last.title}."
    return Question(
        "_x_".join(variable.title for variable in variables),
        "term",
        text + (f", averaged over {in_words(above)}?" if above else "?"),
        direction,
    )


def where_it_applies(term: Term, columns: Sequence[Term], codings: Sequence[Coding]) -> str:
    """Beside its interactions, a coefficient is an effect at the other variables' origins."""
    origins = [codings[v].origin for v in _partners(term, columns)] if term else []
    return f"at {in_words(origins)}" if origins else ""
