"""Numbers and lists inside sentences."""

from math import isfinite


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def decimal(value: float) -> str:
    """A slope per unit of a trait can be tiny, and still matter."""
    if not isfinite(value):
        return "NA"
    return format(value, ".2g" if 0 < abs(value) < 0.01 else ".2f").replace("-", "−")


def probability(value: float) -> str:
    if not isfinite(value):
        return "NA"
    return f"{value:#.2g}" if value >= 0.001 else f"{value:.1e}".replace("e-0", "e-")
