"""Numbers and lists inside sentences."""

from math import isfinite


def percent(share: float) -> str:
    return f"{100 * share:g}%"


def decimal(value: float) -> str:
    return f"{value:.2f}".replace("-", "−") if isfinite(value) else "NA"


def probability(value: float) -> str:
    if not isfinite(value):
        return "NA"
    return f"{value:#.2g}" if value >= 0.001 else f"{value:.1e}".replace("e-0", "e-")
