"""The name of each term's test, and its question in plain words."""

from kairoseq.design.cells import Cells
from kairoseq.layout.model import Factor
from kairoseq.questions import Question
from kairoseq.words import in_words


def term_name(cells: Cells, factors: tuple[Factor, ...], timed: bool) -> str:
    if factors and not cells.crossed:
        return "interaction" if timed else "group"
    return "_x_".join([*(factor.name for factor in factors), *["time"] * timed])


def term_question(cells: Cells, factors: tuple[Factor, ...], timed: bool) -> Question:
    name, averaged = term_name(cells, factors, timed), _averaged(cells, factors, timed)
    later = cells.spoken[1] if len(cells.spoken) == 2 else "a later time"
    several = (timed and len(cells.visits) > 2) or any(len(f.levels) > 2 for f in factors)
    if not factors:
        return Question(
            name,
            "time",
            f"Does expression change over time{averaged}?",
            f"Positive logFC: higher at {later} than at {cells.spoken[0]}"
            f"{' (the largest such change)' * several}.",
        )
    first, *further = factors
    sign = f"rises more, or falls less, from {cells.spoken[0]} to {later}" if timed else "higher"
    sign += f" {_against_reference(cells, first)}"
    if further:
        sign += f"; and more so {_against_reference(cells, further[0])}"
        sign += "".join(f", and that more so {_against_reference(cells, f)}" for f in further[1:])
    return Question(
        name,
        "interaction" if timed else "group",
        term_text(factors, "the response over time" if timed else "expression", averaged),
        f"Positive logFC: {sign}{' (the largest such difference)' * several}.",
    )


def term_text(factors: tuple[Factor, ...], what: str, averaged: str) -> str:
    *first, last = factors
    if not first:
        return f"Does {what} differ between {in_words(last.levels)}{averaged}?"
    effect = ("joint " * (len(first) > 1)) + f"effect of {in_words(f.name for f in first)}"
    on = f" on {what}" * (what != "expression")
    return f"Does the {effect}{on} depend on {last.name}{averaged}?"


def averaged_over_factors(cells: Cells, factors: tuple[Factor, ...]) -> list[str]:
    others = [f.name for f in cells.factors if f.name not in {each.name for each in factors}]
    return others if cells.crossed else ["the groups"] * len(others)


def _averaged(cells: Cells, factors: tuple[Factor, ...], timed: bool) -> str:
    over = averaged_over_factors(cells, factors)
    if not timed and len(cells.visits) > 1:
        shared = cells.shared_by(factors)
        after = [visit for visit, tied in zip(cells.spoken, shared, strict=True) if tied]
        over.append(f"time after {after[-1]}" if after and not shared.all() else "time")
    return f", averaged over {in_words(over)}" if over else ""


def _against_reference(cells: Cells, factor: Factor) -> str:
    reference, *others = factor.levels
    another = f"another {factor.name if cells.crossed else 'group'}"
    return f"in {others[0] if len(others) == 1 else another} than in {reference}"
