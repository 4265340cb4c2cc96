"""The base of every settings model, and the types of its fields."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict


def _as_tuple(value: Any) -> Any:
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _split_commas(value: Any) -> Any:
    items = _as_tuple(value)
    if len(items) == 1 and isinstance(items[0], str):
        return tuple(part.strip() for part in items[0].split(","))
    return items


Texts = Annotated[tuple[str, ...], BeforeValidator(_as_tuple)]
CommaList = Annotated[tuple[str, ...], BeforeValidator(_split_commas)]
# Forms show a picker for a field marked so. A column is given by name or by 1-based number.
COLUMN: dict[str, Any] = {"widget": "column"}


class Settings(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        defer_build=True,  # a command pays only for the model that it uses
    )
