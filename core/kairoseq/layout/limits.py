"""Bounds on the size of a model. Fitting time grows with the cube of its coefficients."""

from kairoseq.errors import InputError

MOST_COEFFICIENTS = 300
MOST_CONTRASTS = 200  # of the user's own


def check_coefficient_count(count: int, remedy: str) -> None:
    if count > MOST_COEFFICIENTS:
        raise InputError(
            f"The model would have {count:,} coefficients, and the limit is {MOST_COEFFICIENTS}. "
            + remedy,
            source="design",
        )
