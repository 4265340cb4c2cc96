"""A table of power, read out as the number of subjects to plan for."""

from math import ceil

import pandas as pd

AIM = 0.8
FINDS = {
    "interaction": "whose response differs between the groups",
    "time": "that change over time",
    "group": "that differ between the groups",
}


def advice(table: pd.DataFrame) -> str:
    """A line for each test, the interaction first."""
    tests = {str(test): part.sort_values("subjects") for test, part in table.groupby("test")}
    each = " a group" if len(tests) > 1 else ""
    return "\n".join(
        f"To find {AIM:.0%} of the genes {genes}, {_subjects(tests[test], each)}."
        for test, genes in FINDS.items()
        if test in tests
    )


def _subjects(part: pd.DataFrame, each: str) -> str:
    sizes, power = part["subjects"].tolist(), part["power"].tolist()
    short = [at for at, share in enumerate(power) if not share >= AIM]
    if not short:
        return f"{sizes[0]} subjects{each} are enough, and fewer may do"
    low = short[-1]
    if low == len(sizes) - 1:
        return f"you need more than {sizes[low]} subjects{each}, which find {power[low]:.0%}"
    way = (AIM - power[low]) / (power[low + 1] - power[low])
    return f"plan for about {ceil(sizes[low] + way * (sizes[low + 1] - sizes[low]))} subjects{each}"
